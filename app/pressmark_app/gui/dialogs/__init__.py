"""Dialogs. Each is shown with `open()` and deletes itself on close."""
