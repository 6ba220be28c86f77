"""The import dialog."""

from pressmark_app.gui.dialogs.importing.dialog import ImportDialog

__all__ = ["ImportDialog"]
