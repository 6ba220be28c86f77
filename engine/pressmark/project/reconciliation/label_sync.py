"""Matches the records' labels to categories, and derives the taxonomy from them if none is loaded."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from pressmark.documents import UNQUALIFIED_SCHEME, Document
from pressmark.export.records.source_codes import build_encoding
from pressmark.known_schemes import DEFAULT_SCHEME_NAME
from pressmark.label_matching.added_schemes import drop_schemes
from pressmark.label_matching.report import LabelReport
from pressmark.label_matching.resolution import match_labels
from pressmark.label_matching.schemes import SCHEME_SEPARATOR, resolve_scheme_names
from pressmark.numeric.array_types import IntArray
from pressmark.progress import Progress
from pressmark.project.reconciliation.derived_categories import add_classes, extend_taxonomy, find_enclosing_pairs
from pressmark.project.reconciliation.incomplete_records import has_topical_examples
from pressmark.project.reconciliation.pinned_labels import apply_pins
from pressmark.project.reconciliation.withdrawals import adapt_statuses
from pressmark.project.state.snapshot import ProjectSnapshot
from pressmark.project.state.taxonomy_index import TaxonomyIndex
from pressmark.project.state.transaction import Transaction
from pressmark.project.types.config import NO_SCHEME, ProjectConfig
from pressmark.project.types.int_map import IntMap, get_document_keys, make_pair_keys, sort_unique
from pressmark.project.types.record import Record
from pressmark.project.types.statuses import STATUS_BY_ORIGIN, LabelStatus, ReviewStatus, is_label, is_training_label

MATCH_BATCH_SIZE = 5000
_IMPORTED = LabelStatus.IMPORTED.value


@dataclass
class LabelMatches:
    """The result of `match_record_labels`."""

    label_statuses: IntMap = field(default_factory=IntMap)
    category_patch: IntMap = field(default_factory=IntMap)  # adds the categories derived from labels
    restored_statuses: IntMap = field(default_factory=IntMap)  # of the categories that the patch reactivates
    schemes_used: dict[str, str] = field(default_factory=dict)
    record_schemes: set[str] = field(default_factory=set)
    reports: list[LabelReport] = field(default_factory=list)
    name_only_keys: list[int] = field(default_factory=list)  # of the documents with only name or place headings
    is_topical: bool = False  # most of the matched records have topical headings

    def get_incomplete_keys(self, snapshot: ProjectSnapshot) -> list[int]:
        """Return `name_only_keys` if the matched records or the examples of `snapshot` have topical headings."""
        return (
            self.name_only_keys if self.name_only_keys and (self.is_topical or has_topical_examples(snapshot)) else []
        )


def match_record_labels(
    records: Mapping[int, Record], taxonomy_index: TaxonomyIndex, config: ProjectConfig, progress: Progress
) -> LabelMatches:
    """Match the labels of `records`, a mapping from document key to record, to the taxonomy.

    Each format keeps the scheme of its first import, so that a later import cannot switch it.
    """
    matches = LabelMatches(schemes_used=dict(config.schemes_used))
    matches.record_schemes = {scheme for record in records.values() for scheme in record.document.labels}
    is_derived_taxonomy = config.taxonomy_source is None and not config.locked
    groups = _group_by_scheme(apply_pins(records, taxonomy_index), config)
    for group_index, (scheme, (document_keys, documents)) in enumerate(groups.items()):
        group_progress = progress.make_subrange(group_index / len(groups), (group_index + 1) / len(groups))
        if not is_derived_taxonomy and not len(taxonomy_index.category_keys):
            break
        labelling = match_labels(
            documents,
            None if is_derived_taxonomy else taxonomy_index.matching_taxonomy,
            scheme or "",
            group_progress.make_subrange(0, 0.7),
            nest_classes=config.nests_classes and not config.locked,
        )
        if is_derived_taxonomy:
            keys_by_id, patch, restored_statuses = extend_taxonomy(taxonomy_index, labelling.taxonomy)
            matches.restored_statuses = matches.restored_statuses.apply_patch(restored_statuses)
            taxonomy_index = taxonomy_index.apply_patch(patch)
            matches.category_patch = matches.category_patch.apply_patch(patch)
        else:
            if labelling.taxonomy is not taxonomy_index.matching_taxonomy:
                patch = add_classes(taxonomy_index, labelling.taxonomy)
                taxonomy_index = taxonomy_index.apply_patch(patch)
                matches.category_patch = matches.category_patch.apply_patch(patch)
            keys_by_id = {
                category.id: taxonomy_index.store.keys_by_id[category.id] for category in taxonomy_index.taxonomy
            }
        matches.name_only_keys += [document_keys[index] for index in labelling.name_only_indices]
        matches.is_topical |= labelling.is_topical
        batches = [matches.label_statuses]
        for start in range(0, len(document_keys), MATCH_BATCH_SIZE):
            group_progress.report(0.7 + 0.3 * start / len(document_keys))
            label_document_keys, label_category_keys, label_statuses = [], [], []
            for index in range(start, min(start + MATCH_BATCH_SIZE, len(document_keys))):
                document = documents[index]
                origins = labelling.get_origins(document) if document.origins else None
                for category_id in filter(keys_by_id.__contains__, labelling.categories[index]):  # not deleted
                    label_document_keys.append(document_keys[index])
                    label_category_keys.append(keys_by_id[category_id])
                    label_statuses.append(STATUS_BY_ORIGIN[origins[category_id]].value if origins else _IMPORTED)
                if scheme is not None and labelling.categories[index]:
                    default_scheme = document.default_scheme
                    if default_scheme not in matches.schemes_used:
                        matches.schemes_used[default_scheme] = SCHEME_SEPARATOR.join(labelling.schemes[default_scheme])
            batches.append(IntMap.from_arrays(make_pair_keys(label_document_keys, label_category_keys), label_statuses))
        # The first match wins: a record's label takes precedence over a label table's.
        matches.label_statuses = IntMap.merge_all(*reversed(batches))
        # Records of a format without labels are in no group; the first report counts them.
        ungrouped_count = (
            0
            if group_index or scheme is None
            else len(records) - sum(len(groups[name][0]) for name in groups if name is not None)
        )
        matches.reports.append(replace(labelling.report, record_count=labelling.report.record_count + ungrouped_count))
    return matches


def find_ambiguous_categories(
    records: Mapping[int, Record], snapshot: ProjectSnapshot, progress: Progress
) -> dict[int, tuple[str, ...]]:
    """Return, by key of `records`, the candidate category ids of ambiguous labels: neither positives nor negatives."""
    ambiguous_ids: dict[int, tuple[str, ...]] = {}
    if snapshot.config.taxonomy_source is not None and len(snapshot.taxonomy_index.category_keys):
        for scheme, (document_keys, documents) in _group_by_scheme(records, snapshot.config).items():
            labelling = match_labels(
                documents, snapshot.taxonomy_index.matching_taxonomy, scheme or "", progress, nest_classes=False
            )
            for document_key, document in zip(document_keys, documents, strict=True):
                if category_ids := labelling.get_ambiguous_categories(document):
                    ambiguous_ids[document_key] = ambiguous_ids.get(document_key, ()) + category_ids
    return ambiguous_ids


def apply_matches(transaction: Transaction, matches: LabelMatches, label_statuses: IntMap) -> IntMap:
    """Add `matches` to `label_statuses`, keeping the user's decisions; write the result to `transaction`, return it."""
    snapshot = transaction.snapshot
    transaction.patch_categories(matches.category_patch)
    record_schemes = tuple(sorted(matches.record_schemes.union(transaction.config.record_schemes)))
    transaction.config = replace(transaction.config, schemes_used=matches.schemes_used, record_schemes=record_schemes)
    label_statuses = restore_statuses(snapshot, label_statuses, matches.restored_statuses)
    # A range is exported as its enclosing class. When that returns, it counts as replaced by the range.
    returned_pairs = np.intersect1d(find_enclosing_pairs(snapshot, label_statuses), matches.label_statuses.keys)
    returned_pairs = returned_pairs[label_statuses.get(returned_pairs) == LabelStatus.NONE]
    if len(returned_pairs):
        label_statuses = label_statuses.apply_patch(
            IntMap.from_arrays(returned_pairs, np.full(len(returned_pairs), LabelStatus.REMOVED))
        )
    current_statuses = label_statuses.get(matches.label_statuses.keys)
    is_upgraded = (current_statuses == LabelStatus.ACCEPTED) & is_training_label(matches.label_statuses.values)
    label_statuses = label_statuses.apply_patch(
        matches.label_statuses.select_entries((current_statuses == LabelStatus.NONE) | is_upgraded)
    )
    patch = label_statuses.diff_from(snapshot.label_statuses)
    transaction.set_label_statuses(patch.keys, patch.values)

    # An open document without earlier label statuses leaves the review when it gains a label, unless incomplete.
    new_labels = patch.select_entries(is_label(patch.values))
    is_untouched = ~np.isin(get_document_keys(new_labels.keys), get_document_keys(snapshot.label_statuses.keys))
    is_untouched &= ~np.isin(get_document_keys(new_labels.keys), matches.get_incomplete_keys(snapshot))
    new_labels = new_labels.select_entries(
        is_untouched & (snapshot.review_statuses.get(get_document_keys(new_labels.keys)) == ReviewStatus.OPEN)
    )
    transaction.set_review_statuses(sort_unique(get_document_keys(new_labels.keys)), ReviewStatus.AUTOMATIC)
    transaction.set_review_statuses(
        sort_unique(get_document_keys(new_labels.keys[is_training_label(new_labels.values)])), ReviewStatus.DONE
    )
    return label_statuses


def restore_statuses(snapshot: ProjectSnapshot, label_statuses: IntMap, saved_statuses: IntMap) -> IntMap:
    """Return `label_statuses` with the `saved_statuses` of existing documents, where it has no user's decision."""
    saved_statuses = adapt_statuses(snapshot, saved_statuses)
    is_undecided = label_statuses.get(saved_statuses.keys) <= LabelStatus.IMPORTED
    return label_statuses.apply_patch(saved_statuses.select_entries(is_undecided))


def drop_imported_labels(label_statuses: IntMap, document_keys: IntArray) -> IntMap:
    return label_statuses.select_entries(
        (label_statuses.values != LabelStatus.IMPORTED)
        | ~np.isin(get_document_keys(label_statuses.keys), document_keys)
    )


def memoize_plan[Plan](make_plan: Callable[[ProjectSnapshot], Plan]) -> Callable[[ProjectSnapshot], Plan]:
    """Cache the result of `make_plan` until the documents, taxonomy or configuration change.

    This keeps a retried transaction from repeating slow work.
    """
    cached: dict[int, tuple[ProjectSnapshot, Plan]] = {}  # by scheme key

    def get_plan(snapshot: ProjectSnapshot) -> Plan:
        if entry := cached.get(snapshot.scheme_key):
            cached_snapshot, result = entry
            if (
                cached_snapshot.documents is snapshot.documents
                and cached_snapshot.taxonomy_index is snapshot.taxonomy_index
                and cached_snapshot.config == snapshot.config
            ):
                return result
        cached[snapshot.scheme_key] = snapshot, make_plan(snapshot)
        return cached[snapshot.scheme_key][1]

    return get_plan


def read_all_records(snapshot: ProjectSnapshot, progress: Progress) -> dict[int, Record]:
    records = snapshot.records.read_records(snapshot.documents.values, progress)
    return dict(zip(snapshot.documents.keys.tolist(), records, strict=True))


def _group_by_scheme(
    records: Mapping[int, Record], config: ProjectConfig
) -> dict[str | None, tuple[list[int], list[Document]]]:
    """Group (document keys, documents) by label scheme: "" selects the scheme automatically, None holds label rows."""
    available_schemes: dict[str, set[str]] = defaultdict(set)
    reserved_schemes = () if config.scheme else config.reserved_schemes
    for record in records.values() if config.scheme != NO_SCHEME else ():
        available_schemes[record.document.default_scheme].update(record.document.labels)
    for default_scheme, schemes in available_schemes.items():
        schemes.difference_update(reserved_schemes)
        if default_scheme in reserved_schemes and config.active_scheme:
            schemes &= config.scheme_names
    all_schemes = sorted({scheme for schemes in available_schemes.values() for scheme in schemes})
    resolved_schemes = (
        resolve_scheme_names(config.scheme, all_schemes, list(available_schemes))
        if config.scheme and available_schemes
        else {}
    )
    requested_schemes = {scheme for schemes in resolved_schemes.values() for scheme in schemes}
    encoding = build_encoding(config.source_code, config.marc_tag)
    selected_schemes: dict[str, str] = {}
    for default_scheme, schemes in available_schemes.items():
        previous_scheme = config.schemes_used.get(default_scheme)
        names = sorted(requested_schemes & schemes) or _filter_schemes(config.scheme or previous_scheme or "", schemes)
        if encoding and encoding.name in schemes and encoding.name not in (*names, *config.reserved_schemes):
            names.append(encoding.name)  # records return with the labels that were written into them
        if schemes and (names or (previous_scheme is None and not config.scheme)):
            selected_schemes[default_scheme] = SCHEME_SEPARATOR.join(names)
    groups: dict[str | None, tuple[list[int], list[Document]]] = defaultdict(lambda: ([], []))
    label_rows: tuple[list[int], list[Document]] = ([], [])
    for document_key, record in records.items():
        if record.document.default_scheme in selected_schemes:
            document_keys, documents = groups[selected_schemes[record.document.default_scheme]]
            document_keys.append(document_key)
            documents.append(drop_schemes(record.document, reserved_schemes))
        for row in record.label_rows:
            selected_row = _select_row_labels(row, record.document, config)
            if selected_row.labels:
                label_rows[0].append(document_key)
                label_rows[1].append(selected_row)
    return {**groups, None: label_rows} if label_rows[0] else groups


def _select_row_labels(row: Document, document: Document, config: ProjectConfig) -> Document:
    """Return the label `row` of `document` without the schemes that the user has not selected.

    A column that is not a scheme of any record, such as `category`, was never offered for selection and is kept.
    """
    if row.origins is not None or config.name:
        # Labels that name no scheme belong to the first one.
        first_names = () if config.name else {UNQUALIFIED_SCHEME, DEFAULT_SCHEME_NAME} - set(config.reserved_schemes)
        names = [name for name in row.labels if name in first_names or config.has_name(name)]
        labels = {names[0]: tuple(label for name in names for label in row.labels[name])} if names else {}
        return replace(row, labels=labels, default_scheme=next(iter(names), row.default_scheme))
    row = drop_schemes(row, config.reserved_schemes)
    if not config.scheme:
        return row
    if selected := _filter_schemes(config.scheme, set(row.labels)):
        pooled_labels = tuple(label for scheme in selected for label in row.labels[scheme])
        return replace(row, labels={selected[0]: pooled_labels}, default_scheme=selected[0])
    unselected = {*config.record_schemes, *document.labels}
    return replace(row, labels={scheme: labels for scheme, labels in row.labels.items() if scheme not in unselected})


def _filter_schemes(scheme: str, available_schemes: set[str]) -> list[str]:
    """Return the members of `available_schemes` that `scheme`, a name or a comma-separated list, contains."""
    return sorted(available_schemes & {scheme, *scheme.split(SCHEME_SEPARATOR)}) if scheme else []
