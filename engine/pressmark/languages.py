"""Language codes, stop words, stemmer names and language identification."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

from pressmark.documents import Document
from pressmark_resources import RESOURCE_DIRECTORY

_STOP_WORDS_DIRECTORY = RESOURCE_DIRECTORY / "stop_words"
_STOP_WORD_ALIASES = {"bs": "hr"}
MAX_SAMPLE_TEXTS = 300
_MAX_SAMPLE_CHARACTERS = 30_000
_MIN_SCORE_PER_WORD = 0.04  # below this score, the texts are in an unsupported language
_SEPARATORS = re.compile(r"[\s\d!-/:-@\[-`{-¿\u2010-\u206f،؛؟।]+")
_URL = re.compile(r"(?:https?://|www\.)\S+")


class _Language(NamedTuple):
    code: str
    name: str
    snowball: str
    other_codes: list[str]
    scripts: list[str]  # the first word of the Unicode names of its letters
    letters: str  # the letters that distinguish it from other languages
    suffixes: list[str]


def _read_languages() -> dict[str, _Language]:
    lines = (_STOP_WORDS_DIRECTORY / "languages.txt").read_text(encoding="utf-8").splitlines()
    rows = ([cell.strip() for cell in line.split("|")] for line in lines if not line.startswith("#"))
    return {
        code: _Language(code, name, snowball, other_codes.split(), scripts.split(), letters, suffixes.split())
        for code, name, snowball, other_codes, scripts, letters, suffixes in rows
    }


_LANGUAGES_BY_CODE = _read_languages()
_CODES = {
    spelling.casefold(): language.code
    for language in _LANGUAGES_BY_CODE.values()
    for spelling in (language.code, language.name, *language.other_codes)
}
LANGUAGES = {code: language.name for code, language in _LANGUAGES_BY_CODE.items()}


def normalise_code(language: str) -> str:
    """Return the short code for a tag or name such as `en-GB`, `eng` or `English`. Unknown codes pass through."""
    primary = language.strip().casefold().replace("_", "-").partition("-")[0]
    return _CODES.get(primary, primary)


def get_snowball_algorithm(code: str) -> str | None:
    """Return the name of the language's PyStemmer algorithm, or None if it has none."""
    language = _LANGUAGES_BY_CODE.get(normalise_code(code))
    return language.snowball or None if language else None


@cache
def get_stop_words(code: str) -> frozenset[str]:
    """Return the language's stop words in lower case and NFC; empty for a language without a list."""
    code = normalise_code(code)
    code = _STOP_WORD_ALIASES.get(code, code)
    path = _STOP_WORDS_DIRECTORY / f"{code}.txt"
    return frozenset(path.read_text(encoding="utf-8").split() if code in _LANGUAGES_BY_CODE and path.exists() else ())


def detect_language(texts: Iterable[str]) -> str:
    """Return the code of the majority language of a sample of `texts`, or "" if it is ambiguous or unsupported.

    py3langid is no more accurate from three titles upwards, and loading its model would delay every training.
    """
    sample = _sample_text(texts)
    scripts: Counter[str] = Counter()
    for letter, count in Counter(sample).items():
        if letter.isalpha():
            script = unicodedata.name(letter, "?").replace("-", " ").split()[0]
            # one character carries about three letters
            scripts[script] += count * (3 if script in ("CJK", "HANGUL") else 1)
    if not scripts:
        return ""
    script = max(scripts, key=scripts.__getitem__)
    if script == "CJK":  # Japanese and Korean also use Han characters
        kana, hangul = scripts["HIRAGANA"] + scripts["KATAKANA"], scripts["HANGUL"]
        return "zh" if max(kana, hangul) < 0.02 * scripts[script] else "ja" if kana > hangul else "ko"
    candidates = [language for language in _LANGUAGES_BY_CODE.values() if script in language.scripts]
    if len(candidates) < 2:
        return candidates[0].code if candidates else ""
    words = Counter(filter(None, _SEPARATORS.split(sample)))
    (best, best_score), (runner_up, runner_up_score) = _score_languages(words, candidates).most_common(2)
    is_decisive = (
        best_score > runner_up_score
        or _LANGUAGES_BY_CODE[best].snowball == _LANGUAGES_BY_CODE[runner_up].snowball != ""
    )
    return best if is_decisive and best_score >= _MIN_SCORE_PER_WORD * words.total() else ""


def detect_corpus_language(documents: Sequence[Document]) -> str:
    """Return `detect_language` of an evenly spaced sample of `documents`."""
    sample = documents[:: len(documents) // MAX_SAMPLE_TEXTS + 1]
    return detect_language([f"{document.title} {document.text[:_MAX_SAMPLE_CHARACTERS]}" for document in sample])


def _sample_text(texts: Iterable[str]) -> str:
    population = texts if isinstance(texts, Sequence) else list(islice(filter(None, texts), 20 * MAX_SAMPLE_TEXTS))
    sample = population[:: len(population) // MAX_SAMPLE_TEXTS + 1]
    length = _MAX_SAMPLE_CHARACTERS // (len(sample) or 1)
    joined = " ".join(text[:length] for text in sample)
    return unicodedata.normalize("NFC", _URL.sub(" ", joined).replace("İ", "i").lower())


def _score_languages(words: Counter[str], candidates: list[_Language]) -> Counter[str]:
    """Return a score per language from its stop words, letters and suffixes. Shared features are down-weighted."""
    feature_languages: dict[tuple[str, str], list[str]] = {}
    for language in candidates:
        for kind, values in (
            ("word", get_stop_words(language.code)),
            ("letter", language.letters),
            ("end", language.suffixes),
        ):
            for value in values:
                feature_languages.setdefault((kind, value), []).append(language.code)
    feature_scores: dict[tuple[str, str], float] = {}
    for word, count in words.items():
        weight = count**0.75  # sublinear, so that a name repeated in every title cannot dominate
        features = [(("word", word), 1.0 if len(word) > 1 else 0.4)]
        features += [(("end", word[-size:]), 0.15 * size) for size in range(2, min(len(word) - 1, 6))]
        features += [] if word.isascii() else [(("letter", letter), 0.7) for letter in set(word)]
        for feature, score in features:
            if feature in feature_languages:
                feature_scores[feature] = feature_scores.get(feature, 0) + score * weight
    scores: dict[str, float] = {language.code: 0.0 for language in candidates}
    for feature, score in feature_scores.items():
        for code in feature_languages[feature]:
            scores[code] += score / len(feature_languages[feature]) ** 0.5
    return Counter(scores)
