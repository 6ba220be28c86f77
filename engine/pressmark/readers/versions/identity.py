"""The fields by which an imported record is matched to a document."""

import re
from typing import NamedTuple

from pressmark.readers.document_resolver import is_absolute_path, split_path

_POSITION_SUFFIX = re.compile(r"#\d+$")


class DocumentIdentity(NamedTuple):
    id: str
    title: str
    source: str
    content_hash: int

    @property
    def record_id(self) -> str:
        """The id from the record, or "" if `id` was generated from a path, here or in the project that exported it."""
        is_generated = (self.source and self.id.startswith(self.source)) or is_absolute_path(self.id)
        return "" if is_generated else self.id

    @property
    def path(self) -> str:
        """The path of the file that holds the text. For a row of an export, this is not `source`."""
        return _POSITION_SUFFIX.sub("", self.id) if is_absolute_path(self.id) else self.source

    def get_path_suffix(self, length: int) -> str:
        """Return the last `length` components of `path`."""
        return "/".join(split_path(self.path)[-length:])
