"""Every measure of how well pieces suit cells: cheap ones for all cells, aligned ones for a shortlist.

A choice is a turn and a cell, numbered `turn * cells + row * cols + col`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from models.arrays import Array
from models.tiling.shortlist import ranked_columns
from pipeline.core.shortlists import batches
from pipeline.matching.alignment import TURNS, align
from pipeline.matching.cells.colours import colour_odds, contrast_odds, contrast_ratio, reconcile
from pipeline.matching.cells.outlines import shape_odds
from pipeline.matching.cells.sweep import Sweep, sweep
from pipeline.matching.cells.weights import BROAD
from pipeline.matching.frame import Registration
from pipeline.matching.patches import FINE, Patches
from pipeline.matching.picture import Picture
from pipeline.system.job import Job

STAGE, SECOND_TRY = "Matching pieces to cells", "Looking again at poor matches"
SHORTEST_LIST, LONGEST_LIST = 10, 240  # choices in which a piece is aligned
ALIGNMENTS = 4000  # in all, where that allows more than the shortest list
REACH = 0.25  # units about a cell's centre in which a piece is sought
LOOSE_REACH = 0.42  # units, where the cells may be well out, far from the few pieces that hold the grid in place
CELLS_PER_PIECE = 20  # beyond which the pieces are that few
WEAK_FIT = 0.7  # the strength below which a piece is tried again
CLEARLY_BETTER = 0.2  # the strength by which that try must win
USUAL_SLIDE = 0.15  # units by which a true fit lies off its cell's centre
USUAL_STRAIN = 0.08  # the share by which a true fit is stretched

Report = Callable[[int, int], None]  # pieces done, and their total


class Broad(NamedTuple):
    """Each is (pieces, k), in the order of `weights.BROAD`."""

    pattern: Array
    colour: Array
    contrast: Array


class Aligned(NamedTuple):
    """Each is (pieces, k): of the aligned fit in each choice of the shortlist."""

    strength: Array
    detail: Array  # the strength in fine detail alone
    hue: Array
    slide: Array  # log-odds, from how far it lies off the cell's centre
    strain: Array  # and from how far it stretched


@dataclass(frozen=True, eq=False)
class Signals:
    odds: Array  # (pieces, choices) log-odds by shape and the broad signals: the one table that is kept whole
    shortlist: Array  # (pieces, k) choices, best first
    shape: Array  # (pieces, k) log-odds
    broad: Broad
    aligned: Aligned
    places: Array  # (pieces, k, 2): where the aligned fit put the piece's centre, in units

    @property
    def fit(self) -> Array:
        """(pieces,): the strength of each piece's best aligned fit."""
        return self.aligned.strength.max(axis=1)

    def arrays(self) -> list[Array]:
        return [self.odds, self.shortlist, self.shape, *self.broad, *self.aligned, self.places]

    def take(self, rows: Array | slice) -> "Signals":
        broad, aligned = Broad(*(a[rows] for a in self.broad)), Aligned(*(a[rows] for a in self.aligned))
        return Signals(self.odds[rows], self.shortlist[rows], self.shape[rows], broad, aligned, self.places[rows])


def measure(
    patches: Patches, flat: Array, photos: Array, picture: Picture, where: Registration, job: Job, settled: int = 0
) -> Signals:
    """`settled` counts the further pieces that hold the grid in place.

    A piece that fits nowhere is tried again with less of its rim, since an outline can take in a hard shadow.
    """
    cells = where.grid.cell_count
    few = cells > CELLS_PER_PIECE * (len(patches) + settled)
    listed = int(np.clip(min(ALIGNMENTS / len(patches), cells / (4 if few else 8)), SHORTEST_LIST, LONGEST_LIST))
    reach = LOOSE_REACH if few else REACH
    signals = sweep_and_align(patches, flat, photos, picture, where, listed, reach, partial(job.report, STAGE))
    if not len(weak := np.flatnonzero(signals.fit < WEAK_FIT)):
        return signals
    trimmed, report = patches.take(weak).trimmed(), partial(job.report, SECOND_TRY)
    again = sweep_and_align(trimmed, flat[weak], photos[weak], picture, where, listed, reach, report)
    better = again.fit > signals.fit[weak] + CLEARLY_BETTER
    for own, other in zip(signals.arrays(), again.arrays(), strict=True):
        own[weak[better]] = other[better]
    return signals


def sweep_and_align(
    patches: Patches,
    flat: Array,
    photos: Array,
    picture: Picture,
    where: Registration,
    listed: int,
    reach: float,
    report: Report,
) -> Signals:
    """Sweep every cell, then align each piece in its best `listed` choices."""
    count, centres = len(patches), where.centres

    def shape_of(rows: slice) -> Array:
        return shape_odds(flat[rows], patches.bodies[rows], where.grid, where.aspect)

    def report_sweep(done: float) -> None:
        report(int(done * count / 2), count)

    swept = sweep(patches, picture, where, reach, lambda rows: shape_of(rows) / BROAD[0], report_sweep)
    broad_of = _broad_signals(swept, shape_of, where, photos, partial(report_sweep, 1))
    odds, lists = swept.pattern, []  # each row's odds take the place of its pattern, to spare a table
    for rows in batches(*odds.shape):
        report_sweep(1)
        shape, broad = shape_of(rows), broad_of(rows)
        weighed = shape + sum(weight * signal for weight, signal in zip(BROAD, broad, strict=True))
        best = ranked_columns(weighed, listed)
        lists.append([best, *(np.take_along_axis(signal, best, axis=1) for signal in (shape, *broad))])
        odds[rows] = weighed
    shortlist, shape, *kept = map(np.concatenate, zip(*lists, strict=True))

    fine, aligned, places = picture.lab(where.frame, FINE), [], []
    for index, choices in enumerate(shortlist):
        report((count + index) // 2, count)
        turns, cells = np.divmod(choices, len(centres))
        starts = centres[cells] + swept.level.shifts[swept.shift_of[index, choices]]
        fits = align(patches.lab[index], patches.mask[index], fine, starts, turns)
        places.append(fits.poses[:, :, 2])
        slide = np.linalg.norm(places[-1] - centres[cells], axis=1)
        strain = np.linalg.norm(fits.poses[:, :, :2] - TURNS[turns], axis=(1, 2))
        slide, strain = -np.log1p((slide / USUAL_SLIDE) ** 2), -np.log1p((strain / USUAL_STRAIN) ** 2)
        aligned.append(Aligned(fits.strength, fits.detail, fits.hue, slide, strain))
    by_signal = Aligned(*np.array(aligned, np.float32).swapaxes(0, 1))
    return Signals(odds, shortlist, shape, Broad(*kept), by_signal, np.array(places))


def _broad_signals(
    swept: Sweep, shape_of: Callable[[slice], Array], where: Registration, photos: Array, report: Callable[[], None]
) -> Callable[[slice], Broad]:
    """For some of the pieces, in every choice. All the pieces' best matches show how the two cameras differ."""
    whole, pattern = swept.level.kinds[0], swept.pattern
    windows, matches = whole.windows(swept.level.labs[0], where.centres), []
    for rows in batches(*pattern.shape):
        report()
        odds = shape_of(rows) + BROAD[0] * pattern[rows]
        chances = np.exp(odds - odds.max(axis=1, keepdims=True)).sum(axis=1) ** -2
        turns, cells = np.divmod(odds.argmax(axis=1), len(windows))
        templates = 4 * np.arange(rows.start, rows.stop) + turns
        means, variance = whole.moments(windows[cells], templates)
        ratios = contrast_ratio(whole.variance[templates], variance.diagonal())
        matches.append((np.column_stack([mean.diagonal() for mean in means]), ratios, chances))
    matched, ratios, chances = map(np.concatenate, zip(*matches, strict=True))
    colours, spread = reconcile(whole.mean[::4], matched, chances, photos)
    usual = float(chances @ ratios / (chances.sum() + 1))

    def broad_of(rows: slice) -> Broad:
        templates = slice(4 * rows.start, 4 * rows.stop)
        means, variance = whole.moments(windows, templates)
        colour = colour_odds(colours[rows].repeat(4, axis=0), means, spread)
        contrast = contrast_odds(contrast_ratio(whole.variance[templates, None], variance), usual)
        return Broad(pattern[rows], *(signal.reshape(-1, pattern.shape[1]) for signal in (colour, contrast)))

    return broad_of
