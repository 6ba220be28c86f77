"""Evaluation metrics, the comparison of methods, and reports."""
