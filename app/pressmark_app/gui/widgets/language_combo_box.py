"""The combo box that selects the language of the documents."""

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QComboBox

from pressmark.languages import LANGUAGES
from pressmark_app.gui.widgets.forms import create_combo_box


def create_language_combo_box() -> QComboBox:
    """Return a combo box whose values are language codes, with "" for automatic detection."""
    automatic_item = {"": QCoreApplication.translate("Languages", "Recognise automatically")}
    language_names = dict(sorted(LANGUAGES.items(), key=lambda entry: entry[1]))
    return create_combo_box(QCoreApplication.translate("Languages", "Language"), automatic_item | language_names)
