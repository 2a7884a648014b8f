"""How well the parts of a cluster hold together, and how well a piece would fit one of its cells."""

import numpy as np

from models.arrays import Array
from pipeline.assembly.clusters.state import Clusters, Problem, joined, next_side
from pipeline.assembly.settings import ASSEMBLY
from pipeline.core.shortlists import sides_of


class Blocks:
    """A block starts as a square of four that has no weak cut, and joins another if the seams between them add up."""

    def __init__(self, clusters: Clusters, problem: Problem) -> None:
        self._count = len(clusters.cluster)
        mates = clusters.mates()
        sides = np.flatnonzero(mates >= 0)
        seams = np.zeros(len(mates), np.float32)
        seams[sides] = problem.odds(sides, mates[sides])
        self._pieces = np.stack([sides, mates[sides]]) // 4
        self._scores = seams[sides] - ASSEMBLY.plain_seam_odds
        square = sides[None]
        for _ in range(3):
            onward = next_side(mates[square[-1]])
            square = np.vstack([square, onward])[:, mates[onward] >= 0]
        self._in_square = square[:2] // 4
        self._weakest = np.sort(seams[square], axis=0)[:2].sum(axis=0)

    def at(self, level: float, labels: Array | None = None) -> Array:
        """(pieces,) labels of the blocks with log-odds of at least `level`. `labels` are those of a higher level."""
        count = self._count
        needed = level + np.log(self._count)
        labels = np.arange(count) if labels is None else labels
        first, second = labels[self._in_square[:, self._weakest >= needed]]
        while True:
            if (first != second).any():
                labels = joined(count, first, second)[labels]
            first, second = labels[self._pieces]
            links, link = np.unique((first * count + second)[first != second], return_inverse=True)
            first, second = np.divmod(links[np.bincount(link, self._scores[first != second]) >= needed], count)
            if not len(first):
                return labels


def fit_in(problem: Problem, around: Array, pieces: Array, turns: Array | int) -> Array:
    """(cells,): log-odds of one piece in each cell. `around` is rows of `Clusters.facing_mates`."""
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
