"""Seam evidence for clean tiles: whether the gradient at one tile's edge carries on into the other."""

from collections.abc import Callable
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from models.arrays import Array
from models.tiling.shortlist import shortlist
from pipeline.core.shortlists import Seams, batches, list_length
from pipeline.seams.normalise import one_mate_each
from pipeline.seams.settings import SEAMS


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

    back = np.zeros_like(forth)
    sides = np.arange(4 * count)[:, None]
    for rows in batches(len(mates), mates.shape[1] * strips[0].size):
        on_progress(count)
        back[rows] = scores(mates[rows], sides[rows])[..., 0]
    runner_up = np.sort(forth, axis=1)[:, -min(SEAMS.runner_up, mates.shape[1])]
    pairs, pair = listed.pairs()
    on_progress(count)
    both = np.zeros(pairs.shape[1], np.float32)
    both[pair] = (forth - runner_up[sides] + back - runner_up[mates]) / 2
    return one_mate_each(pairs, both, rest - runner_up, SEAMS.frame_weight, count * (1 if upright else 4))


def _scores(across: list[Cost], along: list[Cost], sides: Array, others: Array | slice) -> Array:
    """(..., sides, others): how well each side predicts each other's edge."""

    def log_product(costs: list[Cost]) -> Array:
        each = ((ours[sides] @ theirs[others].swapaxes(-1, -2)).astype(np.float32) for ours, theirs in costs)
        return np.log(reduce(np.multiply, each))

    return (
        -SEAMS.odds_per_log_cost
        / SEAMS.gradient_segments
        * (log_product(across) + SEAMS.along_weight * log_product(along))
    )


def _costs(edge: Array, slope: Array, beyond: Array) -> list[Cost]:
    """Mean squared Mahalanobis distances of the step across the seam from the side's own steps towards it."""
    spread = slope - slope.mean(axis=1, keepdims=True)
    precision = np.linalg.inv(
        spread.swapaxes(1, 2) @ spread / slope.shape[1] + SEAMS.gradient_noise**2 * np.eye(3, dtype=np.float32)
    )
    expected = edge + SEAMS.extrapolation * slope - 128
    beyond = beyond - 128
    count = len(edge)
    costs = []
    for part in np.array_split(np.arange(edge.shape[1]), min(SEAMS.gradient_segments, edge.shape[1])):
        mine = expected[:, part].astype(float)
        theirs = beyond[:, part].astype(float)
        weighted = mine @ precision
        constant = (weighted * mine).sum(axis=(1, 2)) + SEAMS.least_cost * len(part)
        ours = np.c_[-2 * weighted.reshape(count, -1), precision.reshape(-1, 9), constant] / len(part)
        other = np.c_[theirs.reshape(count, -1), (theirs.swapaxes(1, 2) @ theirs).reshape(-1, 9), np.ones(count)]
        costs.append(Cost(ours, other))
    return costs
