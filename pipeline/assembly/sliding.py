"""A few joined pieces vouch for each other, though all of them could lie elsewhere together."""

import numpy as np
from scipy import ndimage
from scipy.special import logsumexp

from models.arrays import Array
from pipeline.assembly.settings import ASSEMBLY
from pipeline.board import Grid
from pipeline.core.shortlists import Shortlists


def against_sliding(placement: Shortlists, grid: Grid, cells: Array, turns: Array, anchored: Array) -> Array:
    """For each piece, the chance by the picture alone that its patch of neighbours has not slid.

    `cells` is -1 for a piece in the tray. A patch that reaches one of the `anchored` cells, a flat mask, cannot slide.
    """
    chances = np.ones(len(cells))
    taken = anchored.copy()
    taken[cells[cells >= 0]] = True
    patches, _ = ndimage.label(taken.reshape(grid))
    sizes = np.bincount(patches.ravel())
    patch_of = np.where(cells >= 0, patches.ravel()[cells], 0)
    small = np.flatnonzero((sizes > 1) & (sizes <= ASSEMBLY.most_slid))
    for patch in np.setdiff1d(small, [0, *patches.ravel()[anchored]]):
        members = np.flatnonzero(patch_of == patch)
        odds = placement.take(members).dense().reshape(-1, *grid, 4)[np.arange(len(members)), ..., turns[members]]
        odds[:, (patches > 0) & (patches != patch)] = -np.inf
        rows, cols = np.divmod(cells[members], grid.cols)
        down = grid.rows - np.ptp(rows)
        across = grid.cols - np.ptp(cols)
        offsets = zip(odds, rows - rows.min(), cols - cols.min(), strict=True)
        slid = np.sum([own[row : row + down, col : col + across] for own, row, col in offsets], axis=0)
        chances[members] = np.exp(slid[rows.min(), cols.min()] - logsumexp(slid))
    return chances
