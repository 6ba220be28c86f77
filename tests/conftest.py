import os
from importlib import import_module
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("PYTEST_QT_API", "pyside6")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

try:
    import_module("PySide6.QtWidgets")
    QT_SKIP_MESSAGE = ""
except ImportError as error:
    QT_SKIP_MESSAGE = f"The window's tests were skipped: Qt lacks a system library ({error})."
    collect_ignore = ["app/gui"]
else:
    pytest_plugins = ["pytestqt.plugin"]


def pytest_terminal_summary(terminalreporter):
    if QT_SKIP_MESSAGE:
        terminalreporter.write_line(QT_SKIP_MESSAGE, yellow=True)


@pytest.fixture(scope="session")
def shared_directory():
    """The directory of public corpora and sample files next to the checkout; skips the test if it is missing."""
    directory = Path(__file__).resolve().parents[2] / "shared"
    if not directory.is_dir():
        pytest.skip("the public corpora are not beside this checkout")
    return directory


@pytest.fixture
def write_file(tmp_path):
    def write_content(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_content


@pytest.fixture
def fake_ocr(monkeypatch):
    """Replace OCR with a lookup by page colour; return the texts read so far. See `make_fake_scan`."""
    from pressmark.readers.scans import ocr

    texts = []

    def recognize_text(page, progress):
        red, green, _ = page.getpixel((0, 0))
        texts.append(f"barge{red} leaf{green}")
        return texts[-1]

    monkeypatch.setattr(ocr, "find_spec", lambda name: True)
    monkeypatch.setattr(ocr, "recognize_text", recognize_text)
    return texts
