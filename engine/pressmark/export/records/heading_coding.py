"""Determines the MARC 21 field in which a label is written: its tag, indicators, subfields and punctuation."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

from pressmark.documents import Document, SourceReference
from pressmark.export.records.marc_labels import MarcLabelReader
from pressmark.export.records.marc_record import Field, parse_marc_source, split_subfields
from pressmark.export.records.updates import HeadingCoding, SchemeEncoding, Subfields
from pressmark.known_schemes import KNOWN_SCHEMES, get_class_lineage
from pressmark.label_matching.matcher import LabelMatcher
from pressmark.readers.profiles.subject_headings import strip_isbd_punctuation
from pressmark.readers.taxonomies.marc_headings import SUBDIVISION_CODES, decode_heading
from pressmark.taxonomy import Category
from pressmark.utils.label_normalization import is_uri, normalize_label

SAMPLE_SIZE = 3  # records that are read for one heading
_MAX_SEARCHED_CATEGORIES = 20
_RECORD_CACHE_SIZE = 20_000
_SUBDIVISION_SEPARATOR = re.compile("--(?!-)")  # the first hyphen of "1946---Exhibitions" belongs to the open date
_CHAIN_TAG = "689"  # its indicators number the headings of one record, so it is no model for another
_CLASS_TAGS = ("072", "084")
_SIMPLE_TAGS = ("648", "650", "651", "655", "690", "691")  # the main term is only subfield a
_PUNCTUATED_SOURCES = ("", "fast", "aat", "lcgft", "gsafd", "gmgpc", "lctgm", "rbgenr", "rbmscv", "sears", "bisacsh")
_TERMINAL_PUNCTUATION = (".", "?", "!", ")", "]", "-", '"')
_QUALIFIED_NUMBER = re.compile(r"\([\w:/-]+\)\S+")  # as in (DLC)sh85076502
_PERIOD = re.compile(r"(?:^|, |^To |^ca\. )\d{3,4}(?:-\d{0,4})?(?: [AB]\.[CD]\.)?$|^\d+\w\w(?:-\d+\w\w)? centur")
_FORM_SUBDIVISION = re.compile(
    "abstracts|atlases|bibliography|biography|case studies|catalogs|congresses|correspondence|diaries|dictionaries"
    "|directories|drama|early works to 1800|encyclopedias|exhibitions|fiction|guidebooks|handbooks, manuals, etc"
    "|indexes|interviews|juvenile (?:fiction|literature|poetry)|maps|newspapers|periodicals|pictorial works|poetry"
    "|popular works|problems, exercises, etc|scores|sermons|sources|statistics|tables|textbooks"
)


class _Heading(NamedTuple):
    """A heading as one record or authority file codes it."""

    terms: tuple[str, ...]  # the normalized main term and subdivisions
    coding: HeadingCoding
    category_id: str | None = None

    def get_groups(self) -> list[Subfields]:
        """Return the subfields of each of `terms`; [] if the subfields do not correspond to them."""
        groups: list[Subfields] = []
        for subfield in self.coding.subfields:
            if subfield[0].isalpha() and (subfield[0] in SUBDIVISION_CODES or not groups):
                groups.append((subfield,))
            elif subfield[0].isalpha():
                groups[-1] += (subfield,)
        return groups if len(groups) == len(self.terms) else []


class HeadingCoder:
    """Codes the labels of one taxonomy like the records that have them, its authority data, or else the scheme.

    `find_documents` yields the documents whose own records have a category, given its id, or any category for None.
    """

    def __init__(self, matcher: LabelMatcher, find_documents: Callable[[str | None], Iterable[Document]]) -> None:
        self._matcher, self._taxonomy, self._find_documents = matcher, matcher.taxonomy, find_documents
        self._get_headings = cache(self._read_headings)
        self._get_record_headings = lru_cache(_RECORD_CACHE_SIZE)(self._read_record_headings)
        self._get_field_heading = lru_cache(_RECORD_CACHE_SIZE)(self._build_heading)
        self._get_subdivision_code = cache(self._find_subdivision_code)

    @cached_property
    def label_reader(self) -> MarcLabelReader:
        return MarcLabelReader()

    def select_encoding(self, category_id: str, encodings: Sequence[SchemeEncoding]) -> SchemeEncoding:
        """Return the first of `encodings` in whose scheme a record has the category or a narrower one.

        Without such a record, a class number goes to a classification and any other label to a scheme of headings.
        """
        for current_id in self._iterate_branch(category_id):
            documents = list(islice(self._find_documents(current_id), SAMPLE_SIZE))
            for encoding in encodings:
                labels = (label for document in documents for label in document.labels.get(encoding.name, ()))
                if any(self._matcher.match(label).category_id == current_id for label in labels):
                    return encoding
        is_class = bool(get_class_lineage(self._taxonomy[category_id].notation or category_id))
        return min(encodings, key=lambda item: (item.is_classification != is_class, item.name not in KNOWN_SCHEMES))

    def refine_encoding(self, encoding: SchemeEncoding) -> SchemeEncoding:
        """Return `encoding` as one of class numbers if its scheme is not known and the records code it so."""
        headings = [] if encoding.name in KNOWN_SCHEMES else self._get_headings(None, encoding.name)
        if headings and (coding := headings[0].coding).tag in _CLASS_TAGS:
            return replace(encoding, marc_tag=coding.tag, indicators=coding.indicators, is_classification=True)
        return encoding

    def code_label(self, category: Category, text: str, encoding: SchemeEncoding) -> HeadingCoding:
        """Return the field for `category`, which is written as `text`."""
        if encoding.is_classification:
            has_source = encoding.source_code and encoding.marc_tag in _CLASS_TAGS
            source = (("2", encoding.source_code),) if has_source else ()
            return HeadingCoding(encoding.marc_tag, encoding.indicators, (("a", text), *source))
        terms = _split_terms(text)
        headings = self._search_branch(category.id, terms, encoding.name)
        if codings := Counter(heading.coding for heading in headings if heading.terms == terms):
            coding = codings.most_common(1)[0][0]
        else:
            coding = self._compose_coding(category, text, headings, encoding)
        if (identifier := _get_identifier(category)) and all(code != "0" for code, _ in coding.subfields):
            coding = replace(coding, subfields=(*coding.subfields, ("0", identifier)))
        return coding

    def _compose_coding(
        self, category: Category, text: str, headings: list[_Heading], encoding: SchemeEncoding
    ) -> HeadingCoding:
        """Return the field of a heading that no record has, reusing the longest start that another heading shares."""
        names, terms = _split_names(text) or [text], _split_terms(text)
        headings = [*_get_authority_heading(category, encoding), *headings]
        if len(terms) > 1 and (main_id := self._matcher.match(names[0]).category_id):
            headings += self._search_branch(main_id, terms[:1], encoding.name)
            headings += _get_authority_heading(self._taxonomy[main_id], encoding)
        usable = [heading for heading in headings if heading.get_groups()]
        model = max(usable, key=lambda heading: _count_shared_terms(heading.terms, terms), default=None)
        shared_count = _count_shared_terms(model.terms, terms) if model else 0
        if model and shared_count:
            subfields = [subfield for group in model.get_groups()[:shared_count] for subfield in group]
        else:  # a renamed heading is of the same kind as before
            model = next((h for h in usable if h.category_id == category.id and h.coding.tag in _SIMPLE_TAGS), None)
            subfields, shared_count = [("a", names[0])], 1
        template = model.coding if model else _build_template(encoding.marc_tag, encoding.indicators[0], encoding)
        if shared_count < len(names):
            subfields[-1] = subfields[-1][0], strip_isbd_punctuation(subfields[-1][1])
        subfields += [(self._get_subdivision_code(name, encoding.name), name) for name in names[shared_count:]]
        source = [subfield for subfield in template.subfields if subfield[0] == "2"]
        return _add_punctuation(replace(template, subfields=(*subfields, *source)))

    def _search_branch(self, category_id: str, terms: tuple[str, ...], scheme: str) -> list[_Heading]:
        """Return the headings of the records in the category, and below it until one starts with `terms`."""
        headings: list[_Heading] = []
        for current_id in self._iterate_branch(category_id):
            headings += self._get_headings(current_id, scheme)
            if any(heading.terms[: len(terms)] == terms for heading in headings):
                break
        return headings

    def _iterate_branch(self, category_id: str) -> Iterator[str]:
        """Yield `category_id` and its nearest descendants, _MAX_SEARCHED_CATEGORIES at most."""
        queue = [category_id]
        for current_id in islice(queue, _MAX_SEARCHED_CATEGORIES):
            yield current_id
            queue += self._taxonomy.get_children(current_id)[:_MAX_SEARCHED_CATEGORIES]

    def _find_subdivision_code(self, name: str, scheme: str) -> str:
        """Return the subfield code of the subdivision `name`: as in other headings, or else by its kind."""
        term = normalize_label(name)
        for category_id in self._ids_by_subdivision.get(term, [])[:_MAX_SEARCHED_CATEGORIES]:
            for heading in self._get_headings(category_id, scheme):
                if term in heading.terms[1:] and (groups := heading.get_groups()):
                    return groups[heading.terms.index(term, 1)][0][0]
        if main_id := self._matcher.match(name).category_id:
            tags = [heading.coding.tag for heading in self._get_headings(main_id, scheme) if heading.terms[0] == term]
            if "651" in (*tags, self._taxonomy[main_id].marc_heading[:3]):
                return "z"
        return "y" if _PERIOD.search(name) else "v" if _FORM_SUBDIVISION.fullmatch(term) else "x"

    @cached_property
    def _ids_by_subdivision(self) -> dict[str, list[str]]:
        ids = defaultdict(list)
        for category in self._taxonomy:
            for term in _split_terms(category.label)[1:] if "--" in category.label else ():
                ids[term].append(category.id)
        return ids

    def _read_headings(self, category_id: str | None, scheme: str) -> list[_Heading]:
        """Return the headings in `scheme` of up to SAMPLE_SIZE records that have the category."""
        documents = (document for document in self._find_documents(category_id) if scheme in document.labels)
        references = filter(None, (document.source_reference for document in islice(documents, SAMPLE_SIZE)))
        return [heading for reference in references for heading in self._get_record_headings(reference, scheme)]

    def _read_record_headings(self, reference: SourceReference, scheme: str) -> list[_Heading]:
        if (record := parse_marc_source(reference.read_record())) is None:
            return []
        return [
            self._get_field_heading(record.fields[index], labels[0])
            for index, labels in self.label_reader.iterate_fields(record, scheme)
            if record.fields[index][0] != _CHAIN_TAG and len(labels) == 1
        ]

    def _build_heading(self, field: Field, label: str) -> _Heading:
        tag, (indicators, subfields) = field[0], split_subfields(field[1])
        relator_code = "j" if tag == "611" else "e"
        copied_subfields = tuple(
            (code, value.rstrip(".") if code == "0" else value)  # some systems end the field with a period
            for code, value in subfields
            if code not in f"3456789{relator_code}"
        )
        coding = HeadingCoding(tag, indicators, copied_subfields)
        if any(code == relator_code or (code == "0" and value.endswith(".")) for code, value in subfields):
            coding = _add_punctuation(coding)
        return _Heading(_split_terms(label), coding, self._matcher.match(label).category_id)


def _split_names(text: str) -> list[str]:
    return [name.strip() for name in _SUBDIVISION_SEPARATOR.split(text) if name.strip()]


def _split_terms(text: str) -> tuple[str, ...]:
    return tuple(map(normalize_label, _split_names(text)))


def _count_shared_terms(first: tuple[str, ...], second: tuple[str, ...]) -> int:
    pairs = zip(first, second, strict=False)
    return next((index for index, (left, right) in enumerate(pairs) if left != right), min(len(first), len(second)))


def _build_template(tag: str, first_indicator: str, encoding: SchemeEncoding) -> HeadingCoding:
    source = (("2", encoding.source_code),) if encoding.indicators[1] == "7" else ()
    return HeadingCoding(tag, first_indicator + encoding.indicators[1], source)


def _get_authority_heading(category: Category, encoding: SchemeEncoding) -> list[_Heading]:
    """Return the heading of `category` as its authority record codes it, if it has one that suits `encoding`."""
    heading = decode_heading(category.marc_heading)
    if heading is None or encoding.marc_tag != "650":  # genre, keyword and local schemes have their own fields
        return []
    # A genre term in 655 would be read back as another scheme.
    template = _build_template("650" if heading.tag == "655" else heading.tag, heading.first_indicator, encoding)
    coding = replace(template, subfields=(*heading.subfields, *template.subfields))
    return [_Heading(_split_terms(heading.text), coding, category.id)]


def _get_identifier(category: Category) -> str:
    """Return the value of $0: the URI of `category`, or else the number of its MARC authority record."""
    if is_uri(category.id) and not category.id.startswith("urn:pressmark:"):
        return category.id
    aliases = category.aliases if category.marc_heading else ()
    own_aliases = [alias for alias in aliases if alias.endswith(category.id)]
    return next(filter(is_uri, own_aliases), "") or next(filter(_QUALIFIED_NUMBER.fullmatch, own_aliases), "")


def _add_punctuation(coding: HeadingCoding) -> HeadingCoding:
    """Return `coding` with the final period that its vocabulary puts before any control subfields."""
    subfields = list(coding.subfields)
    index = max((index for index, (code, _) in enumerate(subfields) if code.isalpha()), default=0)
    code, value = subfields[index][0], subfields[index][1].rstrip(" ,;:")
    is_punctuated = "600" <= coding.tag <= "655" and coding.tag != "653"
    if is_punctuated and dict(subfields).get("2", "") in _PUNCTUATED_SOURCES:
        value += "" if value.endswith(_TERMINAL_PUNCTUATION) else "."
    subfields[index] = code, value
    return replace(coding, subfields=tuple(subfields))
