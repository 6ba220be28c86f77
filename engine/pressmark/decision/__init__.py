"""Turns probabilities into assigned labels: thresholds, importance weights and the parent fallback."""
