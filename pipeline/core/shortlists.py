"""Tables of log-odds that keep each row's best columns, and one value for the rest."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from models.arrays import Array

if TYPE_CHECKING:
    from scipy.sparse import csr_array

TABLE_ENTRIES = 250_000  # shared among the rows, so that a small table is kept whole
SHORTEST_LIST = 96  # entries in a row, however many rows there are
PLAUSIBLE = -2.0  # log-odds from which a column is listed beyond that length, as all the sky is for a piece of sky
LONGEST_LIST = 2048  # entries in such a row
BATCH_ENTRIES = 500_000  # of a table, written out in full at one time
LEAST_ODDS = -1e4  # log-odds that stand for minus infinity, so that sums stay finite


def list_length(rows: int) -> int:
    """How many columns each row of a table may list."""
    return max(SHORTEST_LIST, TABLE_ENTRIES // max(rows, 1))


def batches(rows: int, width: int) -> Iterator[slice]:
    """Runs of rows that are small enough to write out in full."""
    step = max(1, BATCH_ENTRIES // max(width, 1))
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


@dataclass(frozen=True, eq=False)
class Shortlists:
    """Compressed sparse rows: row `r` lists `columns[starts[r] : starts[r + 1]]`, in rising order."""

    starts: Array  # (rows + 1,) int64
    columns: Array  # (entries,) int32
    odds: Array  # (entries,) float32
    rest: Array  # (rows,) float32: the log-odds of each column that the row does not list
    width: int

    @classmethod
    def of_entries(cls, rows: Array, columns: Array, odds: Array, rest: Array, width: int) -> Self:
        """Where a row and column are given twice, the first counts."""
        keys, first = np.unique(rows.astype(np.int64) * width + columns, return_index=True)
        starts = np.searchsorted(keys, np.arange(len(rest) + 1) * width).astype(np.int64)
        odds = odds[first].astype(np.float32)
        rest = rest.astype(np.float32)
        return cls(starts, columns[first].astype(np.int32), odds, rest, width)

    @classmethod
    def of_dense(cls, table: Array, length: int | None = None) -> Self:
        """The best `length` of each row, or more. The rest share evenly the odds that they had between them."""
        table = np.maximum(table, LEAST_ODDS, dtype=np.float32)
        listed = cls._chosen(table, length or list_length(len(table)))
        counts = listed.sum(axis=1)
        rest = np.zeros(len(table), np.float32)
        for rows in batches(*table.shape):
            others = np.where(listed[rows], -np.inf, table[rows])
            top = others.max(axis=1, initial=LEAST_ODDS)
            mean = np.exp(others - top[:, None]).sum(axis=1) / np.maximum(table.shape[1] - counts[rows], 1)
            rest[rows] = top + np.log(np.where(mean > 0, mean, 1))
        starts = np.r_[0, counts.cumsum()].astype(np.int64)
        return cls(starts, listed.nonzero()[1].astype(np.int32), table[listed], rest, table.shape[1])

    @staticmethod
    def _chosen(table: Array, length: int) -> Array:
        plausible = table > PLAUSIBLE
        crowded = plausible.sum(axis=1) > LONGEST_LIST
        plausible[crowded] = _best(table[crowded], LONGEST_LIST)
        return _best(table, length) | plausible

    @classmethod
    def stacked(cls, parts: Sequence[Self]) -> Self:
        """The rows of tables of one width, in turn."""
        starts = np.concatenate([[0], *(np.diff(part.starts) for part in parts)]).cumsum()
        columns, odds, rest = map(np.concatenate, zip(*((p.columns, p.odds, p.rest) for p in parts), strict=True))
        return cls(starts, columns, odds, rest, parts[0].width)

    def __len__(self) -> int:
        return len(self.rest)

    def is_sound(self) -> bool:
        """Whether arrays from outside, as from a file, make a table."""
        arrays = self.starts, self.columns, self.odds, self.rest
        kinds = "int64", "int32", "float32", "float32"
        if any(array.ndim != 1 or array.dtype != kind for array, kind in zip(arrays, kinds, strict=True)):
            return False
        starts = self.starts
        columns = self.columns
        return bool(
            len(starts) == len(self) + 1
            and starts[0] == 0
            and starts[-1] == len(columns) == len(self.odds)
            and (starts[1:] >= starts[:-1]).all()
            and ((columns >= 0) & (columns < self.width)).all()
            and (np.diff(self.rows() * self.width + columns) > 0).all()
            and np.isfinite(self.odds).all()
            and np.isfinite(self.rest).all()
        )

    def rows(self) -> Array:
        """(entries,): the row of each entry."""
        return np.arange(len(self)).repeat(np.diff(self.starts))

    def at(self, rows: Array | int, columns: Array | int) -> Array:
        """The log-odds at each row and column; the two are broadcast together."""
        rest = self._unlisted(rows, columns)
        rows, columns = np.broadcast_arrays(rows, columns)
        if not (len(self.odds) and rows.size):
            return np.broadcast_to(rest, rows.shape)
        entry = self._numbers[rows.ravel(), columns.ravel()].reshape(rows.shape) - 1
        return np.where(entry >= 0, self.odds[entry], rest)

    def block(self, rows: Array, columns: Array) -> Array:
        """(rows, columns), written out in full. No column may be asked for twice."""
        block = np.empty((len(rows), len(columns)), np.float32)
        block[:] = self._unlisted(rows[:, None], columns)
        row, column, odds = self.listed_in(rows, columns)
        block[row, column] = odds
        return block

    def listed_in(self, rows: Array, columns: Array) -> tuple[Array, Array, Array]:
        """The listed entries of that block: where each is in `rows` and in `columns`, and its log-odds."""
        place = np.full(self.width, -1)
        place[columns] = np.arange(len(columns))
        counts, entries = self._entries_of(rows)
        column = place[self.columns[entries]]
        wanted = np.flatnonzero(column >= 0)
        return np.arange(len(rows)).repeat(counts)[wanted], column[wanted], self.odds[entries[wanted]]

    def dense(self) -> Array:
        """The whole table, for small ones."""
        return self.block(np.arange(len(self)), np.arange(self.width))

    def take(self, rows: Array) -> "Shortlists":
        counts, entries = self._entries_of(rows)
        starts = np.r_[0, counts.cumsum()]
        return Shortlists(starts, self.columns[entries], self.odds[entries], self.rest[rows], self.width)

    def with_rows(self, rows: Array, others: "Shortlists") -> "Shortlists":
        """With the rows of `others` in the places of these."""
        order = np.arange(len(self))
        order[rows] = len(self) + np.arange(len(rows))
        return Shortlists.stacked([self, others]).take(order)

    def mapped(self, function: Callable[[Array], Array]) -> Self:
        """With `function` applied to all the log-odds, listed or not."""
        return replace(self, odds=function(self.odds).astype(np.float32), rest=function(self.rest).astype(np.float32))

    def _unlisted(self, rows: Array | int, columns: Array | int) -> Array:
        return self.rest[rows]

    def _entries_of(self, rows: Array) -> tuple[Array, Array]:
        counts = self.starts[rows + 1] - self.starts[rows]
        return counts, np.arange(counts.sum()) + (self.starts[rows + 1] - counts.cumsum()).repeat(counts)

    @cached_property
    def _numbers(self) -> "csr_array":
        """The number of each entry, counted from 1."""
        from scipy.sparse import csr_array  # the window's start must not wait for it

        numbers = np.arange(1, len(self.odds) + 1, dtype=np.int32)
        return csr_array((numbers, self.columns, self.starts.astype(np.int32)), (len(self), self.width))


class Seams(Shortlists):
    """Sides against sides, where side `s` of piece `p` is number `4 * p + s`.

    The table is symmetric: a pair is listed under both its sides or neither, and then has the mean of their `rest`.
    """

    @classmethod
    def of_pairs(cls, pairs: Array, odds: Array, rest: Array) -> Self:
        """`pairs` is (2, count) sides, each pair one way round."""
        return cls.of_entries(pairs.T.ravel(), pairs[::-1].T.ravel(), odds.repeat(2), rest, len(rest))

    @staticmethod
    def _chosen(table: Array, length: int) -> Array:
        listed = _best(table, length)
        return listed | listed.T

    def by_piece(self) -> Array:
        """The whole table as (pieces, side, pieces, side), for small ones."""
        return self.dense().reshape(len(self) // 4, 4, len(self) // 4, 4)

    def with_odds(self, pairs: Array, odds: float) -> Self:
        """With these (2, count) pairs of sides set to `odds`."""
        rows, columns = np.hstack([pairs, pairs[::-1], [self.rows(), self.columns]])
        return self.of_entries(rows, columns, np.r_[np.full(pairs.size, odds), self.odds], self.rest, self.width)

    def among(self, pieces: Array) -> "Seams":
        """Those of some pieces, given in rising order, which are then numbered from 0."""
        sides = sides_of(pieces).ravel()
        row, column, odds = self.listed_in(sides, sides)
        starts = np.searchsorted(row, np.arange(len(sides) + 1)).astype(np.int64)
        return Seams(starts, column.astype(np.int32), odds, self.rest[sides], len(sides))

    def _unlisted(self, rows: Array | int, columns: Array | int) -> Array:
        return self.rest[rows] / 2 + self.rest[columns] / 2


def sides_of(pieces: Array) -> Array:
    """(pieces, 4): the numbers of their sides."""
    return 4 * pieces[:, None] + np.arange(4)


def ranks_in_rows(rows: Array, odds: Array) -> Array:
    """For entries in the order of their rows: how many of the same row come before each, the best being first."""
    ranks = np.empty(len(rows), int)
    ranks[best_first(rows, odds)] = places_in_rows(rows)
    return ranks


def best_first(rows: Array, odds: Array) -> Array:
    """The order of entries row by row, and by falling log-odds within each."""
    return np.argsort(rows * (np.ptp(odds) + 1.0 if len(odds) else 1.0) - odds.astype(float))


def places_in_rows(rows: Array) -> Array:
    """For entries in the order of their rows: 0 for the first of a row, 1 for the next, and so on."""
    lengths = np.bincount(rows)
    return np.arange(len(rows)) - (lengths.cumsum() - lengths).repeat(lengths)


def _best(table: Array, length: int) -> Array:
    """Which entries are among the best `length` of their row. Those that tie for the last place are all left out."""
    best = np.ones(table.shape, bool)
    for rows in batches(*table.shape) if table.shape[1] > length else ():
        # Counted from the high end, a row full of ties takes ten times as long.
        best[rows] = table[rows] > -np.partition(-table[rows], length, axis=1)[:, length, None]
    return best
