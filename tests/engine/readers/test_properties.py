"""Property-based tests of the parsers on generated and corrupted files."""

import contextlib
import csv
import io
import re
import unicodedata
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from tests.support.sample_files import SAMPLES, make_marc_record

from pressmark.readers.formats.context import ReadContext
from pressmark.readers.formats.registry import read_file
from pressmark.readers.parsers import xml_stream
from pressmark.readers.parsers.markup_repair import MarkupRepairer
from pressmark.readers.sources.source import ReadError, Source
from pressmark.utils.cell_escaping import escape_formula

PHRASES = st.text(st.characters(categories=("L", "N", "P", "S", "Zs")), min_size=1, max_size=20).filter(str.strip)
RECORDS = st.lists(st.tuples(PHRASES, PHRASES), min_size=1, max_size=4)
MARKUP_FRAGMENTS = st.sampled_from(
    """< > </ /> & &amp; &#0; &#99999999; &x; " ' = <a <a> </a> <A> <b:c> <p> </p> </> <doc> </doc> <doc/> <![CDATA[ ]]>
    <!-- --> <? ?> <!DOCTYPE xmlns:b="" xmlns="%" xml:id="1" xmlns:xml="a" xmlns="a:b#c#d" xmlns:xmlns="a"
    <xmlns:a> <²> <a½> \x00 \x1e \x1d \ufffe é
    , ; . { } [ ] \\ <record> </record> <item>""".split()  # noqa: SIM905
)


def read_bytes(data, name="file"):
    return list(read_file(ReadContext(Source.from_bytes(data, name))))


def normalize_text(text):
    return unicodedata.normalize("NFC", " ".join(text.split()))


@given(RECORDS, st.sampled_from(["utf-8", "utf-16", "ascii"]))
def test_text_round_trips_through_markup(records, encoding):
    content = "".join(
        f"<DOC><DOCNO>1</DOCNO><HL>{escape(title)}</HL><TEXT>{escape(text)}</TEXT></DOC>" for title, text in records
    )
    documents = read_bytes(content.encode(encoding, "xmlcharrefreplace"))
    assert [(document.title, document.text) for document in documents] == [
        (normalize_text(title), normalize_text(text)) for title, text in records
    ]


@given(RECORDS.filter(lambda records: not re.search(r"\$|&#x", str(records))))
def test_text_round_trips_through_marc(records):
    data = b"".join(
        make_marc_record(("520", "  ", f"$a{text}"), ("084", "  ", f"$a{label}$2local")).as_marc()
        for text, label in records
    )
    assert [(document.text, document.labels["local"]) for document in read_bytes(data)] == [
        (normalize_text(text), (normalize_text(label),)) for text, label in records
    ]


@given(RECORDS, st.sampled_from(",;\t|"))
def test_title_and_label_round_trip_through_export(records, delimiter):
    rows = [
        [str(number), escape_formula(title), "s", escape_formula(label), "confirmed"]
        for number, (title, label) in enumerate(records)
    ]
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([["id", "title", "source", "category_id", "origin"], *rows])
    documents = read_bytes(text.getvalue().encode("utf-8-sig"), "a.csv")
    assert [(document.title, document.labels["category"]) for document in documents] == [
        (normalize_text(title), (normalize_text(label),)) for title, label in records
    ]


@given(st.lists(st.sampled_from(["<a>", "</a>", "<B>", "</b>", "<p>", "</p>", "<em>", "<br>", "</>", "<", "&", " "])))
def test_repair_preserves_every_word(fragments):
    content = "<r>" + "".join(f"{fragment} w{number} " for number, fragment in enumerate(fragments))
    (tree,) = xml_stream.iter_trees(Source.from_bytes(content.encode()), "")
    assert re.findall(r"w\d+", "".join(tree.itertext())) == [f"w{number}" for number in range(len(fragments))]


@given(st.lists(MARKUP_FRAGMENTS | st.sampled_from([" ", "\n", "word"]), max_size=40))
def test_arbitrary_markup_fragments_are_repairable(fragments):
    (tree,) = xml_stream.iter_trees(Source.from_bytes(("<r>" + "".join(fragments)).encode()), "")
    assert tree[0].tag == "r"


def _build_elements(children):
    return st.builds("<{0}>{1}</{0}>".format, st.sampled_from(["a", "p", "doc", "em"]), st.lists(children).map("".join))


@given(st.recursive(st.sampled_from(["x", " ", "&amp;", "<br/>", '<a k="&lt;>"/>']), _build_elements, max_leaves=20))
def test_repair_preserves_well_formed_xml(content):
    def fail_test(reason, line):
        pytest.fail(reason)

    repaired, _ = MarkupRepairer("doc", True, fail_test, fail_test, lambda: None).repair_markup(
        f"<r>{content}</r>", 1, is_last=True
    )
    assert etree.tostring(etree.fromstring(repaired)) == etree.tostring(etree.fromstring(f"<r>{content}</r>"))


EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 30), MARKUP_FRAGMENTS.map(str.encode) | st.binary(max_size=3)), max_size=4
)


@pytest.mark.parametrize("shard", range(4))
@given(data=st.data(), edits=EDITS)
def test_corrupt_file_is_read_or_raises_read_error(shard, data, edits):
    sample = data.draw(st.sampled_from(list(SAMPLES.values())[shard::4]))
    content = sample.data
    for fraction, removed, inserted in edits:
        offset = int(fraction * len(content))
        content = content[:offset] + inserted + content[offset + removed :]
    with contextlib.suppress(ReadError):
        for document in read_bytes(content, sample.name):
            assert document.id
            assert "\0" not in document.title + document.text
            (document.id + document.title + document.text).encode()
