"""Finds or adds the schemes that an import asks for, and those that an exported table names."""

from collections.abc import Sequence

from pressmark.documents import UNQUALIFIED_SCHEME, Document
from pressmark.errors import PressmarkError
from pressmark.known_schemes import DEFAULT_SCHEME_NAME
from pressmark.label_matching.added_schemes import (
    SchemeRequest,
    find_main_scheme,
    resolve_added_name,
    split_scheme_name,
)
from pressmark.label_matching.report import LabelReport
from pressmark.label_matching.resolution import match_labels
from pressmark.progress import NO_PROGRESS, Progress
from pressmark.project import revising, schemes
from pressmark.project.project import Project
from pressmark.project.revising import TaxonomyRevision
from pressmark.project.staging import StagedProject
from pressmark.project.types.config import NO_SCHEME

type PlannedScheme = tuple[SchemeRequest, TaxonomyRevision | None]


def select_target_scheme(project: Project, record_scheme: str | None) -> Project:
    """Return the scheme that reads `record_scheme` already, or else `project`, which is then to read it."""
    if len(project.schemes) == 1 or not record_scheme or record_scheme == NO_SCHEME:
        return project
    return schemes.find_scheme(project, record_scheme, project.snapshot.config.record_schemes) or project


def is_selector(project: Project, record_scheme: str) -> bool:
    """Return whether `record_scheme` only names `project`, a local scheme in which no record has labels."""
    record_schemes, config = schemes.list_record_schemes(project), project.snapshot.config
    if not config.scheme or not config.scheme_names.isdisjoint(record_schemes):
        return False
    scheme = schemes.find_scheme(project, record_scheme, record_schemes)
    return scheme is not None and scheme.scheme_key == project.scheme_key


def read_scheme_revision(
    project: Project, request: SchemeRequest, documents: Sequence[Document]
) -> TaxonomyRevision | None:
    """Read the taxonomy of `request`, if it has one, and compare it with its scheme's, or with none if that is new."""
    if not request.taxonomy_path:
        return None
    if scheme := schemes.find_scheme(project, request.name, schemes.list_record_schemes(project, documents)):
        return revising.read_revision(scheme, request.taxonomy_path, NO_PROGRESS, documents)
    return revising.read_first_revision(project, request.taxonomy_path, documents)


def stage_schemes(
    project: StagedProject, planned_schemes: Sequence[PlannedScheme], documents: Sequence[Document], progress: Progress
) -> list[LabelReport]:
    """Add those of `planned_schemes` and of the export rows in `documents` that `project` lacks, and load taxonomies.

    If the project's only scheme has no name yet, it becomes one of them, where it would otherwise stay empty or read
    the same labels. Returns the label matching reports.
    """
    rows = [row for row in documents if row.is_export_row and row.default_scheme != UNQUALIFIED_SCHEME]
    table_names = _list_table_schemes(rows) if project.snapshot.config.scheme != NO_SCHEME else []
    if not (planned_schemes or table_names):
        return []
    record_schemes = schemes.list_record_schemes(project, documents)
    if documents and len(project.schemes) == 1 and not project.snapshot.config.active_scheme:
        names = [
            resolve_added_name(request.name, record_schemes, request.is_local or revision is not None)
            for request, revision in planned_schemes
        ]
        if name := _select_first_name(project, [*names, *table_names], documents, rows):
            schemes.stage_record_scheme(project, name, record_schemes, progress, documents)
    reports = []
    for request, revision in planned_schemes:
        scheme = schemes.find_scheme(project, request.name, record_schemes) or schemes.stage_scheme(
            project, request.name, progress, documents, request.is_local or revision is not None
        )
        if revision and not revision.replaces_taxonomy and len(scheme.taxonomy):
            raise PressmarkError(f"The scheme {scheme.scheme_name!r} is named twice in one import.")
        if revision:
            reports += revising.apply_revision(scheme, revision, progress)
    for name in table_names:
        # The unnamed scheme of another project corresponds to the first scheme of this one.
        if name == DEFAULT_SCHEME_NAME == table_names[0]:
            continue
        if not any(scheme.snapshot.config.has_name(name) for scheme in project.schemes):
            schemes.stage_scheme(project, name, progress, documents, is_local=True)
    return reports


def _list_table_schemes(rows: Sequence[Document]) -> list[str]:
    """Return the schemes in which the export `rows` have labels, the table's first scheme first."""
    names = dict.fromkeys(name for row in rows for name in row.labels)
    return sorted(names, key=lambda name: name != rows[0].default_scheme)


def _select_first_name(
    project: Project, names: Sequence[str], documents: Sequence[Document], rows: Sequence[Document]
) -> str:
    """Return the one of `names` for the unnamed scheme of `project`; "" if it selects its labels automatically."""
    if len(project.taxonomy):
        labelling = match_labels(rows, project.taxonomy)
        return labelling.scheme if any(labelling.categories) and labelling.scheme in names else ""
    if main_scheme := find_main_scheme(documents):
        return next((name for name in names if main_scheme in split_scheme_name(name)), "")
    return names[0]
