"""The table and the board as the page draws them: images, and the marks that lie over them."""

from typing import Literal

from msgspec import Struct
from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPolygonF, QTransform

from app.drawing import cards, palette
from app.drawing.board_scene import BoardScene
from app.drawing.cards import Card
from app.drawing.laid_work import draw_laid_work
from app.drawing.sets import draw_sets, draw_zone_key
from app.drawing.table_scene import TableScene
from app.phone.cards import photo_url
from app.state.display import Overlay
from app.state.solver import has_board

PHOTO_PX = {"small": 640, "large": 3200}
BOARD_PX = 2560  # at most
CELL_PX = 200  # at most
CLOSE_UP_PX = 360
CLOSE_UP_GAP_PX = 12
LAYER_PX = 2400  # along the table
SCALE = 100  # page units to one of a scene's, which are too coarse for a browser's layout
COLOURS = palette.DARK  # the page's viewer is dark in either theme

Rect = tuple[float, float, float, float]  # x, y, width, height
MarkKind = Literal["piece", "gap", "region", "doubt", "laid", "up", "rival"]


class Picture(Struct):
    rect: Rect
    url: str
    sharp: str = ""  # for when it is shown larger than a small photo
    turn: int = 0  # degrees clockwise, after which it fills `rect`


class Mark(Struct):
    kind: MarkKind
    points: list[tuple[float, float]]
    label: str = ""


class PageScene(Struct):
    bounds: Rect
    pictures: list[Picture]
    marks: list[Mark]


def table_on_page(table: TableScene, layer_url: str) -> PageScene | None:
    if not table.frames:
        return None
    pictures = []
    for index, frame in table.frames.items():
        url = photo_url(table.workspace.document.shown.photos[index])
        pictures.append(Picture(_rect(frame), f"{url}/small", f"{url}/large", 90 * table.workspace.display.table_turn))
    if _has_layer(table):
        pictures.append(Picture(_rect(table.bounds), layer_url))
    marks = []
    if carry := table.carry:
        marks.append(_mark("piece", carry.start))
        marks += [] if carry.end is None else [_mark("gap", carry.end)]
    if piece := table.ringed_piece:
        marks.append(_mark("piece", piece.pose.map(piece.sprite.outline)))
    if gap := table.gap:
        marks.append(_mark("gap", table.outline_of(gap)))
    marks += [_mark("up", arrow) for arrow in table.pointing_arrows()]
    return PageScene(_rect(table.bounds), pictures, marks)


def table_layer(table: TableScene) -> QImage:
    """All that is drawn over the photos, but for the marks of what is picked."""
    size, view = _fitted(table.bounds, LAYER_PX / max(table.bounds.width(), table.bounds.height()))
    image = QImage(size, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    seen = list(table.placed.values())
    with QPainter(image) as painter:
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        draw_laid_work(painter, view, table, seen)
        draw_sets(painter, view, table, seen)
        table.draw_overlays(painter, view, seen)
    return image


def _has_layer(table: TableScene) -> bool:
    board = table.workspace.document.shown.board
    display = table.workspace.display
    has_overlays = display.sets or display.is_all or display.lit_cells or Overlay.ROTATION in display.overlays
    return bool(board.laid or board.marks or has_overlays)


def board_on_page(board: BoardScene, card: Card | None, url: str) -> PageScene | None:
    puzzle = board.workspace.document.shown
    cells = board.cells
    if not (has_board(puzzle) or puzzle.layout.groups):
        return None
    marks = [_mark("doubt", _doubt_outline(board, i)) for i in board.placed if board.is_in_doubt(i)]
    if board.is_mostly_picture:  # the image's own outlines are too thin to see at a phone's size
        marks += [_mark("laid", placed.pose.map(placed.sprite.outline)) for placed in board.placed.values()]
    for rank, option in board.workspace.hand.rivals.items():
        marks.append(_mark("rival", QPolygonF(cells.site_rect(option.site)), f"{rank + 1}?"))
    if card and card.region:
        marks.append(_mark("region", QPolygonF(cells.region(*card.region))))
    elif card and card.spot and card.sprite:
        marks.append(_mark("piece", board.placed_at(card.sprite, card.spot).pose.map(card.sprite.outline)))
        marks.append(
            _mark("up", board.placed_at(card.sprite, card.spot).pose.map(board.up_arrow(card.sprite, card.spot)))
        )
    elif hole := board.workspace.selection.hole:
        marks.append(_mark("gap", cells.ring(hole.outline)))
    elif (group := board.workspace.selection.group) and group in puzzle.layout.groups:
        marks.append(_mark("region", QPolygonF(cells.group_rect(group))))
    elif cell := board.workspace.selection.cell:
        marks.append(_mark("gap", QPolygonF(cells.rect(cell))))
    return PageScene(_rect(cells.bounds), [Picture(_rect(cells.bounds), url)], marks)


def _doubt_outline(board: BoardScene, piece_id: int) -> QPolygonF:
    layout = board.cells.layout
    placed = board.placed[piece_id]
    if layout.has_cells:
        return QPolygonF(board.cells.site_rect(layout.sites[piece_id]))
    return placed.pose.map(placed.sprite.rough_outline)


def board_image(board: BoardScene) -> QImage:
    bounds = board.cells.bounds
    size, view = _fitted(bounds, min(BOARD_PX / max(bounds.width(), bounds.height()), CELL_PX))
    image = _ground(size)
    seen = list(board.placed.values())
    with QPainter(image) as painter:
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        board.draw(painter, view, seen, COLOURS)
        draw_zone_key(painter, view, board)
        board.draw_overlays(painter, view, seen)
    return image


def close_up(board: BoardScene, card: Card) -> QImage | None:
    """The card's pictures, side by side."""
    count = len(card.captions)
    if not count:
        return None
    step = CLOSE_UP_PX + CLOSE_UP_GAP_PX
    image = _ground(QSize(count * step - CLOSE_UP_GAP_PX, CLOSE_UP_PX))
    with QPainter(image) as painter:
        for index in range(count):
            cards.draw_picture(painter, QRectF(index * step, 0, CLOSE_UP_PX, CLOSE_UP_PX), card, index, board, COLOURS)
    return image


def _fitted(bounds: QRectF, scale: float) -> tuple[QSize, QTransform]:
    return (bounds.size() * scale).toSize(), QTransform(scale, 0, 0, scale, -bounds.x() * scale, -bounds.y() * scale)


def _ground(size: QSize) -> QImage:
    image = QImage(size, QImage.Format.Format_RGB32)
    image.fill(QColor(COLOURS.canvas))
    return image


def _rect(rect: QRectF) -> Rect:
    return rect.x() * SCALE, rect.y() * SCALE, rect.width() * SCALE, rect.height() * SCALE


def _mark(kind: MarkKind, outline: QPolygonF, label: str = "") -> Mark:
    points = [(round(point.x() * SCALE, 2), round(point.y() * SCALE, 2)) for point in outline.toList()]
    return Mark(kind, points, label)
