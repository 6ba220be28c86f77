"""The report of label matching: which labels were not matched exactly."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from pressmark.utils.plurals import format_count

MAX_LISTED_LABELS = 5
MAX_LABEL_LENGTH = 60


@dataclass(frozen=True)
class LabelReport:
    """Statistics of label matching. The four outcome mappings are label -> record count, most frequent first."""

    scheme: str = ""
    record_count: int = 0
    matched_count: int = 0  # records with at least one category
    unmatched: Mapping[str, int] = field(default_factory=dict)
    ambiguous: Mapping[str, int] = field(default_factory=dict)
    broadened: Mapping[str, int] = field(default_factory=dict)
    moved: Mapping[str, int] = field(default_factory=dict)
    targets: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # inexact label -> category paths

    def format_lines(self) -> list[str]:
        """Return a summary line, then one line for each kind of inexact match that occurred."""
        source = f" from the scheme{'s' * (', ' in self.scheme)} {self.scheme}" if self.scheme else ""
        verb = "has" if self.matched_count == 1 else "have"
        lines = [f"{self.matched_count:,} of {format_count(self.record_count, 'record')} {verb} a category{source}."]
        for labels, template in (
            (self.unmatched, "The taxonomy lacks {}"),
            (self.ambiguous, "Left out as ambiguous, since several categories have the name: {}"),
            (self.broadened, "Filed under the nearest broader category: {}"),
            (self.moved, "Moved from a deprecated category to its successor: {}"),
        ):
            if labels:
                amount = f"{format_count(len(labels), 'label')}, used {format_count(sum(labels.values()), 'time')}"
                lines.append(f"{template.format(amount)}: {self._format_top_labels(labels)}.")
        return lines

    def _format_top_labels(self, labels: Mapping[str, int]) -> str:
        entries = []
        for label, count in list(labels.items())[:MAX_LISTED_LABELS]:
            targets = " or ".join(map(_truncate_middle, self.targets.get(label, ())[:3]))
            entries.append(f"{_truncate_middle(label)} ({count:,}{', to ' * bool(targets)}{targets})")
        omitted_count = len(labels) - len(entries)
        return "; ".join(entries) + (f"; and {omitted_count:,} more" if omitted_count else "")


def _truncate_middle(text: str) -> str:
    text = " ".join(text.split())
    half = MAX_LABEL_LENGTH // 2
    return text if len(text) <= MAX_LABEL_LENGTH else f"{text[:half]}…{text[-half:]}"
