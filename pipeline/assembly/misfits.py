"""Patches that fit within but not round about, as where the picture repeats itself and two have changed places."""

import numpy as np
from scipy import ndimage

from models.arrays import Array
from pipeline.assembly.settings import ASSEMBLY
from pipeline.board import Grid


def misfit_cells(grid: Grid, cells: Array, beside: Array, seams: Array) -> Array:
    """A flat mask. Each of the `seams` is the log-odds between one of the `cells` and the cell `beside` it."""
    patch = _patches(grid, cells, beside, seams).ravel()
    outer = patch[cells] != patch[beside]
    is_misfit = np.bincount(patch[cells[outer]], seams[outer].clip(*ASSEMBLY.seam_range), patch.max() + 1) < 0
    sizes = np.bincount(patch)
    sizes[0] = 0
    is_misfit[0] = is_misfit[sizes.argmax()] = False
    return is_misfit[patch]


def _patches(grid: Grid, cells: Array, beside: Array, seams: Array) -> Array:
    """(rows, cols) labels, with 0 for none. One seam can fit by chance, so it takes four round a corner."""
    fits = seams >= min(ASSEMBLY.seam_range[1], seams.max(initial=1) - 1)  # the fewer the pieces, the lower the best
    right, down = np.zeros((2, *grid), bool)
    right.flat[cells[fits & (beside == cells + 1)]] = True
    down.flat[cells[fits & (beside == cells + grid.cols)]] = True
    closed = right[:-1, :-1] & right[1:, :-1] & down[:-1, :-1] & down[:-1, 1:]
    corners, _ = ndimage.label(np.pad(closed, 1))
    return np.maximum.reduce([corners[:-1, :-1], corners[:-1, 1:], corners[1:, :-1], corners[1:, 1:]])
