"""Meta-models that combine the components' scores: linear combinations, MUDOF and the stacked blend."""
