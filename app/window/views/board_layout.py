"""Where the cells of the board and of its islands lie in the scene."""

from collections.abc import Sequence
from math import floor

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QTransform

from app.window.state.sorting import Part
from pipeline.board import Cell, Spot
from pipeline.core.grid_layout import GridLayout
from pipeline.core.table import Group
from pipeline.puzzle import Puzzle

TAB_REACH_CELLS = 0.2
GROUP_GAP_CELLS = 1
LEAST_SHELF_CELLS = 8


class BoardLayout:
    """The scene is in board units, turned as the person has turned the board.

    A layout cell counts rows and columns from the main board's corner, before that turn, and goes on beyond it.
    """

    def __init__(self, puzzle: Puzzle) -> None:
        board = self._board = puzzle.board
        self._aspect = puzzle.cell_aspect
        self._origins = GridLayout(board).origins
        self.turned = QTransform().rotate(90 * board.turn)
        self.occupants = {self.cell_of(spot): piece_id for piece_id, spot in board.spots.items()}
        self.main = self.rect((0, 0), *board.grid)
        self.islands: dict[int, QRectF] = {}
        for spot in board.spots.values():
            if spot.island:
                self.islands[spot.island] = self.islands.get(spot.island, QRectF()) | self.rect(self.cell_of(spot))
        self._groups, self._filled = puzzle.groups, puzzle.constraints.filled
        self._shelved = self._shelve([group for group in puzzle.groups if not group.placed])
        bounds = QRectF(self.main)
        for rect in (*self.islands.values(), *map(self.group_rect, puzzle.groups)):
            bounds |= rect
        self.bounds = bounds.adjusted(-TAB_REACH_CELLS, -TAB_REACH_CELLS, TAB_REACH_CELLS, TAB_REACH_CELLS)

    def cell_of(self, spot: Spot) -> Cell:
        top, left = self._origins.get(spot.island, (0, 0))
        return top + spot.row, left + spot.col

    def cell_at(self, point: QPointF) -> Cell:
        unturned = self.turned.inverted()[0].map(point)
        return floor(unturned.y()), floor(unturned.x() / self._aspect)

    def is_on_main(self, cell: Cell) -> bool:
        row, col = cell
        return 0 <= row < self._board.grid.rows and 0 <= col < self._board.grid.cols

    def rect(self, cell: Cell, rows: int = 1, cols: int = 1) -> QRectF:
        row, col = cell
        return self.turned.mapRect(QRectF(col * self._aspect, row, cols * self._aspect, rows))

    def from_island(self, island: int) -> QTransform:
        top, left = self._origins.get(island, (0, 0))
        return QTransform.fromTranslate(left * self._aspect, top) * self.turned

    def region(self, spot: Spot) -> QRectF:
        """The part of the board that a first hint gives away."""
        if spot.island:
            return self.islands.get(spot.island, self.bounds)
        return self.rect(*Part.around((spot.row, spot.col), self._board.grid))

    def top_left_of(self, group: Group) -> Cell:
        return self._shelved.get(group.id, group.lattice.top_left)

    def group_rect(self, group: Group) -> QRectF:
        return self.rect(self.top_left_of(group), *group.lattice.extent)

    def from_group(self, group: Group, top_left: Cell | None = None) -> QTransform:
        """From the cells of its lattice, with its top-left bound where it lies or at another layout cell."""
        (row, col), (top, left) = top_left or self.top_left_of(group), group.lattice.top_left
        return QTransform(self._aspect, 0, 0, 1, (col - left) * self._aspect, row - top) * self.turned

    def group_at(self, cell: Cell) -> Group | None:
        """A cell that the person has marked open is no longer its group's."""
        for group in self._groups:
            (row, col), (top, left) = self.top_left_of(group), group.lattice.top_left
            if (cell[0] - row + top, cell[1] - col + left) in group.lattice.cells:
                return group if not group.placed or cell in self._filled else None
        return None

    def _shelve(self, groups: Sequence[Group]) -> dict[int, Cell]:
        """Groups that have no place lie in rows under everything else."""
        bottom = max([self._board.grid.rows, *(row + 1 for row, _ in self.occupants)]) if groups else 0
        width = max(self._board.grid.cols, LEAST_SHELF_CELLS)
        row, col, height, shelved = bottom + GROUP_GAP_CELLS if bottom else 0, 0, 0, {}
        for group in groups:
            rows, cols = group.lattice.extent
            if col and col + cols > width:
                row, col, height = row + height + GROUP_GAP_CELLS, 0, 0
            shelved[group.id] = row, col
            col, height = col + cols + GROUP_GAP_CELLS, max(height, rows)
        return shelved
