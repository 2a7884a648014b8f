"""Between numpy pixels and Qt images. These may be called on any thread."""

from collections.abc import Sequence

import cv2
import numpy as np
from PySide6.QtCore import QByteArray, QDataStream
from PySide6.QtGui import QImage, QPolygonF

from models.arrays import Pixels, Points

_FORMATS = {
    3: (QImage.Format.Format_RGB888, QImage.Format.Format_RGB32),
    4: (QImage.Format.Format_RGBA8888, QImage.Format.Format_ARGB32_Premultiplied),
}


def to_image(pixels: Pixels) -> QImage:
    """A copy, in the format that Qt draws fastest."""
    pixels = np.ascontiguousarray(pixels)
    height, width, channels = pixels.shape
    given, wanted = _FORMATS[channels]
    return QImage(pixels.data, width, height, pixels.strides[0], given).convertToFormat(wanted)


def to_pyramid(pixels: Pixels) -> list[QImage]:
    """Halved again and again, largest first, since Qt shrinks well only by about half."""
    levels = [pixels]
    while min(levels[-1].shape[:2]) > 64:
        levels.append(cv2.resize(levels[-1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    return [to_image(level) for level in levels]


def sharp_enough(pyramid: Sequence[QImage], longest_px: float) -> QImage:
    """The smallest image that is sharp at this size, or else the largest."""
    return next((image for image in reversed(pyramid) if max(image.width(), image.height()) >= longest_px), pyramid[0])


def to_pixels(image: QImage) -> Pixels:
    channels = 4 if image.hasAlphaChannel() else 3
    image = image.convertToFormat(_FORMATS[channels][0])
    lines = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), image.bytesPerLine())
    return lines[:, : image.width() * channels].reshape(image.height(), image.width(), channels).copy()


def to_polygon(points: Points) -> QPolygonF:
    """Through Qt's stored form, since making a QPointF of each point takes ten times as long."""
    polygon = QPolygonF()
    stored = QByteArray(len(points).to_bytes(4, "big") + points.astype(">f8").tobytes())
    QDataStream(stored) >> polygon
    return polygon
