import pytest

from pressmark.readers.parsers.rdf_graph import RDF, GraphSyntaxError, Literal, detect_rdf_syntax, read_graph

NAME = "http://schema.org/name"
EQUIVALENT_SERIALIZATIONS = [
    ("turtle", '# A note\n@prefix s: <http://schema.org/> .\n<http://a.example/1> s:name "Café"@FR .'),
    ("turtle", '\ufeffPREFIX s: <http://schema.org/>\n<http://a.example/g> { <http://a.example/1> s:name "Café"@fr }'),
    ("turtle", f'<http://a.example/1> <{NAME}> "Caf\\u00E9"@fr .\r\n'),
    ("nquads", f'<http://a.example/1> <{NAME}> "Café"@fr <http://a.example/g> .\n'),
    ("jsonld", f'[{{"@id": "http://a.example/1", "{NAME}": {{"@value": "Café", "@language": "fr"}}}}]'),
    (
        "jsonld",
        '{"@context": ["https://context.invalid/", {"@language": "fr"}], "id": "http://a.example/1", "name": "Café"}',
    ),
    (
        "rdfxml",
        f'<r:RDF xmlns:r="{RDF}"><r:Description r:about="http://a.example/1">'
        '<name xmlns="http://schema.org/" xml:lang="fr">Café</name></r:Description></r:RDF>',
    ),
]


@pytest.mark.parametrize(("syntax", "text"), EQUIVALENT_SERIALIZATIONS)
def test_every_syntax_is_detected_and_parses_to_same_graph(syntax, text):
    assert detect_rdf_syntax(text) == syntax
    assert read_graph(text, syntax) == {"http://a.example/1": {NAME: [Literal("Café", "fr")]}}


@pytest.mark.parametrize("text", ["id,label", "<http://a.example/1>\tCanals", "<DOC><TEXT>x", "Base metals", "{}", ""])
def test_non_rdf_text_has_no_syntax(text):
    assert detect_rdf_syntax(text) is None


def test_relative_iris_are_preserved():
    assert read_graph(f"<#a> <{NAME}> <terms/b> .", "turtle") == {"#a": {NAME: ["terms/b"]}}


def test_syntax_error_has_line_and_partial_graph():
    with pytest.raises(GraphSyntaxError) as raised:
        read_graph(f'<a> <{NAME}> "one" .\n<b> <{NAME}> undeclared:two .', "turtle")
    assert (raised.value.line, list(raised.value.graph)) == (2, ["a"])
