"""A die that repeats, or is the same upside down, cuts whole blocks that would fit in each other's places."""

from collections import Counter

import numpy as np

from models.arrays import Array
from pipeline.assembly.clusters.state import TURNS, CellIndex, Clusters, Problem, joined
from pipeline.assembly.settings import ASSEMBLY
from pipeline.core.shortlists import sides_of


def twin_rivals(clusters: Clusters, problem: Problem) -> Array:
    """(pieces,): the weight of the layouts in which a piece's block has changed places, against 1 for this one."""
    count = len(clusters.cluster)
    rivals = np.zeros(count)
    if problem.fills:
        return rivals
    index = CellIndex(clusters)
    mates = clusters.mates(index)
    sides = np.flatnonzero(mates >= 0)
    others = _runners_up(problem, mates)
    lead = np.zeros(len(mates))
    lead[sides] = problem.odds(sides, mates[sides]) - problem.odds(sides, others[sides].clip(0))
    is_contested = (others >= 0) & (lead < ASSEMBLY.contested_lead)
    firm = sides[~(is_contested[sides] & is_contested[mates[sides]])]
    labels = joined(count, firm // 4, mates[firm] // 4)
    rim = sides[labels[sides // 4] != labels[mates[sides] // 4]]

    sizes = np.bincount(labels)
    for label in np.unique(labels[rim // 4]):
        if 1 < sizes[label] <= count / 2:
            block = np.flatnonzero(labels == label)
            own = rim[labels[rim // 4] == label]
            for move in _moves(clusters, own, others[mates[own]]):
                if (swapped := _swapped(clusters, index, block, *move)) is not None:
                    moved = np.flatnonzero(swapped != np.arange(len(swapped)))
                    gain = _gain(problem, mates, moved, swapped) / ASSEMBLY.temperature
                    rivals[moved // 4] = np.maximum(rivals[moved // 4], np.exp(min(gain, 60)))
    return rivals


def _runners_up(problem: Problem, mates: Array) -> Array:
    """(sides,): each one's best mate but for the one that it has, or -1."""
    ranked: Array = np.pad(problem.ranked, ((0, 0), (0, 1)), constant_values=-1)
    return np.where(ranked[:, 0] == mates, ranked[:, 1], ranked[:, 0])


def _moves(clusters: Clusters, sides: Array, twins: Array) -> list[tuple[int, int, complex]]:
    """The commonest that lay these sides on their twins: a cluster, quarter turns and then a shift."""
    facing = clusters.facing()
    turns = (facing[twins] - facing[sides]) % 4
    shifts = clusters.cell[twins // 4] - TURNS[turns] * clusters.cell[sides // 4]
    moves = zip(clusters.cluster[twins // 4].tolist(), turns.tolist(), shifts.tolist(), strict=True)
    return [move for move, _ in Counter(moves).most_common(ASSEMBLY.twins_tried)]


def _swapped(clusters: Clusters, index: CellIndex, block: Array, host: int, turn: int, shift: complex) -> Array | None:
    """(sides,): the side that would lie in each one's place. None if the block has no whole twin there."""
    twins = index.find(np.full(len(block), host), TURNS[turn] * clusters.cell[block] + shift)
    shared = np.isin(twins, block)
    if (twins < 0).any() or shared.any() != shared.all():
        return None
    own = sides_of(block)
    theirs = 4 * twins[:, None] + (clusters.facing()[own] + turn - clusters.turn[twins, None]) % 4
    swapped = np.arange(4 * len(clusters.cluster))
    swapped[own] = theirs
    swapped[theirs] = own
    return swapped


def _gain(problem: Problem, mates: Array, moved: Array, swapped: Array) -> float:
    """In log-odds, over the seams of the sides that move."""
    first = moved[mates[moved] >= 0]
    second = mates[first]
    gains = problem.odds(swapped[first], swapped[second]) - problem.odds(first, second)
    return float(gains @ np.where(np.isin(second, moved), 0.5, 1))
