"""The document and taxonomy format tables."""

from pressmark import read_documents
from pressmark.readers import ReadOptions
from pressmark.readers.formats import registry
from pressmark.readers.formats.detection.predicates import match_signature
from pressmark.readers.taxonomies import registry as taxonomy_registry
from pressmark.utils.lazy_import import LazyFunction


def test_all_lazy_references_resolve():
    entries = [entry for row in (*registry.FORMATS, *taxonomy_registry.FORMATS) for entry in row]
    lazy_functions = [entry for entry in entries if isinstance(entry, LazyFunction)]
    assert lazy_functions
    assert all(callable(function.target) for function in lazy_functions)


def test_added_row_selects_its_reader_and_passes_options(tmp_path, monkeypatch):
    received_options = []

    def read_cards(context):
        received_options.append(context.options)
        yield context.build_document(0, {"title": ["Nets"]}, {})

    monkeypatch.setattr(registry, "FORMATS", ((match_signature(b"CARD"), read_cards), *registry.FORMATS))
    (tmp_path / "a.txt").write_text("CARD 1")
    options = ReadOptions(directories_as_labels=True)
    assert [document.title for document in read_documents([tmp_path], options).documents] == ["Nets"]
    assert received_options == [options]
