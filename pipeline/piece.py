"""A piece, and how it is seen in one photo."""

import cmath
import math
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self

import numpy as np

from models.arrays import Array, Pixels, Points

FLAT, TAB, BLANK = range(3)
SIDE_POINTS = 64
FLAT_WEIGHT = 20  # how much more a flat side says of a piece's tilt than another side

Box = tuple[int, int, int, int]  # x0, y0, x1, y1


@dataclass(frozen=True, eq=False)
class Sighting:
    """An outline in one photo. All coordinates are pixels of the upright photo; a whole number is a pixel's centre."""

    photo: int  # an index into the puzzle's photos
    sides: Array  # (4, SIDE_POINTS, 2): each side clockwise from corner to corner, in even steps
    kinds: Array  # (4, 3): the chance that each side is FLAT, a TAB or a BLANK
    crop: Pixels  # RGBA, cut from the photo unturned and unscaled; alpha is the piece's face
    origin: tuple[int, int]  # where the crop's top-left pixel lies
    back: float = 0.0  # the chance that it lies face down

    @property
    def corners(self) -> Points:
        """Top-left, top-right, bottom-right and bottom-left, before any turn."""
        return self.sides[:, 0]

    @property
    def outline(self) -> Points:
        return self.sides[:, :-1].reshape(-1, 2)

    @cached_property
    def center(self) -> tuple[float, float]:
        middle = sum(self._corners) / 4
        return middle.real, middle.imag

    @cached_property
    def face(self) -> tuple[complex, float]:
        """The centroid and the area within the outline, neither of which depends on where its corners were put."""
        ring = self.outline.astype(float) @ np.array([1, 1j])
        following = np.roll(ring, -1)
        triangles = (ring.conj() * following).imag / 2
        area = max(float(triangles.sum()), 1e-9)
        return complex((ring + following) @ triangles / (3 * area)), area

    @cached_property
    def box(self) -> Box:
        x, y = self.outline.T
        return math.floor(x.min()), math.floor(y.min()), math.ceil(x.max()), math.ceil(y.max())

    @cached_property
    def body(self) -> tuple[float, float]:
        """Width and height between the corners, before any turn."""
        top, right, bottom, left = map(abs, self._chords)
        return (top + bottom) / 2, (left + right) / 2

    @property
    def size(self) -> float:
        """The side of a square as large as the body."""
        return math.sqrt(self.body[0] * self.body[1])

    @cached_property
    def tilt(self) -> float:
        """Degrees by which the piece lies turned clockwise from square, with side 0 as its top."""
        # A flat side is parallel to the frame, whereas the other corners may be cut askew.
        weights = [1 + FLAT_WEIGHT * flat for flat in self.kinds[:, FLAT].tolist()]
        return math.degrees(cmath.phase(sum(weights[s] * self._chords[s] / 1j**s for s in range(4))))

    def rotation(self, turn: int) -> float:
        """Degrees in [0, 360) to turn the piece clockwise, as it lies, to sit on the board at `turn`."""
        return round(90 * turn - self.tilt, 1) % 360

    def with_first_side(self, side: int) -> Self:
        """The same outline, with its sides counted from another one."""
        return replace(self, sides=np.roll(self.sides, -side, axis=0), kinds=np.roll(self.kinds, -side, axis=0))

    # Plain numbers, because numpy's overhead on four points adds up over a thousand pieces.
    @property
    def _corners(self) -> list[complex]:
        return [complex(x, y) for x, y in self.corners.tolist()]

    @cached_property
    def _chords(self) -> list[complex]:
        return [complex(x, y) for x, y in (self.sides[:, -1] - self.sides[:, 0]).tolist()]


@dataclass(frozen=True, eq=False)
class _Numbered:
    id: int  # from 1; it stays the same as photos and other pieces come and go, and is never used again


@dataclass(frozen=True, eq=False)
class Piece(Sighting, _Numbered):
    """A number, and the sighting that gives the piece its looks. `Puzzle.sightings` lists the others too."""

    @classmethod
    def seen_as(cls, piece_id: int, sighting: Sighting) -> Self:
        return cls(piece_id, **{field.name: getattr(sighting, field.name) for field in fields(Sighting)})
