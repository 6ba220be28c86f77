"""Variants that text editors, spreadsheets and data tools produce when they save a file."""

import pytest

from pressmark.readers import read_documents
from pressmark.readers.profiles.profile import load_profile

BODY_TEXT = "The nets were mended on the quay."
FRONT_MATTER = "---\ntitle: Café nets\ncategories:\n  - Sea\n  - Craft\n---\n\n# Café nets\n\n" + BODY_TEXT + "\n"
FRONT_MATTER_VARIANTS = {
    "spaces at the ends of lines": FRONT_MATTER.replace("\n", " \n"),
    "empty lines": FRONT_MATTER.replace("\n", "\n\n"),
    "comments": FRONT_MATTER.replace("title", "# draft\ntitle").replace("categories", "# filed\ncategories"),
    "closed by dots": FRONT_MATTER.replace("\n---", "\n..."),
    "single quotes": FRONT_MATTER.replace(": Café nets", ": 'Café nets'"),
    "heading in NFD with a non-breaking space": FRONT_MATTER.replace("# Café nets", "# Cafe\u0301\xa0nets"),
    "a space in the line below the headers": f"Title: Café nets\nCategories: Sea; Craft\n \n{BODY_TEXT}\n",
}


@pytest.mark.parametrize("content", FRONT_MATTER_VARIANTS.values(), ids=FRONT_MATTER_VARIANTS)
def test_front_matter_supplies_title_and_labels_and_is_excluded_from_text(read_content, content):
    (document,) = read_content(content, "a.md").documents
    assert (document.title, document.text, document.labels) == (
        "Café nets",
        BODY_TEXT,
        {"categories": ("Sea", "Craft")},
    )


def test_prose_between_horizontal_rules_is_not_front_matter(read_content):
    (document,) = read_content(f"---\nNote: read this\n\n{BODY_TEXT}\n---\nMore.\n", "a.md").documents
    assert BODY_TEXT in document.fields["body"]


@pytest.mark.parametrize(
    "table", ["id,category\n7.0,Sea\n8.0,Farm\n", "id,title,category\n7.0,Nets,Sea\n8.0,Hay,Farm\n"]
)
def test_label_table_matches_float_formatted_ids(write_file, table):
    records = write_file("a.csv", f"id,title,text\n7,Nets,{BODY_TEXT}\n8,Hay,It was dry.\n")
    documents = read_documents([records, write_file("labels.csv", table)]).documents
    assert [(document.id, document.labels["category"]) for document in documents] == [("7", ("Sea",)), ("8", ("Farm",))]


def test_entity_semicolon_is_not_a_label_separator(read_content):
    (document,) = read_content(
        "title,subject\nNets,Food &amp; drink; Caf&eacute;s; Keys&notes; R&D\n", "a.csv"
    ).documents
    assert document.labels == {"subject": ("Food & drink", "Cafés", "Keys&notes", "R&D")}


def test_single_line_corpus_is_not_detected_as_taxonomy(read_content):
    (document,) = read_content(f"{BODY_TEXT}\t<http://a.example/sea> <http://a.example/nets>\n", "a.tsv").documents
    assert (document.text, document.labels["subject"]) == (BODY_TEXT, ("http://a.example/sea", "http://a.example/nets"))


def test_annif_tsv_overrides_key_file_with_uppercase_suffixes(write_file, tmp_path):
    write_file("A.TXT", BODY_TEXT)
    write_file("A.TSV", "<http://a.example/sea>\tSea\n")
    write_file("A.KEY", "Sea\n")
    (document,) = read_documents([tmp_path]).documents
    assert document.labels == {"subject": ("http://a.example/sea",)}


def test_ris_is_detected_with_single_space_after_tags(read_content):
    record = "TY - BOOK\nTI - {}\nAB - Mended.\nKW - Sea\nER - \n"
    documents = read_content(record.format("Nets") + record.format("Sails"), "a.ris").documents
    assert [(document.title, document.text, document.labels) for document in documents] == [
        (title, "Mended.", {"keywords": ("Sea",)}) for title in ("Nets", "Sails")
    ]


def test_load_profile_strips_code_fence(write_file):
    assert load_profile(write_file("a.json", '```json\n{"record": "book", "title": "name"}\n```\n')).record == ("book",)
