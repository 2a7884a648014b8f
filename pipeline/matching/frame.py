"""Where the puzzle lies in the picture, and its cells there."""

from dataclasses import dataclass

import cv2
import numpy as np

from models.arrays import Array, Points
from pipeline.board import Grid
from pipeline.core.lattice import warped
from pipeline.geometry.warps import SQUARE


@dataclass(frozen=True, eq=False)
class Frame:
    """A guess of where the puzzle lies in the picture, and how large it is."""

    corners: Points  # as shares of the picture's width and height
    size: tuple[float, float]  # units

    @property
    def is_mirrored(self) -> bool:
        """Its corners run anticlockwise, so that it reads the picture from right to left."""
        return bool(cv2.contourArea(self.corners.astype(np.float32), oriented=True) < 0)

    def mirrored(self) -> "Frame":
        return Frame(self.corners[[1, 0, 3, 2]], self.size)

    def in_picture(self, points: Points) -> Points:
        return warped(self._warp, points)

    def in_units(self, points: Points) -> Points:
        return warped(np.linalg.inv(self._warp), points)

    @property
    def _warp(self) -> Array:
        return cv2.getPerspectiveTransform(SQUARE * np.array(self.size, np.float32), self.corners.astype(np.float32))


@dataclass(frozen=True, eq=False)
class Registration:
    """A frame, cut into cells."""

    frame: Frame
    grid: Grid
    recognised: bool = True  # whether the pieces were seen in the picture at all
    obvious: bool = False  # so many were seen clearly that it cannot be another puzzle's picture
    doubt: float = 0.0  # the chance that the rows and columns are numbered wrongly
    rather: Grid | None = None  # the grid that the pieces fit, where that is not the one that was given

    @staticmethod
    def of(corners: Points, grid: Grid, aspect: float) -> "Registration":
        """`aspect` is a cell's width over its height."""
        return Registration(Frame(corners, (grid.cols * aspect**0.5, grid.rows / aspect**0.5)), grid)

    @property
    def centres(self) -> Points:
        """Of the cells, row by row, in units."""
        row, col = np.divmod(np.arange(self.grid.cell_count), self.grid.cols)
        return (np.column_stack([col, row]) + 0.5) * self.frame.size / self.grid[::-1]

    @property
    def cells_to_picture(self) -> Array:
        """(3, 3): from x and y in cells to shares of the picture's width and height."""
        cells = SQUARE * np.array(self.grid[::-1], np.float32)
        return cv2.getPerspectiveTransform(cells, self.frame.corners.astype(np.float32))

    @property
    def aspect(self) -> float:
        return self.frame.size[0] / self.grid.cols / (self.frame.size[1] / self.grid.rows)
