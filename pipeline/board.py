"""Where each piece goes, and what the person has said about it."""

import cmath
import math
from collections.abc import Iterable, KeysView, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

SURE = 0.9  # confidence from which a piece is called sure
STEPS = ((-1, 0), (0, 1), (1, 0), (0, -1))  # rows and columns to the neighbour in each direction

Cell = tuple[int, int]  # row and column


def moved(cell: Cell, step: Cell) -> Cell:
    return cell[0] + step[0], cell[1] + step[1]


def beside(cell: Cell, direction: int) -> Cell:
    return moved(cell, STEPS[direction % 4])


def side_facing(direction: int, turn: int) -> int:
    """The side of a piece that faces that way once it is turned."""
    return (direction - turn) % 4


class Grid(NamedTuple):
    rows: int
    cols: int

    @staticmethod
    def holding(cells: Iterable[Cell]) -> "Grid":
        """The smallest one."""
        rows, cols = zip((-1, -1), *cells, strict=True)
        return Grid(max(rows) + 1, max(cols) + 1)

    @property
    def cell_count(self) -> int:
        return self.rows * self.cols

    @property
    def transposed(self) -> "Grid":
        return Grid(self.cols, self.rows)

    def holds(self, row: int, col: int) -> bool:
        return 0 <= row < self.rows and 0 <= col < self.cols

    def number(self, row: int, col: int) -> int:
        """Cells are numbered from 0, row by row."""
        return row * self.cols + col

    def turned(self, turns: int) -> "Grid":
        return self.transposed if turns % 2 else self

    def cell_turned(self, cell: Cell, turns: int) -> Cell:
        """Where a cell lies once the whole grid is turned."""
        for turn in range(turns % 4):
            cell = cell[1], self.turned(turn).rows - 1 - cell[0]
        return cell


class Spot(NamedTuple):
    """A cell and a turn. Island 0 is the main board; any other counts its own rows and columns from 0."""

    row: int
    col: int
    turn: int
    island: int = 0

    @property
    def cell(self) -> tuple[int, int, int]:
        return self.island, self.row, self.col

    @property
    def row_col(self) -> Cell:
        return self.row, self.col


class Place(NamedTuple):
    """Where a piece of a free cut lies. Each island has its own origin, and a typical piece has an area of 1."""

    x: float  # of its centroid
    y: float
    rotation: float  # degrees to turn it clockwise, as it lies in its photo
    island: int = 0

    @staticmethod
    def of(at: complex, spin: complex, island: int = 0) -> "Place":
        return Place(float(at.real), float(at.imag), math.degrees(cmath.phase(spin)) % 360, int(island))

    @property
    def at(self) -> complex:
        return complex(self.x, self.y)

    @property
    def spin(self) -> complex:
        """The factor that turns a point by `rotation`."""
        return cmath.rect(1, math.radians(self.rotation))


@dataclass(frozen=True)
class Board:
    """An immutable value, keyed by piece id. Pieces of a grid have spots, and those of a free cut have places.

    A piece with neither lies in the tray.
    """

    grid: Grid = Grid(0, 0)  # noqa: RUF009 - a tuple
    spots: Mapping[int, Spot] = field(default_factory=dict)
    confidence: Mapping[int, float] = field(default_factory=dict)  # of each piece that is placed
    pins: frozenset[int] = frozenset()  # assembly leaves these where they are, in the tray too
    bans: frozenset[tuple[int, int, int]] = frozenset()  # "not here": piece, row and column of the main board
    laid: frozenset[int] = frozenset()  # ticked off on the real table, so assembly does not move them
    turn: int = 0  # how the whole board is shown; spots do not change with it
    parked: Mapping[int, tuple[int, int]] = field(default_factory=dict)  # where an island was dragged, by one piece
    marks: Mapping[Cell, bool] = field(default_factory=dict)  # cells that the person says are filled, or open
    places: Mapping[int, Place] = field(default_factory=dict)
    place_bans: frozenset[tuple[int, float, float]] = frozenset()  # "not here" in a free cut: piece, x and y

    @property
    def placed(self) -> KeysView[int]:
        """The pieces that are not in the tray."""
        return self.spots.keys() or self.places.keys()

    @property
    def known(self) -> set[int]:
        """The pieces that are placed, or have a pin or a tick."""
        return {*self.placed, *self.pins, *self.laid}

    def is_sure(self, id: int) -> bool:
        return self.confidence.get(id, 0) >= SURE

    def occupants(self) -> dict[tuple[int, int, int], int]:
        """Island, row and column -> the piece there."""
        return {spot.cell: piece_id for piece_id, spot in self.spots.items()}

    def empty_cells(self) -> list[Cell]:
        """Those with no piece. `Puzzle.empty_cells` leaves out what is built too."""
        taken = self.occupants()
        rows, cols = self.grid
        return [(row, col) for row in range(rows) for col in range(cols) if (0, row, col) not in taken]
