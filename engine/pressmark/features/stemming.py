"""Stop word removal and stemming."""

from collections.abc import Callable
from functools import cache, lru_cache
from itertools import batched

import Stemmer

from pressmark.languages import get_snowball_algorithm, get_stop_words
from pressmark.settings import Settings

_MAX_WORD_LENGTH = 60  # longer tokens are identifiers or corrupt text, and would only add character n-grams
_SNOWBALL_BATCH_SIZE = 5000  # PyStemmer holds the GIL for a whole call
_PORTER_CACHE_SIZE = 200_000


def stem_words(words: list[str], settings: Settings) -> list[str]:
    """Return the stem of each lower-case word, or "" for a stop word. Numbers other than years become "0"."""
    stop_words = get_stop_words(settings.language) if settings.stop_words else frozenset()
    words = [
        "" if word in stop_words else "0" if word.isdecimal() and not _is_year(word) else word[:_MAX_WORD_LENGTH]
        for word in words
    ]
    if settings.stemmer == "porter":
        return list(map(_load_porter_stemmer(), words))
    if settings.stemmer == "snowball" and (algorithm := get_snowball_algorithm(settings.language)):
        stemmer = Stemmer.Stemmer(algorithm, maxCacheSize=0)
        return [
            stem for batch in batched(words, _SNOWBALL_BATCH_SIZE, strict=False) for stem in stemmer.stemWords(batch)
        ]
    return words


def _is_year(number: str) -> bool:
    return len(number) == 4 and "1000" <= number < "2100"


@cache
def _load_porter_stemmer() -> Callable[[str], str]:
    """Return Porter's 1980 algorithm, memoized because batches share most of their words."""
    from nltk.stem.porter import PorterStemmer  # importing nltk takes about a second

    return lru_cache(_PORTER_CACHE_SIZE)(PorterStemmer(PorterStemmer.ORIGINAL_ALGORITHM).stem)
