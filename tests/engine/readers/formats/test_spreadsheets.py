import json

import pytest
from tests.support.sample_files import make_workbook

from pressmark.documents import Origin
from pressmark.errors import PressmarkError
from pressmark.readers import read_documents

EXPORT_HEADER = "id,title,source,category_id,category,path,probability,assigned"


def get_ids_and_labels(result):
    return [(document.id, document.labels) for document in result.documents]


def test_header_variants_are_detected_below_title_row(read_content):
    content = (
        "Accessions 1999\n\nRecord ID;Article Title;dc.subject.lcsh[en];Subject 1;Subject 2;Author "
        "Name;ISBN;Publisher\n"
        '004;"Nets; and\nropes";Fishing||Rope;Sea;Craft;Weir;0012;Quay Press\n;;;;;;;\n'
    )
    (document,) = read_content(content, "a.csv").documents
    assert (document.id, document.title, document.text) == ("004", "Nets; and ropes", "")
    assert document.labels == {"LCSH": ("Fishing", "Rope"), "Subject": ("Sea", "Craft")}
    assert document.details == {"author": "Weir", "isbn": "0012", "Publisher": "Quay Press"}


def test_prose_column_is_text_regardless_of_name(read_content):
    documents = read_content(
        "x,y\n1,The nets were mended on the quay each day\n2,The boats went out on the evening tide", "a.csv"
    )
    assert documents.documents[1].text == "The boats went out on the evening tide"


def test_table_without_header_is_rejected(read_content):
    with pytest.raises(PressmarkError, match="without a header"):
        read_content(
            "news,The nets were mended on the quay each day\nnews,The boats went out on the evening tide", "a.csv"
        )


def test_rows_that_differ_only_in_their_label_are_one_document(read_content):
    result = read_content("id,title,category\n1,Nets,A\n2,Ropes,A\n1,Nets,B\n1,Other,C\n", "a.csv")
    assert get_ids_and_labels(result) == [
        ("1", {"category": ("A", "B")}),
        ("2", {"category": ("A",)}),
        ("1", {"category": ("C",)}),
    ]


def test_workbook_text_cells_are_not_converted(read_content):
    (document,) = read_content(make_workbook(["id", "title", "class"], ["004", "'=1", "NA"]), "a.xlsx").documents
    assert (document.id, document.title, document.labels) == ("004", "'=1", {"class": ("NA",)})


def test_exported_suggestions_are_not_read_as_labels(read_content):
    result = read_content(
        f"{EXPORT_HEADER}\n1,'=Nets,a.xml,c1,Sea,Sea,0.9,yes\n1,'=Nets,a.xml,c2,Rope,Rope,0.6,yes\n", "a.csv"
    )
    assert [(document.title, document.text, document.labels) for document in result.documents] == [("=Nets", "", {})]


def test_export_is_detected_by_origin_values_with_columns_deleted(read_content):
    result = read_content("id,category,origin\n1,A,confirmed\n1,B,suggested\nTotal,,\n", "a.csv")
    assert get_ids_and_labels(result) == [("1", {"category": ("A",)})]
    assert [problem.line for problem in result.report.problems] == [4]
    (document,) = read_content("id,title,source,category,origin\n1,Nets,Gift,A,Norway\n", "a.csv").documents
    assert (document.labels, document.origins) == ({"category": ("A",)}, None)


@pytest.mark.parametrize(
    "content",
    [
        f"{EXPORT_HEADER},origin\n1,Nets,a,c1,A,A,,yes,confirmed\n1,Nets,a,c|2,B,B,0.9,yes,accepted\n"
        "1,Nets,a,c3,C,C,0.5,yes,suggested\n1,Nets,b,,,,,,\n",
        "id;title;source;category_ids;origins\n1;Nets;a;c1 | c\\|2 | c3;confirmed | accepted | suggested\n1;Nets;b;;\n",
    ],
    ids=["a row a label", "a row a document"],
)
def test_exported_labels_keep_their_origin(content, read_content):
    first, second = read_content(content, "a.csv").documents
    assert first.labels == {"category": ("c1", "c|2")}
    assert first.origins == {"c1": Origin.CONFIRMED, "c|2": Origin.ACCEPTED}
    assert not second.labels


def test_export_labels_attach_to_source_documents(write_file, tmp_path):
    write_file("a.csv", "id,title,text\n1,Nets,On mending\n")
    write_file("b.csv", f"{EXPORT_HEADER},origin\n1,Nets,a.csv,c1,A,A,0.9,yes,accepted\n")
    (document,) = read_documents([tmp_path]).documents
    assert (document.text, document.origins) == ("On mending", {"c1": Origin.ACCEPTED})


def test_label_table_attaches_to_records_and_files(write_file, tmp_path):
    write_file("a.csv", "id,title\n1,Nets\n2,Ropes\n")
    write_file("box/letter.txt", "Dear Sir")
    table = write_file("labels.csv", "id,category\n1,A\n1,B\nletter.txt,C\n9,D\n")
    result = read_documents([tmp_path])
    assert [document.labels.get("category") for document in result.documents] == [("A", "B"), None, ("C",)]
    assert [problem.reason for problem in result.report.problems] == [
        "1 row whose id is that of no document, such as 9"
    ]
    assert [(document.id, document.title, document.text) for document in read_documents([table]).documents][-1] == (
        "9",
        "",
        "",
    )


def test_nfd_file_name_is_kept_as_id_and_matches_label_table(write_file, tmp_path):
    path = write_file("cafe\u0301.txt", "Dear Sir")
    write_file("labels.csv", "file,category\ncafé.txt,A\n")
    assert get_ids_and_labels(read_documents([tmp_path])) == [(str(path), {"category": ("A",)})]


def test_reads_annif_short_text_corpus(read_content):
    content = (
        '"Nets", ropes, and tar\t<http://example.org/a> <http://example.org/b>\nTitle\t\nText\t<http://example.org/a>\n'
    )
    documents = read_content(content, "a.tsv").documents
    assert [document.text for document in documents] == ['"Nets", ropes, and tar', "Title", "Text"]
    assert documents[0].labels == {"subject": ("http://example.org/a", "http://example.org/b")}


def test_reads_annif_full_text_corpus(write_file, tmp_path):
    for name in "abc":
        write_file(f"{name}.txt", "Some text.")
    write_file("a.tsv", "<http://example.org/a>\tNets\n<http://example.org/b>\tRope\n")
    write_file("b.key", "Nets\n")
    result = read_documents([tmp_path])
    subjects = [document.labels.get("subject") for document in result.documents]
    assert subjects == [("http://example.org/a", "http://example.org/b"), ("Nets",), None]
    assert not result.report.problems


def test_invalid_json_line_is_reported(read_content):
    result = read_content('{"text": "a"}\n{"text": \n{"text": "c"}\n', "a.jsonl")
    assert [document.text for document in result.documents] == ["a", "c"]
    assert [problem.line for problem in result.report.problems] == [2]


@pytest.mark.parametrize(
    "table",
    ["id,category,remarks\n1,Ships,checked\n", "id,title,category\n1,Port,Ships\n", "```\nid,category\n1,Ships\n```\n"],
    ids=["remarks", "titles", "copied out of Markdown"],
)
def test_a_table_of_labels_may_have_more_than_ids_and_labels(table, write_file):
    records = write_file("records.csv", "id,title,text\n1,Port,Boats lie here\n2,Mill,Grain is ground\n")
    result = read_documents([records, write_file("labels.csv", table)])
    actual = [(document.text, document.labels) for document in result.documents]
    assert actual == [("Boats lie here", {"category": ("Ships",)}), ("Grain is ground", {})]
    assert not result.report.problems


def test_rows_with_matching_ids_but_different_titles_are_documents(write_file):
    records = write_file("records.csv", "id,title,text\n1,Port,Boats lie here\n")
    documents = read_documents([records, write_file("books.csv", "id,title,category\n1,Atlas,Maps\n")]).documents
    assert [(document.title, bool(document.labels)) for document in documents] == [("Port", False), ("Atlas", True)]


@pytest.mark.parametrize("separator", [" ", ",", ", ", "; "])
def test_a_cell_may_list_many_subjects_by_their_uris(read_content, separator):
    uris = tuple(f"http://example.org/{number}" for number in range(40))
    (document,) = read_content(f'title,subject\nNets,"{separator.join(uris)}"\n', "a.csv").documents
    assert document.labels == {"subject": uris}


def test_json_records_may_be_keyed_by_id(read_content):
    content = '{"a": {"title": "Nets", "subject": "Sea"}, "b": {"id": "own", "title": "Oars", "subject": "Boats"}}'
    expected = [("a", {"subject": ("Sea",)}), ("own", {"subject": ("Boats",)})]
    assert (
        get_ids_and_labels(read_content(content, "a.json"))
        == get_ids_and_labels(read_content(f'{{"books": {content}}}', "b.json"))
        == expected
    )


def test_taxonomy_workbook_is_rejected(read_content):
    with pytest.raises(PressmarkError, match="a taxonomy, not documents"):
        read_content(
            make_workbook(["id", "label", "parent"], *([n, f"Name {n}", n // 2] for n in range(1, 300))), "a.xlsx"
        )


def test_export_rows_with_duplicate_ids_are_matched_by_title(write_file, tmp_path):
    for title in ("Nets", "Oars"):
        write_file(f"{title}.csv", f"id,title,text\n1,{title},On {title}\n")
    write_file(
        "export.csv", f"{EXPORT_HEADER},origin\n1,Nets,x,sea,,,,yes,confirmed\n1,Oars,y,boats,,,,yes,confirmed\n"
    )
    actual = [(document.text, document.labels) for document in read_documents([tmp_path]).documents]
    assert actual == [("On Nets", {"category": ("sea",)}), ("On Oars", {"category": ("boats",)})]


@pytest.mark.parametrize("preamble", ["", "Harbour library\n\n", "sep=;\n"])
def test_table_is_distinguished_from_prose_regardless_of_suffix(read_content, preamble):
    table = preamble + '"Id"; "Title"; "subject"\n1;Nets;Sea\n2;Oars;Boats\n'
    assert get_ids_and_labels(read_content(table, "a.txt")) == [
        ("1", {"subject": ("Sea",)}),
        ("2", {"subject": ("Boats",)}),
    ]
    prose = preamble + "The boats came home, he said\nin Leith, before the year\nwas out, with full nets.\n"
    assert read_content(prose, "b.txt").report.files[0].format == "text"


def test_xlsx_carriage_return_escape_is_decoded(read_content):
    (document,) = read_content(
        make_workbook(["title", "subject"], ["Nets_x000D_\nand ropes", "Sea_x000D_\nCraft"]), "a.xlsx"
    ).documents
    assert (document.title, document.labels) == ("Nets and ropes", {"subject": ("Sea", "Craft")})


@pytest.mark.parametrize(
    ("layout", "skipped"),
    [
        ("{}\r{}\r", []),
        ("```json\n{}\n{}\n```\n", []),
        ("// Accessions\n{}\n{}\n", [1]),
        ('{{"title": "Cut\n{}\n{}', [1]),
    ],
)
def test_json_lines_tolerate_surrounding_text(read_content, layout, skipped):
    result = read_content(layout.format('{"id": "1", "title": "Nets"}', '{"id": "2", "title": "Ropes"}'), "a.jsonl")
    assert [(document.id, document.title) for document in result.documents] == [("1", "Nets"), ("2", "Ropes")]
    assert [problem.line for problem in result.report.problems] == skipped


def test_json_class_number_keeps_trailing_zero(read_content):
    assert get_ids_and_labels(read_content('[{"id": 1, "title": "Nets", "class": [33.10, 33.1]}]', "a.json")) == [
        ("1", {"class": ("33.10", "33.1")})
    ]


def test_json_records_with_heterogeneous_keys_keep_all_values(read_content):
    records = [{"id": str(n), "title": f"T{n}", f"note {n}": f"N{n}", f"subject {n}": f"S{n}"} for n in range(1000)]
    records[500:800] = [{"id": str(n), f"subject {n}": f"S{n}"} for n in range(500, 800)]
    result = read_content(json.dumps(records), "a.json")
    assert [
        (document.id, document.title, document.text, document.labels, document.position)
        for document in result.documents
    ] == [
        (str(n), record.get("title", ""), record.get(f"note {n}", ""), {"subject": (f"S{n}",)}, n)
        for n, record in enumerate(records)
    ]
    assert [file.format for file in result.report.files] == ["JSON"]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("<p>one</p><p>H<sub>2</sub>O &amp; salt, p<0.05</p>", "one H2O & salt, p<0.05"),
        ('Nets.<p>Filed under <a rel="category tag" href="/f">Fishing</a></p>', "Nets. Filed under"),
        ("<jats:title>Aim</jats:title><jats:p>H<jats:sub>2</jats:sub>O</jats:p>", "Aim H2O"),
        ("Quay <QYP> rose; a </b> b", "Quay <QYP> rose; a </b> b"),
        ("The <p> element &amp; others", "The <p> element &amp; others"),
    ],
)
def test_tags_are_stripped_only_from_unambiguous_html(read_content, cell, expected):
    (document,) = read_content(json.dumps([{"title": "<b>Nets</b>", "abstract": cell}]), "a.json").documents
    assert (document.title, " ".join(document.text.split())) == ("<b>Nets</b>", expected)
