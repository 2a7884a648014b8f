"""A wide beam search over a small square grid, cell by cell, on scores that need no network."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from models.arrays import Array
from pipeline.assembly.settings import ASSEMBLY
from pipeline.board import STEPS

NEVER = -1e3  # log-odds


class Layouts(NamedTuple):
    """Ways to lay out the same pieces, best first."""

    cells: Array  # (layouts, pieces), numbered in raster order
    turns: Array  # (layouts, pieces)
    scores: Array  # (layouts,) log-odds

    def chances(self) -> Array:
        return np.exp(self.scores - logsumexp(self.scores))


def search(cell_odds: Array, seams: Array, width: int) -> Layouts:
    """The best layouts found from each corner, scored by `cell_odds` (pieces, cells, turn) and `seams`.

    `cell_odds` may list turn 0 only. Cells beyond the number of pieces stay empty.
    """
    count, cell_count, turn_count = cell_odds.shape
    size = math.isqrt(cell_count)
    fits, joins = _options(cell_odds, seams)
    # Filling ever larger squares closes loops of seams early, which is what tells good layouts from bad.
    shells = sorted(np.ndindex(size, size), key=lambda cell: (max(cell), min(cell)))
    grids = [np.arange(cell_count).reshape(size, size)[::down, ::across] for down in (1, -1) for across in (1, -1)]
    runs = [_fill([int(grid[cell]) for cell in shells], fits, joins, count, width) for grid in grids]
    filled, scores = (np.concatenate(parts) for parts in zip(*runs, strict=True))
    _, distinct = np.unique(filled.view(f"V{filled.itemsize * cell_count}"), return_index=True)
    best = distinct[np.argsort(-scores[distinct], kind="stable")[:width]]
    cells = np.argsort(filled[best], axis=1, kind="stable")[:, :count]
    return Layouts(cells, np.take_along_axis(filled[best], cells, axis=1) % turn_count, scores[best])


def against_swaps(cells: Array, cell_odds: Array, seams: Array) -> Array:
    """The chance that each upright piece belongs in its cell rather than swapped into another.

    A beam loses sight of such rivals where many pieces are alike. `cell_odds` is (pieces, cells).
    """
    count, cell_count = cell_odds.shape
    mine = cells[:, None, None]
    other = np.arange(cell_count)[:, None]
    swapped = np.where(cells == mine, other, np.where(cells == other, mine, cells))  # (piece, cell, pieces)
    scores = cell_odds[np.arange(count), swapped].sum(axis=2)
    occupants = np.full((count, cell_count, cell_count), count)
    np.put_along_axis(occupants, swapped, np.arange(count), axis=2)
    grids = occupants.reshape(count, cell_count, math.isqrt(cell_count), -1)
    across, down = (np.pad(seams[:, side, :, (side + 2) % 4], (0, 1)) for side in (1, 2))
    scores += across[grids[..., :-1], grids[..., 1:]].sum(axis=(2, 3))
    scores += down[grids[:, :, :-1], grids[:, :, 1:]].sum(axis=(2, 3))
    return np.exp(scores[np.arange(count), cells] - logsumexp(scores, axis=1))


def _options(cell_odds: Array, seams: Array) -> tuple[Array, Array]:
    """Scores (cells, options) and (direction, options, options); an option is a turned piece, or last, a gap.

    Every piece and side is charged what it can expect to earn. That takes the same from each whole layout, but lets
    a half-filled one be judged by what it has given up as well as by what it has won.
    """
    count, cell_count, turn_count = cell_odds.shape
    expected = _expected(seams, math.isqrt(cell_count), turn_count)
    piece, turn = np.divmod(np.arange(count * turn_count), turn_count)
    fits = np.pad(cell_odds[piece, :, turn].T, ((0, 0), (0, 1)))
    joins = np.zeros((4, len(piece) + 1, len(piece) + 1), np.float32)
    for direction in range(4):
        ours = (direction - turn) % 4
        theirs = (direction + 2 - turn) % 4
        joins[direction, :-1, :-1] = seams[piece[:, None], ours[:, None], piece, theirs]
        joins[direction, :-1] -= expected[piece, ours][:, None]
        joins[direction, :, :-1] -= expected[piece, theirs]
        framed = [cell for cell in range(cell_count) if _neighbour(cell, direction, cell_count) is None]
        fits[framed, :-1] -= expected[piece, ours]
    fits[:, :-1] -= cell_odds.max(axis=(1, 2))[piece]
    return fits.astype(np.float32), joins


def _expected(seams: Array, size: int, turn_count: int) -> Array:
    """(pieces, side): each side's share of the score of its likely seam, by Sinkhorn scaling."""
    count = len(seams)
    side = np.arange(4 * count)
    possible = (side[:, None] // 4 != side // 4) & (((side[:, None] - side) % 4 == 2) | (turn_count > 1))
    weights = np.exp(np.clip(seams.reshape(4 * count, -1), -60, 60), dtype=float) * possible
    frame = math.sqrt(count * turn_count / size)
    scale = np.ones(4 * count)
    for _ in range(ASSEMBLY.balancing_passes):
        scale = np.sqrt(scale / (weights @ scale + frame))
    return -np.log(scale * frame).reshape(count, 4)


def _fill(order: list[int], fits: Array, joins: Array, count: int, width: int) -> tuple[Array, Array]:
    """The (layouts, cells) options chosen by filling the cells in `order`, and their scores."""
    cell_count = len(order)
    gap = fits.shape[1] - 1
    owner = np.arange(gap + 1) // (gap // count)
    filled = np.zeros((1, cell_count), np.int16)
    scores = np.zeros(1, np.float32)
    left = np.array([[1] * count + [cell_count - count]], np.int8)
    for step, cell in enumerate(order):
        totals = scores[:, None] + fits[cell]
        for direction in range(4):
            if (other := _neighbour(cell, direction, cell_count)) in order[:step]:
                totals += joins[(direction + 2) % 4][filled[:, other]]
        free = np.flatnonzero(left[:, owner])
        totals = totals.ravel()[free]
        best = np.argpartition(totals, -min(width, len(free)))[-width:]
        parents, options = np.divmod(free[best], gap + 1)
        filled = filled[parents]
        left = left[parents]
        scores = totals[best]
        filled[:, cell] = options
        left[np.arange(len(left)), owner[options]] -= 1
    return filled, scores


def _neighbour(cell: int, direction: int, cell_count: int) -> int | None:
    size = math.isqrt(cell_count)
    row = cell // size + STEPS[direction][0]
    col = cell % size + STEPS[direction][1]
    return row * size + col if 0 <= row < size and 0 <= col < size else None


def settle_turns(cell_odds: Array, seams: Array, any_way_up: bool) -> tuple[Array, Array]:
    """The best turn of each piece, and the chance that it is right (if `any_way_up`, relative to the others)."""
    layouts = search(cell_odds, seams, ASSEMBLY.turn_beam)
    offsets = (layouts.turns - layouts.turns[0]) % 4
    agrees = offsets == (_mode(offsets)[:, None] if any_way_up else 0)
    return layouts.turns[0], layouts.chances() @ agrees


def turned_seams(seams: Array, turns: Array) -> Array:
    """The same seams, with each piece's sides numbered as they face after its turn."""
    piece = np.arange(len(turns))[:, None]
    side = (np.arange(4) - turns[:, None]) % 4
    return seams[piece, side][:, :, piece, side]


def _mode(turns: Array) -> Array:
    return (turns[..., None] == np.arange(4)).sum(axis=1).argmax(axis=1)
