"""Nested JSON values, envelopes and weak guesses."""

import json

import pytest

from pressmark.readers.profiles.inference import make_profile

TEXT = "The herring boats came home early"
FOLIO_RECORD = {
    "title": "Nets",
    "indexTitle": "nets",
    "physicalDescriptions": ["238 p."],
    "subjects": [{"value": "Sea", "typeId": "9"}],
    "notes": [{"note": TEXT, "instanceNoteTypeId": "7", "staffOnly": False}, {"note": "Donor", "staffOnly": True}],
}
DSPACE_FIELDS = {
    "dc.title": "Nets",
    "dc.description.abstract": TEXT,
    "dc.subject": "Sea",
    "dc.description.provenance": "x",
}
DSPACE_RECORD = {
    "name": "Nets",
    "metadata": {key: [{"value": value, "place": 0}] for key, value in DSPACE_FIELDS.items()},
}
PLAIN_RECORD = {"title": "Nets", "abstract": TEXT, "subjects": ["Sea"]}
LAYOUTS = {
    "FOLIO": {"instances": [FOLIO_RECORD], "totalRecords": 1},
    "DSpace 7": {
        "_embedded": {"searchResult": {"_embedded": {"objects": [{"_embedded": {"indexableObject": DSPACE_RECORD}}]}}},
        "_links": {"self": {"href": "a"}, "next": {"href": "b"}},
    },
    "DSpace 6": [{"metadata": [{"key": key, "value": value} for key, value in DSPACE_FIELDS.items()]}],
    "InvenioRDM": {
        "metadata": {
            "title": "Nets",
            "additional_descriptions": [{"description": TEXT, "type": {"id": "x", "title": {"en": "Other"}}}],
            "subjects": [{"id": "s1", "scheme": "FAST", "subject": "Sea"}],
        },
        "parent": {"id": "p", "title": "Community", "description": "Not this record"},
    },
    "ArchivesSpace": {
        "title": "Nets",
        "notes": [{"label": "Scope", "subnotes": [{"content": TEXT}, {"content": "Donor", "publish": False}]}],
        "subjects": [{"ref": "/subjects/1", "_resolved": {"title": "Sea", "uri": None}}],
    },
    "DataCite": {
        "data": [
            {
                "id": "10.1/a",
                "attributes": {
                    "titles": [{"title": "Nets", "titleType": None}],
                    "descriptions": [{"description": TEXT, "descriptionType": "Abstract"}],
                    "subjects": [{"subjectScheme": "local", "subject": "Sea"}],
                },
            }
        ]
    },
    "search hits": {"hits": {"hits": [{"_source": PLAIN_RECORD}]}, "facets": [{"key": "a"}, {"key": "b"}]},
    "titled envelope": {"title": "Export", "records": [PLAIN_RECORD]},
    "wrapper": [{"rank": 1, "volumeInfo": PLAIN_RECORD}],
    "language maps": {"title": {"en": "Nets"}, "abstract": {"en": TEXT}, "subjects": {"de": ["Meer"], "en": ["Sea"]}},
    "labels inside the text object": {"title": "Nets", "content": {"text": TEXT, "tags": ["Sea"]}},
}


@pytest.mark.parametrize("content", LAYOUTS.values(), ids=LAYOUTS)
def test_nested_values_are_followed(content, read_content):
    (document,) = read_content(json.dumps(content), "a.json").documents
    assert (document.title, document.text, list(document.labels.values())) == ("Nets", TEXT, [("Sea",)])


def test_staff_only_notes_are_reported(read_content):
    (problem,) = read_content(json.dumps(FOLIO_RECORD), "a.json").report.problems
    assert problem.reason == "1 value marked as staff-only or unpublished"


def test_further_titles_are_notes_and_authors_are_joined(read_content):
    record = {"title": ["Nets", "Netze"], "author": [{"family": "Weir", "given": "Ada"}, {"name": "Board"}]}
    (document,) = read_content(json.dumps(record), "a.json").documents
    assert (document.title, document.text, document.details) == ("Nets", "Netze", {"author": "Weir, Ada; Board"})


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        (PLAIN_RECORD | {"pages": 3}, ()),
        (
            {"name": "Nets", "accessClass": "Open"},
            ("the title is taken from name", "labels are taken from accessClass"),
        ),
        (PLAIN_RECORD | {"wording": TEXT}, ("the text in wording is left out",)),
    ],
)
def test_doubtful_keys_make_a_weak_guess(record, expected, read_content):
    (file,) = read_content(json.dumps([record]), "a.json").report.files
    assert (file.guess_warnings, file.is_inferred) == (expected, bool(expected))


def test_custom_profile_maps_keys(read_content):
    profile = make_profile("Mine", "json", {"my_words": "title", "bins": "labels"})
    content = json.dumps([{"My words": "Nets", "bins": [{"value": "Sea"}, {"value": "rope"}], "2²": "\x01"}])
    (document,) = read_content(content, "a.json", profile=profile).documents
    assert (document.title, document.labels) == ("Nets", {"bins": ("Sea", "rope")})


def test_csl_keyword_is_a_comma_separated_list(read_content):
    content = '[{"id": "a", "type": "book", "title": "Nets", "keyword": "fishing, boats"}]'
    assert read_content(content).documents[0].labels == {"keyword": ("fishing", "boats")}
