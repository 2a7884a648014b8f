"""Small pictures of one piece: alone, or tried among its neighbours."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPixmap, QTransform

from app.drawing.board_scene import BoardScene
from app.drawing.palette import Colours
from app.drawing.piece_art import Sprite
from pipeline.core.layout import Site
from pipeline.piece import Piece

PICTURE_OPACITY = 0.6


def centred(piece: Piece, rect: QRectF, degrees: float) -> QTransform:
    """Fits the piece into `rect`, turned clockwise from how it lies in its photo."""
    turned = QTransform().rotate(degrees)
    points = piece.outline @ [[turned.m11(), turned.m12()], [turned.m21(), turned.m22()]]
    bounds = QRectF(QPointF(*points.min(axis=0)), QPointF(*points.max(axis=0)))
    scale = min(rect.width() / bounds.width(), rect.height() / bounds.height())
    shift = rect.center() - bounds.center() * scale
    return turned * QTransform(scale, 0, 0, scale, shift.x(), shift.y())


def portrait(sprite: Sprite | None, px: int, ratio: float) -> QPixmap:
    pixmap = _blank(QSize(px, px), ratio)
    if sprite:
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.setTransform(centred(sprite.piece, QRectF(1, 1, px - 2, px - 2), -sprite.piece.tilt))
            sprite.draw(painter, 0.7 * px * ratio)
    return pixmap


def in_place(
    board: BoardScene,
    sprite: Sprite,
    site: Site,
    size: QSize,
    rows: float,
    line: QColor,
    colours: Colours,
    ratio: float,
) -> QPixmap:
    """Outlined in `line`, in a picture that is `rows` cells high. Cells without a piece show the box's, if any."""
    pixmap = _blank(size, ratio)
    frame = QRectF(QPointF(), size)
    tried = board.placed_at(sprite, site)
    scale = size.height() / rows
    shift = frame.center() - tried.middle * scale
    view = QTransform(scale, 0, 0, scale, shift.x(), shift.y())
    replaced = board.cells.layout.occupant(site)
    with QPainter(pixmap) as painter:
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        rounded = QPainterPath()
        rounded.addRoundedRect(frame, 5, 5)
        painter.setClipPath(rounded)
        painter.fillRect(frame, QColor(colours.empty_cell))
        board.draw_under_pieces(painter, view, colours, PICTURE_OPACITY)
        for placed in board.pieces_in(frame, view):
            if placed.piece.id not in (replaced, sprite.piece.id):
                placed.draw(painter, view)
        tried.draw(painter, view)
        painter.setPen(QPen(line, max(1.2, scale / 35)))
        painter.drawPolygon(tried.outline(view))
    return pixmap


def _blank(size: QSize, ratio: float) -> QPixmap:
    pixmap = QPixmap(size * ratio)
    pixmap.setDevicePixelRatio(ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    return pixmap
