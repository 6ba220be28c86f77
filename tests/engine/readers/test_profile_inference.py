"""Profile inference for unknown markup, and custom profiles."""

import base64

import pytest
from tests.support.sample_files import SAMPLES, make_zip

from pressmark.errors import PressmarkError
from pressmark.readers import ReadOptions, read_documents, read_source_records
from pressmark.readers.field_summary import summarize_markup
from pressmark.readers.preview import preview_file
from pressmark.readers.profiles.inference import make_profile
from pressmark.readers.profiles.profile import load_profile, save_profile

PROSE = "The nets were mended on quay {0} every morning"
UNKNOWN_MARKUP = "".join(
    f"<x><a>k{n}</a><b>Nets {n}</b><c>{PROSE.format(n)}</c><d><e kind='z'>Sea</e></d></x>" for n in range(3)
).join(("<all>", "</all>"))


@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize(
    ("wrapper", "record"),
    [
        ("<catalog>{}</catalog>", "<book id='k{0}'><title>Nets {0}</title><blurb>@</blurb><genre>Sea</genre></book>"),
        ("{}", "<STORY ID=k{0}><HEADLINE>Nets {0}<TOPIC>Sea<BODY><P>@"),
        ("{}", "<DOC id='k{0}'><HEADLINE>Nets {0}</HEADLINE><TEXT><P>@</P><CATEGORY>Sea</CATEGORY></TEXT></DOC>"),
        ("<rows>{}</rows>", "<row ID='k{0}' Title='Nets {0}' Summary='@' Category='Sea'/>"),
        (
            "<add>{}</add>",
            "<doc><field name='id'>k{0}</field><field name='title'>Nets {0}</field><field name='text'>@</field>"
            "<field name='subject'>Sea</field></doc>",
        ),
        (
            "<export><info><made>1999</made></info><liste>{}</liste></export>",
            "<satz><nr>k{0}</nr><titel>Nets {0}</titel><wortlaut>@</wortlaut><schlagwörter><w>Sea</w>"
            "</schlagwörter></satz>",
        ),
        (
            "<library><shelf>{}</shelf><shelf/></library>",
            "<item><id>k{0}</id><author><name>Ada Weir</name></author><name>Nets {0}</name><description>@</description>"
            "<category name='Sea'/><rights>All of these rights are kept by the owner {0}</rights></item>",
        ),
        (
            "<set>{}</set>",
            "<paper><meta><id>k{0}</id><title>Nets {0}</title><keyword>Sea</keyword></meta><body>"
            "<p>@</p></body></paper>",
        ),
    ],
)
def test_record_title_text_and_labels_are_inferred(wrapper, record, count, read_content):
    result = read_content(wrapper.format("".join(record.replace("@", PROSE).format(n) for n in range(count))))
    assert [
        (document.id, document.title, document.text, document.labels[document.default_scheme])
        for document in result.documents
    ] == [(f"k{n}", f"Nets {n}", PROSE.format(n), ("Sea",)) for n in range(count)]
    assert result.report.files[0].is_inferred


def test_the_chapters_of_one_document_are_not_records(read_content):
    chapters = "".join(f"<chapter><title>Part {n}</title><para>{PROSE.format(n)}</para></chapter>" for n in range(3))
    (document,) = read_content(f"<report><title>Nets</title>{chapters}</report>").documents
    assert document.title == "Nets"
    assert all(PROSE.format(n) in document.text for n in range(3))


def test_labels_that_only_late_records_have_are_found(read_content):
    records = [f"<r><title>Nets {n}</title>{'<class>Sea</class>' if n > 39_000 else ''}</r>" for n in range(40_000)]
    assert read_content(f"<all>{''.join(records)}</all>").documents[-1].labels == {"class": ("Sea",)}


def test_a_short_field_of_unknown_meaning_is_neither_text_nor_label(read_content):
    document = read_content(UNKNOWN_MARKUP).documents[0]
    assert (document.title, document.text, document.labels) == ("Nets 0", PROSE.format(0), {})


def test_markup_summary_lists_records_and_paths_with_samples(write_file):
    summary = summarize_markup(f"{write_file('a.zip', make_zip({'odd.xml': UNKNOWN_MARKUP}))}/odd.xml")
    assert (summary.is_inferred, summary.record, summary.roles) == (True, "x", {"b": "title", "c": "body"})
    assert dict(summary.record_candidates) == {"all": 1, "x": 3, "d": 3, "e": 3}
    assert {field.path: (field.count, field.samples[0]) for field in summary.fields}["d/e/@kind"] == (3, "z")
    assert [field.path for field in summarize_markup(write_file("a.xml", UNKNOWN_MARKUP), "d").fields] == [
        "e",
        "e/@kind",
    ]
    assert summarize_markup(write_file("b.xml", SAMPLES["mods"].content)).format == "MODS"
    with pytest.raises(PressmarkError, match="not XML or SGML"):
        summarize_markup(write_file("a.txt", "Plain words."))


def test_custom_profile_is_previewed_saved_and_used_with_other_formats(write_file, tmp_path):
    path = write_file("in/a.xml", UNKNOWN_MARKUP)
    write_file("in/b.xml", SAMPLES["mods"].content)
    save_profile(make_profile("Mine", "x", {"a": "id", "c": "title", "d/e": "labels"}), tmp_path / "mine.json")
    options = ReadOptions(load_profile(tmp_path / "mine.json"))
    previewed = preview_file(path, options, count=2)
    assert [(document.id, document.title, document.labels) for document in previewed] == [
        (f"k{n}", PROSE.format(n), {"e": ("Sea",)}) for n in range(2)
    ]
    result = read_documents([tmp_path / "in"], options)
    assert result.documents[:2] == previewed
    assert [file.format for file in result.report.files] == ["Mine", "MODS"]
    assert b"<a>k1</a>" in next(read_source_records([previewed[1]], options))[1][1]


def test_profile_without_matches_is_rejected(write_file):
    options = ReadOptions(make_profile("Mine", "x", {"absent": "title"}))
    with pytest.raises(PressmarkError, match="finds no text in any <x>"):
        read_documents([write_file("a.xml", UNKNOWN_MARKUP)], options)
    with pytest.raises(PressmarkError, match="no <x> has a title or text"):
        preview_file(write_file("a.xml", UNKNOWN_MARKUP), options)


def test_label_is_excluded_from_whole_record_text(read_content):
    profile = make_profile("Mine", "x", {".": "body", "//e[@kind=z]": "labels"})
    assert read_content(UNKNOWN_MARKUP, profile=profile).documents[0].text == f"k0 Nets 0 {PROSE.format(0)}"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{\n"record": }', "line 2: not a profile"),
        ("[]", "must be an object that has 'record'"),
        ('{"record": "x", "titel": "a"}', "'titel' is none of"),
        ('{"record": "x"}', "neither a title nor any text"),
        ('{"record": "x", "title": "a[[b"}', "path 'a\\[\\[b' is not understood"),
        ('{"record": "x", "title": {"path": "a", "remove": "("}}', "no regular expression"),
        ('{"record": 3, "title": "a"}', "'record' cannot be 3"),
    ],
)
def test_invalid_profile_raises_descriptive_error(content, message, write_file):
    with pytest.raises(PressmarkError, match=rf"mine\.json.*{message}"):
        load_profile(write_file("mine.json", content))


def test_type_codes_and_scheme_names_are_neither_titles_nor_labels(read_content):
    result = read_content(
        "".join(
            f"<item><TitleType>01</TitleType><seriesPartTitle>Part</seriesPartTitle><assetTitle>Nets {n}</assetTitle>"
            "<subject><SubjectSchemeIdentifier>04</SubjectSchemeIdentifier><scheme>local</scheme><term>Sea</term>"
            "</subject></item>"
            for n in range(3)
        ).join(("<all>", "</all>"))
    )
    assert (result.documents[0].title, result.documents[0].labels) == ("Nets 0", {"term": ("Sea",)})


@pytest.mark.parametrize("template", ["<file>{}</file>", "<body>Gates <file>{}</file></body>"])
def test_base64_is_not_text(template, read_content):
    attachment = template.format(base64.encodebytes(bytes(range(256)) * 3).decode())
    (document,) = read_content(f"<report><title>Nets</title>{attachment}</report>").documents
    assert document.title == "Nets"
    assert "AAECAwQF" not in document.text


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Inland navigation\n  Canals\n", ("Inland navigation", "Canals")),
        ("canals\nlocks", ("canals", "locks")),
        ("Inland\n  navigation; Canals", ("Inland navigation", "Canals")),
    ],
)
def test_line_breaks_separate_labels_unless_they_wrap_one(content, expected, read_content):
    (document,) = read_content(f"<r><title>Nets</title><subjects>{content}</subjects></r>").documents
    assert document.labels == {"subjects": expected}


def test_only_a_weak_guess_is_reported_with_its_reasons(read_content):
    warning, _ = read_content(UNKNOWN_MARKUP).report.format_lines()
    assert warning.startswith("Weak guess for ")
    assert "the title is taken from b; text is taken from c" in warning
    content = f"<r><title>Nets</title><abstract>{PROSE}</abstract><subject>Sea</subject></r>"
    assert len(read_content(content).report.format_lines()) == 1
