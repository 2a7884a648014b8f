"""Fit the measures' weights to known mates: a white puzzle goes by shape, and one with repeated cuts by colour."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from models.arrays import Array
from pipeline.seams.settings import SEAMS


class Choices(NamedTuple):
    """Sides with a known mate, each with all its candidates."""

    side: Array  # (candidates,)
    measures: Array  # (candidates, measures)
    is_mate: Array  # (candidates,)


def known_choices(pairs: Array, measures: Array, mates: Array) -> Choices:
    """`mates` holds each side's mate, or -1 where that is not known."""
    side = pairs.ravel()
    other = pairs[::-1].ravel()
    kept = np.flatnonzero(np.isin(side, side[mates[side] == other]))
    return Choices(side[kept], measures[kept % len(measures)], (mates[side] == other)[kept])


def fit_weights(choices: Choices, start: Array, prior: float, on_step: Callable[[], None] = lambda: None) -> Array:
    """Make each side's mate the likeliest of its candidates, by Newton's method, staying near `start`."""
    if not len(choices.side):
        return start
    side = np.unique(choices.side, return_inverse=True)[1]
    sum_by_side = csr_array((np.ones(len(side)), (side, np.arange(len(side)))))
    measures = choices.measures - (sum_by_side @ (choices.measures * choices.is_mate[:, None]))[side]
    weights = start.copy()
    for _ in range(SEAMS.newton_steps):
        on_step()
        chances = np.exp(np.minimum(measures @ weights, 50))
        totals = sum_by_side @ chances
        chances /= totals[side]
        inlier = 1 / (1 + SEAMS.outlier_chance * totals)
        means = sum_by_side @ (measures * chances[:, None])
        spread = (measures.T * (chances * inlier[side])) @ measures - (means.T * inlier) @ means
        step = np.linalg.solve(spread + prior * np.eye(len(start)), inlier @ means + prior * (weights - start))
        weights -= step / max(1, np.abs(step).max())
    return weights
