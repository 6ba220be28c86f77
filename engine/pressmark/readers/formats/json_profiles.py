"""Reads JSON with a custom profile, whose paths are the keys of the flattened records."""

from collections.abc import Iterator
from itertools import islice

from pressmark.documents import Document
from pressmark.readers.formats.context import ReadContext
from pressmark.readers.formats.json_guesses import (
    JSON_RECORD_NAME,
    MAX_SUMMARIZED_RECORDS,
    get_element_name,
    report_private_values,
)
from pressmark.readers.formats.json_records import iter_json_records
from pressmark.readers.formats.spreadsheets import read_json
from pressmark.readers.parsers.element_text import Element
from pressmark.readers.profiles.json_fields import JsonFlattener
from pressmark.readers.profiles.profile import Profile
from pressmark.utils.normalization import replace_invalid_characters


def read_json_records(context: ReadContext) -> Iterator[Document]:
    """Return the documents of a JSON file: by the custom profile if that matches text in it, else by its keys."""
    profile = context.options.profile
    if profile and JSON_RECORD_NAME in profile.record and _matches_first_records(context, profile):
        return _read_with_profile(context, profile)
    return read_json(context)


def _matches_first_records(context: ReadContext, profile: Profile) -> bool:
    from pressmark.readers.formats.profile_detection import detect_profile

    trees = _iter_trees(ReadContext(context.source), JsonFlattener())  # a separate context discards the problems
    matches = (detect_profile(tree, profile) for tree in islice(trees, MAX_SUMMARIZED_RECORDS))
    return (profile, JSON_RECORD_NAME) in matches


def _read_with_profile(context: ReadContext, profile: Profile) -> Iterator[Document]:
    from pressmark.readers.formats.markup import RecordReader

    flattener = JsonFlattener()
    yield from RecordReader(context, profile).read_documents(_iter_trees(context, flattener), JSON_RECORD_NAME)
    report_private_values(context, flattener)


def _iter_trees(context: ReadContext, flattener: JsonFlattener) -> Iterator[Element]:
    """Yield one tree per record, with a record element that has one child for each key."""
    from lxml import etree

    for _, record in iter_json_records(context):
        tree = etree.Element("file")
        element = etree.SubElement(tree, JSON_RECORD_NAME)
        for key, text in flattener.flatten_record(record, all_keys=True).items():
            etree.SubElement(element, get_element_name(key)).text = replace_invalid_characters(text)
        yield tree
