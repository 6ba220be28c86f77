"""One reader for each family of document formats."""
