"""The state that a format reader shares with its caller while it reads one file."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from pressmark.documents import DETAIL_FIELDS, TEXT_FIELDS, Document, make_unchecked_document
from pressmark.progress import Progress
from pressmark.readers.formats.observer import ReadObserver
from pressmark.readers.options import DEFAULT_READ_OPTIONS, ReadOptions
from pressmark.readers.profiles.profile import Profile
from pressmark.readers.profiles.record_mapper import RecordMapper
from pressmark.readers.profiles.subject_headings import select_default_scheme
from pressmark.readers.sources.report import Problem, ProblemKind
from pressmark.readers.sources.source import Source, SourceRecord
from pressmark.utils.normalization import normalize_paragraphs, normalize_whitespace

TAXONOMY_SKIP_REASON = "a taxonomy, not documents; load it as the taxonomy"
PLAIN_TEXT_FORMAT = "text"
IMAGE_FORMAT = "image"
XMP_FORMAT = "XMP"
ANNIF_SUBJECTS_FORMAT = "Annif subjects"
LABEL_TABLE_FORMAT = "table of labels"
EXPORT_FORMAT = "Pressmark export"
SUGGESTIONS_FORMAT = "Pressmark suggestions"
TABLE_FORMATS: tuple[str, ...] = ("CSV", "TSV", "xlsx", "xls", "ODS", "JSON", "table in HTML", "table in XML")
TABLE_FORMATS += ("table in DOCX", "table in ODT")
DELETED_SKIP_REASON = "marked as deleted"  # in a profile's `skip`, this reason also reports the record as a deletion
MAX_PROBLEMS_PER_KIND = 100  # per file


@dataclass
class ReadContext:
    """The input of a format reader, and the format name and problems that the reader reports."""

    source: Source
    options: ReadOptions = DEFAULT_READ_OPTIONS
    # Readers of multi-record files call this with each document and a function that serializes its source record.
    on_record: Callable[[Document, Callable[[], SourceRecord]], None] | None = None
    mappers: dict[object, RecordMapper] = field(default_factory=dict)  # cache shared by all files of one import
    max_documents: int | None = None  # preview limit: a reader that buffers documents may stop at this count
    observer: ReadObserver | None = None
    format: str = ""
    is_profile_inferred: bool = False
    guess_warnings: list[str] = field(default_factory=list)  # reasons to doubt the inferred profile
    problems: list[Problem] = field(default_factory=list)
    deleted_records: list[Document] = field(default_factory=list)  # each with its id, and its title if it has one
    _problem_counts: dict[ProblemKind, int] = field(default_factory=dict)

    @property
    def progress(self) -> Progress:
        """A Progress for steps that process data already in memory; it only polls for cancellation."""
        return Progress(lambda stage, fraction: self.source.report_progress())

    def get_mapper(self, profile: Profile) -> RecordMapper:
        """Return the cached mapper for `profile`, creating it on first use."""
        key = repr(profile) if self.is_profile_inferred else id(profile)  # similar files infer equal profiles
        if key not in self.mappers:
            self.mappers[key] = RecordMapper(profile)
        return self.mappers[key]

    def report_repair(self, reason: str, line: int | None = None) -> None:
        self._add_problem(ProblemKind.REPAIRED, reason, line)

    def report_skip(self, reason: str, line: int | None = None) -> None:
        self._add_problem(ProblemKind.SKIPPED, reason, line)

    def get_problems(self) -> list[Problem]:
        """Return the problems in line order, then one summary per kind that exceeded MAX_PROBLEMS_PER_KIND."""
        overflow_summaries = [
            Problem(self.source.path, None, kind, f"{count - MAX_PROBLEMS_PER_KIND:,} more places")
            for kind, count in self._problem_counts.items()
            if count > MAX_PROBLEMS_PER_KIND
        ]
        return sorted(self.problems, key=lambda problem: problem.line or 0) + overflow_summaries

    def build_document(
        self,
        position: int,
        values: Mapping[str, Iterable[str]],
        labels: Mapping[str, Iterable[str]],
        default_scheme_candidates: Iterable[str] = ("*",),
        extra_details: Mapping[str, str] | None = None,
    ) -> Document:
        """Return the document for the record at index `position` of the file.

        `values` maps a role (id, title, a text field or a detail) to its texts, and `labels` a scheme to its labels.
        Titles after the first become notes. A record without an id gets `<path>#<position + 1>`.
        `default_scheme_candidates` lists schemes in order of preference; "*" matches any.
        """
        texts_by_role = {
            role: _deduplicate_texts(texts, normalize_paragraphs if role in TEXT_FIELDS else normalize_whitespace)
            for role, texts in values.items()
        }
        ids, titles = texts_by_role.get("id"), texts_by_role.get("title", ())
        if len(titles) > 1:
            texts_by_role["notes"] = titles[1:] + texts_by_role.get("notes", ())
        schemes = {scheme: unique for scheme, texts in labels.items() if (unique := _deduplicate_texts(texts))}
        details = {
            name: "; ".join(texts) if name == "author" else texts[0]
            for name in DETAIL_FIELDS
            if (texts := texts_by_role.get(name))
        }
        if extra_details:
            details.update(extra_details)
        return make_unchecked_document(
            ids[0] if ids else f"{self.source.path}#{position + 1}",
            titles[0] if titles else "",
            {name: "\n\n".join(texts) for name in TEXT_FIELDS if (texts := texts_by_role.get(name))},
            schemes,
            self.source.path,
            position,
            details,
            select_default_scheme(default_scheme_candidates, schemes),
        )

    def _add_problem(self, kind: ProblemKind, reason: str, line: int | None) -> None:
        self._problem_counts[kind] = self._problem_counts.get(kind, 0) + 1
        if self._problem_counts[kind] <= MAX_PROBLEMS_PER_KIND:
            self.problems.append(Problem(self.source.path, line, kind, reason))


def _deduplicate_texts(texts: Iterable[str], normalize: Callable[[str], str] = normalize_whitespace) -> tuple[str, ...]:
    if type(texts) is list and len(texts) == 1:  # the usual case, without hashing a long text
        return (text,) if (text := normalize(texts[0])) else ()
    return tuple(dict.fromkeys(filter(None, map(normalize, texts))))
