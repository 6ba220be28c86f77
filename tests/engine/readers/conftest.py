import pytest

from pressmark.readers import ReadOptions, read_documents


@pytest.fixture
def read_content(write_file):
    """Return a function that writes `content` to a file and returns the result of `read_documents`."""
    return lambda content, name="file.xml", **options: read_documents(
        [write_file(name, content)], ReadOptions(**options)
    )
