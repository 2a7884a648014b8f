"""Sorting: each loose piece tinted and lettered by its set, and the key to the zones on the board."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPolygonF, QTransform

from app.drawing import badges, palette
from app.drawing.board_scene import BoardScene
from app.drawing.scene import Placed
from app.drawing.table_scene import TableScene

TINT_OPACITY = 170  # of 255
KEY_OPACITY = 45  # of 255
LETTER_SIZES = 0.55  # a letter's height, in piece sizes
LEAST_LETTER_PX = 11
LETTERED_PX = 12  # smaller pieces have no room for one
MOST_LETTER_PX = 40
KEY_LETTER = 0.28  # of a zone's shorter side


def draw_sets(painter: QPainter, view: QTransform, table: TableScene, seen: Sequence[Placed]) -> None:
    """All of them, or only the one that is chosen."""
    puzzle = table.workspace.document.shown
    display = table.workspace.display
    for each, colour in zip(display.sets, palette.SETS, strict=False):
        if display.pile not in (None, each):
            continue
        loose = each.ids - puzzle.board.laid
        members = [placed for placed in seen if (puzzle.same_as(placed.piece.id) or placed.piece.id) in loose]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)  # for speed
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(palette.faded(colour, TINT_OPACITY))
        for placed in members:
            painter.drawPolygon(placed.outline(view))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for placed in members:
            if (px := placed.size * view.m11()) >= LETTERED_PX:
                height = round(min(max(LETTER_SIZES * px, LEAST_LETTER_PX), MOST_LETTER_PX))
                badges.draw_label(painter, view.map(placed.middle), each.letter, colour, height)


def draw_zone_key(painter: QPainter, view: QTransform, board: BoardScene) -> None:
    display = board.workspace.display
    for each, colour in zip(display.sets, palette.SETS, strict=False):
        if each.part and display.pile in (None, each):
            rect = view.mapRect(board.cells.rect(*each.part)).adjusted(2, 2, -2, -2)
            badges.draw_halo(painter, QPolygonF(rect), colour, max(2, rect.width() / 80))
            if display.pile is None:  # or they would hide the zone that is being laid
                painter.fillRect(rect, palette.faded(colour, KEY_OPACITY))
                height = round(KEY_LETTER * min(rect.width(), rect.height(), painter.device().height() / 3))
                badges.draw_label(painter, rect.center(), each.letter, colour, max(height, LEAST_LETTER_PX))
