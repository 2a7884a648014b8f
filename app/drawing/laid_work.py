"""What has been laid since the table was photographed: it fades where it lay, and appears in the built work."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QTransform

from app.drawing import board_parts, palette
from app.drawing.scene import Placed
from app.drawing.table_scene import TableScene
from pipeline.guidance.patches import is_laid

FADE_OPACITY = 215  # of 255


def draw_laid_work(painter: QPainter, view: QTransform, table: TableScene, seen: Sequence[Placed]) -> None:
    puzzle = table.workspace.document.shown
    laid = puzzle.board.laid
    moved = [patch for patch in table.gaps.patches if is_laid(puzzle, patch)]
    painter.setPen(Qt.PenStyle.NoPen)
    for placed in seen:
        if (puzzle.same_as(placed.piece.id) or placed.piece.id) in laid:
            painter.setBrush(palette.faded(placed.sprite.ground, FADE_OPACITY))
            painter.drawPolygon(placed.outline(view))
    for carry in filter(None, map(table.carry_of, moved)):
        painter.setBrush(palette.faded(_ground_near(table, carry.start.boundingRect().center()), FADE_OPACITY))
        painter.drawPolygon(view.map(carry.start))
    for patch in moved:
        if (from_cells := table.from_cells(table.gaps.patches[patch])) is not None:
            board_parts.draw_group(painter, from_cells * view, patch, table.art.groups)
    for piece_id in laid & table.placed.keys() if puzzle.groups else ():
        _draw_in_place(painter, view, table, table.placed[piece_id])


def _ground_near(table: TableScene, point: QPointF) -> QColor:
    nearest = min(table.placed.values(), key=lambda placed: (placed.middle - point).manhattanLength(), default=None)
    return nearest.sprite.ground if nearest else palette.INK


def _draw_in_place(painter: QPainter, view: QTransform, table: TableScene, placed: Placed) -> None:
    puzzle = table.workspace.document.shown
    spot = puzzle.board.spots.get(placed.piece.id)
    if spot is None or spot.island or spot.row_col in puzzle.constraints.filled:
        return
    gap = table.gap_of(spot.row_col)
    if gap and (from_cells := table.from_cells(gap.group)) is not None:
        to_cells = table.art.pieces.pose(placed.sprite, spot) * QTransform.fromScale(1 / puzzle.cell_aspect, 1)
        placed._replace(pose=to_cells * from_cells).draw(painter, view)
