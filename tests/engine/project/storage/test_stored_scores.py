from tests.support.project_helpers import add_documents, get_row, make_record

from pressmark import Choice
from pressmark.project import learning


def get_assigned_ids(suggestions):
    return {suggestion.category.id for suggestion in suggestions if suggestion.assigned}


def test_project_keeps_as_many_assigned_labels_as_suggest(project):
    topics = ["ships harbour", "roses garden"] * 20
    records = [
        make_record(str(index), text=f"{topic} word{index}", labels=[f"{topic} {number}" for number in range(60)])
        for index, topic in enumerate(topics)
    ]
    unlabelled = make_record("new", text="ships harbour")
    add_documents(project, *records, unlabelled)
    learning.refresh(project)
    expected = get_assigned_ids(project.snapshot.active_model.model.suggest([unlabelled])[0])
    assert len(expected) == 60
    assert get_assigned_ids(get_row(project, "new").suggestions) == expected

    learning.update_settings(project, choice=Choice(threshold="rcut:70"))
    assert learning.get_status(project) is learning.ModelStatus.STALE
    learning.refresh(project)
    expected = get_assigned_ids(project.snapshot.active_model.model.suggest([unlabelled], project.choice)[0])
    assert len(expected) > 60
    assert get_assigned_ids(get_row(project, "new").suggestions) == expected
    assert learning.get_status(project) is learning.ModelStatus.CURRENT
