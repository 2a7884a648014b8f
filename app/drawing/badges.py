"""Small signs that keep their size at any zoom. Each is painted once and then stamped."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QFont, QFontMetricsF, QImage, QPainter, QPen, QPixmap, QPolygonF, QTransform

from app.drawing import palette
from app.drawing.icons import draw_icon

RING_SIZES = 0.95  # the radius of a ring, in piece sizes
LEAST_RING_PX = 20
ARROWHEAD_PX = 12
LEAST_SIGN_PX = 7
CELL_SIGN = 0.45  # of a cell's width
WHITE = QColor("white")
UP_ARROW = QPolygonF(  # for a piece of size 1, from its middle; it stays well inside the body
    [QPointF(x, y) for x, y in ((0, -0.36), (0.15, -0.13), (0.04, -0.13), (0.04, 0.14))]
    + [QPointF(x, y) for x, y in ((-0.04, 0.14), (-0.04, -0.13), (-0.15, -0.13))]
)


def up_arrow(middle: QPointF, size: float, rotation: float) -> QPolygonF:
    """It points at the top of something that is upright once turned `rotation` degrees clockwise."""
    return QTransform().translate(middle.x(), middle.y()).rotate(-rotation).scale(size, size).map(UP_ARROW)


def draw_up_arrows(painter: QPainter, arrows: Iterable[QPolygonF]) -> None:
    painter.setPen(QPen(palette.INK, 1))
    painter.setBrush(WHITE)
    for arrow in arrows:
        painter.drawPolygon(arrow)
    painter.setBrush(Qt.BrushStyle.NoBrush)


def draw_cell_marks(painter: QPainter, outlines: Iterable[QPolygonF], colour: QColor, icon: str) -> None:
    """The icon tells one kind from another without colour."""
    for outline in outlines:
        box = outline.boundingRect()
        painter.setPen(QPen(colour, max(1, box.width() / 24)))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawPolygon(outline)
        draw_sign(painter, box.center(), icon, colour, max(LEAST_SIGN_PX, round(CELL_SIGN * box.width())))


def draw_label(painter: QPainter, middle: QPointF, text: str, colour: QColor = palette.INK, height: int = 16) -> None:
    _stamp(painter, middle, _paint_label, label_width(text, height), height, text, colour.rgba())


def draw_sign(painter: QPainter, middle: QPointF, icon: str, colour: QColor, size: int) -> None:
    _stamp(painter, middle, _paint_sign, size, size, icon, colour.rgba())


def draw_halo(painter: QPainter, line: QPolygonF, colour: QColor, width: float = 2.5, closed: bool = True) -> None:
    """A line with a dark rim, which shows on any ground."""
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for pen in (_pen(palette.INK, width + 2), _pen(colour, width)):
        painter.setPen(pen)
        painter.drawPolygon(line) if closed else painter.drawPolyline(line)


def draw_halo_lines(painter: QPainter, lines: Sequence[QLineF], colour: QColor, width: float) -> None:
    for pen in (_pen(palette.INK, width + 2), _pen(colour, width)):
        painter.setPen(pen)
        painter.drawLines(lines)


def draw_box(painter: QPainter, rect: QRectF) -> None:
    painter.fillRect(rect, palette.faded(palette.SELECTED, 40))
    draw_halo(painter, QPolygonF(rect), palette.SELECTED, 1.5)


def ring_radius(piece_px: float) -> float:
    """Clear of a piece of this size, and never a speck."""
    return max(RING_SIZES * piece_px, LEAST_RING_PX)


def draw_ring(painter: QPainter, middle: QPointF, piece_px: float, colour: QColor) -> float:
    """Returns its radius."""
    radius = ring_radius(piece_px)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for pen in (_pen(palette.INK, 5), _pen(colour, 3)):
        painter.setPen(pen)
        painter.drawEllipse(middle, radius, radius)
    return radius


def draw_arrow(painter: QPainter, start: QPointF, end: QPointF, clear: tuple[float, float], colour: QColor) -> None:
    """It keeps `clear` pixels from its start and from its end, and is left out where that leaves no room."""
    line = QLineF(start, end)
    if line.length() > sum(clear) + ARROWHEAD_PX:
        tail = line.pointAt(clear[0] / line.length())
        tip = line.pointAt(1 - clear[1] / line.length())
        barbs = [QLineF.fromPolar(ARROWHEAD_PX, line.angle() + angle).translated(tip) for angle in (150, -150)]
        draw_halo_lines(painter, [QLineF(tail, tip), *barbs], colour, 3)


@cache
def hatching(spacing: int, rgb: int) -> QBrush:
    """Dark and bright stripes, which show on any picture and without colour."""
    tile = QImage(spacing, spacing, QImage.Format.Format_ARGB32_Premultiplied)
    tile.fill(Qt.GlobalColor.transparent)
    for x in range(spacing):
        tile.setPixelColor(x, spacing - 1 - x, QColor(rgb))
        tile.setPixelColor(x, -x % spacing, QColor(40, 25, 0, 150))
    return QBrush(tile)


def _stamp(
    painter: QPainter, middle: QPointF, paint: Callable[..., None], width: int, height: int, *of: object
) -> None:
    pixmap = _painted(paint, width, height, painter.device().devicePixelRatioF(), of)
    painter.drawPixmap(round(middle.x() - width / 2), round(middle.y() - height / 2), pixmap)


@lru_cache(maxsize=4000)
def _painted(paint: Callable[..., None], width: int, height: int, ratio: float, of: tuple[object, ...]) -> QPixmap:
    pixmap = QPixmap(round(width * ratio), round(height * ratio))
    pixmap.setDevicePixelRatio(ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        paint(painter, QRectF(0, 0, width, height), *of)
    return pixmap


def _paint_label(painter: QPainter, rect: QRectF, text: str, rgba: int) -> None:
    colour = QColor.fromRgba(rgba)
    painter.setBrush(colour)
    painter.drawRoundedRect(rect, rect.height() / 2, rect.height() / 2)
    painter.setPen(_ink_on(colour))
    painter.setFont(font(round(0.66 * rect.height()), bold=True))
    painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, text)


def _paint_sign(painter: QPainter, rect: QRectF, icon: str, rgba: int) -> None:
    colour = QColor.fromRgba(rgba)
    inset = rect.width() / 6
    painter.setBrush(colour)
    painter.drawEllipse(rect)
    draw_icon(painter, icon, rect.adjusted(inset, inset, -inset, -inset), _ink_on(colour).name(), weight=2.6)


@lru_cache(maxsize=4000)
def label_width(text: str, height: int) -> int:
    return max(height, round(QFontMetricsF(font(round(0.66 * height), bold=True)).horizontalAdvance(text) + height / 2))


def _ink_on(colour: QColor) -> QColor:
    return QColor(palette.INK.rgb()) if colour.lightness() > 110 else WHITE


def font(pixels: int, bold: bool = False) -> QFont:
    result = QFont()
    result.setPixelSize(pixels)
    result.setBold(bold)
    return result


def _pen(colour: QColor, width: float) -> QPen:
    return QPen(colour, width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)
