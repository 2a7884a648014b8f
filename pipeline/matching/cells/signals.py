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
from pipeline.matching.frame import Registration
from pipeline.matching.patches import FINE, Patches
from pipeline.matching.picture import Picture
from pipeline.matching.settings import MATCHING
from pipeline.system.job import Job

STAGE = "Matching pieces to cells"
SECOND_TRY = "Looking again at poor matches"

Report = Callable[[int, int], None]  # pieces done, and their total


class Broad(NamedTuple):
    """Each is (pieces, k), in the order of `broad_weights`."""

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

    @property
    def fit(self) -> Array:
        """(pieces,): the strength of each piece's best aligned fit."""
        return self.aligned.strength.max(axis=1)

    def arrays(self) -> list[Array]:
        return [self.odds, self.shortlist, self.shape, *self.broad, *self.aligned]

    def take(self, rows: Array | slice) -> "Signals":
        broad = Broad(*(a[rows] for a in self.broad))
        aligned = Aligned(*(a[rows] for a in self.aligned))
        return Signals(self.odds[rows], self.shortlist[rows], self.shape[rows], broad, aligned)


def listed_features(signals: Signals) -> Array:
    """(pieces, k, features), in the order of `listed_weights`."""
    aligned = signals.aligned
    return np.dstack([*signals.broad, aligned.detail, aligned.hue, aligned.slide, aligned.strain])


def listed_odds(signals: Signals) -> Array:
    return signals.shape + listed_features(signals) @ np.array(MATCHING.listed_weights, np.float32)


def measure(
    patches: Patches, flat: Array, photos: Array, picture: Picture, where: Registration, job: Job, settled: int = 0
) -> Signals:
    """`settled` counts the further pieces that hold the grid in place.

    A piece that fits nowhere is tried again with less of its rim, since an outline can take in a hard shadow.
    """
    cells = where.grid.cell_count
    few = cells > MATCHING.few_cells_per_piece * (len(patches) + settled)
    listed = int(
        np.clip(
            min(MATCHING.alignments / len(patches), cells / (4 if few else 8)),
            MATCHING.shortest_list,
            MATCHING.longest_list,
        )
    )
    reach = MATCHING.loose_reach if few else MATCHING.reach
    signals = sweep_and_align(patches, flat, photos, picture, where, listed, reach, partial(job.report, STAGE))
    if not len(weak := np.flatnonzero(signals.fit < MATCHING.retry_strength)):
        return signals
    trimmed = patches.take(weak).trimmed()
    report = partial(job.report, SECOND_TRY)
    again = sweep_and_align(trimmed, flat[weak], photos[weak], picture, where, listed, reach, report)
    better = again.fit > signals.fit[weak] + MATCHING.retry_margin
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
    count = len(patches)
    centres = where.centres

    def shape_of(rows: slice) -> Array:
        return shape_odds(flat[rows], patches.bodies[rows], where.grid, where.aspect)

    def report_sweep(done: float) -> None:
        report(int(done * count / 2), count)

    swept = sweep(patches, picture, where, reach, lambda rows: shape_of(rows) / MATCHING.broad_weights[0], report_sweep)
    broad_of = _broad_signals(swept, shape_of, where, photos, partial(report_sweep, 1))
    # each row's odds take the place of its pattern, to spare a table
    odds = swept.pattern
    lists = []
    for rows in batches(*odds.shape):
        report_sweep(1)
        shape = shape_of(rows)
        broad = broad_of(rows)
        weighed = shape + sum(weight * signal for weight, signal in zip(MATCHING.broad_weights, broad, strict=True))
        best = ranked_columns(weighed, listed)
        lists.append([best, *(np.take_along_axis(signal, best, axis=1) for signal in (shape, *broad))])
        odds[rows] = weighed
    shortlist, shape, *kept = map(np.concatenate, zip(*lists, strict=True))

    turns, cells = np.divmod(shortlist, len(centres))
    starts = centres[cells] + swept.shifts(shortlist)
    fine = picture.lab(where.frame, FINE)
    fits = align(patches, fine, starts, turns, lambda done: report((count + done) // 2, count))
    slide = np.linalg.norm(fits.poses[..., 2] - centres[cells], axis=2)
    strain = np.linalg.norm(fits.poses[..., :2] - TURNS[turns], axis=(2, 3))
    slide = -np.log1p((slide / MATCHING.usual_slide) ** 2)
    strain = -np.log1p((strain / MATCHING.usual_strain) ** 2)
    aligned = Aligned(*np.array([fits.strength, fits.detail, fits.hue, slide, strain], np.float32))
    return Signals(odds, shortlist, shape, Broad(*kept), aligned)


def _broad_signals(
    swept: Sweep, shape_of: Callable[[slice], Array], where: Registration, photos: Array, report: Callable[[], None]
) -> Callable[[slice], Broad]:
    """For some of the pieces, in every choice. All the pieces' best matches show how the two cameras differ."""
    whole = swept.level.kinds[0]
    pattern = swept.pattern
    windows = whole.windows(swept.level.labs[0], where.centres)
    matches = []
    for rows in batches(*pattern.shape):
        report()
        odds = shape_of(rows) + MATCHING.broad_weights[0] * pattern[rows].astype(np.float32)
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
        by_piece = (signal.reshape(-1, pattern.shape[1]) for signal in (colour, contrast))
        return Broad(pattern[rows].astype(np.float32), *by_piece)

    return broad_of
