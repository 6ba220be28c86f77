"""Optical character recognition with the models in RapidOCR's wheel."""

import logging
import os
import threading
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from pressmark.errors import PressmarkError
from pressmark.numeric.array_types import FloatArray
from pressmark.progress import NO_PROGRESS, Progress
from pressmark.readers.scans.reading_order import join_text_boxes
from pressmark.utils.onnx_session import create_onnx_session

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PAGE_SIDE = 3000  # pixels; an A4 page at about 250 dpi
_DETECTION_SIDE = 1120  # pixels; lines are found in a reduced copy of the page
_MIN_LINE_HEIGHT = 13  # pixels in that copy; a page with smaller print is searched again at twice the resolution
_MIN_CONFIDENCE = 0.7
_UPRIGHT_CONFIDENCE = 0.95  # below this, the page is also tried upside down
_ORIENTATION_SAMPLE_SIZE = 3  # lines
_MAX_LINE_ASPECT_RATIO = 200
_MAX_THREAD_COUNT = 4
_ENGINE_LOCK = threading.Lock()


class OcrUnavailableError(PressmarkError):
    """The OCR library is missing or cannot be loaded."""


def require_ocr() -> None:
    """Raise OcrUnavailableError if the OCR library is not installed. Does not import it."""
    for name in ("rapidocr", "onnxruntime"):
        if not find_spec(name):
            raise OcrUnavailableError(f"OCR needs the package {name}, which is not installed")


def recognize_text(page: Image, progress: Progress = NO_PROGRESS) -> str:
    """Return the text on the RGB image `page`, in any of the four orientations. Raises OcrUnavailableError."""
    with _ENGINE_LOCK:
        engine = _load_engine()
    pixels = np.ascontiguousarray(np.asarray(page)[:, :, ::-1])  # the models expect BGR
    progress.report(0)
    boxes = engine.detect_lines(page, _DETECTION_SIDE)
    if not len(boxes):
        return ""
    boxes = _orient_boxes(engine, pixels, boxes)
    lines = []
    for index, box in enumerate(boxes):
        progress.report(0.2 + 0.8 * index / len(boxes))
        lines.append(engine.recognize_line(pixels, box))
    # Textures in photographs are read as isolated or repeated characters.
    kept_indices = [
        index for index, (text, confidence) in enumerate(lines) if confidence >= _MIN_CONFIDENCE and text.strip()
    ]
    texts = [lines[index][0].strip() for index in kept_indices]
    if not any(len(set(filter(str.isalnum, text))) > 2 for text in texts):
        return ""
    return join_text_boxes(texts, boxes[kept_indices])


class _Engine:
    """RapidOCR's detector and recognizer. They get ready sessions, so the library never downloads a model."""

    def __init__(self) -> None:
        import rapidocr

        directory = Path(rapidocr.__file__).parent
        thread_count = min(os.process_cpu_count() or 1, _MAX_THREAD_COUNT)
        sessions = {}
        for task in ("det", "rec"):
            if not (model_paths := sorted(directory.glob(f"models/*_{task}_*.onnx"))):
                raise FileNotFoundError(f"{directory / 'models'} has no {task} model")
            sessions[task] = create_onnx_session(model_paths[-1], thread_count)
        if "character" not in sessions["rec"].get_modelmeta().custom_metadata_map:  # the library would download it
            raise ValueError("the rec model has no character list")

        from omegaconf import OmegaConf
        from rapidocr.ch_ppocr_det import TextDetector
        from rapidocr.ch_ppocr_rec import TextRecognizer
        from rapidocr.utils.parse_parameters import ParseParams

        logging.getLogger("RapidOCR").setLevel(logging.CRITICAL)
        defaults = ParseParams.load(directory / "config.yaml")

        def build_config(section: Any, **overrides: Any) -> Any:
            return OmegaConf.create({**section, **overrides}, flags={"allow_objects": True})

        # `detect_lines` scales the page itself.
        self._detector = TextDetector(build_config(defaults.Det, session=sessions["det"], limit_side_len=32))
        self._recognizer = TextRecognizer(build_config(defaults.Rec, session=sessions["rec"], font_path=None))

    def detect_lines(self, page: Image, max_side: int) -> FloatArray:
        """Return the corners of each text line on `page`, with the shape (line count, 4, 2)."""
        scale = min(max_side / max(page.size), 2)
        reduced = page.resize((max(32, round(page.width * scale)), max(32, round(page.height * scale))))
        boxes = self._detector(np.asarray(reduced)[:, :, ::-1]).boxes
        if boxes is None:
            return np.zeros((0, 4, 2), np.float32)
        has_small_print = np.median(np.minimum(*_measure_boxes(boxes))) < _MIN_LINE_HEIGHT
        if has_small_print and max_side == _DETECTION_SIDE and scale < 2:
            return self.detect_lines(page, 2 * max_side)
        return np.asarray(boxes * np.divide(page.size, reduced.size), np.float32)

    def recognize_line(self, pixels: Any, box: FloatArray) -> tuple[str, float]:
        """Return the text inside `box` and its confidence. Lines are not batched: padding them would take longer."""
        from rapidocr.ch_ppocr_rec import TextRecInput
        from rapidocr.utils.process_img import get_rotate_crop_image

        width, height = _measure_boxes(box)
        if min(width, height) < 2 or width > _MAX_LINE_ASPECT_RATIO * height:
            return "", 0.0
        result = self._recognizer(TextRecInput(img=get_rotate_crop_image(pixels, np.ascontiguousarray(box))))
        return (str(result.txts[0]), float(result.scores[0])) if result.txts else ("", 0.0)


@cache
def _load_engine() -> _Engine:
    require_ocr()
    try:
        return _Engine()
    except Exception as error:  # import errors, and the runtime's errors, which share no base class
        reason = str(error).strip().partition("\n")[0]
        raise OcrUnavailableError(f"the OCR package rapidocr cannot be loaded ({reason})") from error


def _orient_boxes(engine: _Engine, pixels: Any, boxes: FloatArray) -> FloatArray:
    """Return `boxes` with their corners reordered to start at the top left of the text as it is read."""
    widths, heights = _measure_boxes(boxes)
    if heights.sum() > widths.sum():
        boxes, widths = np.roll(boxes, -1, axis=1), heights
    sample = np.argsort(widths)[-_ORIENTATION_SAMPLE_SIZE:]

    def measure_confidence(candidate: FloatArray) -> float:
        return float(np.mean([engine.recognize_line(pixels, box)[1] for box in candidate[sample]]))

    flipped = np.roll(boxes, 2, axis=1)
    confidence = measure_confidence(boxes)
    return flipped if confidence < _UPRIGHT_CONFIDENCE and measure_confidence(flipped) > confidence else boxes


def _measure_boxes(boxes: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the lengths of the top edges and of the left edges of `boxes`."""
    return (
        np.linalg.norm(boxes[..., 1, :] - boxes[..., 0, :], axis=-1),
        np.linalg.norm(boxes[..., 3, :] - boxes[..., 0, :], axis=-1),
    )
