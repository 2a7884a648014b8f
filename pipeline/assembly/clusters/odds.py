"""How likely each merge is, given that a side has one mate and that four seams meet at a corner."""

import numpy as np
from scipy.sparse import csr_array

from models.arrays import Array
from pipeline.assembly.clusters.merges import Merges
from pipeline.assembly.clusters.state import next_side
from pipeline.assembly.settings import ASSEMBLY


def merge_odds(merges: Merges, mates: Array, choices: float) -> Array:
    """Log-odds of each merge against its rivals. `choices` is how many sides an open side could meet by chance."""
    ends = np.stack([merges.host_side, merges.guest_side])
    weights = merges.score - np.log(choices)
    odds = _against_rivals(ends, weights)
    loops = _loops(ends, 1 / (1 + np.exp(-np.clip(odds, -30, 30))), mates)
    return _against_rivals(
        ends,
        weights
        + ASSEMBLY.loop_weight
        * np.log((1 - ASSEMBLY.open_corner_weight) * choices * loops + ASSEMBLY.open_corner_weight).sum(axis=0),
    )


def _against_rivals(ends: Array, weights: Array) -> Array:
    """Belief propagation for a matching: a pair gains where its two sides have nowhere else to go."""
    weights = np.clip(weights, -200, 200)
    strength = np.exp(weights)
    sides = ends.ravel()
    rivals: Array = np.ones(ends.shape)
    for step in range(ASSEMBLY.propagation_passes):
        messages = (strength / rivals[::-1]).ravel()
        # Subtracting a bid from its side's total would lose the rest to rounding where that bid dominates.
        dominant = messages > 0.75 * np.bincount(sides, messages)[sides]
        minor = np.where(dominant, 0, messages)
        rest = np.bincount(sides, minor)[sides] - minor
        others = (np.maximum(rest, 0) + np.bincount(sides, messages - minor)[sides] * ~dominant).reshape(
            2, -1
        ) + ASSEMBLY.unmated_weight
        rivals = np.sqrt(rivals * others) if step else others
    return weights - np.log(rivals).sum(axis=0)


def _loops(ends: Array, chances: Array, mates: Array) -> Array:
    """(2, merges): at each end of the seam, the chance that two more pieces close the corner."""
    count = len(mates)

    def onward(sides: Array, others: Array, values: Array) -> csr_array:
        """Across a seam, then on to the next side round the same corner."""
        return csr_array((values, (sides, next_side(others))), shape=(count, count))

    likely = chances > ASSEMBLY.least_corner_chance
    guess = onward(ends[:, likely].ravel(), ends[::-1, likely].ravel(), np.tile(chances[likely], 2))
    joined = np.flatnonzero(mates >= 0)
    known = onward(joined, mates[joined], np.ones(len(joined)))
    # A corner with two known seams is already part of the merge's score.
    twice = guess @ guess
    paths = (twice + guess @ known + known @ guess) @ guess + twice @ known
    return paths[next_side(ends).ravel(), ends[::-1].ravel()].reshape(2, -1)
