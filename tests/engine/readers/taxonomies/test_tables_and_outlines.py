import gzip
import io
import unicodedata
import zipfile

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pressmark.errors import Cancelled, PressmarkError
from pressmark.progress import Progress
from pressmark.readers.taxonomies.loader import read_taxonomy

EXPECTED_PATHS = [
    "Müller café",
    "Transport",
    "Transport > Canals",
    "Transport > Canals > Locks",
    "Transport > Rail, light",
]
REFERENCE_CSV = 'id,label,parent\n1,Transport,\n2,Canals,1\n3,Locks,2\n4,"Rail, light",1\n5,Müller café,\n'
SPECIAL_LABELS = ["C++", "a (b", "*", "AC/DC", "<b>x</b>", "NA", "null"]
LAYOUTS = {
    "parent column": REFERENCE_CSV,
    "parent after child": 'id,label,parent\n3,Locks,2\n2,Canals,1\n4,"Rail, light",1\n'
    "5,Müller café,0\n1,Transport,NULL",
    "parent never defined": 'id,label,parent\n2,Canals,Transport\n3,Locks,2\n4,"Rail, light",Transport\n5,Müller café',
    "parent by label": "Code;Name;Broader term\n1;Transport\n2;Canals;transport\n3;Locks;Canals\n"
    "4;Rail, light;Transport\n5;Müller café",
    "no ids": "Term\tBT\nTransport\nCanals\tTransport\nLocks\tCanals\nRail, light\tTransport\nMüller café",
    "narrower column": 'id,label,narrower\n1,Transport,2|4\n2,Canals,3\n3,Locks\n4,"Rail, light"\n5,Müller café',
    "no header": REFERENCE_CSV.partition("\n")[2],
    "unknown header": REFERENCE_CSV.replace("id,label,parent", "Azonosító,Megnevezés,Szülő"),
    "label and parent, no header": "Transport;\nCanals;Transport\nLocks;Canals\nRail, light;Transport\nMüller café;",
    "level column": 'Level,Label\n1,Transport\n2,Canals\n3,Locks\n2,"Rail, light"\n1,Müller café',
    "path column": 'path\nTransport/Canals/Locks\n"Transport/Rail, light"\nMüller café',
    "path and id": 'id,path\n7,Transport > Canals > Locks\n8,"Transport > Rail, light"\n9,Müller café',
    "path above label": "label;path\nTransport;\nCanals;Transport\nLocks;Transport/Canals\n"
    "Rail, light;Transport\nMüller café;",
    "path of codes": "path;label\n1;Transport\n1.1;Canals\n1.1.1;Locks\n1.2;Rail, light\n2;Müller café",
    "a column a level": 'Level 1,Level 2,Level 3\nTransport,Canals,Locks\nTransport,"Rail, light",\nMüller café,,',
    "levels with gaps": "Category;Subcategory;Sub-subcategory\nTransport;Canals;\n;;Locks\n;Rail, light;\nMüller café",
    "levels beside a label": "ID;Name;Tier 1;Tier 2;Tier 3\n1;Transport;Transport\n2;Canals;Transport;Canals\n"
    "3;Locks;Transport;Canals;Locks\n4;Rail, light;Transport;Rail, light\n5;Müller café;Müller café",
    "levels typed unevenly": "L1;L2;L3\nTransport;Canals\nTRANSPORT;canals.;Locks\n;Rail, light\nMüller café",
    "levels of codes": "Media topics\nNewsCode-URI;Level1/NewsCode;Level2/NewsCode;Level3/NewsCode;Name (en-GB)\n"
    "urn:1;t:1;;;Transport\nurn:2;;t:2;;Canals\nurn:3;;;t:3;Locks\nurn:4;;t:4;;Rail, light\nurn:5;t:5;;;Müller café",
    "a publisher's names": REFERENCE_CSV.replace(
        "id,label,parent", "2022 Local Code,2022 Local Title,Parent local code"
    ),
    "staircase": 'Transport,,\n,Canals,\n,,Locks\n,"Rail, light",\nMüller café,,',
    "tabs": "Transport\n\tCanals\n\t\tLocks\n\tRail, light\nMüller café",
    "spaces": "  Transport\n     Canals\n         Locks\n\n    Rail, light\n  Müller café",
    "bullets": "- Transport\n  * Canals\n    - Locks\n  * Rail, light\n- Müller café",
    "dashes": "Transport\n-Canals\n--Locks\n-Rail, light\nMüller café",
    "headings": "# Transport\n## Canals\n- Locks\n## Rail, light\n# Müller café",
    "drawn tree": "Transport\n├── Canals\n│   └── Locks\n└── Rail, light\nMüller café",
    "numbered": "1. Transport\n1.1 Canals\n1.1.1 Locks\n1.2 Rail, light\n2. Müller café",
    "classes": "380 Transport\n\t386 Canals\n\t\t386.4 Locks\n\t388 Rail, light\n640 Müller café",
    "paths": "# version 3\nTransport > Canals > Locks\nTransport > Rail, light\nMüller café",
    "paths with ids": "1 - Transport\n7 - Transport > Canals\n3 - Transport > Canals > Locks\n"
    "9 - Transport > Rail, light\n2 - Müller café",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_all_layouts_yield_same_hierarchy(load_taxonomy, list_paths, layout):
    assert list_paths(load_taxonomy(LAYOUTS[layout])) == EXPECTED_PATHS


def make_zip(content):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr("Subjects.CSV", content)
    return stream.getvalue()


def make_workbook(content):
    book = openpyxl.Workbook()
    book.active.append(["About this list"])
    sheet = book.create_sheet("Subjects")
    for line in content.replace('"Rail, ', "Rail~").replace('"', "").splitlines():
        sheet.append([int(cell) if cell.isdecimal() else cell.replace("~", ", ") for cell in line.split(",")])
    book.save(stream := io.BytesIO())
    return stream.getvalue()


SERIALIZATIONS = {
    **{delimiter: REFERENCE_CSV.replace(",", delimiter).replace(f"Rail{delimiter}", "Rail,") for delimiter in ";\t|"},
    **{encoding: REFERENCE_CSV.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")},
    "crlf": REFERENCE_CSV.replace("\n", "\r\n"),
    "cr": REFERENCE_CSV.replace("\n", "\r"),
    "title": "Subject list, May\nCategory\n\n" + REFERENCE_CSV,
    "empty rows": REFERENCE_CSV.replace("\n", "\n,,\n\n"),
    "upper case": REFERENCE_CSV.replace("id,label,parent", "ID, Label ,PARENT"),
    "uri": REFERENCE_CSV.replace("id,", "uri,", 1),
    "<uri>": REFERENCE_CSV.replace("id,", "<uri>,", 1),
    "decomposed": unicodedata.normalize("NFD", REFERENCE_CSV),
    "markdown": f"```csv\n{REFERENCE_CSV}```\n",
    "gzip": gzip.compress(REFERENCE_CSV.encode(), mtime=0),
    "zip": make_zip(REFERENCE_CSV),
    "xlsx": make_workbook(REFERENCE_CSV),
}


@pytest.mark.parametrize("serialization", SERIALIZATIONS)
def test_all_serializations_yield_reference_taxonomy(load_taxonomy, serialization):
    assert load_taxonomy(SERIALIZATIONS[serialization]).taxonomy == load_taxonomy(REFERENCE_CSV).taxonomy


def test_annif_vocabularies_are_read(load_taxonomy):
    tsv = load_taxonomy("<http://a.example/1>\tCanals\t386\n<http://a.example/2>\tLocks\n").taxonomy
    assert [(category.id, category.label, category.notation) for category in tsv] == [
        ("http://a.example/1", "Canals", "386"),
        ("http://a.example/2", "Locks", ""),
    ]
    text = "uri,notation,label_fi,label_en\n<http://a.example/1>,,kanavat,canals\nhttp://a.example/2,,sulut,\n"
    assert [(category.label, category.aliases) for category in load_taxonomy(text).taxonomy] == [
        ("canals", ("kanavat",)),
        ("sulut", ()),
    ]
    assert load_taxonomy(text, "fin").taxonomy["http://a.example/1"].label == "kanavat"
    assert [category.deprecated for category in load_taxonomy(text + "http://a.example/3,,,\n").taxonomy] == [
        False,
        False,
        True,
    ]


def test_synonym_note_and_successor_columns_are_read(load_taxonomy):
    text = "id,label,Used for,Scope note,Replaced by\n1,Canals,cuts; navigations,Not rivers.,\n2,Cuts,,,Canals"
    canals, cuts = load_taxonomy(text).taxonomy
    assert (canals.synonyms, canals.scope_note, canals.deprecated) == (("cuts", "navigations"), "Not rivers.", False)
    assert (cuts.is_suggestible, cuts.successor) == (False, "1")


@pytest.mark.parametrize("parents", ["a|b", "a; b", '"a, b"', "a\nc,Ferries,b"])
def test_category_with_two_parents_is_not_duplicated(load_taxonomy, list_paths, parents):
    result = load_taxonomy(f"id,label,parent\na,Roads,\nb,Ships,\nc,Ferries,{parents}")
    assert list_paths(result) == ["Roads", "Roads > Ferries", "Ships", "Ships > Ferries"]
    assert len(result.taxonomy) == 3


def test_level_columns_merge_repeated_terms_except_catch_alls(load_taxonomy):
    taxonomy = load_taxonomy("L1,L2\nRoads,Ferries\nRoads,General\nShips,Ferries\nShips,General").taxonomy
    assert taxonomy["Ferries"].parents == ("Roads", "Ships")
    assert [category.id for category in taxonomy if category.label == "General"] == [
        "Roads > General",
        "Ships > General",
    ]


@pytest.mark.parametrize(
    "text",
    ["id,label,parent\n1,Asia\n2,Europe\n3,History,1\n4,History,2", "Asia\n History\nEurope\n History"],
)
def test_categories_with_equal_labels_are_not_merged(load_taxonomy, text):
    assert len(load_taxonomy(text).taxonomy) == 4


def test_ambiguous_parent_label_is_rejected(load_taxonomy):
    with pytest.raises(PressmarkError, match=r"line 4: 'History' is the name of several"):
        load_taxonomy("id,label,parent\n1,History\n2,History\n3,Wars,History")


@pytest.mark.parametrize("rows", ["a,A,c\nb,B,a\nc,C,b", "r,R,\na,A,r|c\nb,B,a\nc,C,b", "d,D,c\nc,C,c"])
def test_cycle_is_broken_with_warning(load_taxonomy, list_paths, rows):
    result = load_taxonomy("id,label,parent\n" + rows)
    assert len(list_paths(result)) == len(result.taxonomy) == len(rows.splitlines())
    assert len(result.taxonomy.roots) == 1
    assert "cycle" in result.warnings[0]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sets(st.integers(0, 7), max_size=3), min_size=8, max_size=8))
def test_arbitrary_graph_loses_only_edges_in_cycles(load_taxonomy, parent_sets):
    rows = [
        f"c{index},C{index},{'|'.join(f'c{parent}' for parent in parents)}" for index, parents in enumerate(parent_sets)
    ]
    taxonomy = load_taxonomy("\n".join(["id,label,parent", *rows])).taxonomy
    assert len(taxonomy) == 8
    for category, parents in zip(taxonomy, parent_sets, strict=True):
        assert category.id not in taxonomy.get_ancestors(category.id)
        for dropped_parent in {f"c{parent}" for parent in parents} - set(category.parents):
            assert category.id in (dropped_parent, *taxonomy.get_ancestors(dropped_parent))


def test_notations_are_not_parsed_as_numbers(load_taxonomy):
    taxonomy = load_taxonomy("notation,label\n004,Computing\n4,Language\n33.10,Theory\n33.1,Physics").taxonomy
    assert [category.notation for category in taxonomy] == ["004", "4", "33.10", "33.1"]


@pytest.mark.parametrize("rotation", range(len(SPECIAL_LABELS)))
@pytest.mark.parametrize("header", ["", "label\n", "label,parent\n"])
def test_special_characters_in_labels_are_preserved(load_taxonomy, header, rotation):
    labels = SPECIAL_LABELS[rotation:] + SPECIAL_LABELS[:rotation]
    assert [(category.label, category.parents) for category in load_taxonomy(header + "\n".join(labels)).taxonomy] == [
        (label, ()) for label in labels
    ]


@pytest.mark.parametrize(
    "labels",
    [
        ["Arts, culture and sport", "Crime, law and justice", "Health"],
        ["Churches, Methodist", "Churches, Baptist", "Schools, Primary", "Schools, Secondary"],
        ["Music", "Name", "Class", "Level", "History"],
        ["19th century", "20th century", "21st century"],
        ["US history", "UK politics", "EU law"],
        ["1914-1918 War", "Canals"],
        ["Base metals", "Input/Output"],
        ['"Dry" counties', '"Wet', "Canals"],
        ["Brand name", "Postal code", "Parenting"],
        ["Canals"],
    ],
)
def test_flat_list_labels_are_not_split(load_taxonomy, labels):
    assert [category.label for category in load_taxonomy("\n".join(labels)).taxonomy] == labels


def test_directory_tree_yields_hierarchy(tmp_path, list_paths):
    for directory in ("Transport/Canals/Locks", "Transport/Rail, light", "Müller café", ".git/objects"):
        (tmp_path / unicodedata.normalize("NFD", directory)).mkdir(parents=True)
    (tmp_path / "Transport" / "notes.txt").write_text("x")
    assert list_paths(read_taxonomy(tmp_path)) == EXPECTED_PATHS
    with pytest.raises(PressmarkError, match="no subfolders"):
        read_taxonomy(tmp_path / "Transport" / "Rail, light")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('id,label,parent\n1,Canals,\n2,"Locks,1\n3,Weirs,1', "subjects, line 3: a quotation mark"),
        ("level,label\n1,Canals\nsecond,Locks", "subjects, line 3: the level must be a number"),
        ("id,label,parent\n", "holds no categories"),
        ("", "empty"),
        ("id,title,abstract\n1,Top Lock,A barge passes.", "a table of documents"),
        ("Report\n" + "A long paragraph of running text. " * 20, "line 2: this is running text"),
        (b"%PDF-1.7\n", "not a taxonomy"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4, "not text"),
        ("id,label,parent\n" + "\n".join(f"c{n + 1},x,c{n}" for n in range(3000)), "limit of 100 levels"),
        ("\n".join(" " * n + "x" for n in range(200)), "limit of 100 levels"),
    ],
    ids=range(10),
)
def test_invalid_input_is_rejected_with_reason(load_taxonomy, content, message):
    with pytest.raises(PressmarkError, match=message):
        load_taxonomy(content)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=200)
@given(st.lists(st.sampled_from([*',;\t\n\n"/>| -#1a', "id", "label", "parent", "path", "level", "L1", "L2", "b"])))
def test_arbitrary_text_yields_valid_taxonomy_or_error(load_taxonomy, tokens):
    try:
        taxonomy = load_taxonomy("".join(tokens)).taxonomy
    except PressmarkError as error:
        assert "subjects" in str(error)
    else:
        assert all(
            category.id and category.label and taxonomy.get_id_path(category.id)[0] in taxonomy.roots
            for category in taxonomy
        )


def test_reading_reports_progress_and_can_be_cancelled(write_taxonomy_file):
    path = write_taxonomy_file("id,label\n" + "".join(f"c{n},Label {n}\n" for n in range(12_000)))
    fractions = []
    read_taxonomy(path, progress=Progress(lambda stage, fraction: fractions.append(fraction)))
    assert fractions == sorted(fractions)
    assert len(set(fractions)) > 5
    with pytest.raises(Cancelled):
        read_taxonomy(path, progress=Progress(cancelled=lambda: True))


def test_rows_with_same_id_are_merged(load_taxonomy):
    rows = "a,A,,\nb,B,,\nc,C,,\nx,Nets,a,\nx,Seines,b,639\nx,Nets,c,639.2\nx,Nets,a,\n"
    category = load_taxonomy("id,label,parent,notation\n" + rows).taxonomy["x"]
    assert (category.label, category.parents, category.synonyms) == ("Nets", ("a", "b", "c"), ("Seines",))
    assert (category.notation, category.aliases) == ("639", ("639.2",))


def test_undefined_narrower_terms_yield_single_warning(load_taxonomy):
    result = load_taxonomy("id,label,narrower\nx,Nets,\n" + "".join(f"c{n},Name {n},x|gone{n}\n" for n in range(9)))
    assert result.taxonomy["x"].parents == tuple(f"c{n}" for n in range(9))
    (warning,) = result.warnings
    assert warning.endswith("left out: gone0; gone1; gone2; gone3; gone4; and 4 more.")
