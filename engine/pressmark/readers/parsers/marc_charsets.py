"""Decoders for the character sets of MARC records: MARC-8, ISO 5426 (UNIMARC) and MARCMaker mnemonics."""

import re
import unicodedata
from functools import cache
from html.entities import html5

REPLACEMENT_CHARACTER = "\ufffd"
# A byte that the character set does not define, or a combining diacritic without a base letter.
NOT_MARC8 = re.compile(rb"[\xaf\xbb\xbe\xbf\xc9-\xdf\xfc\xfd\xff]|[\xe0-\xfe](?![\xe0-\xfe]{0,2}[A-Za-z\xa1-\xbd])")
NOT_ISO5426 = re.compile(
    rb"[\xb3-\xb5\xe0\xe3-\xe5\xe7\xeb\xed-\xf0\xf4\xf7\xfd-\xff]|[\xc0-\xdf](?![\xc0-\xdf]{0,2}[A-Za-z\xe1-\xfc])"
    rb"|(?<=[a-z])[\xe1-\xec]"  # a capital letter within a word: Latin-1 has accented small letters there
)

_BASIC_LATIN, _ANSEL, _EAST_ASIAN = b"BE1"  # the final bytes of the sets' escape sequences
_ESCAPE_SEQUENCE = re.compile(rb"\x1b(\$?[(,)-]?)!?([0-~])")
_EAST_ASIAN_CHARACTER = re.compile(rb"(?s)[!-~]{3}|.")
_PREFIXED_DIACRITICS = re.compile("(?s)([\u0300-\u036f\u05b0-\u05c2\u064b-\u0652\ufb1e\ufe20-\ufe23]+)(.)")
_ISO5426 = "".join(map(chr, range(0xA0))).replace("\x88\x89", "\x98\x9c") + (
    "\ufffd¡„£$¥†§′‘“«♭©℗®ʻʼ‚\ufffd\ufffd\ufffd‡·″’”»♯ʹʺ¿"
    "\u0309\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u0308\u030a\u0315\u0313\u030b\u031b\u030c"
    "\u0327\u031c\u0326\u0328\u0325\u032e\u0323\u0324\u0332\u0333\u0329\u032d\ufffd\ufe20\ufe21\ufe23"
    "\ufffdÆĐ\ufffd\ufffd\ufffdĲ\ufffdŁØŒ\ufffdÞ\ufffd\ufffd\ufffd\ufffdæđð\ufffdıĳ\ufffdłøœßþ\ufffd\ufffd\ufffd"
)
_MNEMONIC = re.compile(r"\{(\w{2,8})\}")
# The names of the ANSEL characters, in runs of consecutive bytes.
_ANSEL_MNEMONICS = {
    0x8D: "joiner nonjoin",
    0xA1: "Lstrok Ostrok Dstrok THORN AElig OElig softsign middot flat reg plusmn Ohorn Uhorn mlrhring",
    0xB0: "mllhring lstrok ostrok dstrok thorn aelig oelig hardsign inodot pound eth",
    0xBC: "ohorn uhorn",
    0xC0: "deg scriptl phono copy sharp iquest iexcl",
    0xE0: """hooka grave acute circ tilde macr breve dot uml caron ring llig rlig rcommaa dblac candra
        cedil ogon dotb dbldotb ringb dblunder under commab rcedil breveb ldbltil rdbltil""",
    0xE8: "diaer",
    0xFE: "commaa",
}


def decode_marc8(data: bytes) -> str:
    """Return the text of one MARC-8 subfield, with REPLACEMENT_CHARACTER for each undefined code.

    pymarc supplies only the code tables: its decoder supports neither `ESC ) ! E` nor a G0 set designated as G1.
    """
    if data.isascii() and b"\x1b" not in data:
        return data.decode()
    g0, g1 = _BASIC_LATIN, _ANSEL
    first_run, *tokens = _ESCAPE_SEQUENCE.split(data)
    texts = [_decode_run(first_run, g0, g1)]
    for intermediate, (final,), run in zip(tokens[::3], tokens[1::3], tokens[2::3], strict=True):
        if intermediate.endswith((b")", b"-")):
            g1 = final
        else:
            g0 = _BASIC_LATIN if final == ord("s") else final
        texts.append(_decode_run(run, g0, g1))
    return _compose_diacritics("".join(texts))


def decode_iso5426(data: bytes) -> str:
    """Return the text of `data`, with REPLACEMENT_CHARACTER for each undefined byte."""
    return _compose_diacritics(data.decode("latin-1").translate(_ISO5426))


def expand_mnemonics(text: str) -> str:
    """Return `text` with characters in place of mnemonics such as `{dollar}`; unknown names are kept."""
    if "{" not in text:
        return text
    mnemonics = _get_mnemonics()
    literal, *tokens = _MNEMONIC.split(text)
    fragments, diacritics = [literal], ""
    for name, literal in zip(tokens[::2], tokens[1::2], strict=True):
        fragment = mnemonics.get(name) or html5.get(f"{name};", f"{{{name}}}")
        # Only a mnemonic precedes its base letter; literal combining characters are already in Unicode order.
        if unicodedata.combining(fragment[0]):
            diacritics, fragment = diacritics + fragment, ""
        if fragment := fragment + literal:
            fragments.append(fragment[0] + diacritics + fragment[1:])
            diacritics = ""
    return "".join(fragments)


def _compose_diacritics(text: str) -> str:
    """Return `text` in NFC, given that each diacritic in it precedes its base letter."""
    return unicodedata.normalize("NFC", _PREFIXED_DIACRITICS.sub(r"\2\1", text))


def _decode_run(data: bytes, g0: int, g1: int) -> str:
    table = _get_decoding_table(g0, g1)
    if g0 != _EAST_ASIAN:
        return data.decode("latin-1").translate(table)
    from pymarc.marc8_mapping import CODESETS, ODD_MAP

    def decode_character(code: int) -> str:
        if code < 256:
            return table[code]
        entry = CODESETS[_EAST_ASIAN].get(code)
        return chr(entry[0] if entry else ODD_MAP.get(code, ord(REPLACEMENT_CHARACTER)))

    return "".join(decode_character(int.from_bytes(code)) for code in _EAST_ASIAN_CHARACTER.findall(data))


@cache
def _get_decoding_table(g0: int, g1: int) -> str:
    """Return the character of each byte while the sets `g0` and `g1` are designated."""
    from pymarc.marc8_mapping import CODESETS

    def look_up_character(byte: int) -> str:
        if byte <= 0x20:
            return chr(byte)
        charset = CODESETS.get(g0 if byte < 0x80 else _ANSEL if byte < 0xA0 else g1, {})
        entry = charset.get(byte) or charset.get(byte ^ 0x80)
        return chr(entry[0]) if entry else REPLACEMENT_CHARACTER

    return "".join(map(look_up_character, range(256)))


@cache
def _get_mnemonics() -> dict[str, str]:
    """Return the characters by mnemonic. Other mnemonics (dollar, bsol, eacute) equal the HTML entity names."""
    table = _get_decoding_table(_BASIC_LATIN, _ANSEL)
    return {
        name: table[byte]
        for first_byte, names in _ANSEL_MNEMONICS.items()
        for byte, name in enumerate(names.split(), first_byte)
    }
