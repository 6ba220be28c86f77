"""Generators of document files of any size, built from the test samples and public example files.

Each generator in GENERATORS takes a size and returns {file name: content}.
"""

import bz2
import gzip
import io
import json
import lzma
import random
import re
import tarfile
from functools import cache, partial
from itertools import accumulate, product

import pypdfium2
from tests.benchmarks.corpora import SHARED_DIRECTORY
from tests.support import sample_files
from tests.support.sample_files import LABEL, SAMPLES, TEXT, TITLE

from pressmark import read_documents

PROFILE_FILE_NAME = ".profile"  # a generated file with this name is the profile for the others
_SYLLABLES = ["".join(letters) for letters in product("bdfgklmnprstvz", "aeiou")]
_WORDS = ["".join(random.Random(rank).choices(_SYLLABLES, k=2 + rank % 3)) for rank in range(20_000)]
_ZIPF_CUMULATIVE_WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))

# The repeated part of each sample: a record element, or all lines after the header lines.
_RECORD_ELEMENTS = {
    **{"reuters": "REUTERS", "trec": "DOC", "oai-pmh": "record", "dublin-core": "one", "sru": "record", "mets": "mets"},
    **{"mods": "mods", "dspace": "dublin_core", "dspace-xoai": "record", "datacite": "resource", "marcxml": "record"},
    **{"ead": "ead", "tei": "TEI", "jats": "article", "pubmed": "PubmedArticle", "rcv1": "newsitem", "nitf": "nitf"},
    **{"newsml-1": "NewsItem", "newsml-g2": "newsItem", "omeka": "item", "rss": "item", "atom": "entry"},
    **{"odp": "Topic|ExternalPage", "gutenberg": "pg:ebook", "guess": "cutting", "rdf-xml": "rdf:Description"},
}
_HEADER_LINE_COUNTS = {"turtle": 1, "csv": 1, "tsv": 1}
_HEADER_LINE_COUNTS |= dict.fromkeys(("n-triples", "n-quads", "json-ld", "medline", "ris", "ohsumed", "json"), 0)
_TURTLE_PREFIX = "@prefix s: <https://schema.org/> .\n"


def make_words(count, seed):
    """Return `count` pseudo-words with Zipf-distributed frequencies."""
    return " ".join(random.Random(seed).choices(_WORDS, cum_weights=_ZIPF_CUMULATIVE_WEIGHTS, k=count))


@cache
def make_record(index):
    """Return the (id, title, text, label) of record `index`."""
    return f"r{index}", f"Café {make_words(6, -index)}", make_words(80, index), f"Subject {index * 7 % 199}"


def _fill_template(template, index, text=None):
    record_id, title, body, label = make_record(index)
    template = template.replace(TEXT.replace(" came", "\n      came"), TEXT).replace("PMID- 1", f"PMID- {index}")
    return (
        re.sub(r"\br1\b", record_id, template).replace(TITLE, title).replace(LABEL, label).replace(TEXT, text or body)
    )


def _split_sample(name):
    """Return the (prefix, record template, suffix) of sample `name`."""
    content = SAMPLES[name].content
    if name in _HEADER_LINE_COUNTS:
        lines = content.splitlines(keepends=True)
        return (
            "".join(lines[: _HEADER_LINE_COUNTS[name]]),
            "".join(lines[_HEADER_LINE_COUNTS[name] :]).rstrip("\n") + "\n",
            "",
        )
    prefix, template, suffix = re.fullmatch(
        rf"(.*?)(<(?:{_RECORD_ELEMENTS[name]})[ >].*</(?:{_RECORD_ELEMENTS[name]})>)(.*)", content, re.S
    ).groups()
    return (prefix, template + "\n", suffix) if prefix or name == "trec" else ("<all>", template + "\n", "</all>")


def make_multi_record_file(name, count):
    prefix, template, suffix = _split_sample(name)
    return {SAMPLES[name].name: prefix + "".join(_fill_template(template, index) for index in range(count)) + suffix}


def _make_marc_record(index):
    record_id, title, text, label = make_record(index)
    fields = [("082", "04", "$a663"), ("100", "1 ", "$aWeir, Ada."), ("245", "10", f"$a{title} /$cby Ada Weir.")]
    fields += [("300", "  ", "$a200 p."), ("520", "  ", f"$a{text}"), ("650", " 0", f"$a{label}$xHistory.")]
    return sample_files.make_marc_record(*fields, record_id=record_id).as_marc()


def _make_workbook(count):
    return sample_files.make_workbook(
        ["Id", "Title", "Abstract", "Class", "Year"], *([*make_record(index), 1900] for index in range(count))
    )


def _make_excel_xml(count):
    rows = [("Id", "Title", "Abstract", "Class"), *map(make_record, range(count))]
    cells = "".join(f"<Row>{''.join(f'<Cell><Data>{cell}</Data></Cell>' for cell in row)}</Row>\n" for row in rows)
    excel = "urn:schemas-microsoft-com:office:spreadsheet"
    return {"a.xml": f'<Workbook xmlns="{excel}"><Worksheet><Table>{cells}</Table></Worksheet></Workbook>'}


def _make_filemaker_xml(count):
    fields = "".join(f'<FIELD NAME="{name}"/>' for name in ("Id", "Title", "Abstract", "Class"))
    rows = ("".join(f"<COL><DATA>{cell}</DATA></COL>" for cell in make_record(index)) for index in range(count))
    result_set = "".join(f"<ROW>{row}</ROW>\n" for row in rows)
    return {"a.xml": f"<FMPXMLRESULT><METADATA>{fields}</METADATA><RESULTSET>{result_set}</RESULTSET></FMPXMLRESULT>"}


def _make_export(count, label_count=3):
    rows = (
        f"r{index},{make_record(index)[1]},a.xml,c{label},Subject {label},0.5,yes,confirmed\n"
        for index in range(count)
        for label in range(label_count)
    )
    return {"a.csv": "id,title,source,category_id,category,probability,assigned,origin\n" + "".join(rows)}


def _read_public_file(path):
    return (SHARED_DIRECTORY / "formats" / path).read_bytes()


def _repeat_public_marc(count):
    records = _read_public_file("marc21/gpo_nist_misc_marc8.mrc").split(b"\x1d")[:-1]
    return {"a.mrc": b"".join(records[index % len(records)] + b"\x1d" for index in range(count))}


def _repeat_public_records(path, element, count):
    matches = list(re.finditer(rb"<%b[ >].*?</%b>" % (element, element), data := _read_public_file(path), re.S))
    records = b"\n".join(matches[index % len(matches)][0] for index in range(count))
    return {"a.xml": data[: matches[0].start()] + records + data[matches[-1].end() :]}


def _make_oai_response(content, count):
    return {"a.xml": sample_files.make_oai_response(*(_fill_template(content, index) for index in range(count)))}


def _make_single_record_file(name, index, text=None):
    """Return the content of a file with one record in the format of sample `name`."""
    _, title, body, _ = make_record(index)
    paragraphs = [title, *re.findall(r"(?:\S+ ?){1,12}", text or body)]
    if name == "docx":
        return sample_files.make_docx(
            "".join(f"<w:p><w:r><w:t>{paragraph}</w:t></w:r></w:p>" for paragraph in paragraphs)
        )
    if name == "odt":
        return sample_files.make_odt("".join(f"<text:p>{paragraph}</text:p>" for paragraph in paragraphs))
    if name == "pdf":
        return sample_files.make_pdf(*paragraphs)
    return _make_marc_record(index) if name == "marc21" else _fill_template(SAMPLES[name].content, index, text)


def make_single_record_files(name, count):
    return {
        f"{index % 20}/{index}-{SAMPLES[name].name}": _make_single_record_file(name, index) for index in range(count)
    }


def _copy_public_file(path, count):
    data = _read_public_file(path)
    return {f"{index}.{path.rpartition('.')[2]}": data for index in range(count)}


def _make_reuters_text_files(count):
    stories = [
        story.text
        for story in read_documents([SHARED_DIRECTORY / "corpora/reuters/test.sgm.gz"]).documents
        if story.text
    ]
    return {f"{index}.txt": stories[index % len(stories)] for index in range(count)}


def _make_annif_files(count):
    texts = {f"{index}.txt": make_record(index)[2] for index in range(count)}
    return texts | {f"{index}.tsv": f"<http://example.org/{index % 99}>\tA subject\n" for index in range(count)}


def _make_texts_with_label_table(count):
    rows = "".join(f"{index}.txt,{make_record(index)[3]}\n" for index in range(count))
    return {f"{index}.txt": make_record(index)[2] for index in range(count)} | {"labels.csv": "file,category\n" + rows}


def _make_long_document(name, count, separator=" "):
    text = separator.join(make_record(index)[2] for index in range(count))
    return {SAMPLES[name].name: _make_single_record_file(name, 0, text)}


def _make_long_pdf(count):
    book, page, buffer = (
        pypdfium2.PdfDocument.new(),
        pypdfium2.PdfDocument(_make_single_record_file("pdf", 0)),
        io.BytesIO(),
    )
    book.import_pages(page, [0] * count)
    book.save(buffer)
    return {"a.pdf": buffer.getvalue()}


def _make_record_with_labels(name, prefix, suffix, count):
    labels = "".join(f"{prefix}Subject {index}{suffix}" for index in range(count))
    return {SAMPLES[name].name: SAMPLES[name].content.replace(f"{prefix}{LABEL}{suffix}", labels)}


def _make_label_rows(count):
    return {"a.csv": "id,title,subject\n" + "".join(f"r1,{TITLE},Subject {index}\n" for index in range(count))}


def _make_export_by_document(count):
    cells = [" | ".join(f"c{index}" for index in range(count)), " | ".join(["confirmed"] * count)]
    return {"a.csv": f"id,title,source,category_ids,origins\nr1,{TITLE},a.xml,{','.join(cells)}\n"}


def _make_wide_csv(count):
    header = [
        "id",
        "title",
        "abstract",
        *(f"{('subject', 'note', 'x')[index % 3]} {index}" for index in range(count)),
    ]
    rows = (
        [*make_record(row)[:3], *(f"w{row + column}" * (column % 7 == 0) for column in range(count))]
        for row in range(200)
    )
    return {"a.csv": "".join(",".join(row) + "\n" for row in (header, *rows))}


def _make_keyed_json(count):
    return {
        "a.json": json.dumps(
            {record_id: {"title": title, "text": text} for record_id, title, text, _ in map(make_record, range(count))}
        )
    }


def _make_rdf_with_backlinks(count):
    """Return Turtle in which one author and one subject link back to all `count` books."""
    books = (
        f'<r{index}> s:name "{make_record(index)[1]}" ; s:author <a> ; s:about <s> .\n'
        f"<a> s:made <r{index}> . <s> s:subjectOf <r{index}> .\n"
        for index in range(count)
    )
    return {
        "a.ttl": _TURTLE_PREFIX
        + '<a> a s:Person ; s:name "Weir" . <s> a s:DefinedTerm ; s:name "Nets" .\n'
        + "".join(books)
    }


def _make_record_groups(count):
    _, template, _ = _split_sample("guess")
    books = (
        "".join(_fill_template(template, index) for index in range(first, first + 5)) for first in range(0, count, 5)
    )
    shelves = "".join(
        f'<shelf name="Shelf {index}">{group_records}</shelf>' for index, group_records in enumerate(books)
    )
    return {"a.xml": f"<library>{shelves}</library>"}


def _make_single_group(count):
    """Return one group whose label is a child element and whose `count` records are each in a wrapper element."""
    _, template, _ = _split_sample("guess")
    slots = "".join(f"<slot>{_fill_template(template, index)}</slot>" for index in range(count))
    profile = json.dumps({"record": "cutting", "title": "heading", "body": "wording", "labels": "^shelf/subject"})
    return {"a.xml": f"<library><shelf><subject>Maps</subject>{slots}</shelf></library>", PROFILE_FILE_NAME: profile}


def _make_corrupt_file(name, original, replacement, count, encoding="utf-8"):
    ((file_name, content),) = make_multi_record_file(name, count).items()
    return {file_name: content.replace(original, replacement).encode(encoding)}


def _make_invalid_statements(count):
    lines = make_multi_record_file("n-triples", count)["a.nt"].splitlines(keepends=True)
    lines[50::50] = [line.replace('"', "", 1) for line in lines[50::50]]
    return {"a.nt": "".join(lines)}


def _make_tsv_with_stray_quotes(count):
    return {
        "a.tsv": "id\ttitle\ttext\n" + "".join('{}\t"{}\t{}\n'.format(*make_record(index)) for index in range(count))
    }


def _make_compressed_file(compress, suffix, count):
    return {f"a.xml.{suffix}": compress(make_multi_record_file("oai-pmh", count)["a.xml"].encode())}


def _make_tar(count):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz", compresslevel=1) as archive:
        for name, content in make_single_record_files("rcv1", count).items():
            member = tarfile.TarInfo(name)
            member.size = len(data := content.encode())
            archive.addfile(member, io.BytesIO(data))
    return {"a.tar.gz": buffer.getvalue()}


def _make_nested_zip(count):
    inner = sample_files.make_zip(make_single_record_files("rcv1", 10))
    return {"a.zip": sample_files.make_zip({f"{index}.zip": inner for index in range(count // 10)})}


# part -> case -> (base size, generator)
GENERATORS = {
    "records": {
        **{name: (1000, partial(make_multi_record_file, name)) for name in (*_RECORD_ELEMENTS, *_HEADER_LINE_COUNTS)},
        "marc21": (1000, lambda count: {"a.mrc": b"".join(map(_make_marc_record, range(count)))}),
        "marc21, GPO's": (1000, _repeat_public_marc),
        "marcxml, GPO's": (300, partial(_repeat_public_records, "marcxml/gpo_basic_collection.xml", b"record")),
        "RDF in OAI-PMH": (1000, partial(_make_oai_response, SAMPLES["rdf-xml"].content)),
        "unknown in OAI-PMH": (
            1000,
            partial(_make_oai_response, f"<heading>{TITLE}</heading><wording>{TEXT}</wording>"),
        ),
        "json, by id": (1000, _make_keyed_json),
        "xlsx": (1000, lambda count: {"a.xlsx": _make_workbook(count)}),
        "Excel's XML": (1000, _make_excel_xml),
        "FileMaker's XML": (1000, _make_filemaker_xml),
        "our export": (1000, _make_export),
        "Annif's TSV": (
            1000,
            lambda count: {
                "a.tsv": "".join(
                    f"{make_record(index)[2]}\t<http://example.org/{index % 99}>\n" for index in range(count)
                )
            },
        ),
    },
    "files": {
        **{
            name: (200, partial(make_single_record_files, name))
            for name in ("text", "html", "pdf", "docx", "odt", "marc21", "oai-pmh", "tei", "guess", "csv", "json")
        },
        "text, Reuters stories": (200, _make_reuters_text_files),
        "Gutenberg RDF": (200, partial(_copy_public_file, "rdf_documents/pg2009.rdf")),
        "EDM in XML": (200, partial(_copy_public_file, "rdf_documents/edm_jh3_oai.xml")),
        "EDM in Turtle": (200, partial(_copy_public_file, "rdf_documents/edm_kulturpool.ttl")),
        "Annif's texts": (200, _make_annif_files),
        "texts, label table": (200, _make_texts_with_label_table),
    },
    "containers": {
        "gzip": (1000, partial(_make_compressed_file, partial(gzip.compress, compresslevel=1), "gz")),
        "bzip2": (1000, partial(_make_compressed_file, bz2.compress, "bz2")),
        "xz": (1000, partial(_make_compressed_file, partial(lzma.compress, preset=0), "xz")),
        "zip members": (500, lambda count: {"a.zip": sample_files.make_zip(make_single_record_files("rcv1", count))}),
        "tar members": (500, _make_tar),
        "zips in a zip": (500, _make_nested_zip),
    },
    "paragraphs": {
        **{name: (1000, partial(_make_long_document, name)) for name in ("docx", "odt", "csv", "json", "turtle")},
        **{name: (1000, partial(_make_long_document, name, separator="</p>\n<p>")) for name in ("tei", "ead", "guess")},
        "text": (1000, partial(_make_long_document, "text", separator="\n\n")),
        "ris": (1000, partial(_make_long_document, "ris", separator="\n")),
        "html, unclosed": (1000, partial(_make_long_document, "html", separator="<p><font size=2>")),
        "trec, unclosed": (1000, partial(_make_long_document, "trec", separator="<P>")),
        "pdf pages": (100, _make_long_pdf),
    },
    "widths": {
        "labels, Dublin Core": (1000, partial(_make_record_with_labels, "oai-pmh", "<dc:subject>", "</dc:subject>")),
        "labels, RIS": (1000, partial(_make_record_with_labels, "ris", "KW  - ", "\n")),
        "labels, a row each": (300, _make_label_rows),
        "labels, our export": (300, lambda count: _make_export(1, count)),
        "labels, in one cell": (300, _make_export_by_document),
        "columns": (100, _make_wide_csv),
        "RDF links back": (300, _make_rdf_with_backlinks),
        "groups of records": (1000, _make_record_groups),
        "one large group": (500, _make_single_group),
    },
    "repairs": {
        "bare ampersands": (1000, partial(_make_corrupt_file, "oai-pmh", "Café", "R&D &eacute; &own; \x02")),
        "missing end tags": (1000, partial(_make_corrupt_file, "oai-pmh", "</dc:title>", "")),
        "stray end tags": (1000, partial(_make_corrupt_file, "oai-pmh", "</dc:title>", "</i></dc:title>")),
        "unclosed records": (1000, partial(_make_corrupt_file, "trec", "</DOC>", "")),
        "XML not in UTF-8": (1000, partial(_make_corrupt_file, "oai-pmh", "", "", encoding="cp1252")),
        "CSV not in UTF-8": (1000, partial(_make_corrupt_file, "csv", "", "", encoding="cp1252")),
        "CSV in UTF-16": (1000, partial(_make_corrupt_file, "csv", "", "", encoding="utf-16")),
        "stray quotes": (1000, _make_tsv_with_stray_quotes),
        "bad RDF statements": (1000, _make_invalid_statements),
    },
}
