"""Where the cells of joined work lie in a photo."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from models.arrays import Array, Points
from pipeline.board import Cell


def warped(warp: Array, points: Points) -> Points:
    """(..., 2) points under a (3, 3) homography."""
    moved = np.asarray(points, float) @ warp[:, :2].T + warp[:, 2]
    return moved[..., :2] / moved[..., 2:]


def centres_of(cells: Iterable[Cell]) -> Points:
    """In cells, x first: the cell in row 2 and column 5 spans x from 5 to 6, and y from 2 to 3."""
    return np.array(list(cells), float).reshape(-1, 2)[:, ::-1] + 0.5


@dataclass(frozen=True, eq=False)
class Lattice:
    cells: tuple[Cell, ...]  # those that hold a piece
    to_photo: Array  # (3, 3): from x and y in cells, as `centres_of` gives them, to the photo's pixels

    def in_photo(self, points: Points) -> Points:
        return warped(self.to_photo, points)

    def in_cells(self, points: Points) -> Points:
        return warped(np.linalg.inv(self.to_photo), points)

    def cell_at(self, x: float, y: float) -> Cell:
        """Under a point of the photo, whether it holds a piece or not."""
        col, row = np.floor(self.in_cells(np.array([x, y]))).astype(int).tolist()
        return row, col

    def covers(self, other: "Lattice") -> bool:
        """Whether half the cells of another lattice in the same photo, or more, lie on its own."""
        cells = set(self.cells)
        return bool(np.mean([self.cell_at(*centre) in cells for centre in other.centres]) >= 0.5)

    @property
    def centres(self) -> Points:
        """Of its cells, in the photo."""
        return self.in_photo(centres_of(self.cells))

    @property
    def top_left(self) -> Cell:
        return min(row for row, _ in self.cells), min(col for _, col in self.cells)

    @property
    def extent(self) -> tuple[int, int]:
        """The rows and columns that it spans."""
        rows, cols = (np.ptp(self.cells, axis=0) + 1).tolist()
        return rows, cols

    @property
    def rotation(self) -> float:
        """Degrees in [0, 360) to turn it clockwise, as it lies, for its rows to run level."""
        middle = centres_of(self.cells).mean(axis=0)
        left, right = self.in_photo(middle + np.array([(-0.5, 0), (0.5, 0)]))
        return round(-float(np.degrees(np.arctan2(*(right - left)[::-1]))), 1) % 360

    def moved(self, top_left: Cell, turns: int = 0) -> "Lattice":
        """The same pieces in the same photo, numbered as if turned clockwise and put down with this top-left bound."""
        move = np.linalg.matrix_power(np.array([[0.0, -1, 0], [1, 0, 0], [0, 0, 1]]), turns % 4)
        move[:2, 2] = np.add(top_left[::-1], 0.5) - warped(move, centres_of(self.cells)).min(axis=0)
        cells = np.floor(warped(move, centres_of(self.cells))).astype(int).tolist()
        return Lattice(tuple(sorted((row, col) for col, row in cells)), self.to_photo @ np.linalg.inv(move))
