"""Fits a model by cross-validation and stacking, and evaluates it."""
