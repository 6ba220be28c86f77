"""Writes documents, labels and taxonomies to files."""
