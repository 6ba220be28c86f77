"""XMP sidecar files, in which photo managers keep an image's title, caption and keywords."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pressmark.documents import TEXT_FIELDS, Document
from pressmark.readers.formats.context import IMAGE_FORMAT, XMP_FORMAT
from pressmark.readers.sidecar_files import LoadedFile

_IMAGE_SUFFIXES = (".jpg", ".jpeg", ".tif", ".tiff", ".png", ".gif", ".webp", ".bmp", ".jp2", ".avif", ".heic", ".dng")


def find_sidecar_path(image_path: str) -> str | None:
    """Return the path of the sidecar file that exists next to `image_path`, or None."""
    return next(filter(os.path.isfile, _iter_sidecar_paths(image_path)), None)


def add_sidecar_paths(paths: Sequence[str]) -> list[str]:
    """Return `paths`, followed by the sidecar files of the images among them."""
    image_paths = (path for path in paths if path.lower().endswith(_IMAGE_SUFFIXES))
    return [*paths, *filter(None, map(find_sidecar_path, image_paths))]


def attach_sidecars(files: Sequence[LoadedFile]) -> None:
    """Move the metadata of each sidecar in `files` to its images. A sidecar without an image stays a document."""
    sidecars = {file.context.source.path: file for file in files if file.context.format == XMP_FORMAT}
    attached_paths = set()
    for file in files if sidecars else ():
        if file.context.format == IMAGE_FORMAT and file.documents:
            paths = [path for path in _iter_sidecar_paths(file.context.source.path) if path in sidecars]
            attached_paths.update(paths)
            for description in (document for path in reversed(paths) for document in sidecars[path].documents):
                file.documents[0] = _merge_metadata(file.documents[0], description)
    for path, sidecar in sidecars.items():
        if path in attached_paths:
            sidecar.documents = []
        elif not all(document.title or document.labels for document in sidecar.documents):
            sidecar.mark_skipped("an XMP sidecar without an image or a description")


def _iter_sidecar_paths(image_path: str) -> Iterator[str]:
    """Yield `a.jpg.xmp`, as darktable and digiKam name a sidecar, then `a.xmp`, as Adobe's programs do."""
    for base in (image_path, os.path.splitext(image_path)[0]):  # noqa: PTH122
        yield from (f"{base}.xmp", f"{base}.XMP")


def _merge_metadata(image: Document, description: Document) -> Document:
    """Return `image` with the values that `description` has in place of the embedded ones."""
    assert image.scan
    fields = {**image.fields, **description.fields}
    return replace(
        image,
        title=description.title or image.title,
        fields={name: fields[name] for name in TEXT_FIELDS if name in fields},
        labels={**image.labels, **description.labels},
        details={**image.details, **description.details},
        scan=replace(image.scan, has_own_title=image.scan.has_own_title or bool(description.title)),
    )
