"""Pieces joined into rigid clusters, and the evidence by which a layout is judged.

Pieces are counted in the order of the evidence, and side `s` of piece `p` is number `4 * p + s`.
A cell is the complex number column + row * i, so that a clockwise turn multiplies it by i.
"""

from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from models.arrays import Array
from pipeline.assembly.matchings import highest
from pipeline.assembly.settings import ASSEMBLY
from pipeline.board import Grid
from pipeline.core.shortlists import Seams, best_first, places_in_rows
from pipeline.system.job import Job

TURNS = np.array([1, 1j, -1, -1j])
OUTWARD = -1j * TURNS  # the step to the neighbour in each direction
NEVER = -1000.0  # log-odds of a seam that cannot be
RULED_OUT = -20.0  # and of one that the person has banned


@dataclass(frozen=True)
class Problem:
    """The evidence as this search reads it."""

    ids: tuple[int, ...]
    seams: Seams
    ranked: Array  # from `ranked_mates`
    flat: Array | None  # (sides,) log-odds
    grid: Grid | None
    upright: bool
    job: Job

    @property
    def fills(self) -> bool:
        """Plain tiles fit anywhere, so every one is placed, however unsure."""
        return self.flat is None

    def odds(self, first: Array, second: Array) -> Array:
        """Log-odds that each of the sides `first` meets its side of `second`."""
        odds = self.seams.at(first, second)
        return np.where(are_opposite(first, second), odds, np.float32(NEVER)) if self.upright else odds

    def block(self, first: Array, second: Array) -> Array:
        """(first, second): the same for all pairs of them."""
        odds = self.seams.block(first, second)
        if self.upright:
            odds[(first & 3).astype(np.int8)[:, None] != ((second + 2) & 3).astype(np.int8)] = NEVER
        return odds


def ranked_mates(seams: Seams, upright: bool) -> Array:
    """(sides, at most RANKED): each side's listed mates from the best down, and then -1."""
    rows = seams.rows()
    order = best_first(rows, seams.odds)
    mates = seams.columns[order]
    possible = (rows >> 2 != mates >> 2) & (are_opposite(rows, mates) | (not upright))
    rows = rows[possible]
    mates = mates[possible]
    places = places_in_rows(rows)
    ranked = np.full((len(seams), min(places.max(initial=0) + 1, ASSEMBLY.ranked_mates)), -1, np.int32)
    kept = places < ASSEMBLY.ranked_mates
    ranked[rows[kept], places[kept]] = mates[kept]
    return ranked


def are_opposite(first: Array, second: Array) -> Array:
    """Upright pieces meet only at such sides."""
    return (first ^ second) & 3 == 2


@dataclass
class Clusters:
    cluster: Array  # (pieces,): the number of one of the cluster's pieces
    cell: Array  # (pieces,): within the cluster
    turn: Array  # (pieces,)
    anchored: dict[int, int] = field(default_factory=dict)  # cluster -> its island; its cells are the board's own
    limits: dict[int, Array] = field(default_factory=dict)  # anchored cluster -> the furthest that it may reach
    bans: frozenset[tuple[int, complex]] = frozenset()  # piece and cell, in the cluster anchored to the main board
    closed: frozenset[tuple[int, complex]] = frozenset()  # island and cell, filled by what is not in the layout

    @classmethod
    def loose(cls, count: int) -> "Clusters":
        return cls(np.arange(count), np.zeros(count, complex), np.zeros(count, int))

    def regrouped(self, labels: Array) -> "Clusters":
        """A copy in which the pieces with equal labels form a cluster, lying as they do now."""
        _, first, inverse = np.unique(labels, return_index=True, return_inverse=True)
        return Clusters(first[inverse], self.cell.copy(), self.turn.copy())

    def sizes(self) -> Array:
        return np.bincount(self.cluster, minlength=len(self.cluster))

    def largest(self) -> Array:
        """Which pieces are in the largest cluster."""
        return self.cluster == self.sizes().argmax()

    def facing(self) -> Array:
        """(sides,): the direction that each side faces."""
        return ((np.arange(4) + self.turn[:, None]) & 3).ravel()

    def mates(self, index: "CellIndex | None" = None) -> Array:
        """(sides,): the side that each side touches, or -1. `index` spares making one."""
        facing = self.facing()
        other = (index or CellIndex(self)).beside(facing.reshape(-1, 4)).ravel()
        return np.where(other < 0, -1, 4 * other + ((facing + 2 - self.turn[other]) & 3))

    def facing_mates(self) -> Array:
        """(pieces, direction): the side that touches each piece from that direction, or -1."""
        return np.take_along_axis(self.mates().reshape(-1, 4), (np.arange(4) - self.turn[:, None]) % 4, axis=1)

    def seams(self) -> tuple[Array, Array]:
        """The two sides of every seam, once each."""
        mates = self.mates()
        sides = np.flatnonzero(mates > np.arange(len(mates)))
        return sides, mates[sides]

    def reach(self) -> Array:
        """(clusters, direction): how far each cluster's cells go."""
        return np.stack([highest(self.cluster, far, len(self.cluster)) for far in along(self.cell).T], axis=1)

    def framed(self, flat: Array) -> Array:
        """(clusters, direction): summed log-odds that the outermost sides are flat."""
        outermost = along(self.cell) == self.reach()[self.cluster]
        facing_flat = np.take_along_axis(flat.reshape(-1, 4), (np.arange(4) - self.turn[:, None]) % 4, axis=1)
        return np.stack([np.bincount(self.cluster, odds, len(odds)) for odds in (facing_flat * outermost).T], axis=1)

    def has_room(self, hosts: Array, reach: Array, problem: Problem) -> Array:
        """Whether each of the clusters `hosts` may grow to the given reach."""
        room = np.ones(len(hosts), bool)
        if problem.grid:
            room = fits_grid(reach, problem.grid)
            if not problem.upright:
                room |= fits_grid(reach, Grid(*problem.grid[::-1]))
        for cluster, limit in self.limits.items():
            room &= (hosts != cluster) | (reach <= limit).all(axis=1)
        return room

    def score(self, problem: Problem) -> float:
        """Log-odds of the whole layout."""
        frame = 0 if problem.flat is None else frame_score(self.framed(problem.flat)[self.sizes() > 0]).sum()
        return float(problem.odds(*self.seams()).sum() + frame)


class CellIndex:
    """Finds the piece in any cell of any cluster, many at a time."""

    def __init__(self, clusters: Clusters) -> None:
        self.reach = clusters.reach()
        # Each cluster gets a rectangle of the table, with an empty rim onto which far cells are clipped.
        up, right, down, left = np.maximum(self.reach, -1e6).astype(int).T + 1
        self.low_x = -left
        self.low_y = -up
        self.high_x = right
        self.high_y = down
        self.width = np.maximum(left + right + 1, 0)
        areas = self.width * np.maximum(up + down + 1, 0)
        self.zero = np.cumsum(areas) - areas + up * self.width + left
        self.table = np.full(areas.sum(), -1)
        self._places = self._index(clusters.cluster, clusters.cell)
        self._steps = OUTWARD.real.astype(int) + OUTWARD.imag.astype(int) * self.width[clusters.cluster, None]
        self.table[self._places] = np.arange(len(clusters.cluster))

    def beside(self, directions: Array) -> Array:
        """(pieces, 4): the piece next to each in each of its (pieces, 4) directions, or -1."""
        return self.table[self._places[:, None] + np.take_along_axis(self._steps, directions, axis=1)]

    def find(self, cluster: Array, cell: Array) -> Array:
        return self.table[self._index(cluster, cell)]

    def _index(self, cluster: Array, cell: Array) -> Array:
        x = np.clip(cell.real.astype(int), self.low_x[cluster], self.high_x[cluster])
        y = np.clip(cell.imag.astype(int), self.low_y[cluster], self.high_y[cluster])
        return self.zero[cluster] + y * self.width[cluster] + x


def joined(count: int, first: Array, second: Array) -> Array:
    """(count,) labels that are equal wherever a chain of these links joins two."""
    return connected_components(coo_array((np.ones(len(first)), (first, second)), (count, count)))[1]


def next_side(sides: Array) -> Array:
    """The side that follows each one clockwise round its piece."""
    return sides - sides % 4 + (sides + 1) % 4


def along(cell: Array) -> Array:
    """(..., direction): how far a cell lies in each direction."""
    return (cell[..., None] * OUTWARD.conj()).real


def frame_score(framed: Array) -> Array:
    """Log-odds from a cluster's flat sides: in each direction it either ends at the frame or does not."""
    return np.logaddexp(0, framed + ASSEMBLY.frame_prior).sum(axis=-1)


def fits_grid(reach: Array, grid: Grid) -> Array:
    """Whether clusters of this (clusters, direction) reach could be shifted into the grid, unturned."""
    up, right, down, left = reach.T
    return (up + down < grid.rows) & (left + right < grid.cols)
