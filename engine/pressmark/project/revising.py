"""Loads, compares and saves taxonomies, and selects the label scheme.

Applying a taxonomy or a scheme matches the records' labels again.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from pressmark.documents import Document
from pressmark.errors import PressmarkError
from pressmark.label_matching.report import LabelReport
from pressmark.label_matching.schemes import SCHEME_SEPARATOR, select_schemes
from pressmark.progress import NO_PROGRESS, Progress
from pressmark.project.project import Change, Project
from pressmark.project.reconciliation import label_language, label_sync
from pressmark.project.reconciliation.derived_categories import carry_over_classes, deactivate_unused_categories
from pressmark.project.reconciliation.saved_reviews import exchange_review_statuses
from pressmark.project.reconciliation.taxonomy_merge import EditKind, merge_taxonomy
from pressmark.project.reconciliation.taxonomy_replacement import ReplacementPlan, apply_replacement, plan_replacement
from pressmark.project.state.scheme_snapshots import create_inactive_snapshot
from pressmark.project.state.snapshot import ProjectSnapshot
from pressmark.project.state.transaction import Transaction
from pressmark.project.storage import import_history
from pressmark.project.types.config import NO_SCHEME
from pressmark.project.types.int_map import as_ints, get_category_keys, get_document_keys, sort_unique
from pressmark.project.types.statuses import LabelStatus, ReviewStatus
from pressmark.taxonomy import Category, Taxonomy
from pressmark.utils.gc_control import pause_gc
from pressmark.utils.plurals import format_count
from pressmark.utils.validation import StrPath, to_path


@dataclass(frozen=True)
class TaxonomyRevision:
    """A taxonomy and its differences from the project's current one."""

    taxonomy: Taxonomy  # with the local edits
    loaded_taxonomy: Taxonomy
    source: str
    warnings: tuple[str, ...]
    added: tuple[Category, ...]
    removed: tuple[Category, ...]
    renamed: tuple[tuple[Category, Category], ...]  # old and new
    renumbered: tuple[tuple[Category, Category], ...]  # old and new
    moved: tuple[Category, ...]  # categories whose parents changed
    redirected: tuple[tuple[Category, Category], ...]  # (old, new): the labels of old move to new
    local_edits: tuple[tuple[Category, EditKind], ...]  # those that are applied again
    orphaned: tuple[tuple[Category, int], ...]  # (category, number of labels lost), largest first
    loses_decisions: bool  # labels are orphaned, other than imported ones in a derived taxonomy
    replaces_taxonomy: bool  # the project has categories, so the user should confirm
    language: str = ""  # that the labels were selected for

    def format_lines(self) -> list[str]:
        """Return a summary for the user, followed by the warnings."""
        kinds = {
            "added": self.added,
            "removed": self.removed,
            "renamed": self.renamed,
            "renumbered": self.renumbered,
            "moved": self.moved,
        }
        changes = ", ".join(
            f"{len(items):,} {kind}" for kind, items in kinds.items() if items and self.replaces_taxonomy
        )
        size = format_count(len(self.taxonomy), "category", "categories")
        lines = [f"{size}: {changes}." if changes else f"{size}."]
        if self.orphaned:
            names = ", ".join(f"{category.label} ({count:,})" for category, count in self.orphaned[:5])
            lost = format_count(sum(count for _, count in self.orphaned), "label")
            lines.append(f"Left without a category: {lost}, of {names}{', …' * (len(self.orphaned) > 5)}.")
        if self.local_edits:
            lines.append(f"Local edits are kept for {format_count(len(self.local_edits), 'category', 'categories')}.")
        return [*lines, *self.warnings]


def read_revision(
    project: Project, path: StrPath, progress: Progress = NO_PROGRESS, incoming_documents: Sequence[Document] = ()
) -> TaxonomyRevision:
    """Read the taxonomy file at `path` and compare it with the project's, without changing the project.

    Labels are read in the label language, or else in that of the project's documents and `incoming_documents`.
    Raises PressmarkError if the file is unreadable.
    """
    return _read_revision(project.snapshot, to_path(path), progress, incoming_documents)


def read_first_revision(
    project: Project, path: StrPath, incoming_documents: Sequence[Document] = ()
) -> TaxonomyRevision:
    """Like `read_revision`, but for a scheme that `project` does not have yet."""
    empty = create_inactive_snapshot(project.database, project.snapshot, max(project.store.snapshots) + 1)
    config = replace(empty.config, settings=project.settings, label_language=get_label_language(project))
    return _read_revision(replace(empty, config=config), to_path(path), NO_PROGRESS, incoming_documents)


def _read_revision(
    snapshot: ProjectSnapshot, path: Path, progress: Progress, incoming_documents: Sequence[Document]
) -> TaxonomyRevision:
    from pressmark.readers.taxonomies.loader import read_taxonomy

    language = label_language.select_label_language(snapshot, snapshot.config, incoming_documents)
    read_result = read_taxonomy(path, language, progress.make_subrange(0, 0.9))
    warnings = [str(warning) for warning in read_result.warnings]
    return replace(_compare_taxonomy(snapshot, read_result.taxonomy, str(path.absolute()), warnings), language=language)


def get_language(project: Project, incoming_documents: Sequence[Document] = ()) -> str:
    """Return the configured language, or else the one detected in the project's documents and `incoming_documents`."""
    return project.settings.language or label_language.detect_collection_language(project.snapshot, incoming_documents)


@pause_gc()
def compare_taxonomy(
    project: Project, taxonomy: Taxonomy, source: str = "", warnings: Sequence[str] = ()
) -> TaxonomyRevision:
    """Return what `apply_revision` would change if `taxonomy`, with the local edits, replaced the project's.

    `source`, the path of the taxonomy file, and `warnings` are stored in the result.
    """
    return _compare_taxonomy(project.snapshot, taxonomy, source, warnings)


def _compare_taxonomy(
    snapshot: ProjectSnapshot, taxonomy: Taxonomy, source: str, warnings: Sequence[str]
) -> TaxonomyRevision:
    taxonomy = carry_over_classes(snapshot, taxonomy)
    index, merged = snapshot.taxonomy_index, merge_taxonomy(snapshot, taxonomy)
    old, new, successor_ids = index.taxonomy, merged.build_taxonomy(), merged.successor_ids
    counts_by_key = np.bincount(get_category_keys(snapshot.labels.keys), minlength=index.size)
    decided_keys = get_category_keys(snapshot.labels.keys[snapshot.labels.values != LabelStatus.IMPORTED])
    new_ids = {category.id: new_id for category in old if (new_id := merged.new_ids.get(category.id, "")) in new}
    pairs, retained_ids = [(old[before], new[after]) for before, after in new_ids.items()], set(new_ids.values())
    orphaned = [
        (category, count)
        for category, count in zip(old, counts_by_key[index.category_keys].tolist(), strict=True)
        if count and category.id not in successor_ids
    ]
    has_orphaned_decisions = np.isin(decided_keys, index.get_keys(category.id for category, _ in orphaned)).any()
    return TaxonomyRevision(
        new,
        taxonomy,
        source,
        tuple(warnings),
        added=tuple(category for category in new if category.id not in retained_ids),
        removed=tuple(category for category in old if category.id not in new_ids),
        renamed=tuple((before, after) for before, after in pairs if before.label != after.label),
        renumbered=tuple(
            (before, after)
            for before, after in pairs
            if merged.is_renumbered and (before.notation or before.id) != (after.notation or after.id)
        ),
        moved=tuple(after for before, after in pairs if set(map(new_ids.get, before.parents)) != set(after.parents)),
        redirected=tuple(
            (old[before], new[after])
            for before, after in successor_ids.items()
            if before in old and after != new_ids.get(before)
        ),
        local_edits=merged.list_local_edits(),
        orphaned=tuple(sorted(orphaned, key=lambda entry: -entry[1])),
        loses_decisions=bool(orphaned and (snapshot.config.taxonomy_source is not None or has_orphaned_decisions)),
        replaces_taxonomy=bool(len(old)),
    )


def apply_revision(project: Project, revision: TaxonomyRevision, progress: Progress = NO_PROGRESS) -> list[LabelReport]:
    """Replace the taxonomy with that of `revision`, as one undo step, and return the label matching reports.

    Labels, rejections and local edits follow their concepts. Those of a category that the new version lacks are
    saved until a later version has it again. The records' labels are then matched to the new categories.
    """
    progress = progress.make_subrange(0, 1, "Loading the taxonomy")
    reports: list[LabelReport] = []

    @label_sync.memoize_plan
    def prepare_revision(snapshot: ProjectSnapshot) -> ReplacementPlan:
        return plan_replacement(snapshot, revision.loaded_taxonomy, revision.source, progress.make_subrange(0, 0.95))

    def apply_changes(transaction: Transaction) -> None:
        plan = prepare_revision(transaction.snapshot)
        progress.report(0.95)
        transaction.config = replace(
            transaction.config, taxonomy_source=revision.source, applied_label_language=revision.language
        )
        apply_replacement(transaction, plan)
        reports[:] = plan.matches.reports

    import_history.add_source_files(project.database, [revision.source])
    project.run_transaction("Load taxonomy", apply_changes)
    return reports


def count_schemes(project: Project, progress: Progress = NO_PROGRESS) -> dict[str, int]:
    """Return the number of records with labels in each scheme, most frequent first."""
    snapshot = project.snapshot
    counts: Counter[str] = Counter()
    for record in snapshot.records.read_records(snapshot.documents.values, progress):
        counts.update(scheme for scheme, labels in record.document.labels.items() if labels)
    return dict(counts.most_common())


def get_active_scheme(project: Project) -> str:
    """Return the scheme that the user set, or else the automatically selected schemes, separated by commas."""
    return project.snapshot.config.active_scheme


def set_scheme(
    project: Project, scheme: str, progress: Progress = NO_PROGRESS, incoming_documents: Sequence[Document] = ()
) -> list[LabelReport]:
    """Replace the imported labels with those of `scheme`, as one undo step, and return the label matching reports.

    `scheme` is a name, a comma-separated list, "" for automatic selection or NO_SCHEME for none. It may be a scheme
    that only `incoming_documents` have. Decisions and local edits are kept for when the scheme is selected again.
    """
    progress = progress.make_subrange(0, 1, "Matching labels")
    reports: list[LabelReport] = []

    @label_sync.memoize_plan
    def prepare_matches(snapshot: ProjectSnapshot) -> tuple[str, label_sync.LabelMatches]:
        records = label_sync.read_all_records(snapshot, progress.make_subrange(0, 0.5))
        documents = [*(record.document for record in records.values()), *incoming_documents]
        selected_schemes = (
            select_schemes(documents, None, scheme, progress) if scheme.strip() not in ("", NO_SCHEME) else {}
        )
        schemes_used = {
            default_scheme: SCHEME_SEPARATOR.join(names) for default_scheme, names in selected_schemes.items()
        }
        resolved_scheme = next(iter(schemes_used.values()), scheme.strip())
        for key, other in project.snapshots.items():
            if (
                key != snapshot.scheme_key
                and selected_schemes
                and any(map(other.config.has_name, resolved_scheme.split(SCHEME_SEPARATOR)))
            ):
                raise PressmarkError(f"The project has the scheme {other.config.display_name!r} already.")
        config = replace(snapshot.config, scheme=resolved_scheme, schemes_used=schemes_used)
        return resolved_scheme, label_sync.match_record_labels(
            records, snapshot.taxonomy_index, config, progress.make_subrange(0.5, 1)
        )

    def apply_changes(transaction: Transaction) -> None:
        snapshot, (resolved_scheme, matches) = transaction.snapshot, prepare_matches(transaction.snapshot)
        transaction.config = replace(transaction.config, scheme=resolved_scheme)
        if snapshot.config.name in snapshot.config.record_schemes and resolved_scheme not in ("", NO_SCHEME):
            transaction.config = replace(transaction.config, name=resolved_scheme)  # it is named after its labels
        label_statuses = label_sync.apply_matches(
            transaction, matches, label_sync.drop_imported_labels(snapshot.label_statuses, snapshot.documents.keys)
        )
        # A document that was reopened for lack of labels in the previous scheme leaves the review again.
        labelled_keys = sort_unique(
            get_document_keys(label_statuses.keys[label_statuses.values == LabelStatus.IMPORTED])
        )
        labelled_keys = np.setdiff1d(labelled_keys, as_ints(matches.get_incomplete_keys(snapshot)))
        is_reopened = snapshot.review_statuses.get(labelled_keys) == ReviewStatus.OPEN
        transaction.set_review_statuses(
            labelled_keys[is_reopened & (snapshot.derived.label_counts[labelled_keys] == 0)], ReviewStatus.DONE
        )
        exchange_review_statuses(transaction, label_statuses)
        if snapshot.config.taxonomy_source is None:
            taxonomy_index = snapshot.taxonomy_index.apply_patch(matches.category_patch)
            deactivate_unused_categories(transaction, taxonomy_index, label_statuses)
        reports[:] = matches.reports

    project.run_transaction("Choose label scheme", apply_changes)
    return reports


def save_taxonomy(project: Project, path: StrPath, progress: Progress = NO_PROGRESS) -> None:
    """Write the taxonomy to `path` as SKOS or CSV, depending on its suffix.

    Raises PressmarkError if `path` is the project or one of its sources, or cannot be written.
    """
    from pressmark.export.taxonomy_writer import write_taxonomy

    project.require_safe_output(path)
    write_taxonomy(project.taxonomy, to_path(path), progress)


def list_label_languages(project: Project) -> list[str]:
    """Return the codes of the languages that the taxonomy has labels in, most frequent first."""
    return label_language.list_label_languages(project.taxonomy)


def get_label_language(project: Project) -> str:
    """Return the code that `set_label_language` set; "" if the labels follow the collection's language."""
    return project.snapshot.config.label_language


def set_label_language(project: Project, language: str) -> Change | None:
    """Label the categories in `language`, a code or name, as one undo step; "" follows the collection's language.

    The taxonomy file is not needed, and the choice also applies to later versions. A category without a label in
    `language` gets its untagged label, or else one in the taxonomy's main language.
    """

    def apply_changes(transaction: Transaction) -> None:
        transaction.config = replace(transaction.config, label_language=language.strip())
        label_language.update_label_language(transaction)

    return project.run_transaction("Choose label language", apply_changes)
