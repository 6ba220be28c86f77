"""Reader for MARC outside XML. The MARCXML profile maps the records, so all serializations yield equal documents."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, partial

from lxml import etree

from pressmark.documents import Document
from pressmark.readers.formats.context import ReadContext
from pressmark.readers.formats.detection.sample import FileSample
from pressmark.readers.formats.markup import RecordReader
from pressmark.readers.parsers.iso2709 import is_unimarc
from pressmark.readers.parsers.marc_serializations import ISO_2709, RawRecord, detect_serialization
from pressmark.readers.profiles.marc_provenance import PROVENANCE_TAG
from pressmark.readers.profiles.profile import RULE_KEYS, load_builtin_profiles
from pressmark.readers.sources.source import SourceRecord


def is_marc(sample: FileSample) -> bool:
    return detect_serialization(sample.source) is not None


def read_marc(context: ReadContext) -> Iterator[Document]:
    """Yield the documents of a file for which `is_marc` is true."""
    serialization = detect_serialization(context.source)
    assert serialization is not None
    profile = load_builtin_profiles()["marcxml"]
    reader = RecordReader(context, profile)
    context.format = serialization.name
    # Only the fields that the profile uses are converted: building elements dominates the run time.
    tags = _get_mapped_tags("marcxml")
    variant_tags = tags.union(*map(_get_mapped_tags, profile.variants.values()))
    has_variant_field = etree.XPath(
        " or ".join(f"*/@tag='{tag}'" for tag in _find_tags(profile.variants)), regexp=False
    )
    for position, record in enumerate(serialization.iter_records(context.source, context.report_repair)):
        try:
            element = record.parse(tags)
            if is_unimarc(record.data) if serialization is ISO_2709 else has_variant_field(element):
                element = record.parse(variant_tags)
        except ValueError as error:
            context.report_skip(f"record {position + 1} {error}")
            continue
        if document := reader.read_record(element, position):
            if context.on_record and record.code_page and context.options.keep_source_records:
                context.on_record(document, partial(_convert_record, record))
            elif context.on_record:
                context.on_record(document, partial(_serialize_record, serialization.suffix, record.data))
            yield document
    reader.report_skipped_records()


@cache
def _get_mapped_tags(profile_name: str) -> frozenset[str]:
    profile = load_builtin_profiles()[profile_name]
    rule_paths = (rule.path for role in RULE_KEYS for rule in getattr(profile, role))
    return _find_tags((PROVENANCE_TAG, *profile.skip, *profile.variants, *rule_paths))


def _find_tags(paths: Iterable[str]) -> frozenset[str]:
    return frozenset(re.findall(r"\d{3}", " ".join(paths)))


def _convert_record(record: RawRecord) -> SourceRecord:
    """Return `record` as MARCXML, because its code page cannot be detected reliably without the rest of its file."""
    return ".xml", etree.tostring(record.parse(None), encoding="utf-8")


def _serialize_record(suffix: str, data: bytes) -> SourceRecord:
    return suffix, data
