"""Renders the pages of PDF and image files as RGB images, for OCR, previews and thumbnails."""

import hashlib
import io
import threading
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Protocol

from PIL import Image, ImageOps
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile
from PIL.TiffImagePlugin import TiffImageFile

from pressmark.readers.sources import limits
from pressmark.readers.sources.source import ReadError

if TYPE_CHECKING:
    import pypdfium2 as pdfium

PDFIUM_LOCK = threading.RLock()  # PDFium is not thread-safe
# Pillow has further decoders, some of which run external programs.
_IMAGE_FORMATS = ("JPEG", "PNG", "TIFF", "GIF", "JPEG2000", "WEBP", "BMP", "AVIF")
_DATA_TAGS = ((273, 324), (279, 325))  # TIFF offsets and byte counts, each of strips and of tiles
_NEW_SUBFILE_TYPE_TAG = 254
_NON_PAGE_SUBFILE_FLAGS = 0b101  # a reduced-resolution copy or a transparency mask

# `limits.MAX_IMAGE_PIXELS` replaces Pillow's limit, which is below the size of a scanned map.
Image.MAX_IMAGE_PIXELS = limits.MAX_IMAGE_PIXELS
warnings.filterwarnings("ignore", module=r"PIL\.")  # about malformed metadata, which is then not used


class PagedFile(Protocol):
    page_count: int

    def render_page(self, page_index: int, max_side: int) -> Image.Image:
        """Return the page upright in RGB, with at most `max_side` pixels on each side. Raises ReadError."""

    def close(self) -> None: ...


class ImageFile:
    """An image file. Only a TIFF has several pages; other formats' extra frames are animations or previews."""

    def __init__(self, data: bytes) -> None:
        """Parse the headers in `data`. Raises ReadError if they are corrupt or exceed a limit."""
        self._data = data
        with _translate_image_errors():
            self.image = self._open_image()
            self._frame_indices = _find_page_frames(self.image) if self.image.format == "TIFF" else [0]
        self.page_count = len(self._frame_indices)

    def render_page(self, page_index: int, max_side: int) -> Image.Image:
        with _translate_image_errors():
            image = self._open_image()
            image.seek(self._frame_indices[page_index])
            if image.width * image.height > limits.MAX_IMAGE_PIXELS:
                raise Image.DecompressionBombError
            scale = min(1, max_side / max(image.size))
            image.draft(None, (max(1, int(image.width * scale)), max(1, int(image.height * scale))))
            ImageOps.exif_transpose(image, in_place=True)
            image = _convert_to_8_bit(image)
            image.thumbnail((max_side, max_side), Image.Resampling.LANCZOS)
            if image.mode == "RGBA":
                image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)
            return image.convert("RGB")

    def compute_pixel_digest(self) -> str:
        """Return the SHA-256 of the first page's encoded pixels, without decoding them; "" for other formats."""
        data, image = memoryview(self._data), self._open_image()
        with _translate_image_errors():
            if isinstance(image, JpegImageFile) and image.fp:
                parts = [data[image.fp.tell() :]]  # parsing stops at the start of the scan
            elif isinstance(image, PngImageFile) and image.tile:
                parts = [data[image.tile[0].offset :]]
            elif isinstance(image, TiffImageFile):
                tags = image.tag_v2
                offsets, sizes = (tags.get(strip_tag) or tags.get(tile_tag, ()) for strip_tag, tile_tag in _DATA_TAGS)
                if sum(sizes) > len(data):
                    return ""
                parts = [data[offset : offset + size] for offset, size in zip(offsets, sizes, strict=False)]
            else:
                return ""
        digest = hashlib.sha256()
        for part in parts:
            digest.update(part)
        return digest.hexdigest() if parts else ""

    def close(self) -> None:
        self.image.close()

    def _open_image(self) -> Image.Image:
        image = Image.open(io.BytesIO(self._data), formats=_IMAGE_FORMATS)
        if image.width * image.height > limits.MAX_IMAGE_PIXELS:
            raise Image.DecompressionBombError
        return image


class PdfFile:
    def __init__(self, data: bytes) -> None:
        """Raises ReadError if `data` is corrupt or encrypted."""
        import pypdfium2 as pdfium

        with PDFIUM_LOCK:
            try:
                self.pdf: pdfium.PdfDocument = pdfium.PdfDocument(data)
            except pdfium.PdfiumError as error:
                is_encrypted = "password" in str(error).lower()
                raise ReadError("protected by a password" if is_encrypted else "a damaged PDF file") from error
            self.page_count = len(self.pdf)

    def render_page(self, page_index: int, max_side: int) -> Image.Image:
        import pypdfium2 as pdfium

        try:
            with PDFIUM_LOCK, closing(self.pdf[page_index]) as page:
                # PDFium rounds the size up.
                bitmap = page.render(scale=(max_side - 0.5) / max(page.get_size()))
                with closing(bitmap):
                    image: Image.Image = bitmap.to_pil().convert("RGB")
                    return image
        except (pdfium.PdfiumError, ValueError) as error:
            raise ReadError("a damaged page") from error

    def close(self) -> None:
        with PDFIUM_LOCK:
            self.pdf.close()


def open_paged_file(data: bytes) -> closing[PagedFile]:
    """Return a context manager for the PDF or image file in `data`. Raises ReadError if it is neither."""
    return closing(PdfFile(data) if b"%PDF-" in data[:205] else ImageFile(data))


@contextmanager
def _translate_image_errors() -> Iterator[None]:
    try:
        yield
    except ReadError:
        raise
    except Image.DecompressionBombError as error:
        raise ReadError(f"larger than the limit of {limits.MAX_IMAGE_PIXELS // 10**6} megapixels") from error
    except Exception as error:  # Pillow's decoders raise many unrelated exception types
        raise ReadError("a damaged image, or one in an unsupported encoding") from error


def _find_page_frames(image: Image.Image) -> list[int]:
    """Return the indices of the TIFF frames that are pages, up to the first corrupt frame."""
    frame_indices = [0]
    for frame_index in range(1, limits.MAX_IMAGE_PAGES + 1):
        try:
            image.seek(frame_index)
        except EOFError:
            break
        except Exception:  # counted as a page, so that rendering it reports the damage
            frame_indices.append(frame_index)
            break
        if not image.getexif().get(_NEW_SUBFILE_TYPE_TAG, 0) & _NON_PAGE_SUBFILE_FLAGS:
            frame_indices.append(frame_index)
    else:
        raise ReadError(f"more pages than the limit of {limits.MAX_IMAGE_PAGES:,}")
    image.seek(0)
    return frame_indices


def _convert_to_8_bit(image: Image.Image) -> Image.Image:
    """Return `image` in the mode L, RGB or RGBA, which can be resampled."""
    if image.mode.startswith(("I", "F")):
        # Scaled, because `convert` would clip the samples of a 16-bit scan to white.
        image = image.convert("F")
        scale = 255 / (float(image.getextrema()[1]) or 1)  # type: ignore[arg-type]
        return image.point(lambda sample: sample * scale).convert("L")
    if image.mode == "LAB":
        return image.getchannel("L")
    mode = "RGBA" if image.has_transparency_data else "L" if image.mode in ("1", "L") else "RGB"
    return image if image.mode == mode else image.convert(mode)
