"""How sure each piece of a finished layout is: that it belongs among its neighbours, and they with the rest."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

from models.arrays import Array
from pipeline.assembly.clusters.layout import NEVER, Clues, Layout, next_side

LEVELS = (12, 8, 6, 4.5, 3, 2, 1, 0, -1.5, -3)  # log-odds at which blocks are tested for holding together
ALIKE = 1.0  # log-odds that wrong seams reach all along a plain area, and that must not add up
SOFTEN = 1.5  # seams of one piece are not independent
UNSEEN = 0.0  # log-odds of the seams that the right piece would have, were it lost


def confidence(layout: Layout, clues: Clues) -> Array:
    """(pieces,): the chance that each piece lies right, relative to the bulk of its cluster."""
    return np.minimum(_against_swaps(layout, clues), expit(_hold(layout, clues)))


def blocks(layout: Layout, clues: Clues, level: float, labels: Array | None = None) -> Array:
    """(pieces,) labels of the blocks that hold together with log-odds of at least `level`.

    A block starts as a square of four that has no weak cut, and joins another if the seams between them add up.
    """
    count, mates = len(layout.cluster), layout.mates()
    needed = level + np.log(count)
    sides = np.flatnonzero(mates >= 0)
    scores = clues.seams[sides, mates[sides]] - ALIKE
    labels = np.arange(count) if labels is None else labels

    square = sides[None]
    for _ in range(3):
        onward = next_side(mates[square[-1]])
        square = np.vstack([square, onward])[:, mates[onward] >= 0]
    weakest = np.sort(clues.seams[square, mates[square]], axis=0)[:2].sum(axis=0)
    first, second = labels[square[:2, weakest >= needed] // 4]
    while True:
        labels = connected_components(coo_array((np.ones(len(first)), (first, second)), (count, count)))[1][labels]
        links, link = np.unique(labels[sides // 4] * count + labels[mates[sides] // 4], return_inverse=True)
        first, second = np.divmod(links[np.bincount(link, scores) >= needed], count)
        if (first == second).all():
            return labels


def _hold(layout: Layout, clues: Clues) -> Array:
    """(pieces,): the highest level at which each piece is in one block with the bulk of its cluster."""
    count = len(layout.cluster)
    labels, history = np.arange(count), []
    for level in LEVELS:
        labels = blocks(layout, clues, level, labels)
        history.append(labels)
    # The bulk is found from the loosest level down, by following the largest block.
    hold, held = np.full(count, LEVELS[-1] - 1.0), np.ones(count, bool)
    for level, labels in zip(LEVELS[::-1], history[::-1], strict=True):
        rank = held * np.bincount(labels)[labels] * count + labels
        top = np.zeros(count, int)
        np.maximum.at(top, layout.cluster, rank)
        held &= (rank == top[layout.cluster]) & (rank >= 2 * count)
        hold[held] = level
    return hold


def cell_fits(layout: Layout, clues: Clues, cells: Array, pieces: Array) -> Array:
    """(cells, pieces, turn): log-odds of each of `pieces` in the place of each of `cells`, which are pieces too."""
    mates = layout.mates().reshape(-1, 4)
    fits = np.zeros((len(cells), len(pieces), 4), np.float32)
    for direction in range(4):
        mate = mates[cells, (direction - layout.turn[cells]) % 4]
        sides = 4 * pieces[:, None] + (direction - np.arange(4)) % 4
        fits[mate >= 0] += clues.seams[mate[mate >= 0]].take(sides, axis=1)
    return fits


def _against_swaps(layout: Layout, clues: Clues) -> Array:
    pieces = np.arange(len(layout.cluster))
    fits = cell_fits(layout, clues, pieces, pieces)
    own = fits[pieces, pieces, layout.turn].copy()
    fits[pieces, pieces, layout.turn] = NEVER
    gain = fits.max(axis=2) - own[:, None]
    swaps = gain + gain.T
    swaps[pieces, pieces] = gain.diagonal()
    rivals = np.exp(np.clip(swaps, -60, 60) / SOFTEN).sum(axis=1)
    return 1 / (1 + rivals + (0 if clues.fills else np.exp(np.minimum(UNSEEN - own, 60) / SOFTEN)))
