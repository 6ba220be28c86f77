"""Sentence embeddings from an ONNX encoder, used when `Settings.meaning` is set."""
