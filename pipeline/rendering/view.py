"""A rectangle of cells as pixels, and photos flattened onto it."""

from typing import NamedTuple

import cv2
import numpy as np

from models.arrays import Array, Pixels, Points
from pipeline.board import Cell
from pipeline.core.lattice import warped
from pipeline.core.table import Photo
from pipeline.geometry.warps import SQUARE
from pipeline.images import decode
from pipeline.puzzle import Puzzle

SUBPIXEL_BITS = 4  # of the fixed-point coordinates that OpenCV draws with


class View(NamedTuple):
    origin: tuple[float, float]  # x and y of its top-left, in cells
    cell: tuple[float, float]  # a cell's width and height, in pixels
    size: tuple[int, int]  # width and height, in pixels

    @classmethod
    def between(cls, low: Points, high: Points, cell_px: float, cell_aspect: float) -> "View":
        cell = cell_px * cell_aspect, cell_px
        width, height = np.maximum(np.round((high - low) * cell), 1).astype(int).tolist()
        return cls((float(low[0]), float(low[1])), cell, (width, height))

    @property
    def to_cells(self) -> Array:
        """(3, 3), from a pixel's centre."""
        x, y = self.origin
        across, down = self.cell
        return np.array([[1 / across, 0, x + 0.5 / across], [0, 1 / down, y + 0.5 / down], [0, 0, 1]])

    def in_pixels(self, points: Points) -> Points:
        return (points - np.array(self.origin)) * self.cell - 0.5

    def filled(self, rings: list[Points]) -> Array:
        """True inside these rings of points in cells; a ring inside another is a hole."""
        mask = np.zeros(self.size[::-1], np.uint8)
        fixed = [np.round(self.in_pixels(ring).clip(-1e5, 1e5) * 2**SUBPIXEL_BITS).astype(np.int32) for ring in rings]
        return cv2.fillPoly(mask, fixed, 1, shift=SUBPIXEL_BITS).view(bool)

    def box(self, low: tuple[float, float], high: tuple[float, float]) -> tuple[slice, slice]:
        """The rows and columns of pixels between two points in cells."""
        (x0, y0), (x1, y1) = np.maximum(np.ceil(self.in_pixels(np.array([low, high]))), 0).astype(int).tolist()
        return slice(y0, y1), slice(x0, x1)

    def notch(self, cell: Cell, step: Cell, depth: float, half_width: float) -> tuple[slice, slice]:
        """A `box` inside a cell, at the middle of the side that faces `step`."""
        outward = np.array(step[::-1])
        x, y = np.array(cell[::-1]) + 0.5 + outward * (1 - depth) / 2
        half_x, half_y = np.where(outward, depth / 2, half_width)
        return self.box((x - half_x, y - half_y), (x + half_x, y + half_y))

    def cropped(self, window: tuple[slice, slice]) -> "View":
        rows = range(self.size[1])[window[0]]
        cols = range(self.size[0])[window[1]]
        origin = self.origin[0] + cols.start / self.cell[0], self.origin[1] + rows.start / self.cell[1]
        return View(origin, self.cell, (len(cols), len(rows)))

    def resized(self, factor: float) -> "View":
        width, height = (max(1, round(length * factor)) for length in self.size)
        cell = self.cell[0] * width / self.size[0], self.cell[1] * height / self.size[1]
        return View(self.origin, cell, (width, height))

    def moved(self, first: Cell) -> "View":
        """The same pixels, with the rows and columns counted from another cell."""
        return self._replace(origin=(self.origin[0] - first[1], self.origin[1] - first[0]))

    def flatten(self, photo: Photo, to_photo: Array) -> Pixels:
        """RGB of a photo whose cells lie as the homography says. Beyond its edge the outermost pixels repeat."""
        warp = to_photo @ self.to_cells
        middle = np.divide(self.size, 2)
        steps = warped(warp, middle + np.eye(2)) - warped(warp, middle)
        zoom = max(1.0, np.linalg.norm(steps, axis=1).min())  # warping alone would alias, so it is shrunk first
        pixels = decode(photo, longest=max(1, round(max(photo.size) / zoom)) if zoom > 1.3 else None)
        across, down = np.divide(pixels.shape[1::-1], photo.size)
        shrink = np.array([[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2], [0, 0, 1]])
        flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        return cv2.warpPerspective(pixels, shrink @ warp, self.size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def picture_warp(puzzle: Puzzle) -> Array | None:
    """(3, 3) from board units to the picture's pixels, if the puzzle was found in a picture."""
    if not (puzzle.picture and puzzle.corners and all(puzzle.layout.size)):
        return None
    frame = SQUARE * np.array(puzzle.layout.size, np.float32)
    return cv2.getPerspectiveTransform(frame, np.array(puzzle.corners, np.float32) - 0.5)


def picture_in(puzzle: Puzzle, view: View) -> Pixels | None:
    warp = picture_warp(puzzle)
    if puzzle.picture is None or warp is None:
        return None
    return view.flatten(puzzle.picture, warp @ np.diag([puzzle.layout.cell_aspect, 1, 1]))
