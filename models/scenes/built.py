"""Joined work: a pair, a patch, a frame, or a nearly finished puzzle with holes."""

import numpy as np
from numpy.random import Generator
from scipy.ndimage import binary_dilation

from models.arrays import Array, Pixels
from models.card import Card
from models.scenes.cards import Finish
from models.scenes.chance import noise, turning
from models.scenes.cuts import Cut
from models.scenes.table import Table

DECOYS = 3  # joined pieces, and as many holes, that are offered as decoys


def patch_cells(rng: Generator, rows: int, cols: int) -> Array:
    """(rows, cols), true for a few cells that hang together: most often a pair or a block of four."""
    filled = np.zeros((rows, cols), bool)
    row = rng.integers(rows - 1)
    col = rng.integers(cols - 1)
    filled[row : row + 2, col : col + 2] = True
    if rng.random() < 0.3:
        return filled
    filled[:] = False
    filled[row, col] = True
    for _ in range(min(rng.choice([1, 1, 1, 2, 3, 5, 8]), rows * cols - 1)):
        filled.flat[rng.choice(np.flatnonzero(binary_dilation(filled) & ~filled))] = True
    return filled


def puzzle_cells(rng: Generator, rows: int, cols: int) -> Array:
    """(rows, cols), true for the cells of a puzzle at some stage between its frame and its last piece."""
    progress = rng.choice([0, rng.uniform(0.1, 0.8), 1], p=[0.3, 0.45, 0.25])
    order = noise(rng, (cols, rows), rng.uniform(1.5, 5))
    filled = order <= np.quantile(order, progress) if progress else np.zeros((rows, cols), bool)
    if rng.random() < 0.75 or not progress:
        filled[[0, -1]] = filled[:, [0, -1]] = True
    filled &= rng.random((rows, cols)) > rng.choice([0.01, 0.05, 0.15])
    return filled & binary_dilation(filled, [[0, 1, 0], [1, 0, 1], [0, 1, 0]])


def lay_joined(table: Table, cut: Cut, filled: Array, art: Pixels, view: Array, finish: Finish, *, apart: bool) -> None:
    """Lay the `filled` cells as one. With `apart` they go where there is room, and else anywhere in sight."""
    rng = table.rng
    cells = np.argwhere(filled)
    if not len(cells):
        return
    per_unit = art.shape[0] / len(cut.down)
    linear = view @ turning(rng.choice([rng.uniform(0, 360), 90 * rng.integers(4) + rng.normal(0, 3)]))
    centres = (cut.across[:-1, :, 0] + cut.across[1:, :, -1]) / 2 * per_unit
    thinning = 1 if table.piece_px > 40 else 2 if table.piece_px > 16 else 4

    def outline(cell: Array) -> Array:
        return cut.outline(*cell)[::thinning] * per_unit - 0.5

    anchor = centres[filled].mean(axis=0)
    place = table.size * rng.uniform(0.3, 0.7, 2)
    if apart:
        shape = (np.concatenate([outline(cell) for cell in cells]) - anchor) @ linear.T
        place = table.free_place(shape, rng.uniform(0.03, 0.3), towards=place)
        if place is None:
            return
    elif np.ptp(centres[filled] @ linear.T, axis=0).max() > table.size.max():
        anchor = centres[tuple(rng.choice(cells))]
    pose = np.column_stack([linear, place - linear @ anchor])
    off_centre = np.abs(centres @ linear.T + pose[:, 2] - table.size / 2) - table.size / 2
    near = (off_centre < 1.3 * table.piece_px).all(axis=2)
    inside = (off_centre < 0).all(axis=2)
    outlines = [outline(cell) for cell in np.argwhere(filled & near)]
    if not outlines:
        return
    table.lay(outlines, art, pose, finish, Card.JOINED)
    table.joined += [each[:: len(each) // 4][:4].mean(axis=0) @ linear.T + pose[:, 2] for each in outlines]
    decoys = [np.concatenate(outlines)] * 2 if len(cells) <= 6 else []
    for chosen in (filled, binary_dilation(filled) & ~filled)[: 1 if apart else 2]:
        decoys += [outline(cell) for cell in rng.permutation(np.argwhere(chosen & inside))[: 1 if apart else DECOYS]]
    table.decoys += [decoy @ linear.T + pose[:, 2] for decoy in decoys]
