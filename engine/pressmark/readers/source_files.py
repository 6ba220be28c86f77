"""Gives access to the file that a document was read from: its pages as images, and a path to open it."""

import os
import re
import stat
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

from pressmark.errors import PressmarkError
from pressmark.progress import NO_PROGRESS, Progress
from pressmark.readers.sources.walker import get_container_path, open_first_source
from pressmark.utils.atomic_write import translate_write_errors

# The desktop would run these rather than display them, and a project from someone else can name any path.
_EXECUTABLE_NAME = re.compile(
    r"(?i)\.(?:app|appimage|bat|cmd|com|command|cpl|desktop|exe|hta|jar|jse?|lnk|msc|msi|pif|pl|ps1|pyw?|reg|scr|sh|url"
    r"|vb[es]|ws[fh])(?:\.(?:gz|bz2|xz))?[. /]*$"
)


class PageImage(NamedTuple):
    width: int
    height: int
    pixels: bytes  # RGB, without row padding
    page_count: int  # of the file


def render_page(source_path: str, page_index: int, max_side: int, progress: Progress = NO_PROGRESS) -> PageImage | None:
    """Return a page of the file or archive member `source_path`, with at most `max_side` pixels on each side.

    Returns None if the file is neither an image nor a PDF. Raises PressmarkError if it cannot be read.
    """
    from pressmark.readers.formats.detection.predicates import is_image, is_pdf
    from pressmark.readers.formats.detection.sample import FileSample
    from pressmark.readers.scans.pages import open_paged_file

    find_file(source_path)
    with open_first_source(source_path, progress) as source:
        if not (is_image(sample := FileSample(source)) or is_pdf(sample)):
            return None
        with open_paged_file(source.read()) as file:
            image = file.render_page(min(page_index, file.page_count - 1), max_side)
            return PageImage(image.width, image.height, image.tobytes(), file.page_count)


def find_file(source_path: str) -> Path:
    """Return the file on disk that is or contains `source_path`. Raises PressmarkError if it no longer exists."""
    path = get_container_path(source_path)
    if not os.path.isfile(path):  # noqa: PTH113
        raise PressmarkError(f"{source_path} has been moved or deleted. Add its folder again to update its location.")
    return path


def get_openable_path(source_path: str, temporary_directory: Path, progress: Progress = NO_PROGRESS) -> Path:
    """Return `source_path` or, for an archive member, a read-only copy of it in `temporary_directory`.

    Raises PressmarkError if the file is missing or is a program.
    """
    path = find_file(source_path)
    if _EXECUTABLE_NAME.search(source_path):
        raise PressmarkError(f"{source_path} is not opened, because the system could run it as a program.")
    if path == Path(source_path):
        return path
    with open_first_source(source_path, progress) as source:
        name, data = source.name, source.read()
    with translate_write_errors(temporary_directory):
        path = Path(mkdtemp(dir=temporary_directory), name)
        path.write_bytes(data)
        path.chmod(stat.S_IREAD)
    return path
