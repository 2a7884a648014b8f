"""The table and the board as the page draws them: images, and the marks that lie over them."""

from typing import Literal
from urllib.parse import quote

from msgspec import Struct
from PySide6.QtCore import QPoint, QPointF, QRectF, QSize
from PySide6.QtGui import QColor, QImage, QPainter, QPolygonF, QTransform

from app.drawing import badges, board_parts, palette
from app.drawing.board_scene import BoardScene
from app.drawing.portraits import in_place, portrait
from app.drawing.scene import draw_pieces
from app.drawing.table_scene import TableScene
from app.phone.cards import Card

PHOTO_PX = {"small": 640, "large": 3200}
BOARD_PX = 2560  # at most
CELL_PX = 200  # at most
CLOSE_UP_PX = 360
CLOSE_UP_ROWS = 2.4
SCALE = 100  # page units to one of a scene's, which are too coarse for a browser's layout
COLOURS = palette.DARK  # the page's viewer is dark in either theme

Rect = tuple[float, float, float, float]  # x, y, width, height
MarkKind = Literal["piece", "gap", "region", "doubt"]


class Picture(Struct):
    rect: Rect
    url: str
    sharp: str = ""  # for when it is shown larger than a small photo


class Mark(Struct):
    kind: MarkKind
    points: list[tuple[float, float]]


class PageScene(Struct):
    bounds: Rect
    pictures: list[Picture]
    marks: list[Mark]


def table_on_page(table: TableScene) -> PageScene | None:
    if not table.frames:
        return None
    pictures = []
    for index, frame in table.frames.items():
        url = f"photo/{quote(table.workspace.document.shown.photos[index].id, safe='')}"
        pictures.append(Picture(_rect(frame), f"{url}/small", f"{url}/large"))
    marks = []
    if piece := table.ringed_piece:
        marks.append(_mark("piece", piece.pose.map(piece.sprite.outline)))
    if gap := table.gap:
        marks.append(_mark("gap", table.outline_of(gap)))
    return PageScene(_rect(table.bounds), pictures, marks)


def board_on_page(board: BoardScene, card: Card | None, url: str) -> PageScene | None:
    puzzle = board.workspace.document.shown
    cells = board.cells
    if not (puzzle.board.grid.rows or puzzle.board.spots or puzzle.groups):
        return None
    doubtful = (puzzle.board.spots[piece_id] for piece_id in board.placed if board.is_in_doubt(piece_id))
    marks = [_mark("doubt", QPolygonF(cells.spot_rect(spot))) for spot in doubtful]
    if card and card.region:
        marks.append(_mark("region", QPolygonF(cells.region(card.region))))
    elif card and card.spot and card.sprite:
        marks.append(_mark("piece", board.placed_at(card.sprite, card.spot).pose.map(card.sprite.outline)))
    elif cell := board.workspace.selection.cell:
        marks.append(_mark("gap", QPolygonF(cells.rect(cell))))
    return PageScene(_rect(cells.bounds), [Picture(_rect(cells.bounds), url)], marks)


def board_image(board: BoardScene) -> QImage:
    bounds = board.cells.bounds
    scale = min(BOARD_PX / max(bounds.width(), bounds.height()), CELL_PX)
    image = _ground((bounds.size() * scale).toSize())
    view = QTransform(scale, 0, 0, scale, -bounds.x() * scale, -bounds.y() * scale)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        board_parts.draw_ground(painter, view, board.cells, COLOURS)
        board.draw_under_pieces(painter, view, COLOURS)
        draw_pieces(painter, view, board.placed.values())
        for piece_id in board.workspace.document.shown.board.laid & board.placed.keys():
            corner = view.map(board.placed[piece_id].middle) - QPointF(0.25, 0.25) * scale
            badges.draw_sign(painter, corner, "check", palette.LAID, round(0.3 * scale))
    return image


def close_up(board: BoardScene, card: Card) -> QImage | None:
    """The piece turned into its surroundings, or alone while its place is hidden or unknown."""
    if not card.sprite:
        return None
    size = QSize(CLOSE_UP_PX, CLOSE_UP_PX)
    if card.spot:
        pixmap = in_place(board, card.sprite, card.spot, size, CLOSE_UP_ROWS, palette.SELECTED, COLOURS, ratio=1)
    else:
        pixmap = portrait(card.sprite, CLOSE_UP_PX, ratio=1)
    image = _ground(size)
    margin = 0 if card.spot else CLOSE_UP_PX / 12
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        frame = QRectF(QPoint(), size).adjusted(margin, margin, -margin, -margin)
        painter.drawPixmap(frame, pixmap, QRectF(pixmap.rect()))
    return image


def _ground(size: QSize) -> QImage:
    image = QImage(size, QImage.Format.Format_RGB32)
    image.fill(QColor(COLOURS.canvas))
    return image


def _rect(rect: QRectF) -> Rect:
    return rect.x() * SCALE, rect.y() * SCALE, rect.width() * SCALE, rect.height() * SCALE


def _mark(kind: MarkKind, outline: QPolygonF) -> Mark:
    return Mark(kind, [(round(point.x() * SCALE, 2), round(point.y() * SCALE, 2)) for point in outline.toList()])
