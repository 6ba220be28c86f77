"""Reads the labels of MARC fields exactly as an import does."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from pressmark.documents import Document
from pressmark.export.records.marc_record import Field, MarcRecord
from pressmark.readers.parsers.iso2709 import build_record_element
from pressmark.readers.profiles.marc_provenance import PROVENANCE_TAG, mark_automatic_labels
from pressmark.readers.profiles.profile import load_builtin_profiles
from pressmark.readers.profiles.record_mapper import RecordMapper

_CACHE_SIZE = 20_000


class MarcLabelReader:
    def __init__(self) -> None:
        profile = load_builtin_profiles()["marcxml"]
        self._mapper = RecordMapper(profile)
        self._tags = frozenset(re.findall(r"\d{3}", " ".join(rule.path for rule in profile.labels)))
        self.read_field = lru_cache(_CACHE_SIZE)(self._read_field)

    def iterate_fields(self, record: MarcRecord, scheme: str) -> Iterator[tuple[int, tuple[str, ...]]]:
        """Yield (index, labels) for the fields of `record` that have labels in `scheme`."""
        for index, field in enumerate(record.fields):
            if field[0] in self._tags and (labels := self.read_field(field).get(scheme)):
                yield index, labels

    def read_record(self, record: MarcRecord) -> Document:
        """Return a document with only the labels of `record`, their identifiers and their origins."""
        fields = [field for field in record.fields if field[0] in self._tags or field[0] == PROVENANCE_TAG]
        element = build_record_element("", fields, bytes.decode)
        return mark_automatic_labels(self._mapper.map_record(element, "", 0), element, self._mapper)

    def _read_field(self, field: Field) -> Mapping[str, tuple[str, ...]]:
        """Return the labels of `field` by scheme."""
        return self._mapper.map_record(build_record_element("", [field], bytes.decode), "", 0).labels
