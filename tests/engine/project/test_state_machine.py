"""Stateful property test: random actions, undo, redo and reopening are compared with a reference model."""

import copy
import shutil
from collections import Counter
from dataclasses import dataclass, field, replace

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test
from tests.support.project_helpers import TAXONOMY, add_documents, list_rows, load_taxonomy, make_record, make_stories

from pressmark.errors import PressmarkError
from pressmark.project import Project, browsing, editing, filing, learning, revising
from pressmark.settings import Choice
from pressmark.taxonomy import Taxonomy

LABEL_STATUSES = ("imported", "confirmed", "accepted")
index_strategy = st.integers(0, 99)
selection_strategy = st.lists(index_strategy, min_size=1, max_size=3)


@dataclass
class ReferenceProject:
    parents: dict  # category id -> parent ids
    statuses: dict  # document id -> category id -> label status
    reviews: dict
    method: str = "blend"
    records: dict = field(default_factory=dict)  # document id -> the last imported record
    removed_records: dict = field(default_factory=dict)
    taxonomy_file: tuple = ("", TAXONOMY)  # the path and content of the last version that was loaded

    def get_labels(self, document_id):
        return {category for category, status in self.statuses[document_id].items() if status in LABEL_STATUSES}

    def get_ancestor_closure(self, categories):
        return {
            ancestor
            for category in categories
            for ancestor in (category, *self.get_ancestor_closure(self.parents[category]))
        }

    def confirm_label(self, document_id, category):
        if self.statuses[document_id].get(category) != "imported":
            self.statuses[document_id][category] = "confirmed"

    def remove_labels(self, document_id, categories):
        self.statuses[document_id].update(dict.fromkeys(categories, "removed"))


class ProjectStateMachine(RuleBasedStateMachine):
    def __init__(self, path):
        super().__init__()
        self.project = Project(path)
        imported_labels = {document.id: document.labels.get("subject", ()) for document in make_stories(2, 1)}
        self.reference = ReferenceProject(
            {category.id: set(category.parents) for category in TAXONOMY},
            {document_id: dict.fromkeys(labels, "imported") for document_id, labels in imported_labels.items()},
            {document_id: "DONE" if labels else "OPEN" for document_id, labels in imported_labels.items()},
            records={document.id: document for document in make_stories(2, 1)},
        )
        self.undo_stack, self.redo_stack, self.serial_number = [], [], 0

    def teardown(self):
        self.project.close()

    def select_rows(self, selection):
        rows = list_rows(self.project)
        return list({rows[index % len(rows)].id: rows[index % len(rows)] for index in selection if rows}.values())

    def select_category(self, index):
        return sorted(self.reference.parents)[index % len(self.reference.parents)]

    def apply_step(self, update_reference, review=None):
        """Apply `update_reference` to the reference model, and update the review statuses.

        A document that loses its last label is reopened; one that gains a label is no longer FITS_NONE.
        """
        before = copy.deepcopy(self.reference)
        update_reference(self.reference)
        for document_id in self.reference.statuses.keys() & before.statuses.keys():
            if (
                before.get_labels(document_id)
                and not self.reference.get_labels(document_id)
                and before.reviews[document_id] != "DEFERRED"
            ):
                self.reference.reviews[document_id] = "OPEN"
            if self.reference.get_labels(document_id) and before.reviews[document_id] == "NO_CATEGORY":
                self.reference.reviews[document_id] = "DONE"
        self.reference.reviews.update(review or {})
        self.record_undo_step(before)

    def record_undo_step(self, before):
        if self.reference != before:
            self.undo_stack.append(before)
            self.redo_stack.clear()

    @rule(
        selection=selection_strategy,
        index=index_strategy,
        action=st.sampled_from(["file_documents", "move_documents", "reject_suggestions", "remove_label"]),
    )
    def change_label(self, selection, index, action):
        selected, category = self.select_rows(selection), self.select_category(index)
        getattr(filing, action)(self.project, [row.document_key for row in selected], category)

        def update_reference(reference):
            for document_id in (row.id for row in selected):
                if action == "move_documents":
                    reference.remove_labels(document_id, reference.get_labels(document_id) - {category})
                if action in ("file_documents", "move_documents"):
                    reference.confirm_label(document_id, category)
                elif action == "reject_suggestions":
                    reference.statuses[document_id][category] = "rejected"
                elif category in reference.statuses[document_id]:
                    reference.remove_labels(document_id, [category])

        self.apply_step(update_reference)

    @rule(selection=selection_strategy)
    def accept(self, selection):
        selected = self.select_rows(selection)
        filing.accept(self.project, [row.document_key for row in selected])
        pairs = [
            (row.id, suggestion.category.id)
            for row in selected
            for suggestion in row.suggestions
            if suggestion.assigned
        ]
        pairs = [
            pair
            for pair in pairs
            if len(selected) == 1 or pair[0] not in {row.id for row in selected if row.has_fallback_suggestion}
        ]
        pairs += [(row.id, category) for row in selected for category in self.reference.get_labels(row.id)]
        self.apply_step(
            lambda reference: [reference.confirm_label(*pair) for pair in pairs],
            {document_id: "DONE" for document_id, _ in pairs},
        )

    @rule(
        selection=selection_strategy,
        action=st.sampled_from(["defer_review", "reopen_review", "complete_review", "mark_no_category"]),
    )
    def change_review_status(self, selection, action):
        selected = self.select_rows(selection)
        getattr(filing, action)(self.project, [row.document_key for row in selected])
        review = {
            "defer_review": "DEFERRED",
            "reopen_review": "OPEN",
            "complete_review": "DONE",
            "mark_no_category": "NO_CATEGORY",
        }[action]
        document_ids = [
            row.id for row in selected if (action, self.reference.reviews[row.id]) != ("complete_review", "NO_CATEGORY")
        ]
        cleared_ids = document_ids if review == "NO_CATEGORY" else []
        self.apply_step(
            lambda reference: [
                reference.remove_labels(document_id, reference.get_labels(document_id)) for document_id in cleared_ids
            ],
            dict.fromkeys(document_ids, review),
        )

    @rule(index=index_strategy)
    def remove_document(self, index):
        for row in self.select_rows([index]):
            filing.remove_documents(self.project, [row.document_key])
            self.apply_step(
                lambda reference, document_id=row.id: (
                    reference.statuses.pop(document_id),
                    reference.reviews.pop(document_id),
                    reference.removed_records.update(
                        {len(reference.removed_records): reference.records.pop(document_id)}
                    ),
                )
            )

    @rule(index=index_strategy, labelled=st.booleans())
    def import_document(self, index, labelled):
        self.serial_number += 1
        document_id, labels = f"extra-{self.serial_number}", [self.select_category(index)] * labelled
        record = make_record(document_id, f"Supplement {self.serial_number}", f"crude {document_id}", labels)
        add_documents(self.project, record)
        statuses = {document_id: dict.fromkeys(labels, "imported")}
        self.apply_step(
            lambda reference: (reference.statuses.update(statuses), reference.records.update({document_id: record})),
            {document_id: "DONE" if labelled else "OPEN"},
        )

    @precondition(lambda self: self.reference.records)
    @rule(change=st.sampled_from(["edit", "renumber", "move", "move and edit"]), shift=st.integers(1, 3))
    def reimport_changed_records(self, change, shift):
        """Import all records again, including the removed ones. Renumbering gives each record the id of another."""
        self.serial_number += 1
        old_ids = sorted(self.reference.records)
        shift = shift % len(old_ids) if change == "renumber" else 0
        new_ids = dict(zip(old_ids, old_ids[shift:] + old_ids[:shift], strict=True))

        def change_record(record):
            if "move" in change:
                record = replace(record, source=f"/archive/{self.serial_number}/records.xml")
            if "edit" in change:
                record = replace(record, fields={"body": f"{record.text} note{self.serial_number}"})
            return replace(record, id=new_ids.get(record.id, record.id))

        records = [change_record(record) for record in self.reference.records.values()]
        removed_records = [
            replace(change_record(record), id=record.id) for record in self.reference.removed_records.values()
        ]
        result = add_documents(self.project, *removed_records, *reversed(records))
        assert (result.added_count, result.removed_count) == (0, len(removed_records))

        before, reference = copy.deepcopy(self.reference), self.reference
        reference.records = {record.id: record for record in records}
        reference.statuses = {new_ids[old_id]: statuses for old_id, statuses in reference.statuses.items()}
        reference.reviews = {new_ids[old_id]: review for old_id, review in reference.reviews.items()}
        self.record_undo_step(before)

    @rule(index=index_strategy)
    def add_category(self, index):
        self.serial_number += 1
        parent = self.select_category(index)
        added = editing.add_category(self.project, f"Topic {self.serial_number}", parent)
        self.apply_step(lambda reference: reference.parents.update({added: {parent}}))

    @rule(index=index_strategy, target_index=index_strategy)
    def move_category(self, index, target_index):
        category, parent = self.select_category(index), self.select_category(target_index)
        try:
            editing.move_categories(self.project, [category], parent)
        except PressmarkError:
            assert category in self.reference.get_ancestor_closure([parent])
        else:
            self.apply_step(lambda reference: reference.parents.update({category: {parent}}))

    @precondition(lambda self: len(self.reference.parents) > 2)
    @rule(index=index_strategy, target_index=index_strategy)
    def merge_or_delete_category(self, index, target_index):
        category, successor = self.select_category(index), self.select_category(target_index)
        if is_merge := category != successor:
            editing.merge_category(self.project, category, successor)
        else:
            editing.delete_categories(self.project, [category])

        def update_reference(reference):
            successor_ancestors, removed_parents = (
                reference.get_ancestor_closure([successor]),
                reference.parents.pop(category),
            )
            for child, parents in reference.parents.items():
                if category in parents:
                    reference.parents[child] = (
                        {successor} if is_merge and child not in successor_ancestors else set(removed_parents)
                    )
            for statuses in reference.statuses.values():
                if (status := statuses.pop(category, None)) and is_merge:
                    priority = [None, "removed", "accepted", "rejected", "imported", "confirmed"].index
                    statuses[successor] = max(status, statuses.get(successor), key=priority)

        self.apply_step(update_reference)

    @rule(kind=st.sampled_from(["renumbered", "renamed", "reordered"]), order=st.permutations(range(len(TAXONOMY))))
    def load_taxonomy_version(self, kind, order):
        """Load a version of the file that has the same concepts, which must change nothing but their ids."""
        self.serial_number += 1
        categories = list(self.reference.taxonomy_file[1])
        new_ids = {category.id: str(rank + 1) for category, rank in zip(categories, order, strict=True)}
        if kind == "renumbered":
            categories = [
                replace(old, id=new_ids[old.id], notation=new_ids[old.id], parents=tuple(map(new_ids.get, old.parents)))
                for old in categories
            ]
        elif kind == "renamed":
            categories[order[0]] = replace(categories[order[0]], label=f"Heading{self.serial_number}")
        else:
            categories = [categories[index] for index in order]
        source, taxonomy = f"version-{self.serial_number}.csv", Taxonomy(tuple(categories))
        revision = revising.compare_taxonomy(self.project, taxonomy, source)
        assert (revision.added, revision.removed, revision.moved, revision.orphaned) == ((), (), (), ())
        revising.apply_revision(self.project, revision)

        def get_new_id(category_id):
            return new_ids.get(category_id, category_id) if kind == "renumbered" else category_id

        def update_reference(reference):
            reference.taxonomy_file = source, taxonomy
            reference.parents = {get_new_id(key): set(map(get_new_id, ids)) for key, ids in reference.parents.items()}
            for document_id, statuses in reference.statuses.items():
                reference.statuses[document_id] = {get_new_id(key): status for key, status in statuses.items()}

        self.apply_step(update_reference)

    @rule(method=st.sampled_from(["blend", "svm", "lc1"]))
    def select_method(self, method):
        learning.update_settings(self.project, choice=Choice(method))
        self.apply_step(lambda reference: setattr(reference, "method", method))

    @rule(times=st.integers(1, 3), back=st.booleans())
    def undo_or_redo(self, times, back):
        source, target = (self.undo_stack, self.redo_stack) if back else (self.redo_stack, self.undo_stack)
        for _ in range(times):
            assert bool(self.project.undo() if back else self.project.redo()) == bool(source)
            if source:
                target.append(self.reference)
                self.reference = source.pop()

    @rule(cleanly=st.booleans())
    def reopen_project(self, cleanly):
        rows = list_rows(self.project)
        (self.project if cleanly else self.project.database).close()
        self.project, self.undo_stack, self.redo_stack = Project(self.project.path), [], []
        assert list_rows(self.project) == rows

    @invariant()
    def check_project_matches_reference(self):
        reference, project, rows = self.reference, self.project, list_rows(self.project)
        assert {category.id: set(category.parents) for category in project.taxonomy} == reference.parents
        assert {row.id: row.review_status.name for row in rows} == reference.reviews
        assert {row.id: (row.title, row.source) for row in rows} == {
            record.id: (record.title, record.source) for record in reference.records.values()
        }
        assert (project.choice.method, bool(project.undo_name)) == (reference.method, bool(self.undo_stack))
        filed, suggested = Counter(), Counter()
        for row in rows:
            statuses = {label.category.id: label.origin.value for label in row.labels}
            statuses |= {category.id: "rejected" for category in row.rejected}
            assert statuses == {
                category: status for category, status in reference.statuses[row.id].items() if status != "removed"
            }
            assert not statuses.keys() & {suggestion.category.id for suggestion in row.suggestions}
            filed_ids = reference.get_ancestor_closure(reference.get_labels(row.id))
            filed.update(filed_ids)
            if not row.has_fallback_suggestion:
                suggested.update(
                    reference.get_ancestor_closure(
                        suggestion.category.id for suggestion in row.suggestions if suggestion.assigned
                    )
                    - filed_ids
                )
        for category in reference.parents:
            assert browsing.get_category_counts(project, category) == (filed[category], suggested[category])
            assert (
                len(browsing.listed(project, browsing.View(category=category))) == filed[category] + suggested[category]
            )
        counts, reviews = browsing.get_list_counts(project), Counter(reference.reviews.values())
        assert (counts["review"], counts["later"]) == (reviews["OPEN"], reviews["DEFERRED"])
        assert (
            counts["sorted"]
            == sum(bool(reference.get_labels(document_id)) for document_id in reference.statuses)
            + reviews["NO_CATEGORY"]
        )
        assert (
            len(browsing.listed(project, browsing.View(search="records.xml")))
            == counts["all"]
            == len(reference.statuses)
        )


def test_random_action_sequences_match_reference(project, tmp_path):
    load_taxonomy(project, TAXONOMY)
    add_documents(project, *make_stories(2, 1))
    learning.refresh(project)
    project.close()

    def create_state_machine():
        return ProjectStateMachine(shutil.copy(project.path, tmp_path / "copy.pressmark"))

    run_state_machine_as_test(create_state_machine, settings=settings(max_examples=25, stateful_step_count=30))
