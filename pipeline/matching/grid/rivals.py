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
from pipeline.matching.settings import MATCHING

STRETCHES = np.linspace(-0.2, 0.2, 321)
PHASES = np.linspace(0, 1, 24, endpoint=False)
USUAL_COUNTS = np.array([100, 150, 200, 250, 300, 350, 400, 500, 550, 750, 1000, 1500, 2000, 3000])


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
        cost = -np.log(0.08 + np.exp(-0.5 * (off / (1.4 * MATCHING.centre_scatter)) ** 2)) @ weights
        cost += 3 * np.log1p(
            STRETCHES[:, None] ** 2 / (MATCHING.pitch_spread**2 + MATCHING.size_spread**2 / len(centres)) / 5
        )
        hint = sum(np.cos(2 * np.pi * (edge / pitches - PHASES)) for edge in (low, high))  # edges are likely cuts
        i, j = np.unravel_index(np.argsort((cost - 0.7 * hint).ravel())[: MATCHING.lattices_kept], cost.shape)
        pitch = pitches[i]
        phase = PHASES[j, None]
        cells = np.floor(centres / pitch - phase)
        lows = low / pitch - phase
        highs = high / pitch - phase
        starts, start_cost = _ends(cells, flat[:, 0], weights, lows)
        ends, end_cost = _ends(-1 - cells, flat[:, 1], weights, -highs)
        starts = starts[:, :, None]
        ends = -ends[:, None]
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
    seen_spread: float  # by how many that may be out

    @staticmethod
    def of(frame: Frame, border: Points, anchors: Anchors, hints: Hints, seen: int, seen_spread: float = 1) -> "Rivals":
        """`border` is where the picture itself seems to end."""
        low, high = np.sort(frame.in_units(border), axis=0).reshape(2, 2, 2).mean(axis=1)
        slack = MATCHING.marked_slack if hints.corners else 1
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
        return Rivals(frame, anchors, (across, down), hints, seen, seen_spread)

    def in_frame(self, frame: Frame, border: Points) -> "Rivals":
        """The same anchors, in another perspective."""
        centres = frame.in_units(self.frame.in_picture(self.anchors.centres))
        zoom = np.ptp(frame.in_units(border), axis=0) / np.ptp(self.frame.in_units(border), axis=0)
        anchors = replace(self.anchors, centres=centres, extents=self.anchors.extents * zoom)
        return Rivals.of(frame, border, anchors, self.hints, self.seen, self.seen_spread)

    def grid_cost(self, rows: Array, cols: Array) -> Array:
        """Before the picture is looked at. What the person gave may be wrong, at a price."""
        hints = self.hints
        cells = rows * cols
        cost = np.minimum(_count_cost(cells[..., None], USUAL_COUNTS).min(axis=-1), MATCHING.unusual_count_cost) * (
            cells >= 100
        )
        if hints.piece_count:
            cost = np.minimum(_count_cost(cells, hints.piece_count), cost + MATCHING.wrong_count_cost)
        if hints.grid:
            given = [(rows == grid.rows) & (cols == grid.cols) for grid in (hints.grid, hints.grid.transposed)]
            cost = np.where(given[0] | given[1], cost / 2, cost + MATCHING.wrong_grid_cost)
        over = (self.seen - cells) / self.seen_spread
        return cost + 2 * np.log1p(over.clip(0)) + MATCHING.missing_cost * np.log1p((-over).clip(0))

    @cached_property
    def _prior(self) -> Array:
        """(rows, cols), each from 0."""
        rows, cols = np.ogrid[: self.axes[1].length.max() + 1, : self.axes[0].length.max() + 1]
        return np.exp(-self.grid_cost(rows.clip(1), cols.clip(1)))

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
        centres = self.anchors.centres
        weights = self.anchors.weights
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
    return MATCHING.outside_cost * (cells < first) - (cells == first) * flat.clip(*MATCHING.flat_range)


def edge_cost(first: Array, last: Array, length: Array | float, slack: float = 1) -> Array:
    """Of the two ends of an axis lying so many cells beyond where the picture has them."""
    spread = slack * (MATCHING.edge_spread + MATCHING.edge_spread_per_cell * length)
    each = 1.5 * (np.log1p((first / spread) ** 2) + np.log1p((last / spread) ** 2))
    return each + np.log1p(((first + last) / 2 / (MATCHING.off_centre * spread)) ** 2)


def _count_cost(cells: Array, count: Array | int) -> Array:
    spread = np.where(cells < count, MATCHING.count_spread_below, MATCHING.count_spread_above)
    return 2 * np.log1p((np.log(cells / count) / spread) ** 2)
