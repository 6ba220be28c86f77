"""Checks that a window can be opened; otherwise Qt would abort the process with a misleading message."""

import ctypes
import os
import re
import sys
from importlib import import_module
from pathlib import Path

from pressmark.errors import PressmarkError

_INSTALL_HINT = (
    "On Debian or Ubuntu: sudo apt install libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon-x11-0 "
    "libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0. On Fedora: sudo dnf install mesa-libEGL mesa-libGL "
    "libxkbcommon-x11 xcb-util-cursor xcb-util-wm xcb-util-keysyms."
)
_HEADLESS_HINT = "Start Pressmark from a desktop, or use `pressmark sort`, which needs no window."


def require_display() -> None:
    """Raise PressmarkError if Qt cannot be loaded or, on Linux, neither Wayland nor X11 is usable."""
    try:
        import_module("PySide6.QtWidgets")
    except ImportError as error:
        raise _make_missing_library_error(error) from error
    requested_platforms = {name.split(":")[0] for name in os.environ.get("QT_QPA_PLATFORM", "").split(";") if name}
    if sys.platform != "linux" or any(name != "xcb" and not name.startswith("wayland") for name in requested_platforms):
        return
    if requested_platforms != {"xcb"} and _is_wayland_available():
        return
    if not (display := os.environ.get("DISPLAY")) or (requested_platforms and "xcb" not in requested_platforms):
        raise PressmarkError(f"There is no display to open the window on. {_HEADLESS_HINT}")
    try:
        plugin = ctypes.CDLL(str(_get_plugin_directory() / "libqxcb.so"))
    except OSError as error:
        raise _make_missing_library_error(error) from error
    plugin.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(plugin.xcb_connect(None, None))
    if plugin.xcb_connection_has_error(connection):
        raise PressmarkError(f"The display {display} does not answer. {_HEADLESS_HINT}")
    # Keep the connection open: an X server resets when its last client disconnects, and would refuse Qt meanwhile.


def _is_wayland_available() -> bool:
    socket = Path(os.environ.get("XDG_RUNTIME_DIR", ""), os.environ.get("WAYLAND_DISPLAY", ""))
    try:
        return socket.is_socket() and any(
            ctypes.CDLL(str(plugin)) for plugin in _get_plugin_directory().glob("libqwayland*.so")
        )
    except OSError:
        return False


def _get_plugin_directory() -> Path:
    from PySide6.QtCore import QLibraryInfo

    return Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath)) / "platforms"


def _make_missing_library_error(error: Exception) -> PressmarkError:
    if match := re.search(r"(lib[\w.+-]+): cannot open", str(error)):
        return PressmarkError(f"The window needs the system library {match[1]}. {_INSTALL_HINT}")
    return PressmarkError(f"Qt could not be loaded ({error}). Try: pip install --force-reinstall PySide6-Essentials")
