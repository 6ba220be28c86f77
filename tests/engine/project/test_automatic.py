from dataclasses import replace

import numpy as np
import pytest
from tests.engine.decision.test_out_of_distribution import IN_DISTRIBUTION, OUTLIERS, TRAINING_SET
from tests.support.project_helpers import (
    TAXONOMY,
    TOPIC_WORDS,
    add_documents,
    capture_state,
    get_keys,
    get_labels,
    get_row,
    list_ids,
    list_rows,
    load_taxonomy,
    make_record,
    make_stories,
)
from tests.support.synthetic_data import make_examples, make_taxonomy

from pressmark import PressmarkError
from pressmark.project import Project, automatic, filing, learning


def test_automatic_sorting_matches_its_preview(trained_project):
    filing.defer_review(trained_project, get_keys(trained_project, "new-oil-0"))
    filing.reject_suggestions(trained_project, get_keys(trained_project, "new-oil-1"), "oil")
    before, plan = capture_state(trained_project), automatic.preview_sorting(trained_project, 0.8)
    automatic.sort_automatically(trained_project, 0.8)
    assert (plan.pending_count, plan.document_count, len(list_ids(trained_project, list="automatic"))) == (11, 10, 10)
    assert (get_labels(trained_project, "new-ship-0"), list_ids(trained_project, list="review")) == (
        {"ship": "accepted"},
        ["new-oil-1"],
    )
    filing.accept(trained_project, get_keys(trained_project, "new-ship-0"))
    assert get_labels(trained_project, "new-ship-0") == {"ship": "confirmed"}
    trained_project.undo()
    trained_project.undo()
    assert capture_state(trained_project) == before


@pytest.mark.parametrize("action", [filing.pass_over, filing.defer_review, filing.reject_suggestions])
def test_examples_from_a_selective_review_do_not_vouch_for_the_precision(project, action):
    load_taxonomy(project, TAXONOMY)
    add_documents(project, *make_stories(2, 40))
    for topic in TOPIC_WORDS:
        filing.file_documents(project, get_keys(project, *(f"new-{topic}-{index}" for index in range(30))), topic)
    learning.refresh(project)
    assert automatic.preview_sorting(project, 0.8).threshold is not None
    action(project, get_keys(project, *(f"new-oil-{index}" for index in range(30, 40))))
    assert automatic.preview_sorting(project, 0.8).threshold is None


def test_unattainable_precision_files_nothing(trained_project):
    assert automatic.preview_sorting(trained_project, 0.9999).threshold is None
    assert automatic.sort_automatically(trained_project, 0.9999) is None


def test_low_precision_target_respects_probability_floor(trained_project):
    assert trained_project.snapshot.active_model.model.cut_for_precision(0.3) == 0.5
    automatic.sort_automatically(trained_project, 0.3)
    assert {
        tuple(get_labels(trained_project, name)) == (name.split("-")[1],)
        for name in list_ids(trained_project, list="automatic")
    } == {True}


def test_out_of_distribution_documents_are_skipped_until_some_are_labelled(project):
    load_taxonomy(project, make_taxonomy())
    examples = [*(replace(example, categories=()) for example in IN_DISTRIBUTION), *OUTLIERS, *TRAINING_SET]
    cells = (
        (example.document.id, example.document.title, example.document.text, example.categories) for example in examples
    )
    add_documents(project, *(make_record(*fields, position=position) for position, fields in enumerate(cells)))
    learning.refresh(project)
    plan = automatic.preview_sorting(project, 0.9)
    automatic.sort_automatically(project, 0.9)
    filed = set(list_ids(project, list="automatic"))
    assert plan.out_of_distribution_count >= len(OUTLIERS) and plan.document_count == len(filed) > 0.8 * len(
        IN_DISTRIBUTION
    )
    assert not filed & {example.document.id for example in OUTLIERS}
    assert automatic.preview_sorting(project, 0.9).document_count == 0

    for row in [row for row in list_rows(project, list="review") if row.id.startswith("notice")][:50]:
        filing.accept(project, [row.document_key])
    learning.refresh(project)
    assert automatic.preview_sorting(project, 0.9).document_count > 20


@pytest.fixture
def backlog(project):
    """The true category ids by document id of 400 unsorted documents, in a project that has learned from 40."""
    examples = make_examples(440, words_per_label=2, second_label_probability=0)
    load_taxonomy(project, make_taxonomy())
    add_documents(
        project,
        *(
            make_record(document.id, document.title, document.text, example.categories * (index < 40), position=index)
            for index, example in enumerate(examples)
            for document in [example.document]
        ),
    )
    learning.refresh(project)
    return {example.document.id: example.categories for example in examples[40:]}


def answer_all(spot_check, judge):
    questions = []
    while question := spot_check.question:
        questions.append((question, judge(question)))
        spot_check.answer_question(questions[-1][1])
    return questions


def test_spot_check_files_where_few_examples_give_no_estimate(project, backlog):
    assert automatic.preview_sorting(project, 0.9).threshold is None
    spot_check = automatic.SpotCheck(project, 0.9, seed=0)
    questions = answer_all(spot_check, lambda question: question.category.id in backlog[question.document.id])
    before, preview = capture_state(project), spot_check.preview_sorting()
    spot_check.file_documents()
    rows = list_rows(project, list="automatic")
    assert len(questions) <= 100 and len(rows) == preview.document_count > 100
    assert np.mean([label.category.id in backlog[row.id] for row in rows for label in row.labels]) >= 0.9
    assert spot_check.estimate_precision().lower_bound >= 0.89
    project.undo()
    assert capture_state(project) == before


def test_answers_become_decisions_and_can_be_undone(project, backlog):
    spot_check = automatic.SpotCheck(project, 0.9, seed=0)
    first = spot_check.question
    spot_check.answer_question(True)
    second = spot_check.question
    spot_check.answer_question(False)
    assert get_labels(project, first.document.id) == {first.category.id: "confirmed"}
    assert get_row(project, second.document.id).rejected == (second.category,)
    spot_check.undo_answer()
    assert (spot_check.question, spot_check.answers) == (second, [True])
    assert get_row(project, second.document.id).rejected == ()


def test_failed_spot_check_files_nothing(project, backlog):
    spot_check = automatic.SpotCheck(project, 0.9, seed=0)
    assert len(answer_all(spot_check, lambda _: False)) == 20
    assert spot_check.file_documents() is None
    with pytest.raises(PressmarkError, match="no open question"):
        spot_check.answer_question(True)


def test_passed_over_document_is_never_filed_and_leaves_the_undo_history_alone(trained_project):
    filing.defer_review(trained_project, get_keys(trained_project, "new-oil-0"))
    trained_project.undo()
    filing.pass_over(trained_project, get_keys(trained_project, "new-ship-0"))
    assert (trained_project.undo_name, trained_project.redo_name) == (None, "Later")
    trained_project.close()
    with Project(trained_project.path) as reopened:
        assert automatic.preview_sorting(reopened, 0.8).passed_over_count == 1
        automatic.sort_automatically(reopened, 0.8)
        assert list_ids(reopened, list="review") == ["new-ship-0"]


def test_documents_omitted_from_a_bulk_accept_are_never_filed(project, backlog):
    reviewed = list_rows(project, list="review", column="probability", descending=True)[:100]
    omitted = reviewed[5:90:10]
    filing.accept(project, [row.document_key for row in reviewed if row not in omitted])
    automatic.sort_automatically(project, 0.6)
    filed_ids = set(list_ids(project, list="automatic"))
    assert len(filed_ids) > 100 and not filed_ids & {row.id for row in omitted}


def test_accepting_one_category_passes_nothing_over(project, backlog):
    rows = [row for row in list_rows(project, list="review") if row.suggestions[0].category.id == "c0"]
    filing.accept(project, [row.document_key for row in rows])
    assert len(rows) > 20 and automatic.preview_sorting(project, 0.6).passed_over_count == 0


def test_automatic_list_is_ordered_weakest_first(project, backlog):
    expected = {row.id: row.suggestions[0].probability for row in list_rows(project, list="review")}
    automatic.sort_automatically(project, 0.6)
    learning.refresh(project, retrain=True)
    rows = [row for row in list_rows(project, list="automatic") if len(row.labels) == 1]
    probabilities = [row.filing_probability for row in rows]
    assert probabilities == sorted(probabilities) == pytest.approx([expected[row.id] for row in rows], abs=1e-5)
    descending = list_rows(project, list="automatic", column="probability", descending=True)
    assert descending[0].filing_probability == probabilities[-1] > probabilities[0]
