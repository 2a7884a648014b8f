"""How sure each piece of a finished layout is: that it belongs among its neighbours, and they with the rest."""

import numpy as np
from scipy.special import expit

from models.arrays import Array
from pipeline.assembly.clusters.blocks import Blocks
from pipeline.assembly.clusters.fits import fit_in, fits_in
from pipeline.assembly.clusters.layout import NEVER, Layout, Problem

LEVELS = (12, 8, 7, 6, 4.5, 3, 2, 1, 0, -1.5, -3)  # log-odds at which blocks are tested for holding together
TEMPERATURE = 1.5  # divides log-odds, since the seams of one piece are not independent
UNMATED_ODDS = -6.0  # log-odds against a block's holding together, were no side mated
MISSING_PIECE_ODDS = 0.0  # log-odds of the seams that the right piece would have, were it lost
SWAP_RIVALS = 8  # mates of each neighbour's side that are tried in a cell
SWAP_MARGIN = 8.0  # log-odds by which one of them may fit worse than the cell's own piece


def confidence(layout: Layout, problem: Problem) -> Array:
    """(pieces,): the chance that each piece lies right, relative to the bulk of its cluster."""
    holding = _block_odds(layout, problem) + UNMATED_ODDS * _unmated_share(layout, problem)
    return np.minimum(_against_swaps(layout, problem), expit(holding))


def _unmated_share(layout: Layout, problem: Problem) -> float:
    """Of the sides that should have a mate. Where many have none, a look-alike from the same die has no true rival."""
    if problem.flat is None:
        return 0.0
    return float(((layout.mates() < 0) & (problem.flat < 0)).sum() / max((problem.flat < 0).sum(), 1))


def _block_odds(layout: Layout, problem: Problem) -> Array:
    """(pieces,): the highest level at which each piece is in one block with the bulk of its cluster."""
    count = len(layout.cluster)
    blocks, history = Blocks(layout, problem), [np.arange(count)]
    for level in LEVELS:
        history.append(blocks.at(level, history[-1]))
    # The bulk is found from the loosest level down, by following the largest block.
    hold, held = np.full(count, LEVELS[-1] - 1.0), np.ones(count, bool)
    for level, labels in zip(LEVELS[::-1], history[:0:-1], strict=True):
        rank = held * np.bincount(labels)[labels] * count + labels
        top = np.zeros(count, int)
        np.maximum.at(top, layout.cluster, rank)
        held &= (rank == top[layout.cluster]) & (rank >= 2 * count)
        hold[held] = level
    return hold


def _against_swaps(layout: Layout, problem: Problem) -> Array:
    """(pieces,): the chance that no swap with another piece, and no other turn, is the truth."""
    around, pieces = layout.facing_mates(), np.arange(len(layout.cluster))
    fits = fits_in(problem, around, pieces)
    own = fits[layout.turn, pieces]
    fits[layout.turn, pieces] = NEVER
    rivals = _weight(fits.max(axis=0) - own)

    # The pieces that a cell's neighbours like best, at the turn that they ask for
    cell, way = np.nonzero(around >= 0)
    liked = problem.ranked[around[cell, way], :SWAP_RIVALS]
    asked, rank = np.nonzero((liked >= 0) & (liked // 4 != cell[:, None]))
    cell, side = cell[asked], liked[asked, rank]
    # In a swap that could be the truth, one of the two pieces at least fits nearly as well.
    near = fit_in(problem, around[cell], side // 4, (way[asked] - side) % 4) > own[cell] - SWAP_MARGIN
    first, second = np.unique(np.sort([cell[near], side[near] // 4], axis=0), axis=1)
    there, back = (fits_in(problem, around[a], b).max(axis=0) - own[a] for a, b in ((first, second), (second, first)))
    np.add.at(rivals, np.r_[first, second], np.tile(_weight(there + back), 2))
    return 1 / (1 + rivals + (0 if problem.fills else _weight(MISSING_PIECE_ODDS - own)))


def _weight(gain: Array) -> Array:
    return np.exp(np.clip(gain, -60, 60) / TEMPERATURE)
