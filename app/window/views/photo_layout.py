"""Where the photos of the table lie in the scene. Each is 1 along its longer side."""

from collections.abc import Mapping

from PySide6.QtCore import QPointF, QRectF, QSizeF

from pipeline.core.table import Photo

GAP = 0.08


def lay_out(photos: Mapping[int, Photo], room: QSizeF) -> dict[int, QRectF]:
    """By index, in as many columns as shows them largest."""
    sizes = {index: QSizeF(*photo.size) / max(photo.size) for index, photo in photos.items()}
    width, height = (max((size.toTuple()[axis] for size in sizes.values()), default=1) + GAP for axis in (0, 1))
    count = len(sizes)
    cols = max(
        range(1, count + 2),
        key=lambda n: min(room.width() / (n * width), room.height() / (-(-count // n) * height or 1)),
    )
    return {
        index: QRectF(QPointF(n % cols * width, n // cols * height), size)
        for n, (index, size) in enumerate(sizes.items())
    }
