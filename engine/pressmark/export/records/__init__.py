"""Writes labels back into the records that they describe."""
