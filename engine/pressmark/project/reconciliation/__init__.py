"""Reconciles the stored decisions with imported records and taxonomy versions, and with the records to write back."""
