"""Reads taxonomies from SKOS, tables, outlines and authority files."""
