"""Joins the text boxes that OCR finds on a page into text in reading order, by recursive XY-cut."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from pressmark.numeric.array_types import FloatArray, IntArray

_PARAGRAPH_SPACING = 1.5  # relative to the median line spacing
_LINE_END_HYPHEN = re.compile(r"(?<=[^\W\d_])[-¬]\n(?=[^\W\d_])")


def join_text_boxes(texts: Sequence[str], boxes: FloatArray) -> str:
    """Return `texts` with a newline between lines and an empty line between paragraphs.

    `boxes` has the shape (len(texts), 4, 2): the corners of each text, clockwise from its top left as it is read.
    """
    if not texts:
        return ""
    # Rotate the page so that its lines are horizontal.
    direction = (boxes[:, 1] - boxes[:, 0]).sum(axis=0)
    cosine, sine = direction / (np.linalg.norm(direction) or 1)
    xs, ys = (boxes @ np.array([[cosine, -sine], [sine, cosine]])).transpose(2, 0, 1)
    centres, heights = ys.mean(axis=1), np.linalg.norm(boxes[:, 3] - boxes[:, 0], axis=1)
    # The detector pads its boxes, so those of adjacent lines and words overlap.
    x_ranges = np.stack([xs.min(axis=1) + heights / 4, xs.max(axis=1) - heights / 4], axis=1)
    y_ranges = np.stack([centres - heights / 4, centres + heights / 4], axis=1)
    order = _cut_page(x_ranges, y_ranges)

    steps = np.diff(centres[order])
    is_same_line = np.abs(steps) < np.median(heights) / 2
    line_steps = steps[~is_same_line & (steps > 0)]
    max_line_step = _PARAGRAPH_SPACING * np.median(line_steps) if len(line_steps) else np.inf
    separators = np.where(is_same_line, " ", np.where(steps > max_line_step, "\n\n", "\n")).tolist()
    text = "".join(texts[index] + separator for index, separator in zip(order, [*separators, ""], strict=True))
    return _LINE_END_HYPHEN.sub(lambda match: "" if text[match.end()].islower() else "-", text)


def _cut_page(x_ranges: FloatArray, y_ranges: FloatArray) -> list[int]:
    """Return the box indices in reading order. A region is split into columns, or else at its widest vertical gap."""
    order: list[int] = []
    stack: list[IntArray] = [np.arange(len(x_ranges))]
    while stack:
        indices = stack.pop()
        by_x, x_gaps = _find_gaps(x_ranges, indices)
        by_y, y_gaps = _find_gaps(y_ranges, indices)
        if (x_gaps > 0).any():
            bounds = [0, *(np.flatnonzero(x_gaps > 0) + 1), len(indices)]
            stack += reversed([by_x[start:end] for start, end in pairwise(bounds)])
        elif (y_gaps > 0).any():
            stack += reversed(np.split(by_y, [int(y_gaps.argmax()) + 1]))
        else:
            order += (by_x if np.ptp(y_ranges[indices, 0]) < np.diff(y_ranges[indices]).max() else by_y).tolist()
    return order


def _find_gaps(ranges: FloatArray, indices: IntArray) -> tuple[IntArray, FloatArray]:
    """Return `indices` sorted by the start of their range, and the empty space before each one but the first."""
    indices = indices[np.argsort(ranges[indices, 0], kind="stable")]
    return indices, ranges[indices[1:], 0] - np.maximum.accumulate(ranges[indices, 1])[:-1]
