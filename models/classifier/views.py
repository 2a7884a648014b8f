"""What the classifier is shown: square views, SPAN cells across, in which a cell or a piece's body is a square."""

import cv2
import numpy as np

from models.arrays import Array, Pixels
from models.classifier.config import SPAN


def piece_view(crop: Pixels, center: Array, axes: Array, view: int) -> Pixels:
    """An RGBA crop set square. `center` is in its pixels, and the columns of `axes` span a cell across and down."""
    fine = max(1, round(SPAN * np.hypot(*axes).max() / view))  # warping only interpolates: warp large, average down
    steps = axes * SPAN / (view * fine)
    warp = np.column_stack([steps, center - steps.sum(axis=1) * (view * fine - 1) / 2])
    large = cv2.warpAffine(crop, warp, (view * fine,) * 2, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    return cv2.resize(large, (view, view), interpolation=cv2.INTER_AREA)


def cell_views(flat_picture: Pixels, grid: tuple[int, int], view: int) -> Array:
    """(rows, cols, view, view, 3). They are windows on one array, so only those that are indexed take memory."""
    rows, cols = grid
    cell = round(view / SPAN)
    shrinks = flat_picture.shape[0] > rows * cell
    scaled = cv2.resize(
        flat_picture, (cols * cell, rows * cell), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
    )
    margin = (view - cell) // 2, (view - cell + 1) // 2
    padded = np.pad(scaled, (margin, margin, (0, 0)), mode="edge")
    return np.lib.stride_tricks.sliding_window_view(padded, (view, view, 3))[::cell, ::cell, 0]
