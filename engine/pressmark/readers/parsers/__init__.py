"""Syntax-level parsers: XML, SGML, HTML, RDF, ISO 2709 and tables."""
