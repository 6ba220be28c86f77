"""The document lists and the document table."""
