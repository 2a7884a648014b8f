"""The built work on the board: groups painted from their photos, and cells marked filled or open."""

from collections.abc import Collection

from PySide6.QtCore import QLineF, QPointF
from PySide6.QtGui import QColor, QPainter, QTransform

from app.drawing import badges, palette
from app.drawing.board_layout import BoardLayout
from app.drawing.group_art import GroupArt
from app.drawing.images import sharp_enough
from pipeline.board import SURE, Cell, beside
from pipeline.core.table import Group
from pipeline.puzzle import Puzzle

FILLED_OPACITY = 150  # of 255: the tint of a cell that is filled, but that no photo shows
LABEL_PX = 16


def draw_built(
    painter: QPainter, view: QTransform, cells: BoardLayout, puzzle: Puzzle, art: GroupArt, colours: palette.Colours
) -> None:
    for group in puzzle.groups:
        draw_group(painter, cells.from_group(group) * view, group, art)
    in_groups = {cell for group in puzzle.groups for cell in group.cells or ()}
    for cell, filled in puzzle.board.marks.items():
        if filled != (cell in in_groups):
            colour = palette.faded(palette.JOINED, FILLED_OPACITY) if filled else QColor(colours.empty_cell)
            painter.fillRect(view.mapRect(cells.rect(cell)), colour)


def draw_group(painter: QPainter, from_cells: QTransform, group: Group, art: GroupArt) -> None:
    if patch := art.patches.get(group.id):
        pose = patch.to_cells_of(group) * from_cells
        longest = max(pose.mapRect(patch.rect).size().toTuple()) * painter.device().devicePixelRatioF()
        painter.save()
        painter.setTransform(pose)
        painter.drawImage(patch.rect, sharp_enough(patch.pyramid, longest))
        painter.restore()


def draw_group_marks(painter: QPainter, view: QTransform, cells: BoardLayout, groups: Collection[Group]) -> None:
    """Each is edged as in the photo, or in the colour of doubt."""
    for group in groups:
        doubtful = not group.placed or group.confidence < SURE
        outline_group(
            painter, cells.from_group(group) * view, group, palette.DOUBTFUL if doubtful else palette.JOINED, 1
        )
    for group in groups:
        rect, text = view.mapRect(cells.group_rect(group)), "Place in doubt" if group.placed else "No place yet"
        if not group.placed or group.confidence < SURE:
            text = text if badges.label_width(text, LABEL_PX) < rect.width() + view.m11() else "?"
            badges.draw_label(
                painter, QPointF(rect.center().x(), rect.top() - 0.75 * LABEL_PX), text, palette.DOUBTFUL, LABEL_PX
            )


def outline_group(painter: QPainter, from_cells: QTransform, group: Group, colour: QColor, width: float) -> None:
    badges.draw_halo_lines(painter, [from_cells.map(line) for line in _rim(set(group.lattice.cells))], colour, width)


def _rim(cells: Collection[Cell]) -> list[QLineF]:
    lines = []
    for row, col in cells:
        corners = (col, row), (col + 1, row), (col + 1, row + 1), (col, row + 1), (col, row)
        lines += [
            QLineF(*corners[side], *corners[side + 1]) for side in range(4) if beside((row, col), side) not in cells
        ]
    return lines
