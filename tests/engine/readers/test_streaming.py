import json
import re

import pytest

from pressmark.project.storage.codecs import decode_document, encode_document
from pressmark.readers import ReadOptions, read_documents
from pressmark.readers.sources import byte_spool, text_blocks, text_spool

RECORDS = [(f"http://example.org/{n}", f"Café {n}", f"Nets {n} " + "and tarred ropes " * 30) for n in range(1200)]
DC = "http://purl.org/dc/elements/1.1/"
CONTENTS = {
    "a.csv": "id,title,abstract\r\n" + "".join(f'{uri},{title},"{text}\r\n"\r\n' for uri, title, text in RECORDS),
    "a.jsonl": "".join(
        json.dumps({"id": uri, "title": title, "abstract": text}) + "\n" for uri, title, text in RECORDS
    ),
    "a.nt": "".join(f'<{uri}> <{DC}title> "{title}" .\n' for uri, title, _ in RECORDS)
    + "".join(f'<{uri}> <{DC}description> "{text}" .\n' for uri, _, text in RECORDS),
}


@pytest.fixture(autouse=True)
def small_buffers(monkeypatch):
    monkeypatch.setattr(text_blocks, "BLOCK_SIZE", 1000)
    monkeypatch.setattr(text_spool, "MAX_IN_MEMORY_CHARACTERS", 10_000)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", CONTENTS)
def test_records_survive_block_boundaries(write_file, name, encoding):
    result = read_documents([write_file(name, CONTENTS[name].encode(encoding))])
    actual = [(document.id, document.title, document.text) for document in result.documents]
    assert actual == [(uri, title, text.strip()) for uri, title, text in RECORDS]
    assert not result.report.problems


@pytest.mark.parametrize("name", ["a.jsonl", "a.nt"])
def test_error_in_a_later_block_has_its_line_number(write_file, name):
    result = read_documents([write_file(name, CONTENTS[name] + "<broken .\n")])
    assert [problem.line for problem in result.report.problems] == [CONTENTS[name].count("\n") + 1]


def test_turtle_prefixes_apply_beyond_the_first_block(write_file):
    content = f"@prefix dc: <{DC}> .\n" + re.sub(f"<{DC}(\\w+)>", r"dc:\1", CONTENTS["a.nt"])
    assert read_documents([write_file("a.ttl", content)]).documents[-1].text == RECORDS[-1][2].strip()


def test_spooled_document_can_be_stored(write_file):
    document = read_documents([write_file("a.csv", CONTENTS["a.csv"])]).documents[-1]
    assert isinstance(document.fields, text_spool.SpooledTexts)
    assert decode_document(json.loads(json.dumps(encode_document(document)))) == document


def test_long_literals_are_spooled_and_kept_in_source_records(write_file, monkeypatch):
    spooled = []
    append_bytes = byte_spool.ByteSpool.append_bytes
    monkeypatch.setattr(
        byte_spool.ByteSpool, "append_bytes", lambda self, data: spooled.append(data) or append_bytes(self, data)
    )
    documents = read_documents([write_file("a.nt", CONTENTS["a.nt"])], ReadOptions(keep_source_records=True)).documents
    text = RECORDS[600][2].encode()
    assert text in spooled
    assert text in documents[600].source_reference.read_record()[1]
