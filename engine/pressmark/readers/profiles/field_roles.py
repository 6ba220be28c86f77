"""Infers the role of an element or a column from its name."""

import re
import unicodedata
from functools import lru_cache

IGNORED = "ignored"

_NAMES_BY_ROLE = {
    "id": """id identifier docno docid documentid recordid recid itemid uid uuid guid pmid key ref refno reference
        accession accessionnumber accessionno objectnumber controlnumber handle doi uri url about nr no num number
        file filename""",
    "title": "title headline head heading hl caption name titel titre titulo titolo tytul otsikko nimeke rubrik",
    "abstract": """abstract summary description desc descr synopsis blurb annotation scope scopecontent lead teaser
        abstractnote beschreibung zusammenfassung resume resumen descripcion descrizione samenvatting beschrijving
        kuvaus tiivistelma beskrivning""",
    "body": """text body content contents fulltext transcript transcription story article document message review
        question answer inhalt texte texto testo tekst teksti""",
    "notes": """note notes comment comments remark remarks subtitle alternative alternativetitle tableofcontents toc
        anmerkung bemerkung untertitel""",
    "author": "author creator byline writer by autor auteur autore verfasser tekija forfattare",
    "date": "date year issued created published pubdate publicationyear datum jahr annee fecha anno vuosi",
    "shelfmark": "shelfmark callnumber callno pressmark signatur signature cote",
    "isbn": "isbn isbn10 isbn13",
    "labels": """subject subj category cat topic keyword kw kwd tag label class classification classmark classno
        descriptor genre theme term indexterm subjectheading subjecturi rubric section shelf bookshelf
        bookshelves discipline
        lcsh lcc ddc dewey udc mesh schlagwort schlagworte schlagworter stichwort sachgebiet sachgruppe kategorie thema
        systematik sujet motcle motscle categorie materia tema categoria soggetto onderwerp trefwoord asiasana
        asiasanat aihe luokka amne amnesord kategori""",
    # Administrative metadata, which does not describe the subject.
    IGNORED: """rights license licence copyright publisher provenance source language lang format type status link
        path folder collection set setspec series ispartof relation contributor editor address email extent price
        modified updated datestamp location citation affiliation""",
}
_ROLE_BY_NAME = {name: role for role, names in _NAMES_BY_ROLE.items() for name in names.split()}
_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_QUALIFIERS = frozenset(("id", "name", "code", "uri", "url", "text", "list", "value", "path", "heading", "title"))


@lru_cache(maxsize=4096)
def infer_role_from_name(name: str) -> str:
    """Return the profile role that `name` implies, IGNORED for administrative metadata, or "" if it is unknown."""
    ascii_name = unicodedata.normalize("NFKD", name[:100]).encode("ascii", "ignore").decode()
    words = [word.lower() for word in _WORDS.findall(re.sub(r"\[.*|^(?:dc|dcterms)[.:_]", "", ascii_name, flags=re.I))]
    if exact_role := _look_up_role("".join(words)):
        return exact_role
    roles = [_look_up_role(word) for word in words]
    if not roles or len(words) > 4:
        return ""
    # "category name" is a label, "author name" an author, "publisher name" nothing, but "object name" a title.
    word_roles = [role for word, role in zip(words, roles, strict=True) if role and word not in _QUALIFIERS]
    for role in ("labels", "isbn", "author", "date", IGNORED):
        if role in word_roles:
            return role
    if roles[-1] == "title" and words[-1] == "name" and words[0] not in ("object", "item", "product", "document"):
        return ""
    return (
        roles[-1]
        or (word_roles[0] if word_roles and word_roles[0] != "id" else "")
        or ("title" if words[0] == "title" else "")
    )


def _look_up_role(word: str) -> str:
    singular = word[:-3] + "y" if word.endswith("ies") else word[:-2] if word.endswith("sses") else word.rstrip("s")
    return (
        _ROLE_BY_NAME.get(word)
        or _ROLE_BY_NAME.get(singular)
        or (_ROLE_BY_NAME.get(word[:-1], "") if word.endswith(("en", "ns")) else "")
    )
