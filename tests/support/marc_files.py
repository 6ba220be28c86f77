"""Builds and parses MARC files with pymarc, independently of the code under test.

A field is written as in a .mrk file, with `_` for a blank indicator: `650 _0$aLibraries.`
"""

import re

import pymarc

LEADER = "00000nam a2200000 i 4500"


def make_field(line):
    tag, content = line[:3], line[4:]
    if tag < "010":
        return pymarc.Field(tag, data=content)
    subfields = [pymarc.Subfield(text[0], text[1:].replace("{dollar}", "$")) for text in content.split("$")[1:]]
    return pymarc.Field(tag, pymarc.Indicators(*content[:2].replace("_", " ")), subfields)


def make_record(lines):
    return pymarc.Record(leader=LEADER, fields=[make_field(line) for line in lines], force_utf8=True)


def make_book(number, *lines):
    """Return the lines of a record with an id, a title and `lines`, in tag order."""
    return sorted([f"001 b{number}", f"245 00$aBook number {number}.", *lines], key=lambda line: line[:3])


def format_field(field):
    if field.is_control_field():
        return f"{field.tag} {field.data}"
    subfields = "".join(f"${code}{value.replace('$', '{dollar}')}" for code, value in field.subfields)
    return f"{field.tag} {''.join(field.indicators).replace(' ', '_')}{subfields}"


def write_records(path, *records):
    """Write `records`, each a list of lines, in the format that the suffix of `path` denotes, and return `path`."""
    if path.suffix == ".xml":
        content = b"".join(pymarc.record_to_xml(make_record(lines)) for lines in records)
        path.write_bytes(b'<collection xmlns="http://www.loc.gov/MARC21/slim">' + content + b"</collection>")
    elif path.suffix == ".mrk":
        texts = ["".join([f"=LDR  {LEADER}\n", *map(_format_mnemonic_line, lines)]) for lines in records]
        path.write_bytes("\n".join(texts).encode())
    else:
        path.write_bytes(b"".join(make_record(lines).as_marc() for lines in records))
    return path


def read_records(path):
    """Return the lines of each record in `path`, without its leader."""
    if path.suffix == ".mrk":
        texts = path.read_bytes().decode().split("\r\n\r\n")[:-1]
        return [[_parse_mnemonic_line(line) for line in text.split("\r\n")[1:]] for text in texts]
    with path.open("rb") as stream:
        records = pymarc.parse_xml_to_array(stream, strict=True) if path.suffix == ".xml" else pymarc.MARCReader(stream)
        return [list(map(format_field, record.fields)) for record in records]


def _format_mnemonic_line(line):
    escapes = {"{": "{lcub}", "}": "{rcub}", "\\": "{bsol}"}
    content = re.sub(r"\{dollar\}|[{}\\]", lambda match: escapes.get(match[0], match[0]), line[4:])
    content = content.replace(" ", "\\") if line[:3] < "010" else content[:2].replace("_", "\\") + content[2:]
    return f"={line[:3]}  {content}\n"


def _parse_mnemonic_line(line):
    tag, content = line[1:4], line[6:]
    content = content.replace("\\", " ") if tag < "010" else content[:2].replace("\\", "_") + content[2:]
    characters = {"lcub": "{", "rcub": "}", "bsol": "\\"}
    return f"{tag} " + re.sub(r"\{(lcub|rcub|bsol)\}", lambda match: characters[match[1]], content)
