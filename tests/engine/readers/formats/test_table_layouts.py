import pytest
from tests.support.sample_files import make_workbook


def get_titles_and_labels(result):
    return [(document.title, sum(document.labels.values(), ())) for document in result.documents]


NETS_AND_OARS = [("Nets", ("Sea", "Rope")), ("Oars", ("Boats",))]


@pytest.mark.parametrize(
    "content",
    [
        "code,title,subject_1_term,subject_1_source,subject_2_term\n"
        "Field name,Title,Subject (1) Term,Subject (1) Source,Subject (2) Term\n,Nets,Sea,lcsh,Rope\n,Oars,Boats,,\n",
        "Id,Title,Subject,\n,,Main,Other\n1,Nets,Sea,Rope\n2,Oars,Boats,\n",
        "Title,Indexing,,Extent\n,Subject,Topic,\nNets,Sea,Rope,1\nOars,Boats,,2\n",
        "Item,Subjects,Subjects,Subjects\nTitle,Subject 1,Subject 2,Subject 3\nNets,Sea,Rope,\nOars,Boats,,\n",
        "id,title,subject\n1,Nets,Sea\n,,Rope\n2,Oars,Boats\n",
        "id,title,subject\n1,Nets,Sea\n1,,Rope\n2,Oars,Boats\n",
        "title,subject\nNets,Sea\n,Rope\ntitle,subject\nOars,Boats\n",
        "biblionumber,title,subject\n1,Nets,Sea\n2,Oars,Boats\n1,Nets,Rope\n",
        "title,abstract,subject\nNets,On mending,Sea\nNets,On mending,Rope\nOars,On rowing,Boats\n",
        '"001","245$a","650$a"\n"1","Nets","Sea";"Rope"\n"2","Oars","Boats"\n',
        "PT\tTI\tDE\tUT\nJ\tNets\tSea; Rope\tX1\nJ\tOars\tBoats\tX2\n",
        "<table><tr><th>Title<th>Box<th>Subject<tr><td>Nets<td>1<td>Sea<br>Rope</table>"
        "<table><tr><th>Title<th>Box<th>Subject<tr><td colspan=2>Oars<td>Boats</table>",
    ],
    ids=[
        "field codes above captions",
        "subheader",
        "group header",
        "repeated group names",
        "continuation row",
        "continuation row with id",
        "repeated header",
        "row per label",
        "row per label without id",
        "MARC tags",
        "Web of Science tags",
        "HTML",
    ],
)
def test_layouts_give_the_same_records(read_content, content):
    name = "a.xls" if content.startswith("<") else "a.csv"
    assert get_titles_and_labels(read_content(content, name)) == NETS_AND_OARS


@pytest.mark.parametrize(
    "content",
    [
        "title,subject\nLetter,Sea\nLetter,Rope\n",
        "Box no,title,subject\n1,Letter,Sea\n1,Letter,Rope\n",
        "title,abstract,subject\nNets,On mending,Sea\n,On splicing,Rope\n",
        "series,title,date,subject\nA,Nets,1970,Sea\nA,,1971,Rope\n",
        "title,abstract,subject\nTitle 1,Abstract 1,Sea\nNets,On splicing,Rope\n",
    ],
)
def test_separate_records_are_not_merged_or_dropped(read_content, content):
    assert [labels for _, labels in get_titles_and_labels(read_content(content, "a.csv"))] == [("Sea",), ("Rope",)]


@pytest.mark.parametrize(
    ("column", "cell", "expected"),
    [
        ("Subject", "Sea^^Rope", ("Sea", "Rope")),
        ("Subject", "Sea|~|Rope", ("Sea", "Rope")),
        ("Subject", '[\'Art, Modern\', ""Sailors\' songs""]', ("Art, Modern", "Sailors' songs")),
        ("Subject", "[]", ()),
        ("Subject", "[Untitled]", ("[Untitled]",)),
        ("Subject", "Art, Modern", ("Art, Modern",)),
        ("Index Terms", "Sea, Rope (hemp, tarred)", ("Sea", "Rope (hemp, tarred)")),
        ("Subject", "Sea [http://example.org/1]", ("Sea", "http://example.org/1")),
        ("Subject", "#N/A", ()),
    ],
)
def test_label_cell_is_split(read_content, column, cell, expected):
    assert get_titles_and_labels(read_content(f'title,{column}\nNets,"{cell}"\n', "a.csv")) == [("Nets", expected)]


def test_total_row_is_skipped_and_reported(read_content):
    result = read_content("title,subject,Copies\nTotal,Sea,2\nOars,Boats,3\nTotal,,5\n", "a.csv")
    assert get_titles_and_labels(result) == [("Total", ("Sea",)), ("Oars", ("Boats",))]
    assert [problem.line for problem in result.report.problems] == [4]


def test_commas_separate_labels_that_recur_alone(read_content):
    result = read_content('title,category\nA,"Sea, Rope"\nB,"Rope, Tar"\nC,"Tar, Sea"\n', "a.csv")
    assert result.documents[0].labels == {"category": ("Sea", "Rope")}


def test_leading_quote_in_tsv_does_not_swallow_rows(read_content):
    content = 'id\ttitle\tsubject\n1\t"Nets\tSea\n2\tPipes of 12"\tWater\n3\t"Two\nlines\tand a tab"\tRope\n'
    expected = [('"Nets', ("Sea",)), ('Pipes of 12"', ("Water",)), ("Two lines and a tab", ("Rope",))]
    assert get_titles_and_labels(read_content(content, "a.tsv")) == expected


def test_other_columns_are_details_and_not_text(read_content):
    content = 'title,Box,date,date,isbn,\nNets,4,1970,1975,"=""0012""",torn\n'
    (document,) = read_content(content, "a.csv").documents
    assert document.text == ""
    assert document.details == {"date": "1970", "isbn": "0012", "Box": "4", "date (3)": "1975", "Column 6": "torn"}


def test_html_page_with_a_small_table_is_one_document(read_content):
    table = "<table><tr><th>Title<th>Author<tr><td>Nets<td>Weir<tr><td>Oars<td>Quay</table>"
    (document,) = read_content(
        f"<html><title>Harbours</title><p>{'The boats came home. ' * 9}{table}", "a.html"
    ).documents
    assert document.title == "Harbours"


def test_html_rowspan_applies_to_each_row(read_content):
    content = "<table><tr><th>Subject<th>Title<tr><td rowspan=2>Sea<td>Nets<tr><td>Oars</table>"
    assert get_titles_and_labels(read_content(content, "a.html")) == [("Nets", ("Sea",)), ("Oars", ("Sea",))]


def test_workbook_with_title_row_is_read(read_content):
    workbook = make_workbook(["Inventory"], ["title", "subject"], ["Nets", "Sea"], [None, "Rope"], ["Oars", "Boats"])
    assert get_titles_and_labels(read_content(workbook, "a.xlsx")) == NETS_AND_OARS


def test_markdown_table_rule_is_not_a_record(read_content):
    content = "| Title | Subject |\n|---|:--:|\n| Nets | Fishing |\n| Oil wells | Oil |\n"
    assert [document.title for document in read_content(content).documents] == ["Nets", "Oil wells"]
