"""How sure each piece of a finished layout is: that it belongs among its neighbours, and they with the rest."""

import numpy as np
from scipy.special import expit

from models.arrays import Array
from pipeline.assembly.clusters.blocks import Blocks, fit_in, fits_in
from pipeline.assembly.clusters.state import NEVER, Clusters, Problem
from pipeline.assembly.clusters.twins import twin_rivals
from pipeline.assembly.settings import ASSEMBLY


def confidence(clusters: Clusters, problem: Problem) -> Array:
    """(pieces,): the chance that each piece lies right, relative to the bulk of its cluster."""
    # A false join needs both of its sides to lack their true mates.
    holding = _block_odds(clusters, problem) + ASSEMBLY.unmated_odds * _unmated_share(clusters, problem) ** 2
    against_twins = 1 / (1 + twin_rivals(clusters, problem))
    return np.minimum.reduce([_against_swaps(clusters, problem), against_twins, expit(holding)])


def _unmated_share(clusters: Clusters, problem: Problem) -> float:
    """Of the sides that should have a mate. Where many have none, a look-alike from the same die has no true rival."""
    if problem.flat is None:
        return 0.0
    return float(((clusters.mates() < 0) & (problem.flat < 0)).sum() / max((problem.flat < 0).sum(), 1))


def _block_odds(clusters: Clusters, problem: Problem) -> Array:
    """(pieces,): the highest level at which each piece is in one block with the bulk of its cluster."""
    count = len(clusters.cluster)
    blocks = Blocks(clusters, problem)
    history = [np.arange(count)]
    for level in ASSEMBLY.block_levels:
        history.append(blocks.at(level, history[-1]))
    # The bulk is found from the loosest level down, by following the largest block.
    hold = np.full(count, ASSEMBLY.block_levels[-1] - 1.0)
    held = np.ones(count, bool)
    for level, labels in zip(ASSEMBLY.block_levels[::-1], history[:0:-1], strict=True):
        rank = held * np.bincount(labels)[labels] * count + labels
        top = np.zeros(count, int)
        np.maximum.at(top, clusters.cluster, rank)
        held &= (rank == top[clusters.cluster]) & (rank >= 2 * count)
        hold[held] = level
    return hold


def _against_swaps(clusters: Clusters, problem: Problem) -> Array:
    """(pieces,): the chance that no swap with another piece, and no other turn, is the truth."""
    around = clusters.facing_mates()
    pieces = np.arange(len(clusters.cluster))
    fits = fits_in(problem, around, pieces)
    own = fits[clusters.turn, pieces]
    fits[clusters.turn, pieces] = NEVER
    rivals = _weight(fits.max(axis=0) - own)

    # The pieces that a cell's neighbours like best, at the turn that they ask for
    cell, way = np.nonzero(around >= 0)
    liked = problem.ranked[around[cell, way], : ASSEMBLY.swap_rivals]
    asked, rank = np.nonzero((liked >= 0) & (liked // 4 != cell[:, None]))
    cell = cell[asked]
    side = liked[asked, rank]
    # In a swap that could be the truth, one of the two pieces at least fits nearly as well.
    near = fit_in(problem, around[cell], side // 4, (way[asked] - side) % 4) > own[cell] - ASSEMBLY.swap_margin
    first, second = np.unique(np.sort([cell[near], side[near] // 4], axis=0), axis=1)
    there, back = (fits_in(problem, around[a], b).max(axis=0) - own[a] for a, b in ((first, second), (second, first)))
    np.add.at(rivals, np.r_[first, second], np.tile(_weight(there + back), 2))
    return 1 / (1 + rivals + (0 if problem.fills else _weight(ASSEMBLY.missing_piece_odds - own)))


def _weight(gain: Array) -> Array:
    return np.exp(np.clip(gain, -60, 60) / ASSEMBLY.temperature)
