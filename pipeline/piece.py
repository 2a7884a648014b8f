"""One piece as it lies in its photo."""

import cmath
import math
from dataclasses import dataclass
from functools import cached_property

from models.arrays import Array, Pixels, Points

FLAT, TAB, BLANK = range(3)
SIDE_POINTS = 64

Box = tuple[int, int, int, int]  # x0, y0, x1, y1


@dataclass(frozen=True, eq=False)
class Piece:
    """All coordinates are pixels of the upright photo; a whole number is a pixel's centre."""

    id: int  # from 1; it stays the same when other pieces come and go
    photo: int
    sides: Array  # (4, SIDE_POINTS, 2): each side clockwise from corner to corner, in even steps
    kinds: Array  # (4, 3): the chance that each side is FLAT, a TAB or a BLANK
    crop: Pixels  # RGBA, cut from the photo unturned and unscaled; alpha is the piece's face
    origin: tuple[int, int]  # where the crop's top-left pixel lies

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
        flats = self.kinds[:, FLAT].tolist()
        return math.degrees(cmath.phase(sum((1 + 20 * flats[s]) * self._chords[s] / 1j**s for s in range(4))))

    def rotation(self, turn: int) -> float:
        """Degrees in [0, 360) to turn the piece clockwise, as it lies, to sit on the board at `turn`."""
        return round(90 * turn - self.tilt, 1) % 360

    # Plain numbers, because numpy's overhead on four points adds up over a thousand pieces.
    @property
    def _corners(self) -> list[complex]:
        return [complex(x, y) for x, y in self.corners.tolist()]

    @cached_property
    def _chords(self) -> list[complex]:
        return [complex(x, y) for x, y in (self.sides[:, -1] - self.sides[:, 0]).tolist()]
