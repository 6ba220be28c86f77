from pressmark.documents import Document
from pressmark.project import Project, category_counts, editing, filing, importing


def test_selection_category_counts_are_in_descending_order(tmp_path):
    with Project.create(tmp_path / "a.pressmark") as project:
        keys = importing.import_documents(project, [Document(str(n), f"Title {n}") for n in range(4)]).document_keys
        for name, filed_keys in (("Rare", keys[:1]), ("Common", keys[1:]), ("Elsewhere", keys[3:])):
            filing.file_documents(project, filed_keys, editing.add_category(project, name))
        filing.reject_suggestions(project, keys[:1], "Common")
        counts = category_counts.count_categories(project, keys[:3])
        assert [(entry.category.label, entry.filed_count) for entry in counts] == [("Common", 2), ("Rare", 1)]
        assert category_counts.count_categories(project, keys[:3], limit=1) == counts[:1]
