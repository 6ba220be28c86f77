"""Adds Pressmark to the desktop's application menu, from which it starts without a console."""

import os
import plistlib
import re
import shlex
import subprocess
import sys
from pathlib import Path

from PySide6.QtCore import QBuffer, QSize, QStandardPaths

from pressmark.errors import PressmarkError
from pressmark.utils.atomic_write import open_atomic, translate_write_errors
from pressmark_app.gui.widgets import theme

_PYTHON_ARGUMENTS = ("-P", "-m", "pressmark_app")  # -P keeps the working directory out of sys.path
_Location = QStandardPaths.StandardLocation
# The values are passed as environment variables, so that paths need no quoting.
_SHORTCUT_SCRIPT = (
    "$link = (New-Object -ComObject WScript.Shell).CreateShortcut($env:LINK); $link.TargetPath = $env:LINK_TARGET; "
    "$link.Arguments = $env:LINK_ARGUMENTS; $link.IconLocation = $env:LINK_ICON; $link.Save()"
)


def install_entry() -> Path:
    """Create this platform's launcher for the current user and return its path. Raises PressmarkError on failure."""
    python_path = Path(sys.executable)
    if sys.platform == "darwin":
        return create_macos_bundle(Path.home() / "Applications", python_path)
    directory = Path(QStandardPaths.writableLocation(_Location.ApplicationsLocation))
    if sys.platform == "win32":
        return create_windows_shortcut(
            directory, python_path, Path(QStandardPaths.writableLocation(_Location.AppLocalDataLocation))
        )
    return create_desktop_file(directory, python_path)


def create_desktop_file(directory: Path, python_path: Path) -> Path:
    """Write a freedesktop.org entry that runs `python_path` to `directory`, and return its path."""
    escaped_path = re.sub(r'(["`$\\])', r"\\\1", str(python_path)).replace("%", "%%")
    fields = {
        "Type": "Application",
        "Name": "Pressmark",
        "Comment": "Sort documents into a taxonomy",
        "Exec": f'"{escaped_path}" {" ".join(_PYTHON_ARGUMENTS)} open %F',
        "Icon": str(theme.ICON_DIRECTORY / "pressmark.svg"),
        "Terminal": "false",
        "Categories": "Office;Database;",
        "StartupWMClass": "Pressmark",
    }
    lines = [f"{key}={value}".replace("\\", "\\\\") for key, value in fields.items()]
    return _write_file(directory / "pressmark.desktop", "\n".join(["[Desktop Entry]", *lines, ""]).encode())


def create_macos_bundle(directory: Path, python_path: Path) -> Path:
    """Write an application bundle that runs `python_path` to `directory`, and return its path."""
    bundle = directory / "Pressmark.app"
    info_plist = {
        "CFBundleName": "Pressmark",
        "CFBundleIdentifier": "local.pressmark",
        "CFBundlePackageType": "APPL",
        "CFBundleExecutable": "pressmark",
        "CFBundleIconFile": "pressmark.icns",
        "NSHighResolutionCapable": True,
    }
    _write_file(bundle / "Contents" / "Info.plist", plistlib.dumps(info_plist))
    script = f"#!/bin/sh\nexec {shlex.join([str(python_path), *_PYTHON_ARGUMENTS])}\n"
    _write_file(bundle / "Contents" / "MacOS" / "pressmark", script.encode()).chmod(0o755)
    _write_icon(bundle / "Contents" / "Resources" / "pressmark.icns")
    return bundle


def create_windows_shortcut(directory: Path, python_path: Path, data_directory: Path) -> Path:
    """Write a shortcut to `directory` and its icon to `data_directory`, and return the shortcut's path.

    The shortcut runs the pythonw.exe next to `python_path`.
    """
    link = directory / "Pressmark.lnk"
    environment = {
        "LINK": str(link),
        "LINK_TARGET": str(python_path.with_name("pythonw.exe")),
        "LINK_ARGUMENTS": " ".join(_PYTHON_ARGUMENTS),
        "LINK_ICON": str(_write_icon(data_directory / "pressmark.ico")),
    }
    command = ["powershell", "-NoProfile", "-NonInteractive", "-Command", _SHORTCUT_SCRIPT]
    creation_flags = getattr(subprocess, "CREATE_NO_WINDOW", 0)
    with translate_write_errors(link):
        process = subprocess.run(
            command, env=os.environ | environment, capture_output=True, check=False, creationflags=creation_flags
        )
    if process.returncode:
        raise PressmarkError(f"Windows would not make the shortcut {link}.")
    return link


def _write_icon(path: Path) -> Path:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    theme.get_icon("pressmark").pixmap(QSize(256, 256), 1).save(buffer, path.suffix[1:])
    return _write_file(path, bytes(buffer.data().data()))


def _write_file(path: Path, content: bytes) -> Path:
    with translate_write_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
    with open_atomic(path) as stream:
        stream.write(content)
    return path
