"""The few mates of each side that are worth a close look, by two matrix products."""

from collections.abc import Callable

import numpy as np

from models.arrays import Array
from models.tiling.shortlist import COLUMNS, ROWS, best_columns
from pipeline.piece import SIDE_POINTS
from pipeline.seams.interlocking.sides import Sides, unit
from pipeline.seams.settings import SEAMS
from pipeline.system.threads import in_parallel

CHANNEL_WEIGHTS = np.array([1, 2, 2], np.float32)  # glare shifts lightness, so chroma counts for more


def shortlist(sides: Sides, among: Array, count: int, on_step: Callable[[], None]) -> Array:
    """(2, pairs): each of the sides `among` with its `count` nearest of them, in shape and colour together."""
    if not len(among):
        return np.zeros((2, 0), int)
    among = among[np.argsort(_bulges(sides.points[among]))]
    points = sides.points[among]
    profile = _profiles(sides)[among]
    count = min(count, len(among))
    shape, shape_back = _distances(_laid_flat(points[:, 1::4]), _laid_flat(points[:, -2::-4]), SEAMS.shape_noise)
    colour, colour_back = _distances(profile, profile[:, ::-1], SEAMS.colour_noise)
    piece = (among // 4).astype(np.int32)
    bulges = _bulges(points)

    def likeness(rows: slice, columns: slice) -> Array:
        """Falls with the colour's distance times the shape's to the power of 1.25."""
        misfit = shape[rows] @ shape_back[columns].T
        misfit *= np.sqrt(np.sqrt(misfit)) * (colour[rows] @ colour_back[columns].T)
        return np.where(piece[rows, None] == piece[columns], -np.inf, -misfit)

    def nearest(start: int) -> Array:
        rows = slice(start, start + ROWS)
        low, high = np.searchsorted(
            bulges, [-bulges[rows][-1] - SEAMS.bulge_slack, -bulges[rows][0] + SEAMS.bulge_slack]
        )
        low = max(low - count, 0)
        high = min(high + count, len(among))
        runs = (slice(first, min(first + COLUMNS, high)) for first in range(low, high, COLUMNS))
        return low + best_columns(np.hstack([likeness(rows, run) for run in runs]), count)

    best = np.concatenate(in_parallel(nearest, range(0, len(among), ROWS), lambda done: on_step()))
    pairs = np.stack([among.repeat(count), among[best.ravel()]])
    return pairs[:, pairs[0] // 4 != pairs[1] // 4]


def _bulges(points: Array) -> Array:
    """(sides,): how far each lies from its chord, on average. A mate's is the opposite, so tabs meet only blanks."""
    return ((points.mean(axis=1) - points[:, 0]) * unit(points[:, -1] - points[:, 0]).conj()).imag


def _laid_flat(points: Array) -> Array:
    """(sides, samples, 2): each curve about its middle, turned so that it runs along x."""
    points = points - points.mean(axis=1, keepdims=True)
    points = points * unit(points @ np.linspace(-1, 1, points.shape[1])).conj()[:, None]
    return np.stack([points.real, points.imag], axis=2)


def _profiles(sides: Sides) -> Array:
    """(sides, samples, 3): the colours along each, with less weight on their mean."""
    profile = sides.colours.mean(axis=0).reshape(3, -1, SIDE_POINTS // 4, 4).sum(axis=3).transpose(1, 2, 0) / 4
    return (profile - 0.5 * (profile.mean(axis=1, keepdims=True) + profile.mean(axis=(0, 1)))) * CHANNEL_WEIGHTS


def _distances(mine: Array, theirs: Array, noise: float) -> tuple[Array, Array]:
    """Two tables whose product is the mean squared distance between (sides, samples, ...) values, with the noise."""
    mine, theirs = (values.reshape(len(values), -1) / values.shape[1] ** 0.5 for values in (mine, theirs))
    ones = np.ones(len(mine))
    first = np.c_[-2 * mine, (mine**2).sum(axis=1) + noise**2, ones]
    return first.astype(np.float32), np.c_[theirs, ones, (theirs**2).sum(axis=1)].astype(np.float32)
