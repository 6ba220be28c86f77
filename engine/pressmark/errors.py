"""The exceptions of the public API."""


class PressmarkError(Exception):
    """An expected failure. The message is one line, written for the user."""


class Cancelled(Exception):
    """The user cancelled the operation."""
