import pytest

from pressmark.readers.taxonomies.loader import read_taxonomy

PREFIXES = """@prefix : <http://a.example/> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix dct: <http://purl.org/dc/terms/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""


@pytest.fixture
def write_taxonomy_file(tmp_path):
    """A function that writes its argument to a file without a suffix and returns the path."""

    def write_file(content):
        path = tmp_path / "subjects"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


@pytest.fixture
def load_taxonomy(write_taxonomy_file):
    return lambda content, language="": read_taxonomy(write_taxonomy_file(content), language)


@pytest.fixture
def load_skos(load_taxonomy):
    return lambda statements, language="": load_taxonomy(PREFIXES + statements, language)


@pytest.fixture
def list_paths():
    """A function that returns the sorted label paths of a read result, one per category and ancestor chain."""

    def iter_paths(taxonomy, ids, prefix):
        for category_id in ids:
            yield prefix + taxonomy[category_id].label
            yield from iter_paths(
                taxonomy, taxonomy.get_children(category_id), f"{prefix}{taxonomy[category_id].label} > "
            )

    return lambda result: sorted(iter_paths(result.taxonomy, result.taxonomy.roots, ""))
