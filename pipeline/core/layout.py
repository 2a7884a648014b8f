"""Where pieces lie in the finished puzzle, in terms that hold for any cut.

Board units: the origin is the main board's top-left corner, and a piece is about 1 high. `Board.turn` is not applied.
"""

import cmath
import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Generic, NamedTuple, TypeVar

import numpy as np

from models.arrays import Array, Points
from pipeline.board import Board, Cell, Grid, Place, Spot
from pipeline.core.table import Group
from pipeline.piece import Piece

HOLE_RADIUS = 0.6  # board units
NUDGE = 0.08  # board units, or radians

Area = tuple[float, float, float, float]  # left, top, right and bottom, in board units
Site = Spot | Place  # where a piece goes, whatever the cut
OwnSite = TypeVar("OwnSite", Spot, Place)


class Pose(NamedTuple):
    x: float  # of the piece's centre
    y: float
    rotation: float  # degrees to turn it clockwise, as it lies in its photo
    size: float  # the side of a square as large as its body

    def affine(self, piece: Piece) -> Array:
        """(2, 3), from the photo of a piece that has corners to board units."""
        factor = cmath.rect(self.size / piece.size, math.radians(self.rotation))
        shift = complex(self.x, self.y) - factor * complex(*piece.center)
        return np.array([[factor.real, -factor.imag, shift.real], [factor.imag, factor.real, shift.imag]])


class Placement(NamedTuple):
    pose: Pose
    confidence: float
    island: int = 0  # 0 is the main board, and the others lie beside it
    cell: Cell | None = None  # within its island, where the cut has rows and columns


@dataclass(frozen=True)
class Hole:
    """Room that the pieces of a free cut leave on the main board. A grid has empty cells instead."""

    x: float  # a point well inside it
    y: float
    pieces: int  # about how many would fill it
    outline: Points = field(compare=False)

    @classmethod
    def about(cls, x: float, y: float, pieces: int = 1) -> "Hole":
        """Only a circle round the point, where its shape is of no use or must stay hidden."""
        angles = np.linspace(0, 2 * np.pi, 48, endpoint=False)
        return cls(x, y, pieces, HOLE_RADIUS * np.column_stack([np.cos(angles), np.sin(angles)]) + np.array([x, y]))

    @property
    def place(self) -> Place:
        return Place(self.x, self.y, 0)


@dataclass(frozen=True, eq=False)
class Layout(ABC, Generic[OwnSite]):
    """How the placed pieces lie together: a `GridLayout` or a `FreeLayout`."""

    has_cells: ClassVar[bool]

    board: Board
    cell_aspect: float = 1.0  # a cell's width over its height, which is 1
    groups: Sequence[Group] = ()  # those that are shown on the board or beside it
    filled: frozenset[Cell] = frozenset()  # cells of the main board that are built

    # The pieces

    @property
    @abstractmethod
    def sites(self) -> Mapping[int, OwnSite]:
        """Of the pieces that are not in the tray."""

    @abstractmethod
    def centre(self, piece: Piece) -> tuple[float, float]:
        """The point of its photo that a pose places."""

    @abstractmethod
    def pose(self, piece: Piece, site: OwnSite) -> Pose: ...

    @abstractmethod
    def affine(self, piece: Piece, site: OwnSite) -> Array:
        """(2, 3), from the piece's photo to board units."""

    @abstractmethod
    def placement(self, piece: Piece) -> Placement | None:
        """None for a piece in the tray."""

    @abstractmethod
    def occupant(self, site: OwnSite) -> int | None:
        """The piece that lies there now."""

    @abstractmethod
    def neighbours(self, piece_id: int) -> list[int]:
        """The pieces that share a side with it."""

    @abstractmethod
    def covered_sides(self, piece_id: int) -> int:
        """How many of its sides meet a laid piece or built work."""

    @abstractmethod
    def frame_sides(self, piece_id: int) -> list[int]:
        """The directions in which it meets the frame."""

    def rotation(self, piece: Piece, site: OwnSite) -> float:
        """Degrees in [0, 360) to turn it clockwise, as it lies, to suit the board as the person has turned that."""
        return round(self.pose(piece, site).rotation + 90 * self.board.turn, 1) % 360

    @property
    def holes(self) -> Sequence[Hole]:
        """In reading order."""
        return ()

    def hole_at(self, x: float, y: float) -> Hole | None:
        return None

    # The main board, and what lies beside it

    @property
    @abstractmethod
    def frame(self) -> Area:
        """Round the main board."""

    @property
    def size(self) -> tuple[float, float]:
        left, top, right, bottom = self.frame
        return right - left, bottom - top

    @property
    @abstractmethod
    def islands(self) -> Mapping[int, Area]:
        """Round each, but for the main board."""

    @property
    def extent(self) -> Area:
        return bounding([self.frame, *self.islands.values()])

    @abstractmethod
    def offset(self, island: int) -> tuple[float, float]:
        """Where its own origin lies."""

    @abstractmethod
    def site_area(self, site: OwnSite) -> Area:
        """About that of a piece there, less its tabs."""

    # The ruling, by which zones are drawn and places are named

    @property
    @abstractmethod
    def ruling(self) -> Grid:
        """The main board's cells. Where it has none, squares about as wide as a piece stand in for them."""

    @abstractmethod
    def area(self, top_left: Cell, rows: int = 1, cols: int = 1) -> Area: ...

    @abstractmethod
    def cell_at(self, x: float, y: float) -> Cell: ...

    @abstractmethod
    def cell_of(self, site: OwnSite) -> Cell:
        """Counted from the main board's corner, whatever its island."""

    @abstractmethod
    def shown_cell_of(self, site: OwnSite) -> Cell:
        """Within its own island, as the person has turned the board."""

    @property
    def shown_grid(self) -> Grid:
        return self.ruling.turned(self.board.turn)

    def shown_cell(self, cell: Cell) -> Cell:
        """Of the main board."""
        return self.ruling.cell_turned(cell, self.board.turn)

    def unturned_cell(self, shown: Cell) -> Cell:
        return self.shown_grid.cell_turned(shown, -self.board.turn)


def bounding(areas: Sequence[Area]) -> Area:
    lefts, tops, rights, bottoms = zip(*areas, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def middle_of(area: Area) -> tuple[float, float]:
    left, top, right, bottom = area
    return (left + right) / 2, (top + bottom) / 2


def is_unmoved(before: Site | None, after: Site | None) -> bool:
    """Each solve nudges the pieces of a free cut a little, which is no move."""
    if not (isinstance(before, Place) and isinstance(after, Place)):
        return before == after
    is_near = abs(before.at - after.at) < NUDGE and abs(before.spin - after.spin) < NUDGE
    return is_near and before.island == after.island
