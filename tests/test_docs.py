"""Runs the commands and examples in the documentation, and checks its links."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from tests.support import api_reference
from tests.support.marc_files import write_records

import pressmark
from pressmark.export.taxonomy_writer import write_taxonomy
from pressmark_app.cli import pressmark as command_line
from pressmark_resources import SAMPLE_DOCUMENTS, SAMPLE_TAXONOMY

REPOSITORY_ROOT = Path(__file__).parents[1]
PAGES = [REPOSITORY_ROOT / "README.md", *sorted((REPOSITORY_ROOT / "docs").glob("*.md"))]


def find_code_blocks(language):
    blocks_by_page = (
        (page, re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)) for page in PAGES
    )
    return [
        (page.name, text)
        for page, blocks in blocks_by_page
        for block_language, text in blocks
        if block_language == language
    ]


COMMANDS = [
    line for _, text in find_code_blocks("") for line in text.splitlines() if re.match(r"pressmark [a-z]+ ", line)
]


@pytest.fixture
def working_directory(tmp_path, monkeypatch):
    """A working directory with the files that the documentation refers to."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(SAMPLE_DOCUMENTS, "records")
    for name in ("new", "checked"):
        Path(name).mkdir()
        shutil.copy(SAMPLE_DOCUMENTS / "manuscripts.rdf", name)
    write_taxonomy(pressmark.read_taxonomy(SAMPLE_TAXONOMY).taxonomy, Path("subjects.csv"))
    for name in ("sears.csv", "rooms.csv"):
        Path(name).write_text("id,label\nquay,Quay\nloft,Loft\n")
    Path("lcc-outline.csv").write_text("id,label\nS,Agriculture\nT,Technology\n")
    rows = [("Mending nets", "Fisheries", "SH344"), ("Building locks", "Canals", "TC745")] * 6
    books = [
        [f"001 b{index}", f"050 00$a{number}", f"245 00$a{title} {index}.", f"650 _0$a{heading}."]
        for index, (title, heading, number) in enumerate(rows)
    ]
    for name in ("catalogue.mrc", "new.mrc"):
        write_records(Path(name), *books, ["001 n1", "245 00$aMending nets on the quay."])
    lines = [f"{title} {index},{heading},Manuals\n" for index, (title, heading, _) in enumerate(rows)]
    Path("records.csv").write_text("".join(["title,subject,genre\n", *lines, "Mending nets on the quay,,\n"]))


def run_command(line):
    result = CliRunner().invoke(command_line, shlex.split(line)[1:], catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result


@pytest.mark.parametrize("line", COMMANDS)
def test_documented_command_produces_output(working_directory, line):
    if line.startswith("pressmark export"):
        run_command("pressmark import library.pressmark records catalogue.mrc --taxonomy subjects.csv")
    before = set(Path().iterdir())
    assert run_command(line).stdout or set(Path().iterdir()) > before


@pytest.mark.parametrize(
    ("page", "code"), find_code_blocks("python"), ids=[page for page, _ in find_code_blocks("python")]
)
def test_documented_example_produces_output(working_directory, capsys, page, code):
    before = set(Path().iterdir())
    exec(compile(code, page, "exec"), {})
    assert capsys.readouterr().out or set(Path().iterdir()) > before


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked_path = page.parent / target if target else page
        assert linked_path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked_path.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_ci_runs_the_readme_test_command():
    command = next(line for _, text in find_code_blocks("") for line in text.splitlines() if line.endswith("/pytest"))
    assert command in (REPOSITORY_ROOT / ".ci" / "run").read_text()


def test_api_reference_is_current():
    assert api_reference.REFERENCE_PATH.read_text("utf-8") == api_reference.render_reference()
