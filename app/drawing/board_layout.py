"""The puzzle's layout in Qt's rectangles and transforms."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QTransform

from app.state.display import Reveal
from pipeline.board import Cell, Spot
from pipeline.core.table import Group
from pipeline.guidance.sets import Part
from pipeline.puzzle import Puzzle

TAB_REACH_CELLS = 0.2


class BoardLayout:
    """The scene is in board units, turned as the person has turned the board. Cells are counted before that."""

    def __init__(self, puzzle: Puzzle) -> None:
        board = puzzle.board
        self.layout = puzzle.layout
        self.turned = QTransform().rotate(90 * board.turn)
        self.occupants = {self.layout.cell_of(spot): piece_id for piece_id, spot in board.spots.items()}
        self.main = self.rect((0, 0), *board.grid)
        self.islands: dict[int, QRectF] = {}
        for spot in board.spots.values():
            if spot.island:
                self.islands[spot.island] = self.islands.get(spot.island, QRectF()) | self.spot_rect(spot)
        bounds = QRectF(self.main)
        for rect in (*self.islands.values(), *map(self.group_rect, puzzle.groups)):
            bounds |= rect
        self.bounds = bounds.adjusted(-TAB_REACH_CELLS, -TAB_REACH_CELLS, TAB_REACH_CELLS, TAB_REACH_CELLS)

    def cell_at(self, point: QPointF) -> Cell:
        unturned = self.turned.inverted()[0].map(point)
        return self.layout.cell_at(unturned.x(), unturned.y())

    def is_on_main(self, cell: Cell) -> bool:
        return self.layout.board.grid.holds(*cell)

    def rect(self, top_left: Cell, rows: int = 1, cols: int = 1) -> QRectF:
        return self.turned.mapRect(self._area(top_left, rows, cols))

    def spot_rect(self, spot: Spot) -> QRectF:
        return self.rect(self.layout.cell_of(spot))

    def group_rect(self, group: Group) -> QRectF:
        return self.rect(self.layout.top_left_of(group), *group.lattice.extent)

    def region(self, spot: Spot, revealed: Reveal = Reveal.REGION) -> QRectF:
        """The part of the board that a hint gives away."""
        if spot.island:
            return self.islands.get(spot.island, self.bounds)
        zone = Part.around(spot.row_col, self.layout.board.grid)
        return self.rect(*(zone.narrowed(spot.row_col) if revealed is Reveal.NEARBY else zone))

    def from_island(self, island: int) -> QTransform:
        corner = self._area(self.layout.origins.get(island, (0, 0)))
        return QTransform.fromTranslate(corner.x(), corner.y()) * self.turned

    def from_group(self, group: Group, top_left: Cell | None = None) -> QTransform:
        """From the cells of its lattice, with its top-left bound where it lies or at another cell."""
        top, left = group.lattice.top_left
        corner = self._area(top_left or self.layout.top_left_of(group))
        to_corner = QTransform(corner.width(), 0, 0, corner.height(), corner.x(), corner.y())
        return QTransform.fromTranslate(-left, -top) * to_corner * self.turned

    def group_at(self, cell: Cell) -> Group | None:
        """A cell that the person has marked open is no longer its group's."""
        for group in self.layout.groups:
            if cell in group.lattice.moved(self.layout.top_left_of(group)).cells:
                return group if not group.placed or cell in self.layout.filled else None
        return None

    def _area(self, top_left: Cell, rows: int = 1, cols: int = 1) -> QRectF:
        left, top, right, bottom = self.layout.area(top_left, rows, cols)
        return QRectF(left, top, right - left, bottom - top)
