"""Logs and displays unhandled exceptions, so that the application can continue."""

import logging
import platform
import sys
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QCoreApplication, QStandardPaths, QThread, qVersion
from PySide6.QtWidgets import QApplication, QMessageBox

from pressmark.errors import PressmarkError
from pressmark_app.gui.widgets import message_boxes

MAX_LOG_BYTES = 1_000_000
_MESSAGE_BOX_NAME = "unexpected error"


def get_log_path() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)) / "pressmark.log"


def report_exception(error_type: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
    """Show `error` in a message box, and log it unless it is a PressmarkError. Installed as `sys.excepthook`."""
    if isinstance(error, PressmarkError):
        text, details = str(error), ""
    else:
        text = QCoreApplication.translate("Errors", "Something went wrong that should not have. Your work is saved.")
        if isinstance(error, MemoryError):
            text = QCoreApplication.translate("Errors", "There is not enough memory for this job. Your work is saved.")
        details = f"{error_type.__name__}: {str(error)[:300]}\n\n{_log_exception(error, traceback)}"
    # An exception in a paint event recurs on every repaint, so show at most one box.
    visible_boxes = (box for box in QApplication.topLevelWidgets() if isinstance(box, QMessageBox) and box.isVisible())
    if QThread.isMainThread() and not any(box.objectName() == _MESSAGE_BOX_NAME for box in visible_boxes):
        message_boxes.show_warning(QApplication.activeWindow(), text, details).setObjectName(_MESSAGE_BOX_NAME)


def _log_exception(error: BaseException, traceback: TracebackType | None) -> str:
    """Append `error` to the log, and return a sentence for the user that names the log file."""
    versions = f"Python {platform.python_version()}, Qt {qVersion()}, {platform.platform()}"
    record = logging.LogRecord("pressmark", logging.ERROR, "", 0, versions, None, (type(error), error, traceback))
    try:
        get_log_path().parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(get_log_path(), maxBytes=MAX_LOG_BYTES, backupCount=1, encoding="utf-8")
    except OSError:
        sys.__excepthook__(type(error), error, traceback)
        return QCoreApplication.translate("Errors", "The log could not be written: {path}").format(path=get_log_path())
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    handler.emit(record)
    handler.close()
    return QCoreApplication.translate("Errors", "The details are in {path}").format(path=get_log_path())
