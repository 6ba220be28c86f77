"""General helpers that know nothing of classification."""
