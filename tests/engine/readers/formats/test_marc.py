import pymarc
import pytest
from tests.support.sample_files import make_marc_record

from pressmark.errors import PressmarkError
from pressmark.label_matching.resolution import match_labels
from pressmark.readers.source_records import read_source_records

FULL_RECORD = make_marc_record(
    ("020", "  ", "$a0000000001 (pbk.)"),
    ("050", "00", "$aZ721$b.W4"),
    ("082", "04", "$a027/.009$222"),
    ("100", "1 ", "$aWeir, Ada,$eauthor."),
    ("245", "14", "$aThe reading room :$ba history /$cAda Weir."),
    ("264", " 1", "$c1999."),
    ("650", " 0", "$aLibraries."),
    ("650", " 0", "$aLibraries"),
    ("650", " 0", "$aLibraries$xHistory$y19th century."),
    ("651", " 0", "$aWashington, D.C."),
    ("650", " 7", "$aLibraries.$2fast$0(OCoLC)fst1"),
    ("650", " 6", "$aBibliothèques."),
)


def make_titled_record(title, record_id="r1"):
    return make_marc_record(("245", "00", f"$a{title}"), record_id=record_id).as_marc()


@pytest.mark.parametrize("content", [FULL_RECORD.as_marc(), pymarc.record_to_xml(FULL_RECORD)], ids=["binary", "xml"])
def test_vocabularies_are_separate_schemes_without_isbd_punctuation(content, read_content):
    (document,) = read_content(content).documents
    assert document.title == "The reading room : a history"
    assert document.labels == {
        "LCC": ("Z721",),
        "DDC": ("027.009",),
        "LCSH": ("Libraries", "Libraries--History--19th century", "Washington, D.C."),
        "FAST": ("Libraries",),
        "RVM": ("Bibliothèques",),
    }
    assert document.details == {"isbn": "0000000001", "shelfmark": "Z721 .W4", "author": "Weir, Ada", "date": "1999"}


@pytest.mark.parametrize("leader_coding", [b" ", b"a"], ids=["claims MARC-8", "claims UTF-8"])
@pytest.mark.parametrize("encoded_title", ["Müller café".encode(), b"M\xe8uller caf\xe2e"], ids=["UTF-8", "MARC-8"])
def test_encoding_is_detected_from_content_not_leader(leader_coding, encoded_title, read_content):
    data = make_titled_record("Müller café").replace("Müller café".encode(), encoded_title)
    assert read_content(data[:9] + leader_coding + data[10:]).documents[0].title == "Müller café"


def test_corrupt_record_does_not_affect_other_records(read_content):
    damaged = make_titled_record("Two").replace(b"245", b"2#", 1)
    wrong_length = b"99999" + make_titled_record("Three")[5:]
    result = read_content(
        make_titled_record("One") + damaged + b"\r\n" + wrong_length + make_titled_record("Four")[:-9]
    )
    assert [document.title for document in result.documents] == ["One", "Three"]
    assert [problem.reason for problem in result.report.problems] == [
        "record 2 has a damaged directory",
        "record 4 is cut off",
    ]


def test_deleted_and_authority_records_are_skipped(read_content):
    data = make_titled_record("One")
    assert len(read_content(data + data[:5] + b"d" + data[6:]).documents) == 1
    with pytest.raises(PressmarkError, match="taxonomy"):
        read_content(data[:6] + b"z" + data[7:])


@pytest.mark.parametrize(
    ("title", "encoding"),
    [("Die Bücher der Stadt Köln für Schüler", "cp1252"), ("История библиотек и книжного дела", "cp1251")],
)
def test_legacy_code_page_is_detected(title, encoding, read_content):
    result = read_content(make_titled_record(title).replace(title.encode(), title.encode(encoding)))
    assert result.documents[0].title == title
    assert "neither MARC-8 nor UTF-8" in result.report.problems[0].reason


def test_non_sort_markers_are_removed_and_alternate_script_title_is_kept(read_content):
    fields = ("245", "00", "$a\x98Der\x9c Hafen & <1>"), ("880", "00", "$6245-01$aПорт"), ("880", " 0", "$6650-02$aZy")
    (document,) = read_content(make_marc_record(*fields, ("689", "00", "$aHafen")).as_marc()).documents
    assert (document.title, document.text, document.labels) == ("Der Hafen & <1>", "Порт", {"GND": ("Hafen",)})


@pytest.mark.parametrize(("indicator", "source", "scheme"), [("0", "", "LCSH"), ("7", "$2yso/fin", "YSO")])
@pytest.mark.parametrize("heading_count", [3, 1])
def test_default_scheme_prefers_headings_unless_most_records_have_none(
    indicator, source, scheme, heading_count, read_content
):
    class_fields = [("050", "00", "$aZ721"), ("084", "  ", "$a02$2ykl"), ("245", "00", "$aBooks")]
    heading = ("650", " " + indicator, "$aLibraries" + source)
    documents = read_content(
        b"".join(make_marc_record(*class_fields, *[heading] * (n < heading_count)).as_marc() for n in range(5))
    ).documents
    assert match_labels(documents, None).scheme == (scheme if heading_count == 3 else "LCC")


def test_880_fields_take_the_role_of_their_linked_field(read_content):
    linked = [("880", "00", f"$6{tag}-01$a{text}") for tag, text in (("100", "Толстой"), ("245", "Война и мир"))]
    record = make_marc_record(("245", "00", "$aVoina i mir"), ("500", "  ", "$aR&D <notes>"), *linked)
    assert read_content(record.as_marc(), "a.mrc").documents[0].text == "R&D <notes>\n\nВойна и мир"


LEADER = "00000nam a2200000 a 4500"
SERIALIZED_RECORDS = {
    "mnemonic": f"=LDR  {LEADER}\n=001  r#\\\n=245  10$aCaf{{acute}}e at {{dollar}}5 /$cWeir.\n"
    "=650  \\0$aTea$xHistory.\n\n",
    "mnemonic without leader": "=001  r#\n=245\xa0\xa010$aCaf{eacute} at\n{dollar}5\n=650  \\0$aTea$xHistory.\n\n",
    "aleph": f"00000000# LDR   L {LEADER}\n00000000# 001   L r#\n00000000# 24510 L $$aCafé at $5 /$$cWeir.\n"
    "00000000# 650 0 L $$aTea$$xHistory.\n",
    "yaz": f"{LEADER}\n001 r#\n245 10 $a Café at $5\n650  0 $a Tea $x History.\n\n",
    "symphony": "*** DOCUMENT BOUNDARY ***\nFORM=MARC\n.000. |aam a0c\n.001. |ar#\n.245. 10|aCafé at $5 /|cWeir.\n"
    ".650.  0|aTea|xHistory.\n",
    "json lines": '{"fields": [{"001": "r#"}, {"245": {"subfields": [{"a": "Café at $5"}]}}, '
    '{"650": {"ind1": " ", "ind2": "0", "subfields": [{"a": "Tea"}, {"x": "History."}]}}]}\n',
}


@pytest.mark.parametrize("template", SERIALIZED_RECORDS.values(), ids=SERIALIZED_RECORDS)
def test_serializations_yield_equal_documents_and_source_records(template, read_content):
    documents = read_content("".join(template.replace("#", number) for number in "12"), "a.txt").documents
    expected = [(record_id, "Café at $5", "", {"LCSH": ("Tea--History",)}) for record_id in ("r1", "r2")]
    assert [(document.id, document.title, document.text, document.labels) for document in documents] == expected
    ((_, (suffix, data)),) = read_source_records(documents[1:])
    assert [document.id for document in read_content(data, f"b{suffix}").documents] == ["r2"]


def test_invalid_json_record_does_not_affect_other_records(read_content):
    record = SERIALIZED_RECORDS["json lines"]
    result = read_content(f'[{record}, {record[:40]}, {{"fields": 3}}, {record}]')
    assert len(result.documents) == 2
    assert [problem.reason for problem in result.report.problems] == [
        f"record {number} is not valid MARC-in-JSON" for number in (2, 3)
    ]


def make_encoded_record(tag, encoded_title):
    placeholder = "#" * len(encoded_title)
    return make_marc_record((tag, "00", f"$a{placeholder}")).as_marc().replace(placeholder.encode(), encoded_title)


@pytest.mark.parametrize(
    ("tag", "encoded_title", "expected"),
    [
        ("245", b"\x1b)Q\xc0\x1b)!E M\xe8uller", "ґ Müller"),
        ("245", b"\x1b)N\xd2\xc5\xcb\xc1", "река"),
        ("245", b"\x1b(NREKA\x1b(B H\x1bb2\x1bsO", "река H₂O"),
        ("245", b"\x1b$1!0! !0!\x1b(B \x88Die\x89 Stra\xc7e", "一 一 Die Straße"),
        ("200", b"\x88Le \x89c\xfaur d'un \xc2el\xc1eve fran\xd0cais", "Le cœur d'un élève français"),
        ("200", "Un élève français à Orléans".encode("latin-1"), "Un élève français à Orléans"),
        ("200", "Müller şi café".encode().decode("latin-1").encode(), "Müller şi café"),
    ],
)
def test_character_sets_are_decoded(tag, encoded_title, expected, read_content):
    data = make_encoded_record(tag, encoded_title)
    assert read_content(data[:9] + b" " + data[10:]).documents[0].title == expected


def test_undefined_marc8_byte_is_reported(read_content):
    data = make_encoded_record("245", b"Tea \x1b(Z!")
    assert "does not define" in read_content(data[:9] + b" " + data[10:]).report.problems[0].reason


@pytest.mark.parametrize("serialize", [pymarc.Record.as_marc, pymarc.record_to_xml, pymarc.Record.as_json, str])
def test_unimarc_fields_are_mapped(serialize, read_content):
    record = make_marc_record(
        ("010", "  ", "$a2-00-000000-1"),
        ("200", "1 ", "$a<<Les >>canaux$eune histoire$fAda Weir"),
        ("606", "  ", "$3027000001$aCanaux$yFrance$2rameau"),
        ("676", "  ", "$a386.4"),
        ("700", " 1", "$aWeir$bAda"),
    )
    (document,) = read_content(serialize(record)).documents
    assert document.title == "Les canaux une histoire"
    assert document.labels == {"rameau": ("Canaux--France",), "DDC": ("386.4",)}
    assert document.details == {"isbn": "2-00-000000-1", "author": "Weir, Ada"}


@pytest.mark.parametrize(
    ("field", "expected"),
    [
        (("630", "00", "$aSagas.$lLatin$xVersions."), ["Sagas. Latin--Versions"]),
        (("600", "10", "$aWeir, Ada.$tTrios,$mflutes,$rD major.$edepicted."), ["Weir, Ada. Trios, flutes, D major"]),
        (("611", "20", "$aTea Congress.$eJury$jdepicted."), ["Tea Congress. Jury"]),
        (("689", "00", "$Ds$aBank$gMöbel"), ["Bank Möbel"]),
        (("689", "01", "$Az$a<<Das>> Jahr 1900"), ["Das Jahr 1900"]),
        (("651", " 7", "$a\x98Den\x9c Haag"), ["Den Haag"]),
        (("050", "00", "$aISSN RECORD$aIN PROCESS$aMLCS 2006/4$aLAW$aMicrofilm 12$aKFN5$aQA"), ["KFN5", "QA"]),
        (("090", "  ", "$aDiss.$a1983$a.C4$ano.4$aTC744"), ["TC744"]),
        (("090", "  ", "$aA$a1847$a.H35$aPZ"), ["PZ"]),  # in this local field, one letter starts a shelfmark
        (("082", "00", "$a920$aB$aDiss.$a386/.4 B$a[Fic]"), ["920", "386.4", "Fic"]),
        (("082", "74", "$a830$aB$223sdnb"), ["830", "B"]),  # B is a subject group of the German national bibliography
    ],
)
def test_labels_of_field(field, expected, read_content):
    (document,) = read_content(make_marc_record(("245", "00", "$aTea"), field).as_marc()).documents
    assert [label for labels in document.labels.values() for label in labels] == expected


def test_formatted_contents_in_another_script_are_read(read_content):
    record = make_marc_record(("245", "00", "$aReki"), ("880", "00", "$6505-01$tВолга --$tДон"))
    assert read_content(record.as_marc()).documents[0].text == "Волга -- Дон"
