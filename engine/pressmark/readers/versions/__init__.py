"""Recognizes the versions and deletions of one record."""
