"""The import report: files read, and content skipped or repaired with the reasons."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum

from pressmark.utils.plurals import format_count

type ProblemCallback = Callable[[str, int | None], None]  # reason, line number


class ProblemKind(StrEnum):
    SKIPPED = "skipped"
    REPAIRED = "repaired"


@dataclass(frozen=True, slots=True)
class Problem:
    path: str
    line: int | None  # None if it concerns the whole file, or the format has no lines
    kind: ProblemKind
    reason: str

    def __str__(self) -> str:
        return f"{self.path}{f', line {self.line}' if self.line else ''}: {self.reason}"


@dataclass(frozen=True, slots=True)
class FileSummary:
    path: str
    format: str
    document_count: int
    is_inferred: bool = False  # no profile matched, so the user should review the inferred one
    guess_warnings: tuple[str, ...] = ()  # reasons to doubt the inferred profile


@dataclass(frozen=True)
class Report:
    files: tuple[FileSummary, ...] = ()
    problems: tuple[Problem, ...] = ()
    auxiliary_paths: tuple[str, ...] = ()  # inputs without documents (label tables); outputs must not overwrite them

    def format_summary(self) -> str:
        """Return a line such as "Read 12 documents from 3 files (MODS: 10, PDF: 2)"."""
        by_format: Counter[str] = Counter()
        for file in self.files:
            by_format[file.format] += file.document_count
        formats = [f"{name}: {count:,}" if len(by_format) > 1 else name for name, count in by_format.most_common()]
        documents, files = format_count(by_format.total(), "document"), format_count(len(self.files), "file")
        return f"Read {documents} from {files} ({', '.join(formats)})" if formats else "Read no documents"

    def format_lines(self) -> list[str]:
        """Return one line per problem and per weak guess, followed by the summary."""
        problem_lines = [f"{problem.kind.capitalize()} {problem}" for problem in self.problems]
        return [*problem_lines, *self._format_guess_warnings(), self.format_summary()]

    def _format_guess_warnings(self) -> Iterator[str]:
        """Yield one line for each group of files that have the same `guess_warnings`."""
        paths_by_warnings: dict[tuple[str, ...], list[str]] = {}
        for file in self.files:
            if file.guess_warnings:
                paths_by_warnings.setdefault(file.guess_warnings, []).append(file.path)
        for warnings, (path, *other_paths) in paths_by_warnings.items():
            suffix = f" and {format_count(len(other_paths), 'more file')}" if other_paths else ""
            yield f"Weak guess for {path}{suffix}: {'; '.join(warnings)}. A profile (--profile) can correct this."
