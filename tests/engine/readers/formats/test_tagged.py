import pytest
from tests.support.sample_files import LABEL, SAMPLES, TITLE

from pressmark.errors import PressmarkError


@pytest.mark.parametrize("name", ["ris", "medline"])
@pytest.mark.parametrize(("original", "replacement"), [("  -", "\xa0\xa0-"), ("- ", "-\xa0"), ("- ", "– ")])
def test_tags_tolerate_non_breaking_spaces_and_en_dashes(read_content, name, original, replacement):
    (document,) = read_content(SAMPLES[name].content.replace(original, replacement), "a.txt").documents
    assert (document.title, document.labels[document.default_scheme]) == (TITLE, (LABEL,))


RIS_RECORD = (
    "TY  - BOOK\nTI  - Nets\nAB  - On\nAD-related mending\nSN  - 1234-5678\nSN  - 978-0-00-000000-2 (pbk.)\n"
    "KW  - *Tea; Boats [*history]\nER  -\n\nRecord #2 of 2\n"
)
TAGGED_RECORDS = {
    **{
        f"RIS {separator!r}": RIS_RECORD.replace("  - ", separator)
        for separator in ("  - ", "  -  ", " - ", "- ", "\t-\t")
    },
    "RIS with BOM": "\ufeff" + RIS_RECORD,
    "EndNote": "%0 Book\n%T Nets\n%X On AD-related mending\n%@ 978-0-00-000000-2\n%K Tea\nBoats\n\n",
    "RefWorks": "RT Book, Whole\nT1 Nets\nAB On AD-related mending\nSN 978-0-00-000000-2\nK1 Tea\nK1 Boats\n\n",
    "Web of Science": "PT B\nTI Nets\nAB On AD-related\n   mending\nBN 978-0-00-000000-2\nDE Tea;\n   Boats\nER\n\n",
    "BibTeX": "@book{a,\n Title = {{N}ets},\n abstract = {On AD-related mending},\n isbn = {978-0-00-000000-2},\n"
    ' keywords = "Tea, Boats"\n}\n',
}


@pytest.mark.parametrize("record", TAGGED_RECORDS.values(), ids=TAGGED_RECORDS)
def test_citation_formats_yield_equal_documents(record, read_content):
    documents = read_content(record * 2, "a.txt").documents
    assert [(document.title, document.text, document.labels, document.details) for document in documents] == [
        ("Nets", "On AD-related mending", {"keywords": ("Tea", "Boats")}, {"isbn": "978-0-00-000000-2"})
    ] * 2


def test_bibtex_decodes_latex_and_reports_invalid_entry(read_content):
    result = read_content(
        '% Encoding: UTF-8\n@string{tea = "Tea"}\n'
        "@book{a, title = {M{\\\"u}ller's \\emph{caf\\'e}: 5% R&D},\n"
        " author = {Weir, Ada and Ruiz, Ana}, keywords = tea}\n"
        "@book{b, title = {Unclosed,\n"
        "@book{c, title = {Nets at \\$5}, stray keywords = {Tea}, keywords = {Boats}}\n",
        "a.txt",
    )
    first, second = result.documents
    assert (first.id, first.title, first.labels) == ("a", "Müller's café: 5% R&D", {"keywords": ("Tea",)})
    assert first.details == {"author": "Weir, Ada; Ruiz, Ana"}
    assert (second.title, second.labels) == ("Nets at $5", {"keywords": ("Tea", "Boats")})
    assert [(problem.line, problem.reason) for problem in result.report.problems] == [
        (5, "an invalid BibTeX entry"),
        (6, "stray text before the field keywords was left out"),
    ]


@pytest.mark.parametrize(
    ("record", "expected_name"),
    [
        ("003@ $0123\n021A $aNets\n044K $aTea\n\n", "PICA"),
        ("### 00000nM2.01200024      h\n001 1\n331 Nets\n\n", "MAB2"),
        ("BEGIN:VCARD\nFN:Ada Weir\nEND:VCARD\n", "vCard"),
        ("INSERT INTO books VALUES (1, 'Nets');\n", "SQL"),
        ("Title: Nets\nAuthor: Weir\nSubject: Tea\n\n", "fields Title, Author, Subject"),
        ("- title: Nets\n  tags: [Tea]\n", "fields title, tags"),
        ("%A Weir\n%T Nets\n%K Tea\n\n", "fields %A, %T, %K"),
        ("LEADER 00000nam\n245 10 Nets\n650  0 Tea\n\n", "fields 245, 650"),
    ],
)
def test_other_record_lists_are_rejected_by_name(record, expected_name, read_content):
    with pytest.raises(PressmarkError, match=expected_name):
        read_content(record * 3, "a.txt")


@pytest.mark.parametrize(
    "text",
    [
        "Interviewer: Where did you fish?\nWeir: Off the point.\n" * 5,
        "Title: Nets\nAuthor: Weir\n\nOn mending.\n",
        "Cite this paper as follows.\n\n@book{a,\n title = {Nets}\n}\n",
        "From the harbour at 10:30 we sailed.\nNote: it rained.\n",
    ],
)
def test_prose_is_not_a_record_list(text, read_content):
    assert [file.format for file in read_content(text, "a.txt").report.files] == ["text"]
