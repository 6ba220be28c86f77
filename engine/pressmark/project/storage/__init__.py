"""The SQLite file: one module for each group of tables."""
