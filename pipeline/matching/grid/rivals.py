"""Every grid that the pieces found in the picture allow, with its odds.

Along each axis a rival is a pitch, a first cut and a number of cells. Costs are minus log-odds.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from models.arrays import Array, Points
from pipeline.board import Grid
from pipeline.hints import Hints
from pipeline.matching.frame import Frame, Registration

SCATTER = 0.1  # of a piece's centre about its cell's, in cells
STRETCHES, PHASES = np.linspace(-0.2, 0.2, 321), np.linspace(0, 1, 24, endpoint=False)
KEPT = 800  # of those pairs
PITCH_SPREAD, OWN_SPREAD = 0.03, 0.08  # of the log of the pitch that the pieces' sizes give; and of one piece's
EDGE_SPREAD, EDGE_SPREAD_PER_CELL = 0.15, 0.012  # of a guessed edge: in cells, and per cell of the puzzle's length
MARKED_SLACK = 0.5  # the share of that which is left where the person has marked the corners
OFF_CENTRE = 0.5  # the share by which both edges are out the same way: a picture is mostly cropped evenly
OUTSIDE_COST, FLAT_RANGE = 4, (-3, 4)  # for a piece beyond the frame; and the log-odds that one side may give
# Of the log of the cells over the count printed on a box, which is seldom an overstatement.
COUNT_SPREAD_BELOW, COUNT_SPREAD_ABOVE = 0.015, 0.025
USUAL_COUNTS = np.array([100, 150, 200, 250, 300, 350, 400, 500, 550, 750, 1000, 1500, 2000, 3000])
UNUSUAL_COST, WRONG_COUNT_COST, WRONG_GRID_COST = 2.0, 5.0, 2.5  # of each other grid; the last two come on top
MISSING_COST = 1.2  # for each e-fold of cells that have no piece


@dataclass(frozen=True, eq=False)
class Anchors:
    """Pieces that were clearly found in a frame."""

    centres: Points
    extents: Array  # (pieces, 2): width and height there
    flat: Array  # (pieces, direction): log-odds that the side facing that way is on the frame
    weights: Array


@dataclass(frozen=True, eq=False)
class Axis:
    """Each is (rivals,)."""

    pitch: Array  # in the frame's units, as is `start`
    start: Array
    length: Array  # cells
    cost: Array

    @staticmethod
    def of(
        centres: Array, extents: Array, flat: Array, weights: Array, low: float, high: float, slack: float
    ) -> "Axis":
        """`flat` is (pieces, 2), towards each end. The picture seems to run from `low` to `high`, with that `slack`."""
        pitches = np.median(extents) * np.exp(STRETCHES)[:, None]
        off = (centres / pitches[..., None] - PHASES[:, None]) % 1 - 0.5
        cost = -np.log(0.08 + np.exp(-0.5 * (off / (1.4 * SCATTER)) ** 2)) @ weights
        cost += 3 * np.log1p(STRETCHES[:, None] ** 2 / (PITCH_SPREAD**2 + OWN_SPREAD**2 / len(centres)) / 5)
        hint = sum(np.cos(2 * np.pi * (edge / pitches - PHASES)) for edge in (low, high))  # edges are likely cuts
        i, j = np.unravel_index(np.argsort((cost - 0.7 * hint).ravel())[:KEPT], cost.shape)
        pitch, phase = pitches[i], PHASES[j, None]
        cells, lows, highs = np.floor(centres / pitch - phase), low / pitch - phase, high / pitch - phase
        starts, start_cost = _ends(cells, flat[:, 0], weights, lows)
        ends, end_cost = _ends(-1 - cells, flat[:, 1], weights, -highs)
        starts, ends = starts[:, :, None], -ends[:, None]
        total = cost[i, j, None, None] + start_cost[:, :, None] + end_cost[:, None]
        total = total + edge_cost(starts - lows[..., None], ends - highs[..., None], (highs - lows)[..., None], slack)
        kept = (ends > starts) & np.isfinite(total)
        parts = pitch[..., None], (starts + phase[..., None]) * pitch[..., None], (ends - starts).astype(int), total
        return Axis(*(np.broadcast_to(part, kept.shape)[kept] for part in parts))

    def by_length(self, chosen: Array | slice = np.s_[:]) -> Array:
        """The odds of each number of cells from 0, summed over some rivals."""
        odds = np.exp(self.cost.min() - self.cost[chosen])
        return np.bincount(self.length[chosen], odds, self.length.max() + 1)

    def numbering(self, centres: Array, cells: Array, weights: Array) -> Array:
        """True for each rival that gives these centres those numbers, but for a few."""
        likely = np.flatnonzero(self.cost < self.cost.min() + 25)
        numbers = np.floor((centres - self.start[likely, None]) / self.pitch[likely, None])
        return np.isin(np.arange(len(self.cost)), likely[(numbers == cells) @ weights >= 0.75 * weights.sum()])


@dataclass(frozen=True, eq=False)
class Rivals:
    frame: Frame
    anchors: Anchors
    axes: tuple[Axis, Axis]  # across, down
    hints: Hints
    seen: int  # pieces on the table

    @staticmethod
    def of(frame: Frame, border: Points, anchors: Anchors, hints: Hints, seen: int) -> "Rivals":
        """`border` is where the picture itself seems to end."""
        low, high = np.sort(frame.in_units(border), axis=0).reshape(2, 2, 2).mean(axis=1)
        slack = MARKED_SLACK if hints.corners else 1
        across, down = (
            Axis.of(
                anchors.centres[:, a],
                anchors.extents[:, a],
                anchors.flat[:, sides],
                anchors.weights,
                low[a],
                high[a],
                slack,
            )
            for a, sides in enumerate(([3, 1], [0, 2]))
        )
        return Rivals(frame, anchors, (across, down), hints, seen)

    def in_frame(self, frame: Frame, border: Points) -> "Rivals":
        """The same anchors, in another perspective."""
        centres = frame.in_units(self.frame.in_picture(self.anchors.centres))
        zoom = np.ptp(frame.in_units(border), axis=0) / np.ptp(self.frame.in_units(border), axis=0)
        anchors = replace(self.anchors, centres=centres, extents=self.anchors.extents * zoom)
        return Rivals.of(frame, border, anchors, self.hints, self.seen)

    @cached_property
    def _prior(self) -> Array:
        """(rows, cols), each from 0."""
        rows, cols = np.ogrid[: self.axes[1].length.max() + 1, : self.axes[0].length.max() + 1]
        return np.exp(-grid_cost(rows.clip(1), cols.clip(1), self.hints, self.seen))

    @cached_property
    def _odds(self) -> Array:
        return self.axes[1].by_length()[:, None] * self.axes[0].by_length() * self._prior

    @property
    def best(self) -> Grid:
        return Grid(*map(int, np.unravel_index(self._odds.argmax(), self._odds.shape)))

    def chance_of_grid(self, grid: Grid) -> float:
        return float(self._odds[grid] / self._odds.sum()) if Grid(*self._odds.shape).holds(*grid) else 0.0

    def lattice(self) -> tuple[Array, Array]:
        """The pitch and the first cut along each axis, in the best grid."""
        best = [
            np.where(axis.length == n, axis.cost, np.inf).argmin()
            for axis, n in zip(self.axes, self.best[::-1], strict=True)
        ]
        pitch, start = np.array([(axis.pitch[i], axis.start[i]) for axis, i in zip(self.axes, best, strict=True)]).T
        return pitch, start

    def chance_of_numbers(self, where: Registration) -> float:
        """That the anchors have the rows and columns which `where` gives them. The far edges may still be out."""
        centres, weights = self.anchors.centres, self.anchors.weights
        cells = np.floor(where.frame.in_units(self.frame.in_picture(centres)) / where.frame.size * where.grid[::-1])
        across, down = (
            axis.by_length(axis.numbering(centres[:, a], cells[:, a], weights)) for a, axis in enumerate(self.axes)
        )
        return float(down @ self._prior @ across / self._odds.sum())


def _ends(cells: Array, flat: Array, weights: Array, edge: Array) -> tuple[Array, Array]:
    """(lattices, ends): cells that may be the first, near the edge or the outermost pieces; and their cost."""
    outermost = np.sort(cells, axis=1)[:, :3]
    ends = np.sort(np.hstack([edge.round() + np.arange(-3, 4), outermost, outermost[:, :1] - 1]), axis=1)
    cost = side_cost(cells[:, None], ends[..., None], flat) @ weights
    return ends, np.where(np.diff(ends, prepend=-np.inf) > 0, cost, np.inf)


def side_cost(cells: Array, first: Array, flat: Array) -> Array:
    """What each piece has against a first row or column."""
    return OUTSIDE_COST * (cells < first) - (cells == first) * flat.clip(*FLAT_RANGE)


def edge_cost(first: Array, last: Array, length: Array | float, slack: float = 1) -> Array:
    """Of the two ends of an axis lying so many cells beyond where the picture has them."""
    spread = slack * (EDGE_SPREAD + EDGE_SPREAD_PER_CELL * length)
    each = 1.5 * (np.log1p((first / spread) ** 2) + np.log1p((last / spread) ** 2))
    return each + np.log1p(((first + last) / 2 / (OFF_CENTRE * spread)) ** 2)


def grid_cost(rows: Array, cols: Array, hints: Hints, seen: int) -> Array:
    """Before the picture is looked at. What the person gave may be wrong, at a price."""
    cells = rows * cols
    cost = np.minimum(_count_cost(cells[..., None], USUAL_COUNTS).min(axis=-1), UNUSUAL_COST) * (cells >= 100)
    if hints.piece_count:
        cost = np.minimum(_count_cost(cells, hints.piece_count), cost + WRONG_COUNT_COST)
    if hints.grid:
        given = [(rows == grid.rows) & (cols == grid.cols) for grid in (hints.grid, hints.grid.transposed)]
        cost = np.where(given[0] | given[1], cost / 2, cost + WRONG_GRID_COST)
    return cost + 2 * np.log1p((seen - cells).clip(0)) + MISSING_COST * np.log1p((cells - seen).clip(0))


def _count_cost(cells: Array, count: Array | int) -> Array:
    spread = np.where(cells < count, COUNT_SPREAD_BELOW, COUNT_SPREAD_ABOVE)
    return 2 * np.log1p((np.log(cells / count) / spread) ** 2)
