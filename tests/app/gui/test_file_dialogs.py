import pytest
from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from pressmark_app.gui.widgets.file_dialogs import select_save_path


def save_as(qtbot, directory, name):
    """Enter `name` in a save dialog, and return (selected paths, parent widget)."""
    qtbot.addWidget(parent := QWidget())
    paths = []
    select_save_path(parent, "Save", "default", {".pressmark": "Project"}, paths.append, directory)
    dialog = parent.findChild(QFileDialog)
    dialog.findChild(QLineEdit, "fileNameEdit").setText(name)
    dialog.accept()
    return paths, parent


@pytest.mark.parametrize("stem", ["library", "St. Mary library", "Catalogue v1.2"])
@pytest.mark.parametrize("typed_suffix", ["", ".pressmark"])
def test_name_gets_suffix_once(qtbot, tmp_path, stem, typed_suffix):
    assert save_as(qtbot, tmp_path, stem + typed_suffix)[0] == [tmp_path / f"{stem}.pressmark"]


def test_existing_file_is_not_selected_without_confirmation(qtbot, tmp_path):
    (path := tmp_path / "St. Mary library.pressmark").touch()
    paths, parent = save_as(qtbot, tmp_path, "St. Mary library")
    [dialog] = [dialog for dialog in parent.findChildren(QFileDialog) if dialog.isVisible()]
    assert (paths, dialog.selectedFiles()) == ([], [path.as_posix()])
    dialog.reject()
