"""Stateful property test: random actions on a project with several schemes are compared with a reference model."""

import copy
from dataclasses import dataclass, field
from itertools import count

from hypothesis import seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test
from tests.support.project_helpers import get_keys, list_rows

from pressmark.project import Project, browsing, editing, filing, importing, revising, schemes

SCHEME_NAMES = ("LCSH", "genre")
CATEGORY_IDS = ("Canals", "Roses")  # the same ids in both schemes, so that a label in the wrong scheme is accepted
RECORD_IDS = ("oai:x:0", "oai:x:1", "oai:x:2", "oai:x:3")
record_strategy, scheme_strategy = st.sampled_from(RECORD_IDS), st.sampled_from(SCHEME_NAMES)
label_strategy = st.sampled_from([None, *CATEGORY_IDS])


@dataclass
class ReferenceProject:
    records: dict = field(default_factory=dict)  # id -> scheme name -> label or None; also of withdrawn records
    withdrawn_ids: set = field(default_factory=set)
    removed_ids: set = field(default_factory=set)
    confirmed: dict = field(default_factory=dict)  # scheme name -> set of (record id, category id)

    @property
    def document_ids(self):
        return self.records.keys() - self.withdrawn_ids

    def get_labels(self, scheme_name, record_id):
        labels = dict.fromkeys(filter(None, [self.records[record_id][scheme_name]]), "imported")
        return labels | {label: "confirmed" for key, label in self.confirmed[scheme_name] if key == record_id}


class SchemeStateMachine(RuleBasedStateMachine):
    def __init__(self, directory):
        super().__init__()
        directory.mkdir()
        self.directory, self.serial_numbers = directory, count()
        self.project = Project.create(directory / "library.pressmark")
        self.reference, self.undo_stack, self.redo_stack = ReferenceProject(), [], []

    def teardown(self):
        self.project.close()

    def begin_step(self):
        self.undo_stack.append(copy.deepcopy(self.reference))
        self.redo_stack.clear()

    def get_scheme(self, name):
        """Return the scheme `name`, or else the other one."""
        return schemes.find_scheme(self.project, name) or self.project.schemes[0]

    def import_record(self, scheme_name, record_id, labels):
        """Import a new version of the record with `labels`, or its deletion if `labels` is None."""
        number, status, metadata = next(self.serial_numbers), ' status="deleted"', ""
        if labels is not None:
            subjects = "".join(f'<subject scheme="{name}">{label}</subject>' for name, label in labels.items() if label)
            text = f"<title>Study {record_id}</title><description>Version {number}</description>"
            status, metadata = "", f"<metadata><dc>{text}{subjects}</dc></metadata>"
        path = self.directory / f"harvest-{number}.xml"
        header = f"<header{status}><identifier>{record_id}</identifier></header>"
        path.write_text(f"<OAI-PMH><ListRecords><record>{header}{metadata}</record></ListRecords></OAI-PMH>")
        importing.import_paths(self.get_scheme(scheme_name), [path])

    @initialize()
    def create_schemes(self):
        self.reference.confirmed = {name: set() for name in SCHEME_NAMES}
        for record_id, label in zip(RECORD_IDS, CATEGORY_IDS, strict=False):
            self.reference.records[record_id] = labels = dict.fromkeys(SCHEME_NAMES, label)
            self.import_record("LCSH", record_id, labels)
        revising.set_scheme(self.project, "LCSH")
        schemes.add_scheme(self.project, "genre")
        self.reopen_project(has_crashed=False)

    @rule(scheme_name=scheme_strategy, record_id=record_strategy, labels=st.tuples(label_strategy, label_strategy))
    def import_version(self, scheme_name, record_id, labels):
        reference = self.reference
        if record_id in reference.removed_ids:
            return
        self.begin_step()
        # An input without any label in a scheme leaves the record's labels in that scheme as they are.
        old_labels, new_labels = reference.records.get(record_id, {}), dict(zip(SCHEME_NAMES, labels, strict=True))
        reference.records[record_id] = {name: label or old_labels.get(name) for name, label in new_labels.items()}
        reference.withdrawn_ids.discard(record_id)
        self.import_record(scheme_name, record_id, new_labels)

    @rule(scheme_name=scheme_strategy, record_id=record_strategy)
    def withdraw_document(self, scheme_name, record_id):
        if record_id in self.reference.document_ids:
            self.begin_step()
            self.reference.withdrawn_ids.add(record_id)
            self.import_record(scheme_name, record_id, None)

    @rule(scheme_name=scheme_strategy)
    def restore_documents(self, scheme_name):
        if self.reference.withdrawn_ids:
            self.begin_step()
            self.reference.withdrawn_ids.clear()
            importing.restore_withdrawn_documents(self.get_scheme(scheme_name))

    @rule(scheme_name=scheme_strategy, record_id=record_strategy)
    def remove_document(self, scheme_name, record_id):
        if record_id in self.reference.document_ids:
            self.begin_step()
            del self.reference.records[record_id]
            self.reference.removed_ids.add(record_id)
            scheme = self.get_scheme(scheme_name)
            filing.remove_documents(scheme, get_keys(scheme, record_id))

    @rule(scheme_name=scheme_strategy, record_id=record_strategy, category_id=st.sampled_from(CATEGORY_IDS))
    def file_document(self, scheme_name, record_id, category_id):
        scheme, reference = self.get_scheme(scheme_name), self.reference
        if record_id not in reference.document_ids or category_id in reference.get_labels(
            scheme.scheme_name, record_id
        ):
            return
        if category_id not in scheme.taxonomy:
            self.begin_step()
            editing.add_category(scheme, category_id)
        self.begin_step()
        reference.confirmed[scheme.scheme_name].add((record_id, category_id))
        filing.file_documents(scheme, get_keys(scheme, record_id), category_id)

    @rule(scheme_name=scheme_strategy)
    def add_or_remove_scheme(self, scheme_name):
        self.begin_step()
        if missing_names := set(SCHEME_NAMES) - self.reference.confirmed.keys():
            self.reference.confirmed[name := missing_names.pop()] = set()
            schemes.add_scheme(self.project.schemes[0], name)
        else:
            del self.reference.confirmed[scheme_name]
            schemes.remove_scheme(self.get_scheme(scheme_name))

    @rule(step_count=st.integers(1, 4), redo_count=st.integers(0, 4))
    def undo_and_redo(self, step_count, redo_count):
        for is_undo in [True] * step_count + [False] * redo_count:
            source, target = (self.undo_stack, self.redo_stack) if is_undo else (self.redo_stack, self.undo_stack)
            assert bool(self.project.undo() if is_undo else self.project.redo()) == bool(source)
            if source:
                target.append(self.reference)
                self.reference = source.pop()
            self.check_project_matches_reference()

    @rule(has_crashed=st.booleans())
    def reopen_project(self, has_crashed):
        rows = list(map(list_rows, self.project.schemes))
        (self.project.database if has_crashed else self.project).close()
        self.project, self.undo_stack, self.redo_stack = Project(self.project.path), [], []
        assert list(map(list_rows, self.project.schemes)) == rows

    @invariant()
    def check_project_matches_reference(self):
        reference = self.reference
        assert [scheme.scheme_name for scheme in self.project.schemes] == list(reference.confirmed)
        for scheme in self.project.schemes:
            expected = {key: reference.get_labels(scheme.scheme_name, key) for key in reference.document_ids}
            rows = list_rows(scheme)
            assert {row.id: {item.category.id: item.origin.value for item in row.labels} for row in rows} == expected
            assert len(scheme.snapshot.withdrawn_documents) == len(reference.withdrawn_ids)
            assert browsing.get_list_counts(scheme)["sorted"] == sum(map(bool, expected.values()))
            for category_id in CATEGORY_IDS:
                filed_count = sum(category_id in labels for labels in expected.values())
                assert browsing.get_category_counts(scheme, category_id) == (filed_count, 0)


def test_random_actions_in_two_schemes_match_reference(tmp_path):
    run_numbers = count()

    @seed(14)
    def create_state_machine():
        return SchemeStateMachine(tmp_path / str(next(run_numbers)))

    run_state_machine_as_test(create_state_machine, settings=settings(max_examples=8, stateful_step_count=30))
