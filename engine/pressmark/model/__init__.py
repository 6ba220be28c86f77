"""The trained model: scoring, explanation and serialization."""
