"""How well a piece would fit a cell of a layout. `around` is always rows of `Clusters.facing_mates`."""

import numpy as np

from models.arrays import Array
from pipeline.assembly.clusters.state import Problem
from pipeline.core.shortlists import sides_of


def fit_in(problem: Problem, around: Array, pieces: Array, turns: Array | int) -> Array:
    """(cells,): log-odds of one piece in each cell."""
    facing = 4 * pieces[:, None] + (np.arange(4) - np.reshape(turns, (-1, 1))) % 4
    return np.where(around >= 0, problem.odds(around.clip(0), facing), 0).sum(axis=1)


def fits_in(problem: Problem, around: Array, pieces: Array) -> Array:
    """(turn, cells): the same at every turn."""
    return np.stack([fit_in(problem, around, pieces, turn) for turn in range(4)])


def all_fits(problem: Problem, around: Array, pieces: Array) -> Array:
    """(turn, cells, pieces): of each piece in each cell."""
    seams = np.zeros((len(around), 4, 4 * len(pieces)), np.float32)
    seams[around >= 0] = problem.block(around[around >= 0], sides_of(pieces).T.ravel())
    by_side = seams.reshape(len(around), 4, 4, len(pieces))
    return np.stack([sum(by_side[:, way, (way - turn) % 4] for way in range(4)) for turn in range(4)])
