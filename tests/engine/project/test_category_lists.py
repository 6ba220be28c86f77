import pytest

from pressmark.errors import PressmarkError
from pressmark.project import Project, editing, revising
from pressmark.project.category_lists import add_category_list
from pressmark.taxonomy import Category, Taxonomy


@pytest.fixture
def empty_project(tmp_path):
    with Project.create(tmp_path / "list.pressmark") as project:
        yield project


def list_paths(project):
    return [project.taxonomy.format_path(category.id) for category in project.taxonomy]


@pytest.mark.parametrize(
    "text",
    [
        "Ships\n\tFerries\n\t\tCar ferries\nRoads\n",
        "- Ships\r\n  - Ferries\r\n    - Car ferries\r\n\r\n- Roads",
        "•\tShips\n\t•\tFerries\n\t\t•\tCar ferries\n•\tRoads",
        "1 Ships\n1.1 Ferries\n1.1.1 Car ferries\n2 Roads",
        "1.\tShips\n1.1.\tFerries\n1.1.1.\tCar ferries\n2.\tRoads",
        "Ships > Ferries > Car ferries\nRoads",
        "label\tparent\nShips\t\nFerries\tShips\nCar ferries\tFerries\nRoads\t",
    ],
)
def test_list_is_added_as_one_undo_step(empty_project, text):
    assert len(add_category_list(empty_project, text)) == 4
    assert list_paths(empty_project) == ["Ships", "Ships > Ferries", "Ships > Ferries > Car ferries", "Roads"]
    empty_project.undo()
    assert list_paths(empty_project) == []


@pytest.mark.parametrize(
    "labels",
    [["Notes", "Labels", "Ships, boats", "<b>x</b>", "C++", "C#"], ["Dogs", "#MeToo", "# of pages"], ["Ships"]],
)
def test_every_typed_line_is_a_label(empty_project, labels):
    add_category_list(empty_project, "\n".join(labels))
    assert list_paths(empty_project) == labels


def test_existing_categories_are_extended_not_duplicated(empty_project):
    transport_id = editing.add_category(empty_project, "Transport")
    editing.add_category(empty_project, "Ships", transport_id)
    editing.add_category(empty_project, "Ferries")
    text = "SHIPS\n  Ferries\n  ferries\nRoads"
    assert add_category_list(empty_project, text, transport_id) == ["Ferries (2)", "Roads"]
    assert {"Transport > Ships > Ferries", "Transport > Roads", "Ferries"} < set(list_paths(empty_project))
    assert add_category_list(empty_project, text, transport_id) == []


@pytest.mark.parametrize(("text", "message"), [(" \n", "holds no categories"), ("Ships\n" + "a b " * 200, "line 2")])
def test_invalid_list_changes_nothing(empty_project, text, message):
    with pytest.raises(PressmarkError, match=message):
        add_category_list(empty_project, text)
    assert list_paths(empty_project) == []


def test_listed_categories_survive_new_taxonomy_version(empty_project):
    def load_version(*labels):
        taxonomy = Taxonomy(tuple(Category(label, label) for label in labels))
        revising.apply_revision(empty_project, revising.compare_taxonomy(empty_project, taxonomy))

    load_version("Ships")
    add_category_list(empty_project, "Ships\n  Ferries")
    load_version("Ships", "Roads")
    assert sorted(list_paths(empty_project)) == ["Roads", "Ships", "Ships > Ferries"]
