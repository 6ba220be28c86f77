"""Controllers, which connect actions and views to the engine."""
