"""Joins the source records that a project keeps into a file, in place of a source file that cannot be copied."""

import csv
import io
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from lxml import etree

from pressmark.export.copies.record_matching import match_documents, read_matching_file
from pressmark.export.copies.source_file import SourceFile
from pressmark.export.records.updates import RecordUpdate
from pressmark.progress import Progress
from pressmark.readers.options import ReadOptions
from pressmark.readers.parsers.element_text import get_local_name
from pressmark.readers.parsers.rdf_graph import RDF
from pressmark.readers.profiles.profile import load_builtin_profiles

_DECLARATION = b'<?xml version="1.0" encoding="UTF-8"?>\n'
# The start and end tags around several records, by the name of the record element.
_CONTAINERS = {
    "mods": ('<modsCollection xmlns="http://www.loc.gov/mods/v3">', "</modsCollection>"),
    "record": ("<ListRecords>", "</ListRecords>"),
    "ebook": (f'<rdf:RDF xmlns:rdf="{RDF}">', "</rdf:RDF>"),
    "item": ("<channel>", "</channel>"),
    "entry": ('<feed xmlns="http://www.w3.org/2005/Atom">', "</feed>"),
    "eprint": ('<eprints xmlns="http://eprints.org/ep2/data/2.0">', "</eprints>"),
    "c": ("<dsc>", "</dsc>"),
}
_DEFAULT_CONTAINER = "<records>", "</records>"
_NEEDS_CONTAINER = frozenset(("ebook", "item", "entry", "eprint"))  # these formats are recognized by it


def group_records(items: Iterable[RecordUpdate]) -> list[list[RecordUpdate]]:
    """Return the `items` that can be joined, in source order, as one list for each file: sheets differ by header."""
    groups: dict[tuple[str, bytes], list[RecordUpdate]] = defaultdict(list)
    for item in sorted(items, key=lambda item: item.document.position):
        if item.source_record and (suffix := item.source_record[0]) in _JOIN_FUNCTIONS:
            groups[suffix, item.source_record[1].partition(b"\r\n")[0] if suffix == ".csv" else b""].append(item)
    return list(groups.values())


def read_stored_records(
    items: Sequence[RecordUpdate], candidates: Sequence[ReadOptions], progress: Progress
) -> tuple[SourceFile, dict[int, int]]:
    """Return the file for one result of `group_records`. The rest is as in `read_matching_file`."""

    def match_file(file: SourceFile) -> dict[int, int]:
        # A record may read differently without its context, such as the series above an EAD component.
        if [document.title for document in file.documents] == [document.title for document in documents]:
            return {index: index for index in range(len(documents))}
        return match_documents(documents, file.documents)

    documents = [item.document for item in items]
    records = [item.source_record for item in items if item.source_record]
    suffix = records[0][0]
    content = _JOIN_FUNCTIONS[suffix]([content for _, content in records])
    return read_matching_file(f"records{suffix}", content, candidates, match_file, documents, progress)


def _join_xml(contents: list[bytes]) -> bytes:
    parser = etree.XMLParser(resolve_entities=False, huge_tree=True)
    component_names, name, records = load_builtin_profiles()["ead-component"].record, "", []
    for content in contents:
        record = etree.fromstring(content, parser)
        if (name := get_local_name(record.tag)) in component_names:
            name = "c"  # the components in a component are records of their own
            for child in [child for child in record.iterdescendants() if get_local_name(child.tag) in component_names]:
                if (parent := child.getparent()) is not None:
                    parent.remove(child)
        records.append(etree.tostring(record, encoding="utf-8"))
    if len(records) > 1 or name in _NEEDS_CONTAINER:
        start_tag, end_tag = _CONTAINERS.get(name, _DEFAULT_CONTAINER)
        if not contents[0].partition(b"?>")[2].partition(b">")[0].count(b"xmlns") and name != "ebook":
            start_tag = start_tag.partition(" ")[0].rstrip(">") + ">"  # the records are in no namespace
        records = [start_tag.encode(), *records, end_tag.encode()]
    return _DECLARATION + b"\n".join(records) + b"\n"


def _join_triples(contents: list[bytes]) -> bytes:
    return b"".join(dict.fromkeys(line for content in contents for line in content.splitlines(keepends=True)))


def _join_rows(contents: list[bytes]) -> bytes:
    buffer = io.StringIO()
    for index, content in enumerate(contents):
        rows = list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))
        csv.writer(buffer).writerows(rows[bool(index) :])
    return buffer.getvalue().encode("utf-8-sig")


_JOIN_FUNCTIONS: dict[str, Callable[[list[bytes]], bytes]] = {
    ".xml": _join_xml,
    ".nt": _join_triples,
    ".csv": _join_rows,
}
