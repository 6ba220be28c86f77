"""Tests that comments, processing instructions and wrappers survive the export of MARCXML."""

import re

import pytest
from tests.support.marc_files import make_book, read_records
from tests.support.project_helpers import get_keys

from pressmark.export.options import ExportOptions
from pressmark.project import exporting, filing, importing

HEADING = '<m:datafield tag="650" ind1=" " ind2="0"><m:subfield code="a">{}.</m:subfield></m:datafield>'
RECORD = (
    '<m:record xmlns:m="http://www.loc.gov/MARC21/slim"><!--first--><m:leader>00000nam a2200000 i 4500</m:leader>'
    '<m:controlfield tag="001">b{0}</m:controlfield><?check {0}?><m:datafield tag="245" ind1="0" ind2="0"><!--title-->'
    '<m:subfield code="a">Book <!--value-->number {0}.</m:subfield></m:datafield>'
    "<!--heading-->{1}<!--last--></m:record>"
)
COLLECTION = "<collection><!--outside-->{}</collection>", "{1}\n"
OAI_RESPONSE = (
    '<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/"><!--outside--><ListRecords>{}</ListRecords></OAI-PMH>',
    "<record><header><identifier>b{0}</identifier></header><metadata>{1}</metadata></record>\n",
)


@pytest.fixture(params=[COLLECTION, OAI_RESPONSE], ids=["collection", "oai"])
def source_text(request, project, tmp_path):
    """Import two records, and replace the heading Dogs of the first by Cats."""
    container, wrapper = request.param
    records = (wrapper.format(i, RECORD.format(i, HEADING.format(name))) for i, name in enumerate(["Dogs", "Cats"]))
    (tmp_path / "source.xml").write_text(text := container.format("".join(records)))
    importing.import_paths(project, [tmp_path / "source.xml"])
    filing.move_documents(project, get_keys(project, "b0"), "Cats")
    return text


def test_copy_differs_only_in_the_changed_field(project, tmp_path, source_text):
    exporting.export_documents(project, tmp_path / "copies", ExportOptions("records"))
    assert (tmp_path / "copies" / "source.xml").read_text() == source_text.replace("Dogs", "Cats")


@pytest.mark.usefixtures("source_text")
def test_marcxml_has_the_comments_without_the_source(project, tmp_path):
    (tmp_path / "source.xml").unlink()
    exporting.export_documents(project, output := tmp_path / "output.xml", ExportOptions("marcxml"))
    assert read_records(output) == [make_book(index, "650 _0$aCats.") for index in range(2)]
    tokens = re.findall(r'(?<=<!--)\w+|(?<=<\?)check|(?<=<)leader|(?<=tag=")\d+', output.read_text())
    assert tokens == ["first", "leader", "001", "check", "245", "title", "value", "heading", "650", "last"] * 2
