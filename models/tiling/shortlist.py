"""Each side's likeliest mates, found without a table of all pairs. Side `s` of tile `t` is number `4 * t + s`."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from models.arrays import Array

ROWS, COLUMNS = 128, 1024  # sides scored at one time: what stays in a processor's cache
NO_MATE = -1e3  # the score of a pair that cannot meet


class Shortlist(NamedTuple):
    mates: Array  # (sides, length), in no order
    scores: Array  # (sides, length)
    rest: Array  # (sides,): the log of the mean exponential of the other scores, or NO_MATE if there are none

    def pairs(self) -> tuple[Array, Array]:
        """(2, pairs) of sides, each pair once, and (sides, length): which pair each entry of the lists is."""
        count = len(self.mates)
        sides = np.arange(len(self.mates))[:, None]
        keys, pair = np.unique(
            np.minimum(sides, self.mates) * count + np.maximum(sides, self.mates), return_inverse=True
        )
        return np.array(np.divmod(keys, count)), pair


def shortlist(
    score: Callable[[Array, slice], Array], tiles: int, upright: bool, length: int, on_progress: Callable[[int], None]
) -> Shortlist:
    """`score` gives a block of some sides against a slice of them. `on_progress` hears how many tiles are done."""
    per_tile = 1 if upright else 4
    choices = per_tile * (tiles - 1)
    length = min(length, choices)
    mates = np.zeros((4 * tiles, length), int)
    scores = np.zeros((4 * tiles, length), np.float32)
    rest = np.full(4 * tiles, NO_MATE, np.float32)
    for side in range(4 if length else 0):
        facing = range((side + 2) % 4, 4 * tiles, 4) if upright else range(4 * tiles)
        runs = [facing[start : start + COLUMNS] for start in range(0, len(facing), COLUMNS)]
        for start in range(0, tiles, ROWS):
            on_progress((side * tiles + start) // 4)
            own = np.arange(start, min(start + ROWS, tiles))
            rows = 4 * own + side
            each = np.arange(len(own))[:, None]
            block = np.hstack([score(rows, slice(run.start, run.stop, run.step)) for run in runs])
            block[each, per_tile * own[:, None] + np.arange(per_tile)] = NO_MATE
            best = best_columns(block, length)
            mates[rows] = facing.start + facing.step * best
            scores[rows] = block[each, best]
            if length < choices:
                block[each, best] = NO_MATE
                top = block.max(axis=1)
                block -= top[:, None]
                np.exp(block.clip(-60, out=block), out=block)  # tiny numbers are slow
                rest[rows] = top + np.log(block.sum(axis=1) / (choices - length))
    return Shortlist(mates, scores, rest)


def ranked_columns(table: Array, count: int) -> Array:
    """As `best_columns`, best first; fewer where the table is narrower."""
    best = best_columns(table, min(count, table.shape[1]))
    return np.take_along_axis(best, np.argsort(-np.take_along_axis(table, best, axis=1), axis=1), axis=1)


def best_columns(table: Array, count: int) -> Array:
    """(rows, count): where each row's highest entries are, in no order.

    Selecting is far slower than taking a maximum, so in a wide table only the best groups of columns are searched.
    """
    rows, width = table.shape
    size = math.isqrt(width // count)
    if size < 3:
        return np.argpartition(table, -count, axis=1)[:, -count:]
    groups = width // size
    tops = table[:, : size * groups].reshape(rows, size, groups).max(axis=1)
    members = np.argpartition(tops, -count, axis=1)[:, None, -count:] + groups * np.arange(size)[:, None]
    columns = np.hstack([members.reshape(rows, -1), np.tile(np.arange(size * groups, width), (rows, 1))])
    best = np.argpartition(np.take_along_axis(table, columns, axis=1), -count, axis=1)[:, -count:]
    return np.take_along_axis(columns, best, axis=1)
