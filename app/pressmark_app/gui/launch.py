"""Entry point of the graphical application."""

import signal
import sys
import threading
from pathlib import Path
from typing import TYPE_CHECKING

from pressmark_app.gui.system.display import require_display

if TYPE_CHECKING:
    from pressmark_app.gui.main_window.window import MainWindow

# Each call from Qt into Python must reacquire the GIL from a worker thread, and a repaint makes thousands of calls.
GIL_SWITCH_INTERVAL_SECONDS = 0.0002


def run_application(paths: list[Path], sample: bool) -> int:
    """Run the Qt event loop and return its exit code.

    The window opens the sample collection if `sample` is true, otherwise `paths` (a project, or files to import).
    Raises PressmarkError if there is no usable display.
    """
    require_display()
    from PySide6.QtWidgets import QApplication

    from pressmark.precompile import compile_kernels
    from pressmark_app.gui.system import exception_hook

    window = open_window()
    sys.excepthook = exception_hook.report_exception
    # Qt's event loop would ignore Ctrl+C. Exiting immediately is safe because every change is already saved.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=compile_kernels, daemon=True).start()
    if sample:
        window.open_sample()
    else:
        window.open_paths(paths)
    return QApplication.exec()


def open_window() -> MainWindow:
    """Create the QApplication if there is none, apply the theme, and return the main window, already shown."""
    from PySide6.QtWidgets import QApplication

    from pressmark_app.gui.main_window.window import MainWindow
    from pressmark_app.gui.widgets import theme, user_settings

    sys.setswitchinterval(GIL_SWITCH_INTERVAL_SECONDS)
    QApplication.setOrganizationName("Pressmark")
    QApplication.setApplicationName("Pressmark")
    QApplication.setDesktopFileName("pressmark")
    if not QApplication.instance():
        QApplication(["Pressmark"])
    theme.apply_color_scheme(user_settings.get_value("appearance", "system"))
    QApplication.setWindowIcon(theme.get_icon("pressmark"))
    window = MainWindow()
    window.show()
    return window
