"""The settings dialog."""

from pressmark_app.gui.dialogs.settings.dialog import SettingsDialog

__all__ = ["SettingsDialog"]
