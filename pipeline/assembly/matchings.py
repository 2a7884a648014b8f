"""Pieces to cells, where no two pieces share a cell: the best way, and the chance of each choice."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from models.arrays import Array
from pipeline.assembly.settings import ASSEMBLY

GAIN_STEPS = 256  # to a unit of log-odds: the solver is sure to end only on whole numbers


def cell_chances(pieces: Array, cells: Array, odds: Array, unlisted: Array, tray: Array) -> tuple[Array, Array]:
    """The chance of each listed choice of a piece and a cell; and of each piece's having none, whose odds are `tray`.

    Belief propagation on the matching (Williams and Lau, 2014). Unlike Sinkhorn scaling, it lets a piece that
    needs a cell take it whole. Each piece's `unlisted` log-odds are spread evenly over the cells.
    """
    count = len(unlisted)
    in_use = np.flatnonzero(np.bincount(cells))
    top = np.maximum(highest(pieces, odds, count), tray)
    weights = np.exp(np.maximum(odds - top[pieces], -200), dtype=float)
    unmatched = np.exp(np.maximum(tray - top, -25), dtype=float)
    spread = np.exp(unlisted - top, dtype=float) / len(in_use)
    beliefs = weights
    chances = np.zeros_like(weights)
    least = unmatched[pieces]
    totals = np.bincount(pieces, beliefs, count) + spread * len(in_use) + unmatched
    for _ in range(ASSEMBLY.marginal_rounds):
        messages = weights / np.maximum(totals[pieces] - beliefs, least)
        claims = np.bincount(cells, messages)
        unclaimed = 1 + (spread / totals).sum()
        beliefs = weights / (claims[cells] - messages + unclaimed)
        totals = np.bincount(pieces, beliefs, count) + spread * (1 / (claims[in_use] + unclaimed)).sum() + unmatched
        before = chances
        chances = beliefs / totals[pieces]
        if np.abs(chances - before).max() < ASSEMBLY.marginal_tolerance:
            break
    return chances, unmatched / totals


def best_matching(pieces: Array, cells: Array, gains: Array) -> Array:
    """Which of these choices to make for the most gain. Every gain must be positive."""
    count = int(pieces.max()) + 1
    width = int(cells.max()) + 1
    steps = np.ceil(gains * GAIN_STEPS)
    each = np.arange(count)
    # Each piece has a further column of its own, for having no cell.
    costs = steps.max() + 1 - np.r_[steps, np.zeros(count)]
    graph = csr_array((costs, (np.r_[pieces, each], np.r_[cells, width + each])), (count, width + count))
    return np.flatnonzero(cells == min_weight_full_bipartite_matching(graph)[1][pieces])


def highest(groups: Array, values: Array, count: int) -> Array:
    """(count,): the highest of the values in each group."""
    top = np.full(count, -np.inf, values.dtype)
    np.maximum.at(top, groups, values)
    return top
