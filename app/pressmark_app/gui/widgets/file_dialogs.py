"""Non-blocking file dialogs. Each opens in the directory of the previous selection by default."""

from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import cast

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from pressmark_app.gui.widgets import user_settings

type PathsCallback = Callable[[list[Path]], object]


def select_directory(parent: QWidget, title: str, on_selected: PathsCallback) -> None:
    """Open a directory dialog; `on_selected` receives a list of one path."""
    dialog = _create_dialog(parent, title, QFileDialog.FileMode.Directory, on_selected)
    dialog.open()


def select_files(parent: QWidget, title: str, on_selected: PathsCallback) -> None:
    """Open a dialog for existing files; `on_selected` receives their paths."""
    _create_dialog(parent, title, QFileDialog.FileMode.ExistingFiles, on_selected).open()


def select_file(
    parent: QWidget,
    title: str,
    on_selected: PathsCallback,
    name_filter: str = "",
    initial_directory: Path | None = None,
) -> None:
    """Open a dialog for one existing file; `on_selected` receives a list of one path."""
    dialog = _create_dialog(parent, title, QFileDialog.FileMode.ExistingFile, on_selected)
    if name_filter:
        dialog.setNameFilter(name_filter)
    if initial_directory:
        dialog.setDirectory(str(initial_directory))
    dialog.open()


def select_save_path(
    parent: QWidget,
    title: str,
    default_stem: str,
    file_types: Mapping[str, str],
    on_selected: Callable[[Path], object],
    initial_directory: Path | None = None,
    other_suffixes: Collection[str] = (),
) -> None:
    """Open a save dialog, which confirms overwriting; `on_selected` receives the path.

    `file_types` maps each suffix to its description. The first suffix is the default. A name with none of them or of
    `other_suffixes` gets the suffix of the selected file type.
    """

    def deliver_path(paths: list[Path]) -> None:
        if paths[0].suffix.lower() in (*file_types, *other_suffixes):
            on_selected(paths[0])
            return
        # Qt adds the default suffix only to a name without a full stop, so not to "St. Mary library".
        suffix = f".{dialog.defaultSuffix()}"
        if (path := paths[0].with_name(paths[0].name + suffix)).exists():  # Qt has not confirmed overwriting this file
            reordered_types = {suffix: file_types[suffix], **file_types}
            # Capturing `parent` could make the dialog's destructor release the last reference to it.
            select_save_path(
                cast(QWidget, dialog.parentWidget()),
                title,
                paths[0].name,
                reordered_types,
                on_selected,
                path.parent,
                other_suffixes,
            )
        else:
            on_selected(path)

    dialog = _create_dialog(parent, title, QFileDialog.FileMode.AnyFile, deliver_path)
    suffixes_by_filter = {f"{description} (*{suffix})": suffix for suffix, description in file_types.items()}
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters(list(suffixes_by_filter))
    dialog.setDefaultSuffix(next(iter(file_types)))
    dialog.filterSelected.connect(lambda name_filter: dialog.setDefaultSuffix(suffixes_by_filter[name_filter]))
    if initial_directory:
        dialog.setDirectory(str(initial_directory))
    dialog.selectFile(default_stem + next(iter(file_types)))
    dialog.open()


def _create_dialog(parent: QWidget, title: str, mode: QFileDialog.FileMode, on_selected: PathsCallback) -> QFileDialog:
    dialog = QFileDialog(parent, title, str(user_settings.get_last_directory()))
    dialog.setFileMode(mode)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def deliver_selection() -> None:
        if paths := [Path(name) for name in dialog.selectedFiles()]:
            user_settings.set_last_directory(paths[0].parent)
            on_selected(paths)

    dialog.accepted.connect(deliver_selection)
    return dialog
