"""Checks that incremental updates of a snapshot equal a full rebuild."""

import shutil
from contextlib import suppress

import numpy as np
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from tests.support.project_helpers import add_documents, make_record

from pressmark.errors import PressmarkError
from pressmark.project import Project, editing, filing, revising
from pressmark.project.state.snapshot import ProjectSnapshot
from pressmark.project.state.taxonomy_index import TaxonomyIndex
from pressmark.project.types.int_map import IntMap, get_category_keys, make_pair_keys
from pressmark.taxonomy import Category, Taxonomy

index_strategy = st.integers(0, 99)


@given(
    st.dictionaries(st.integers(0, 200), st.integers(1, 3), min_size=40),
    st.dictionaries(st.integers(0, 210), st.integers(0, 3), max_size=12),
)
def test_patched_map_equals_updated_dict(before, patch):
    old, new = (IntMap.from_arrays(list(mapping), list(mapping.values())) for mapping in (before, patch))
    patched = old.apply_patch(new)
    assert list(zip(patched.keys, patched.values, strict=True)) == sorted(
        item for item in (before | patch).items() if item[1]
    )
    assert dict(zip(old.keys, old.values, strict=True)) == before


def apply_edit(project, kind, category_id, target_id):
    if kind == "undo":
        project.undo()
    elif kind == "add":
        editing.add_category(project, f"Below {category_id}", category_id)
    elif kind == "move":
        editing.move_categories(
            project, [category_id], target_id, old_parent_id=next(iter(project.taxonomy[category_id].parents), None)
        )
    elif kind == "merge":
        editing.merge_category(project, category_id, target_id)
    elif kind == "never":
        editing.edit_category(project, category_id, never_suggest=not project.taxonomy[category_id].never_suggest)
    elif kind == "file":
        filing.file_documents(project, project.snapshot.reviewable_keys[len(category_id) :: 5], target_id)
    else:
        editing.delete_categories(project, [category_id], recursive=kind == "prune")


def test_incremental_state_equals_full_rebuild_in_polyhierarchy(trained_project, tmp_path, monkeypatch):
    monkeypatch.setattr("pressmark.project.state.taxonomy_index.PAIR_BATCH_SIZE", 20)
    parents = {"a": (), "b": (), "c": ("a", "b"), "d": ("c", "a"), "goods": ("d",), "ship": ("b", "c")}
    parents |= {"grain": ("goods", "c"), "oil": ("goods",)}
    taxonomy = Taxonomy(tuple(Category(name, name, parent_ids) for name, parent_ids in parents.items()))
    revising.apply_revision(trained_project, revising.compare_taxonomy(trained_project, taxonomy))
    add_documents(
        trained_project, *(make_record(f"bystander-{index}") for index in range(200))
    )  # avoids a full recount
    trained_project.close()
    kinds = st.sampled_from(["undo", "add", "move", "merge", "never", "file", "delete", "prune"])

    @settings(max_examples=25, suppress_health_check=[HealthCheck.too_slow])
    @given(st.lists(st.tuples(kinds, index_strategy, index_strategy), min_size=4, max_size=12))
    def check_edits(edits):
        with Project(shutil.copy(trained_project.path, tmp_path / "edited.pressmark")) as project:
            for kind, *indices in edits:
                if ids := list(project.taxonomy.index):
                    with suppress(PressmarkError):
                        apply_edit(project, kind, *(ids[index % len(ids)] for index in indices))
                snapshot, taxonomy_index = project.snapshot, project.snapshot.taxonomy_index
                empty = ProjectSnapshot(
                    snapshot.records, snapshot.findings, TaxonomyIndex(taxonomy_index.store, IntMap())
                )
                rebuilt = empty.apply_patches(snapshot.maps, snapshot.config, snapshot.stored_model)
                assert (
                    taxonomy_index.taxonomy == rebuilt.taxonomy_index.taxonomy
                    and taxonomy_index.tombstones == rebuilt.taxonomy_index.tombstones
                )
                for name in ("filed_counts", "suggested_counts", "best_category_keys"):
                    assert np.array_equal(getattr(snapshot.derived, name), getattr(rebuilt.derived, name)), name
                for category_id in taxonomy_index.taxonomy.index:
                    ancestor_keys = get_category_keys(
                        taxonomy_index.get_ancestor_pairs(make_pair_keys([1], taxonomy_index.get_key(category_id)))
                    )
                    assert sorted(ancestor_keys) == sorted(
                        taxonomy_index.get_keys(taxonomy_index.taxonomy.get_ancestors(category_id))
                    )

    check_edits()
