"""Taxonomies that were opened and saved by a spreadsheet program."""

import pytest

MESH_TREES = "Waterways;A01\nCanals;A01.100\nLocks;A01.100.200\nMachines;B01\nLocks;B01.300\n"


@pytest.mark.parametrize(
    "content",
    [
        MESH_TREES + ";\n",
        "Our selection\nMade;2020-01-02\n" + MESH_TREES,
        "sep=;\n" + MESH_TREES,
        MESH_TREES.replace(";", "\t"),
        MESH_TREES.replace(";", ", "),
        MESH_TREES.replace("\n", ";\n"),
        "".join('"{}","{}"\n'.format(*line.split(";")) for line in MESH_TREES.splitlines()),
    ],
)
def test_resaved_mesh_tree_file_keeps_hierarchy(load_taxonomy, content):
    categories = load_taxonomy(content).taxonomy.categories
    assert {category.id: category.parents for category in categories} == {
        "Waterways": (),
        "Canals": ("Waterways",),
        "Locks": ("Canals", "Machines"),
        "Machines": (),
    }


@pytest.mark.parametrize("code", ["A1", "a02"])
def test_row_with_non_mesh_code_is_not_skipped_as_title(load_taxonomy, code):
    categories = load_taxonomy(f"Transport,{code}\n" + MESH_TREES.replace(";", ",")).taxonomy.categories
    assert [category.id for category in categories][:2] == [code, "A01"]


@pytest.mark.parametrize(
    "content",
    [
        "id,label,parent\n1,Canals,\n2,Locks,1\n3,Weirs,1\nTotal,,2\n",
        "1,Canals\n2,Locks\n3,Weirs\nTotal,3\n",
        "id,label,records\n1,Canals,10\n2,Locks,4\n3,Weirs,\n,Grand total:,14\n",
    ],
)
def test_total_row_is_dropped_with_warning(load_taxonomy, content):
    result = load_taxonomy(content)
    assert [category.label for category in result.taxonomy.categories] == ["Canals", "Locks", "Weirs"]
    assert "The total at line" in result.warnings[0]


@pytest.mark.parametrize("content", ["label,id\nShell,7\nEsso,8\nTotal,9\n", "label,id\nShell,1\nEsso,2\nTotal,3\n"])
def test_category_labelled_total_is_kept(load_taxonomy, content):
    assert [category.label for category in load_taxonomy(content).taxonomy.categories] == ["Shell", "Esso", "Total"]
