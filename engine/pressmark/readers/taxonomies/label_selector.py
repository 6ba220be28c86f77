"""Selects a category's label, synonyms and aliases from multilingual labels."""

import sys
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from pressmark.languages import LANGUAGES, normalise_code
from pressmark.readers.taxonomies.builder import deduplicate_names
from pressmark.readers.taxonomies.statements import (
    ALTERNATIVE_LABEL,
    HIDDEN_LABEL,
    NOTE_PREDICATES,
    PREFERRED_LABEL,
    SCOPE_NOTE,
    Statement,
    decode_statements,
    has_label_statements,
)
from pressmark.taxonomy import Category

type TaggedText = tuple[str, str]  # (text, language tag or "")


class CategoryLabels(NamedTuple):
    label: str
    synonyms: tuple[str, ...]
    aliases: tuple[str, ...]
    language: str = ""  # the language tag of `label`


def normalize_name(text: str) -> str:
    """Return `text` with whitespace collapsed, in Unicode NFC."""
    text = " ".join(text.split())
    return text if text.isascii() else unicodedata.normalize("NFC", text)


_get_language_code = lru_cache(maxsize=1024)(normalise_code)


class LabelSelector:
    """Ranks texts by language: the requested one, untagged, the taxonomy's main language, then any other."""

    def __init__(self, language: str, tags: Iterable[str], warnings: list[str]) -> None:
        """`tags` are the language tags of all preferred labels. Appends to `warnings` if none is `language`."""
        counts = Counter(map(_get_language_code, tags))
        untagged_count = counts.pop("", 0)
        most_common = min(counts, key=lambda code: (-counts[code], code), default="")
        self._main_language = "en" if 2 * counts["en"] >= counts[most_common] > 0 else most_common
        self._language, self._language_tag = normalise_code(language), language.lower().replace("_", "-")
        if self._language not in counts:
            if self._language and counts and not untagged_count:
                requested_name, fallback_name = (
                    LANGUAGES.get(code, code) for code in (self._language, self._main_language)
                )
                warnings.append(
                    f"The taxonomy has no labels in {requested_name}, so those in {fallback_name} are used."
                )
            self._language = "" if untagged_count else self._main_language
        self._get_rank = lru_cache(maxsize=1024)(self._compute_rank)

    def _compute_rank(self, tag: str) -> tuple[int, bool, str]:
        code = _get_language_code(tag)
        order = (self._language, "", self._main_language)
        return order.index(code) if code in order else len(order), tag != self._language_tag, tag

    def select_text(self, texts: Sequence[TaggedText]) -> str:
        """Return the text with the best-ranked language, or "" if `texts` is empty."""
        return normalize_name(min(texts, key=lambda text: self._get_rank(text[1]))[0]) if texts else ""

    def select_labels(
        self, category_id: str, preferred: Sequence[TaggedText], alternatives: Sequence[TaggedText]
    ) -> CategoryLabels:
        """Return the label (`category_id` if there is no text), synonyms and aliases of a category.

        The texts must be results of `normalize_name`. Labels in other languages become aliases, which match record
        labels but are not searched in text, where they would cause false matches (German "Gift").
        """
        texts_by_tag = {tag: text for text, tag in reversed(preferred or alternatives)}
        tag = min(texts_by_tag, key=self._get_rank, default="")
        synonym_languages = {_get_language_code(tag), self._language or self._main_language, ""}
        label = texts_by_tag.get(tag) or category_id
        language = sys.intern(tag)
        synonyms: list[str] = []
        aliases: list[str] = []
        for text, tag in (*preferred, *alternatives):
            (synonyms if _get_language_code(tag) in synonym_languages else aliases).append(text)
        return CategoryLabels(
            label, deduplicate_names(synonyms, label), deduplicate_names(aliases, label, *synonyms), language
        )

    def localize_category(self, category: Category) -> Category:
        """Return `category` with its label, synonyms and scope note selected again from its statements."""
        if not has_label_statements(category):
            return category
        statements = decode_statements(category)
        preferred, alternatives, hidden, notes = (
            [(value, tag or "") for predicate, value, tag in statements if predicate in predicates]
            for predicates in ((PREFERRED_LABEL,), (ALTERNATIVE_LABEL,), (HIDDEN_LABEL,), NOTE_PREDICATES)
        )
        names = self.select_labels(category.id, preferred, alternatives)
        texts = [text for text, _ in (*preferred, *alternatives)]
        other_aliases = deduplicate_names(category.aliases, *set(texts).difference(text for text, _ in hidden))
        return replace(
            category,
            label=names.label,
            synonyms=(*names.synonyms, *deduplicate_names(category.synonyms, *texts)),
            aliases=deduplicate_names((*names.aliases, *other_aliases)),
            scope_note=self.select_text(notes) or category.scope_note,
            language=names.language,
        )


def build_text_statements(
    preferred: Sequence[TaggedText], alternatives: Sequence[TaggedText], notes: Sequence[Statement]
) -> list[tuple[str, str, str | None]]:
    """Return the statements for the labels and notes of a concept, without those that the Category's fields imply."""
    is_monolingual = len(preferred) < 2 and len({text[-1] for text in (*preferred, *alternatives, *notes)}) < 2
    if is_monolingual and len(notes) < 2:
        return [note._replace(value="") for note in notes if note.predicate != SCOPE_NOTE]
    statements = [
        (predicate, text, tag)
        for predicate, texts in ((PREFERRED_LABEL, preferred), (ALTERNATIVE_LABEL, alternatives))
        for text, tag in texts
        if not is_monolingual
    ]
    return [*statements, *notes]


def count_label_languages(categories: Iterable[Category]) -> Counter[str]:
    """Return the number of preferred labels by language tag."""
    counts: Counter[str] = Counter()
    for category in categories:
        if has_label_statements(category):
            statements = decode_statements(category)
            counts.update(tag or "" for predicate, _, tag in statements if predicate == PREFERRED_LABEL)
        else:
            counts[category.language] += 1
    return counts
