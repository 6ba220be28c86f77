import shutil
from dataclasses import replace

import pytest
from tests.support.audit_fixtures import make_topic_documents, populate_audit_project
from tests.support.project_helpers import (
    add_documents,
    capture_state,
    get_keys,
    get_labels,
    get_row,
    list_ids,
    load_taxonomy,
    make_record,
    make_stories,
)
from tests.support.synthetic_data import get_category_words, make_taxonomy

from pressmark import PressmarkError, Settings
from pressmark.project import Project, auditing, automatic, browsing, editing, filing, learning, mending
from pressmark.project.types.statuses import ReviewStatus
from pressmark.taxonomy import Category, Taxonomy


@pytest.fixture(scope="module")
def audited_project_path(tmp_path_factory):
    with Project.create(tmp_path_factory.mktemp("audited") / "library.pressmark") as created:
        populate_audit_project(created)
    return created.path


@pytest.fixture
def audited_project(audited_project_path, tmp_path):
    """A reopened copy, so that the tests see only persisted state."""
    with Project(shutil.copy(audited_project_path, tmp_path / "audited.pressmark")) as opened:
        yield opened


def test_review_order_starts_with_unknown_topic_and_ends_with_unscored_documents(audited_project):
    assert list_ids(audited_project, list="review")[0].startswith("1-c4")
    add_documents(audited_project, make_record("newcomer"))
    assert list_ids(audited_project, list="review")[-1] == "newcomer"
    assert sorted(list_ids(audited_project, list="review")) == sorted(list_ids(audited_project, list="unsorted"))


def test_label_issue_is_corrected_in_one_undo_step(audited_project):
    assert list_ids(audited_project, list="mistakes") == ["wrong"]
    [document_key] = get_keys(audited_project, "wrong")
    issue = auditing.findings(audited_project, "mistakes")(document_key)
    assert (issue.suspect.id, issue.proposed.id) == ("c1", "c0")
    mending.correct(audited_project, [document_key])
    assert (get_labels(audited_project, "wrong"), list_ids(audited_project, list="mistakes")) == (
        {"c0": "confirmed"},
        [],
    )
    audited_project.undo()
    assert (get_labels(audited_project, "wrong"), list_ids(audited_project, list="mistakes")) == (
        {"c1": "imported"},
        ["wrong"],
    )


def test_dismissed_label_issue_is_hidden_until_restored(audited_project):
    mending.dismiss(audited_project, "mistakes", get_keys(audited_project, "wrong"))
    assert learning.get_status(audited_project) is learning.ModelStatus.CURRENT
    audited_project.close()
    with Project(audited_project.path) as reopened:
        learning.refresh(reopened, retrain=True)
        assert (get_labels(reopened, "wrong"), list_ids(reopened, list="mistakes")) == ({"c1": "imported"}, [])
        mending.bring_back(reopened)
        assert list_ids(reopened, list="mistakes") == ["wrong"]


@pytest.mark.parametrize(
    "action",
    [
        lambda project: filing.move_documents(project, get_keys(project, "wrong"), "c2"),
        lambda project: filing.remove_documents(project, get_keys(project, "wrong")),
        lambda project: editing.delete_categories(project, ["c0"]),
        lambda project: editing.merge_category(project, "c1", "c0"),
    ],
)
def test_label_issue_is_cleared_by_other_edits(audited_project, action):
    action(audited_project)
    assert list_ids(audited_project, list="mistakes") == []


def test_correction_with_limited_depth_replaces_descendant_label(audited_project):
    learning.update_settings(audited_project, Settings(depth=1))
    learning.refresh(audited_project)
    mending.correct(audited_project, get_keys(audited_project, "wrong"))
    assert get_labels(audited_project, "wrong") == {"p0": "confirmed"}


def test_full_label_check_persists_after_retraining(audited_project):
    learning.update_settings(audited_project, Settings(tuning=100))
    learning.refresh(audited_project)
    assert (auditing.count_unchecked_examples(audited_project), list_ids(audited_project, list="mistakes")) == (140, [])
    auditing.check_all(audited_project)
    learning.refresh(audited_project, retrain=True)
    assert (auditing.count_unchecked_examples(audited_project), list_ids(audited_project, list="mistakes")) == (
        0,
        ["wrong"],
    )


def test_full_label_check_is_repeated_after_a_renumbering(project):
    def load_outline(*labels):
        load_taxonomy(project, Taxonomy([Category(str(number), label) for number, label in enumerate(labels, 1)]))

    load_outline("Grain", "Oil", "Ship")
    stories = make_stories(40, 0)
    add_documents(project, make_record("wrong", "crude report", "barrel refinery petrol well", ["grain"]), *stories)
    learning.update_settings(project, Settings(tuning=60))
    auditing.check_all(project)
    assert list_ids(project, list="mistakes") == ["wrong"]
    load_outline("Grain", "Ship", "Oil")
    learning.refresh(project)
    assert list_ids(project, list="mistakes") == []
    assert auditing.count_unchecked_examples(project) > 0
    auditing.check_all(project)
    assert auditing.findings(project, "mistakes")(*get_keys(project, "wrong")).proposed.label == "Oil"


def test_duplicates_inherit_labels_of_labelled_member(audited_project):
    assert list_ids(audited_project, list="duplicates") == ["original", "copy-0", "copy-1"]
    mending.file_alike(audited_project, get_keys(audited_project, "copy-0"))
    assert [get_labels(audited_project, name) for name in ("original", "copy-1")] == [
        {"c2": "imported"},
        {"c2": "confirmed"},
    ]
    assert (get_row(audited_project, "copy-1").review_status, list_ids(audited_project, list="duplicates")) == (
        ReviewStatus.DONE,
        [],
    )


def test_selected_duplicate_overrides_labels_of_its_set(audited_project):
    filing.file_documents(audited_project, get_keys(audited_project, "copy-0"), "c3")
    mending.file_alike(audited_project, get_keys(audited_project, "copy-0"))
    assert get_labels(audited_project, "original") == get_labels(audited_project, "copy-1") == {"c3": "confirmed"}


def test_dismissed_duplicate_set_reappears_with_new_member(audited_project):
    mending.dismiss(audited_project, "duplicates", get_keys(audited_project, "copy-0"))
    assert list_ids(audited_project, list="duplicates") == []
    keys = get_keys(audited_project, "original", "copy-0", "copy-1")
    members = [browsing.read_document(audited_project, key) for key in keys]
    add_documents(audited_project, *members, replace(members[-1], id="copy-2"))
    auditing.refresh(audited_project)
    assert len(list_ids(audited_project, list="duplicates")) == 4


def test_removing_duplicates_does_not_rerun_detection(audited_project):
    filing.remove_documents(audited_project, get_keys(audited_project, "copy-0", "copy-1"))
    changes = []
    audited_project.listen(changes.append)
    auditing.refresh(audited_project)
    assert (changes, list_ids(audited_project, list="duplicates")) == ([], [])


def test_cluster_becomes_a_category(audited_project):
    [cluster] = auditing.subjects(audited_project)
    assert not auditing.is_initial_clustering(audited_project)
    assert set(cluster.words) <= set(get_category_words(4))
    members = list_ids(audited_project, list="groups")
    assert len(members) > mending.EXAMPLES_PER_CLUSTER and all("c4" in name for name in members)
    mending.make_categories(audited_project, [("Fifth", cluster.documents)])
    assert get_labels(audited_project, members[0]) == {"Fifth": "confirmed"}
    assert get_labels(audited_project, members[-1]) == {"Fifth": "accepted"}
    assert list_ids(audited_project, list="groups") == []


def test_dismissed_cluster_does_not_reappear(audited_project):
    mending.dismiss(audited_project, "groups", auditing.subjects(audited_project)[0].documents[:1])
    auditing.refresh(audited_project)
    assert auditing.subjects(audited_project) == []


def test_initial_clusters_become_categories_in_one_undo_step(project):
    add_documents(project, *make_topic_documents(120, 0, is_labelled=False))
    auditing.refresh(project)
    before, groups = capture_state(project), [cluster.documents for cluster in auditing.subjects(project)]
    assert auditing.is_initial_clustering(project) and len(groups) == 4
    with pytest.raises(PressmarkError, match="needs a name"):
        mending.make_categories(project, [("One", groups[0]), (" ", groups[1])])
    mending.make_categories(project, list(zip(("One", "Two", "one"), groups, strict=False)))
    assert [category.label for category in project.taxonomy] == ["One", "Two"]
    assert browsing.get_category_counts(project, "One")[0] == len(groups[0]) + len(groups[2])
    learning.refresh(project)
    auditing.refresh(project)
    assert [cluster.documents.tolist() for cluster in auditing.subjects(project)] == [groups[3].tolist()]
    project.undo()
    assert capture_state(project) == before


def test_loading_taxonomy_clears_initial_clusters(project):
    add_documents(project, *make_topic_documents(120, 0, is_labelled=False))
    auditing.refresh(project)
    load_taxonomy(project, make_taxonomy(4))
    auditing.refresh(project)
    assert not auditing.is_initial_clustering(project)
    assert auditing.subjects(project) == []


def test_an_empty_project_has_no_findings(project):
    auditing.refresh(project)
    assert not any(browsing.get_list_counts(project).values())


def test_automatic_sorting_preserves_importance_weights(audited_project):
    def compute_weights():
        learning.refresh(audited_project, retrain=True)
        return audited_project.snapshot.active_model.model.held_out.importance_weights

    add_documents(audited_project, *make_topic_documents(300, 2, is_labelled=False, category_count=8))
    before = compute_weights()
    assert automatic.sort_automatically(audited_project, 0.9)
    assert before is not None and compute_weights() == pytest.approx(before, rel=0.05)
