"""Seam evidence for clean tiles: whether the gradient at one tile's edge carries on into the other."""

from collections.abc import Callable
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from models.arrays import Array
from models.tiling.shortlist import shortlist
from pipeline.core.shortlists import Seams, batches, list_length
from pipeline.seams.normalise import one_mate_each

SEGMENTS = 3  # parts of a side that are scored apart, so that one edge in the picture cannot veto a seam
NOISE = 0.5  # grey levels
ODDS_PER_LOG_COST = 6.0  # log-odds per e-fold of cost
RUNNER_UP = 4  # the rank of the mate against which a side's scores are measured
UNMATED_WEIGHT = 2.0  # the weight of lying on the frame, against 1 for the runner-up
ALONG_WEIGHT = 0.5  # the weight of the gradient along the seam, against 1 for that across it
EXTRAPOLATION = 0.6  # how much of the last step towards the edge is expected again beyond it
LEAST_COST = 0.3  # squared deviations; keeps two saturated sides from seeming a perfect match


class Cost(NamedTuple):
    """Of one segment: `ours[a] @ theirs[b]` is how far side `b` is from what side `a` expects."""

    ours: Array  # (sides, terms), in doubles because the terms nearly cancel
    theirs: Array


def gradient_seams(tiles: Array, upright: bool, on_progress: Callable[[int], None] = lambda done: None) -> Seams:
    """For (n, size, size, 3) tiles that were cut with no pixel lost. `on_progress` hears how many are done."""
    count = len(tiles)
    # (sides, depth, along, colour), each side read clockwise
    strips = np.stack([np.rot90(tiles, side, axes=(1, 2))[:, :2] for side in range(4)], axis=1).astype(np.float32)
    strips = strips.reshape(4 * count, *strips.shape[2:])
    across = strips[:, 0], strips[:, 0] - strips[:, 1], strips[:, 0, ::-1]
    scores = partial(_scores, _costs(*across), _costs(*(np.diff(values, axis=1) for values in across)))
    mates, forth, rest = listed = shortlist(scores, count, upright, list_length(4 * count), on_progress)
    if not mates.size:
        return Seams.of_pairs(np.zeros((2, 0), int), np.zeros(0), np.zeros(4))

    back, sides = np.zeros_like(forth), np.arange(4 * count)[:, None]
    for rows in batches(len(mates), mates.shape[1] * strips[0].size):
        on_progress(count)
        back[rows] = scores(mates[rows], sides[rows])[..., 0]
    runner_up = np.sort(forth, axis=1)[:, -min(RUNNER_UP, mates.shape[1])]
    pairs, pair = listed.pairs()
    on_progress(count)
    both = np.zeros(pairs.shape[1], np.float32)
    both[pair] = (forth - runner_up[sides] + back - runner_up[mates]) / 2
    return one_mate_each(pairs, both, rest - runner_up, UNMATED_WEIGHT, count * (1 if upright else 4))


def _scores(across: list[Cost], along: list[Cost], sides: Array, others: Array | slice) -> Array:
    """(..., sides, others): how well each side predicts each other's edge."""

    def log_product(costs: list[Cost]) -> Array:
        each = ((ours[sides] @ theirs[others].swapaxes(-1, -2)).astype(np.float32) for ours, theirs in costs)
        return np.log(reduce(np.multiply, each))

    return -ODDS_PER_LOG_COST / SEGMENTS * (log_product(across) + ALONG_WEIGHT * log_product(along))


def _costs(edge: Array, slope: Array, beyond: Array) -> list[Cost]:
    """Mean squared Mahalanobis distances of the step across the seam from the side's own steps towards it."""
    spread = slope - slope.mean(axis=1, keepdims=True)
    precision = np.linalg.inv(spread.swapaxes(1, 2) @ spread / slope.shape[1] + NOISE**2 * np.eye(3, dtype=np.float32))
    expected, beyond, count, costs = edge + EXTRAPOLATION * slope - 128, beyond - 128, len(edge), []
    for part in np.array_split(np.arange(edge.shape[1]), min(SEGMENTS, edge.shape[1])):
        mine, theirs = expected[:, part].astype(float), beyond[:, part].astype(float)
        weighted = mine @ precision
        constant = (weighted * mine).sum(axis=(1, 2)) + LEAST_COST * len(part)
        ours = np.c_[-2 * weighted.reshape(count, -1), precision.reshape(-1, 9), constant] / len(part)
        other = np.c_[theirs.reshape(count, -1), (theirs.swapaxes(1, 2) @ theirs).reshape(-1, 9), np.ones(count)]
        costs.append(Cost(ours, other))
    return costs
