"""The Quality tab: evaluation metrics by method and by category."""
