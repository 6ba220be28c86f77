"""Resolves the labels of records to a taxonomy's categories."""
