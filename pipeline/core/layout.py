"""Where pieces lie in the finished puzzle, in terms that hold for any cut.

Board units: the origin is the main board's top-left corner, and a piece is about 1 high. `Board.turn` is not applied.
"""

import cmath
import math
from typing import NamedTuple, Protocol

import numpy as np

from models.arrays import Array
from pipeline.board import Cell
from pipeline.piece import Piece


class Pose(NamedTuple):
    x: float  # of the piece's centre
    y: float
    rotation: float  # degrees to turn it clockwise, as it lies in its photo
    size: float  # the side of a square as large as its body

    def affine(self, piece: Piece) -> Array:
        """(2, 3), from the piece's photo to board units."""
        factor = cmath.rect(self.size / piece.size, math.radians(self.rotation))
        shift = complex(self.x, self.y) - factor * complex(*piece.center)
        return np.array([[factor.real, -factor.imag, shift.real], [factor.imag, factor.real, shift.imag]])


class Placement(NamedTuple):
    pose: Pose
    confidence: float
    island: int = 0  # 0 is the main board, and the others lie beside it
    cell: Cell | None = None  # within its island, where the cut has rows and columns


class Layout(Protocol):
    """How the placed pieces lie together. `GridLayout` answers for rows and columns."""

    @property
    def size(self) -> tuple[float, float]:
        """The main board's width and height."""

    def placement(self, piece: Piece) -> Placement | None:
        """None for a piece in the tray."""

    def neighbours(self, piece_id: int) -> list[int]:
        """The pieces that share a side with it."""

    def covered_sides(self, piece_id: int) -> int:
        """How many of its sides meet a laid piece or built work."""

    def frame_sides(self, piece_id: int) -> list[int]:
        """The directions in which it meets the frame."""
