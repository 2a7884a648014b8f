"""The layout of a puzzle that is cut in rows and columns: all the arithmetic between cells and board units."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from models.arrays import Array
from pipeline.board import Cell, Grid, Spot, beside, moved, side_facing
from pipeline.core.layout import Area, Layout, Placement, Pose, bounding
from pipeline.core.table import Group
from pipeline.piece import Piece

GAP_CELLS = 1  # between the main board, the islands and the groups that have no place
LEAST_SHELF_CELLS = 8  # along a row of such groups


@dataclass(frozen=True, eq=False)
class GridLayout(Layout[Spot]):
    """Islands and groups with no place lie beside the main board, whose rows and columns go on to reach them."""

    has_cells = True

    # The pieces

    @property
    def sites(self) -> Mapping[int, Spot]:
        return self.board.spots

    def centre(self, piece: Piece) -> tuple[float, float]:
        return piece.center

    def affine(self, piece: Piece, site: Spot) -> Array:
        return self.pose(piece, site).affine(piece)

    def occupant(self, site: Spot) -> int | None:
        return self._occupants.get(site.cell)

    def placement(self, piece: Piece) -> Placement | None:
        if (spot := self.board.spots.get(piece.id)) is None:
            return None
        return Placement(self.pose(piece, spot), self.board.confidence.get(piece.id, 0), spot.island, spot.row_col)

    def neighbours(self, piece_id: int) -> list[int]:
        return [other for other in self.around(self.board.spots[piece_id]) if other is not None]

    def covered_sides(self, piece_id: int) -> int:
        spot = self.board.spots[piece_id]
        return sum(
            other in self.board.laid or (not spot.island and beside(spot.row_col, direction) in self.filled)
            for direction, other in enumerate(self.around(spot))
        )

    def frame_sides(self, piece_id: int) -> list[int]:
        spot = self.board.spots[piece_id]
        return [] if spot.island else [way for way in range(4) if not self.board.grid.holds(*beside(spot.row_col, way))]

    # Cells and board units

    @property
    def frame(self) -> Area:
        return self.area((0, 0), *self.board.grid)

    @property
    def ruling(self) -> Grid:
        return self.board.grid

    def pose(self, piece: Piece, site: Spot) -> Pose:
        """In the middle of its cell."""
        left, top, right, bottom = self.site_area(site)
        return Pose((left + right) / 2, (top + bottom) / 2, 90 * site.turn - piece.tilt, self.cell_aspect**0.5)

    def site_area(self, site: Spot) -> Area:
        return self.area(self.cell_of(site))

    def area(self, top_left: Cell, rows: int = 1, cols: int = 1) -> Area:
        row, col = top_left
        return col * self.cell_aspect, row, (col + cols) * self.cell_aspect, row + rows

    def cell_at(self, x: float, y: float) -> Cell:
        return math.floor(y), math.floor(x / self.cell_aspect)

    def cell_of(self, site: Spot) -> Cell:
        return moved(site.row_col, self.origins.get(site.island, (0, 0)))

    def around(self, spot: Spot) -> list[int | None]:
        """The piece in each direction."""
        return [self._occupants.get((spot.island, *beside(spot.row_col, direction))) for direction in range(4)]

    @cached_property
    def seams(self) -> Array:
        """(seams, 4): piece, side, piece, side for all neighbours, the pieces counted in the order of `board.spots`."""
        spots = self.board.spots
        index_of = {piece_id: index for index, piece_id in enumerate(spots)}
        seams = []
        for piece_id, spot in spots.items():
            for direction in (1, 2):
                other = self._occupants.get((spot.island, *beside(spot.row_col, direction)))
                if other is not None:
                    mate = side_facing(direction + 2, spots[other].turn)
                    seams.append((index_of[piece_id], side_facing(direction, spot.turn), index_of[other], mate))
        return np.array(seams, int).reshape(-1, 4)

    # What lies beside the main board

    @cached_property
    def origins(self) -> dict[int, Cell]:
        """Where each island's first cell lies: where the person parked it if there is room, or else to the right."""
        origins = {0: (0, 0)}
        if not self._island_cells:
            return origins
        taken = set(product(range(self.board.grid.rows), range(self.board.grid.cols)))
        for piece_id, (row, col) in self.board.parked.items():
            spot = self.board.spots.get(piece_id)
            if spot and spot.island not in origins:
                origin = row - spot.row, col - spot.col
                covered = [moved(cell, origin) for cell in self._island_cells[spot.island]]
                if taken.isdisjoint(covered):
                    origins[spot.island] = origin
                    taken.update(covered)
        return origins | self._stacked(sorted(self._island_cells.keys() - origins), taken)

    def offset(self, island: int) -> tuple[float, float]:
        return self.area(self.origins.get(island, (0, 0)))[:2]

    @cached_property
    def islands(self) -> Mapping[int, Area]:
        return {
            island: bounding([self.area(moved(cell, self.origins[island])) for cell in cells])
            for island, cells in self._island_cells.items()
        }

    @cached_property
    def bounds(self) -> tuple[Cell, Cell]:
        """The first row and column of the main board and the islands, and those just past their last."""
        cells = np.array([self.cell_of(spot) for spot in self.board.spots.values()], int).reshape(-1, 2)
        top, left = cells.min(axis=0, initial=0).tolist()
        bottom, right = np.maximum(cells.max(axis=0, initial=-1) + 1, self.board.grid).tolist()
        return (top, left), (bottom, right)

    def top_left_of(self, group: Group) -> Cell:
        return self._shelf.get(group.id, group.lattice.top_left)

    # The board as the person has turned it

    def shown_cell_of(self, site: Spot) -> Cell:
        return self.shown_spot(site).row_col

    def shown_spot(self, spot: Spot) -> Spot:
        """Whether a piece is there or not. Each island turns by itself."""
        grid = self._island_grids.get(spot.island, Grid(spot.row + 1, spot.col + 1))
        row, col = grid.cell_turned(spot.row_col, self.board.turn)
        return Spot(row, col, (spot.turn + self.board.turn) % 4, spot.island)

    @cached_property
    def _occupants(self) -> dict[tuple[int, int, int], int]:
        return self.board.occupants()

    @cached_property
    def _island_cells(self) -> dict[int, list[Cell]]:
        cells: dict[int, list[Cell]] = {}
        for spot in self.board.spots.values():
            if spot.island:
                cells.setdefault(spot.island, []).append(spot.row_col)
        return cells

    @cached_property
    def _island_grids(self) -> dict[int, Grid]:
        """The main board turns as a whole, even where its rim is empty."""
        return {0: self.board.grid} | {island: Grid.holding(cells) for island, cells in self._island_cells.items()}

    def _stacked(self, islands: list[int], taken: set[Cell]) -> dict[int, Cell]:
        """In columns, to the right of the main board."""
        main = self.board.grid
        extents = {island: moved(self._island_grids[island], (GAP_CELLS, GAP_CELLS)) for island in islands}
        height = max(main.rows + GAP_CELLS, math.sqrt(sum(map(math.prod, extents.values()))))
        origins = {}
        row = width = 0
        col = main.cols + GAP_CELLS if main.cols else 0
        for island, (rows, cols) in extents.items():
            while True:
                if row and row + rows > height:
                    col += max(width, 1)
                    row = width = 0
                if taken.isdisjoint(moved(cell, (row, col)) for cell in self._island_cells[island]):
                    break
                row += 1
            origins[island] = row, col
            row += rows
            width = max(width, cols)
        return origins

    @cached_property
    def _shelf(self) -> dict[int, Cell]:
        """Groups that have no place lie in rows under everything else."""
        extents = {group.id: group.lattice.extent for group in self.groups if not group.placed}
        if not extents:
            return {}
        bottom, right = self.bounds[1]
        width = max(right, LEAST_SHELF_CELLS, math.sqrt(sum(map(math.prod, extents.values()))))
        shelf = {}
        row = bottom + GAP_CELLS if bottom else 0
        col = height = 0
        for group_id, (rows, cols) in extents.items():
            if col and col + cols > width:
                row += height + GAP_CELLS
                col = height = 0
            shelf[group_id] = row, col
            col += cols + GAP_CELLS
            height = max(height, rows)
        return shelf
