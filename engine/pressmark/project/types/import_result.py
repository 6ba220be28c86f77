"""The counts and reports of an import."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pressmark.label_matching.report import LabelReport
from pressmark.numeric.array_types import IntArray
from pressmark.project.types.int_map import as_ints
from pressmark.readers import Report
from pressmark.utils.plurals import format_count

MAX_REPORTED_IDS = 5


@dataclass(frozen=True)
class ImportResult:
    document_keys: IntArray  # of all documents that the files contain or label
    added_count: int
    updated_count: int  # changed or moved since the last import
    unchanged_count: int
    labelled_count: int  # documents that received labels from a label table
    unknown_ids: tuple[str, ...]  # ids in label tables that match no document
    ambiguous_ids: tuple[str, ...]  # ids in label tables and deletions that match several documents
    label_reports: tuple[LabelReport, ...]
    read_report: Report | None = None
    removed_count: int = 0  # records that were left out because the user had removed their documents
    withdrawn_keys: IntArray = field(default_factory=as_ints)  # documents that their source has deleted
    outdated_count: int = 0  # records that were left out because the project has a later version or deletion

    def format_lines(self) -> list[str]:
        """Return a summary for the user. Its first line has all document counts."""
        counts = {
            "added": self.added_count,
            "updated": self.updated_count,
            "already there": self.unchanged_count,
            "labelled from a table": self.labelled_count,
            "withdrawn by the source": len(self.withdrawn_keys),
            "outdated and left out": self.outdated_count,
            "removed earlier and left out": self.removed_count,
        }
        phrases = [f"{format_count(count, 'document')} {description}" for description, count in counts.items() if count]
        lines = [", ".join(phrases or ["No documents"]) + "."]
        for ids, description in ((self.unknown_ids, "no document has"), (self.ambiguous_ids, "several documents have")):
            if ids:
                lines.append(f"Left out {format_count(len(ids), 'id')} that {description}: {format_ids(ids)}.")
        return lines + [line for report in self.label_reports for line in report.format_lines()]


def format_ids(ids: Sequence[str]) -> str:
    return ", ".join(ids[:MAX_REPORTED_IDS]) + (", …" if len(ids) > MAX_REPORTED_IDS else "")
