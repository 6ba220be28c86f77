"""Converts rendered pages to Qt images and draws them."""

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from pressmark.readers.source_files import PageImage

_BORDER_COLOR = QColor(128, 128, 128, 110)


def convert_to_qimage(page: PageImage) -> QImage:
    """Return a copy of `page` that owns its pixels. Worker threads may call this."""
    image = QImage(page.pixels, page.width, page.height, 3 * page.width, QImage.Format.Format_RGB888)
    return image.convertToFormat(QImage.Format.Format_RGB32)


def draw_fitted_image(painter: QPainter, image: QImage, bounds: QRect) -> None:
    """Draw `image` with a border, scaled to fit `bounds` and centred in them."""
    target = QRectF(bounds.topLeft(), image.size().scaled(bounds.size(), Qt.AspectRatioMode.KeepAspectRatio))
    target.moveCenter(QRectF(bounds).center())
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawImage(target, image)
    painter.setPen(_BORDER_COLOR)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(target)
