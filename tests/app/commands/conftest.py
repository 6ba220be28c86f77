import csv
import io

import pytest
from click.testing import CliRunner
from tests.support import synthetic_data

from pressmark_app.cli import pressmark


@pytest.fixture
def run_cli():
    return lambda *arguments: CliRunner().invoke(pressmark, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def parse_csv():
    return lambda content: list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


@pytest.fixture
def working_directory(tmp_path, monkeypatch):
    """A working directory with sorted.xml, unsorted.xml, test.xml and taxonomy.csv."""

    def write_records(name, examples, is_labelled):
        records = (
            f"<record><header><identifier>{example.document.id}</identifier></header><metadata><dc>"
            f"<title>{example.document.title}</title><description>{example.document.text}</description>"
            + "".join(f"<subject>{category}</subject>" for category in example.categories * is_labelled)
            + "</dc></metadata></record>"
            for example in examples
        )
        (tmp_path / name).write_text(f"<OAI-PMH><ListRecords>{''.join(records)}</ListRecords></OAI-PMH>")

    write_records("sorted.xml", synthetic_data.make_examples(90), True)
    write_records("unsorted.xml", synthetic_data.make_examples(12, seed=1, second_label_probability=0), False)
    write_records("test.xml", synthetic_data.make_examples(30, seed=2), True)
    lines = (
        f"{category.id},{category.label},{''.join(category.parents)}\n" for category in synthetic_data.make_taxonomy()
    )
    (tmp_path / "taxonomy.csv").write_text("id,label,parent\n" + "".join(lines))
    monkeypatch.chdir(tmp_path)
    return tmp_path
