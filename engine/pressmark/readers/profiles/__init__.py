"""Profiles, which map the elements of a record to the fields of a document."""
