"""Writes updated copies of source files: everything but the labels stays as it is."""
