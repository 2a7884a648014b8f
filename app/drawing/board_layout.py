"""The puzzle's layout in Qt's rectangles and transforms."""

from functools import cached_property

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPolygonF, QTransform

from app.drawing.images import to_polygon
from app.state.display import Reveal
from models.arrays import Points
from pipeline.board import Cell
from pipeline.core.free_layout import FreeLayout
from pipeline.core.layout import Area, Site
from pipeline.core.table import Group
from pipeline.guidance.sets import Part
from pipeline.puzzle import Puzzle

TAB_REACH_CELLS = 0.2


class BoardLayout:
    """The scene is in board units, turned as the person has turned the board. Cells are counted before that."""

    def __init__(self, puzzle: Puzzle) -> None:
        board = puzzle.board
        self.layout = layout = puzzle.layout
        self.grid = puzzle.grid_layout  # for the built work, which only a grid has
        self.turned = QTransform().rotate(90 * board.turn)
        self.occupants = {layout.cell_of(spot): piece_id for piece_id, spot in board.spots.items()}
        self.main = self.area_rect(layout.frame)
        self.islands = {island: self.area_rect(area) for island, area in layout.islands.items()}
        bounds = QRectF(self.main)
        for rect in (*self.islands.values(), *map(self.group_rect, layout.groups)):
            bounds |= rect
        self.bounds = bounds.adjusted(-TAB_REACH_CELLS, -TAB_REACH_CELLS, TAB_REACH_CELLS, TAB_REACH_CELLS)

    @cached_property
    def edge(self) -> QPolygonF:
        """Round the main board, which in a free cut may be round or shaped."""
        return self.ring(self.layout.edge) if isinstance(self.layout, FreeLayout) else QPolygonF(self.main)

    def ring(self, points: Points) -> QPolygonF:
        return self.turned.map(to_polygon(points))

    def unturned(self, point: QPointF) -> tuple[float, float]:
        """In board units."""
        at = self.turned.inverted()[0].map(point)
        return at.x(), at.y()

    def cell_at(self, point: QPointF) -> Cell:
        return self.layout.cell_at(*self.unturned(point))

    def is_on_main(self, cell: Cell) -> bool:
        return self.layout.ruling.holds(*cell)

    def rect(self, top_left: Cell, rows: int = 1, cols: int = 1) -> QRectF:
        return self.area_rect(self.layout.area(top_left, rows, cols))

    def site_rect(self, site: Site) -> QRectF:
        return self.area_rect(self.layout.site_area(site))

    def group_rect(self, group: Group) -> QRectF:
        return self.rect(self.grid.top_left_of(group), *group.lattice.extent)

    def region(self, site: Site, revealed: Reveal = Reveal.REGION) -> QRectF:
        """The part of the board that a hint gives away."""
        if site.island:
            return self.islands.get(site.island, self.bounds)
        cell = self.layout.cell_of(site)
        zone = Part.around(cell, self.layout.ruling)
        return self.rect(*(zone.narrowed(cell) if revealed is Reveal.NEARBY else zone))

    def from_island(self, island: int) -> QTransform:
        return QTransform.fromTranslate(*self.layout.offset(island)) * self.turned

    def from_group(self, group: Group, top_left: Cell | None = None) -> QTransform:
        """From the cells of its lattice, with its top-left bound where it lies or at another cell."""
        top, left = group.lattice.top_left
        corner = _rect(self.grid.area(top_left or self.grid.top_left_of(group)))
        to_corner = QTransform(corner.width(), 0, 0, corner.height(), corner.x(), corner.y())
        return QTransform.fromTranslate(-left, -top) * to_corner * self.turned

    def group_at(self, cell: Cell) -> Group | None:
        """A cell that the person has marked open is no longer its group's."""
        for group in self.layout.groups:
            if cell in group.lattice.moved(self.grid.top_left_of(group)).cells:
                return group if not group.placed or cell in self.layout.filled else None
        return None

    def area_rect(self, area: Area) -> QRectF:
        return self.turned.mapRect(_rect(area))


def _rect(area: Area) -> QRectF:
    left, top, right, bottom = area
    return QRectF(left, top, right - left, bottom - top)
