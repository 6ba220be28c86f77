import unicodedata

import pytest
import Stemmer
from hypothesis import given
from hypothesis import strategies as st

from pressmark.languages import LANGUAGES, detect_language, get_snowball_algorithm, get_stop_words, normalise_code

# Model-written titles, about the history of a town and its schools.
TITLES = {
    "ar": "تاريخ المدينة في القرن التاسع عشر; دراسات عن المدارس",
    "ca": "Història de la ciutat i dels seus barris; Les escoles amb més alumnes",
    "cs": "Dějiny města a jeho okolí; Školy ve středověku",
    "da": "Byens historie efter krigen; Hvad blev der af de gamle skoler",
    "de": "Geschichte der Stadt; Schulen und Kirchen im Mittelalter",
    "el": "Ιστορία της πόλης",
    "en": "History of the town; Teaching in village schools",
    "eo": "Historio de la urbo kaj ĝiaj lernejoj",
    "es": "Historia de la ciudad y sus barrios; La educación en el siglo XIX",
    "et": "Linna ajalugu ning selle koolid; Õpetamine enne sõda",
    "eu": "Hiriaren historia eta auzoak; Eskolei buruzko liburua",
    "fa": "تاریخ شهر از آغاز تا امروز; پژوهشی درباره مدرسه ها",
    "fi": "Kaupungin historia; Koulut ja opettajat keskiajalla; Elämää Turussa",
    "fr": "Histoire de la ville et des faubourgs; Les écoles au Moyen Âge",
    "ga": "Stair an bhaile agus na scoileanna; Oideachas in Éirinn",
    "hi": "शहर का इतिहास और उसके विद्यालय",
    "hu": "A város története és iskolái; Az oktatás a középkorban",
    "hy": "Քաղաքի պատմությունը",
    "id": "Sejarah kota dan sekolahnya; Pendidikan di desa yang terpencil",
    "it": "Storia della città e dei suoi quartieri; Le scuole nel Medioevo",
    "ja": "都市の歴史と学校",
    "ko": "도시의 역사와 학교",
    "lt": "Miesto istorija ir mokyklos; Apie švietimą Lietuvoje",
    "ne": "शहरको इतिहास र विद्यालयहरू",
    "nl": "Geschiedenis van de stad; Het onderwijs in een dorp",
    "no": "Byens historie etter krigen; Hva ble det av de gamle skolene",
    "pl": "Dzieje miasta i okolic; Szkoły w średniowieczu",
    "pt": "História da cidade e dos seus bairros; A educação no século XIX",
    "ro": "Istoria orașului și a școlilor; Învățământul în Evul Mediu",
    "ru": "История города и его школ; Образование в средние века",
    "sr": "Историја града и његових школа",
    "st": "Nalane ya motse le dikolo tsa ona; Thuto ka mora ntwa",
    "sv": "Stadens historia; Skolor och kyrkor på medeltiden",
    "ta": "நகரத்தின் வரலாறு",
    "th": "ประวัติศาสตร์ของเมือง",
    "tr": "Şehrin tarihi ve okulları; Eğitim üzerine bir inceleme",
    "uk": "Історія міста та його шкіл",
    "yi": "די געשיכטע פֿון דער שטאָט און אירע שולן",
    "zh": "城市的历史与学校",
}


@pytest.mark.parametrize("code", TITLES)
def test_language_is_detected_from_a_few_titles(code):
    assert detect_language(TITLES[code].split("; ")) == code
    assert detect_language(unicodedata.normalize("NFD", title) for title in TITLES[code].split("; ")) == code


def test_the_sample_spans_the_collection():
    assert detect_language([TITLES["fr"]] * 4000 + [TITLES["de"]] * 16_000) == "de"


@pytest.mark.parametrize("texts", [[], [""], ["1914 - 1918"], ["Xyzzq"], ["http://a.example/the/history/of"]])
def test_text_without_language_features_returns_an_empty_code(texts):
    assert detect_language(texts) == ""


@given(st.lists(st.text(st.characters())))
def test_any_text_returns_a_known_or_empty_code(texts):
    assert detect_language(texts) in {"", *LANGUAGES}


def test_every_stemmed_language_has_an_algorithm_stop_words_and_sample_titles():
    stemmed = {code: get_snowball_algorithm(code) for code in LANGUAGES if get_snowball_algorithm(code)}
    assert set(stemmed.values()) <= set(Stemmer.algorithms())  # later releases of PyStemmer add algorithms
    assert all(len(get_stop_words(code)) > 30 for code in stemmed)
    assert {stemmed.get(code) for code in TITLES} >= set(stemmed.values())


def test_stop_words_are_lower_case_and_exclude_subject_terms():
    assert all(word == word.lower() for code in LANGUAGES for word in get_stop_words(code))
    assert {"the", "of"} <= get_stop_words("en-GB")
    assert not get_stop_words("en") & {"interest", "system", "computer", "research", "will", "can", "may", "us", "who"}
    assert get_stop_words("zh") == get_stop_words("../languages") == frozenset()


@pytest.mark.parametrize(
    ("written", "code"),
    [("en-GB", "en"), ("ENG", "en"), (" English", "en"), ("pt_BR", "pt"), ("ger", "de"), ("nb", "no"), ("sme", "sme")],
)
def test_codes_are_normalised(written, code):
    assert normalise_code(written) == code
