"""The sample values of one field, and the statistics from which its role is inferred."""

import re
from dataclasses import dataclass, field

from pressmark.readers.parsers.element_text import BLOCK_ELEMENTS

FLOW_ELEMENTS = (BLOCK_ELEMENTS | {"chapter", "part", "page", "paragraph", "line", "s", "sentence", "stanza"}) - {
    "article",
    "entry",
    "item",
    "row",
    "note",
}
_BASE64 = re.compile(r"\s*(?:data:[\w/+.-]+;base64,)?(?:[A-Za-z0-9+/]{60,}\s*){2}|\s*[A-Za-z0-9+/]{200}")


@dataclass
class FieldSummary:
    """Occurrence count, sample values and inferred role of one path in a sample of records."""

    path: str
    names: tuple[str, ...]  # one per path step
    count: int = 0
    samples: list[str] = field(default_factory=list)
    role: str = ""

    @property
    def mean_word_count(self) -> float:
        """Mean word count of the samples; non-ASCII text counts at least one word per 8 characters."""
        lengths = [max(len(text.split()), 0 if text.isascii() else len(text) // 8) for text in self.samples]
        return sum(lengths) / len(lengths)

    @property
    def distinct_ratio(self) -> float:
        return len(set(self.samples)) / len(self.samples)

    @property
    def is_flow_text(self) -> bool:
        """Whether the path ends in an element for running text, such as `p`."""
        return bool(self.names) and self.names[-1] in FLOW_ELEMENTS - {"head"} and self.path != "caption"

    @property
    def is_base64(self) -> bool:
        return any(map(_BASE64.match, self.samples))
