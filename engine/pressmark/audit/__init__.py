"""Collection audits: active-learning order, label errors, near-duplicates and clusters."""
