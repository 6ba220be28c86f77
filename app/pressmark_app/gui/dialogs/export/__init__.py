"""The export dialog."""

from pressmark_app.gui.dialogs.export.dialog import ExportDialog

__all__ = ["ExportDialog"]
