"""Operating system integration."""
