"""The correlation of every piece and turn with every cell, at the best of some shifts about its centre."""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

import numpy as np
from scipy.ndimage import value_indices
from scipy.sparse import csr_array

from models.arrays import Array, Points
from models.tiling.shortlist import best_columns
from pipeline.core.shortlists import batches
from pipeline.matching.correlation import Templates, strength
from pipeline.matching.frame import Registration
from pipeline.matching.patches import Patches
from pipeline.matching.picture import Picture
from pipeline.matching.settings import MATCHING
from pipeline.system.threads import in_parallel

SCREEN_BLOCK = 512  # templates, and cells, whose products fit the cache
PLACES_AT_ONCE = 1000
PAIRS_AT_ONCE = 1_000_000  # of a template and a place
FEW_TEMPLATES = 16  # up to which the whole picture is filtered with each

Report = Callable[[float], None]  # the share done


class Level(NamedTuple):
    """The pieces and the picture at one resolution: in colour, and in fine detail."""

    kinds: list[Templates]
    labs: list[Array]
    shifts: Points  # in units; the middle one is no shift

    @staticmethod
    def of(patches: Patches, picture: Picture, where: Registration, px: int, reach: float, report: Report) -> "Level":
        steps = np.arange(-round(reach * px), round(reach * px) + 1) / px
        kinds = []
        labs = []
        for detail in (False, True):
            report(0)
            kinds.append(Templates(patches, px, detail=detail))
            labs.append(picture.lab(where.frame, px, detail=detail))
        report(0)
        return Level(kinds, labs, np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2))

    def about(self, centres: Points) -> Points:
        return (centres[:, None] + self.shifts).reshape(-1, 2)

    def best_shift(self, scores: Array) -> tuple[Array, Array]:
        """From (templates, cells * shifts) sums of both correlations: the strength at the best shift, and its index."""
        scores = scores.reshape(len(scores), -1, len(self.shifts))
        chosen = (scores - (MATCHING.shift_cost * (self.shifts**2).sum(axis=1)).astype(np.float32)).argmax(axis=2)
        return strength(np.take_along_axis(scores, chosen[..., None], axis=2)[..., 0] / 2), chosen


class Sweep(NamedTuple):
    level: Level
    pattern: Array  # (pieces, choices) strengths
    shifted: csr_array  # (pieces, choices): the index of the best of the level's shifts, counted from the middle one

    def shifts(self, choices: Array) -> Array:
        """(pieces, k, 2) in units, for (pieces, k) choices."""
        rows = np.arange(len(choices)).repeat(choices.shape[1])
        indices = self.shifted[rows, choices.ravel()].reshape(choices.shape)
        return self.level.shifts[len(self.level.shifts) // 2 + indices]


def sweep(
    patches: Patches,
    picture: Picture,
    where: Registration,
    reach: float,
    prior: Callable[[slice], Array],
    report: Report,
) -> Sweep:
    """`prior` gives, for some of the pieces, what else is known of each choice, in strengths."""
    centres = where.centres
    if len(patches) * len(centres) <= MATCHING.most_unscreened_pairs:
        level = Level.of(patches, picture, where, MATCHING.sweep_px, reach, report)
        pattern, shifts = (table.reshape(len(patches), -1) for table in _everywhere(level, centres, report))
        return Sweep(level, pattern, csr_array(shifts.astype(int) - len(level.shifts) // 2))
    level = Level.of(patches, picture, where, MATCHING.coarse_sweep_px, reach, report)
    pattern = _screen(level, centres, lambda done: report(done / 3))
    passed = []
    for rows in batches(*pattern.shape):
        report(1 / 3)
        passed.append(best_columns(pattern[rows] + prior(rows), min(MATCHING.screened_choices, pattern.shape[1])))
    listed = np.concatenate(passed)
    exact, shifts = _listed(level, centres, listed, lambda done: report((1 + 2 * done) / 3))
    np.put_along_axis(pattern, listed, exact, axis=1)
    pieces = np.arange(len(listed)).repeat(listed.shape[1])
    shifted = csr_array((shifts.ravel() - len(level.shifts) // 2, (pieces, listed.ravel())), pattern.shape)
    return Sweep(level, pattern, shifted)


def _everywhere(level: Level, centres: Points, report: Report) -> tuple[Array, Array]:
    """Each is (templates, cells)."""
    templates = len(level.kinds[0].kernels)
    best = np.zeros((templates, len(centres)), np.float32)
    shift_of = np.zeros((templates, len(centres)), np.uint8)
    few = templates <= FEW_TEMPLATES
    step = len(centres) if few else max(1, min(PAIRS_AT_ONCE // templates, PLACES_AT_ONCE) // len(level.shifts))

    def correlate(cells: slice) -> None:
        places = level.about(centres[cells])
        whole, detail = (
            kind.correlate_everywhere(lab, places) if few else kind.correlate(kind.windows(lab, places))
            for kind, lab in zip(level.kinds, level.labs, strict=True)
        )
        best[:, cells], shift_of[:, cells] = level.best_shift(whole + detail)

    _in_runs(correlate, len(centres), step, report)
    return best, shift_of


def _screen(level: Level, centres: Points, report: Report) -> Array:
    """(pieces, choices) rough strengths. With one mask for all the pieces, both correlations are a single product."""
    kernels = np.hstack([kind.kernels for kind in level.kinds]) / 2
    basis = np.linalg.eigh(kernels.T @ kernels)[1][:, -MATCHING.screen_components :].copy()
    kernels = kernels @ basis

    def windows_at(shift: Points) -> Array:
        both = zip(level.kinds, level.labs, strict=True)
        return np.hstack([kind.evened(kind.windows(lab, centres + shift)) for kind, lab in both]) @ basis

    near = level.shifts[np.abs(level.shifts).max(axis=1) < MATCHING.screen_reach]
    shifted = in_parallel(windows_at, near, lambda _: report(0))
    best = np.empty((len(kernels), len(centres)), np.float16)  # it is most of a large solve's memory

    def correlate(rows: slice) -> None:
        for left in range(0, len(centres), SCREEN_BLOCK):
            cells = slice(left, left + SCREEN_BLOCK)
            products = (kernels[rows] @ windows[cells].T for windows in shifted)
            best[rows, cells] = strength(reduce(np.maximum, products))

    _in_runs(correlate, len(kernels), SCREEN_BLOCK, report)
    return best.reshape(len(best) // 4, -1)


def _listed(level: Level, centres: Points, choices: Array, report: Report) -> tuple[Array, Array]:
    """As `_everywhere`, for (pieces, k) choices. A cell meets all the templates that list it at once."""
    turns, cells = np.divmod(choices, len(centres))
    templates = (4 * np.arange(len(choices))[:, None] + turns).ravel()
    scores = np.zeros((choices.size, len(level.shifts)), np.float32)
    listing = value_indices(cells.ravel())

    def correlate(run: slice) -> None:
        places = level.about(centres[run])
        for kind, lab in zip(level.kinds, level.labs, strict=True):
            windows = np.split(kind.windows(lab, places), len(places) // len(level.shifts))
            for cell, own_windows in enumerate(windows, run.start):
                for own in listing.get(cell, ()):
                    scores[own] += kind.correlate(own_windows, templates[own])

    _in_runs(correlate, len(centres), PLACES_AT_ONCE // len(level.shifts), report)
    return level.best_shift(scores.reshape(len(choices), -1))


def _in_runs(work: Callable[[slice], None], count: int, step: int, report: Report) -> None:
    runs = [slice(start, start + step) for start in range(0, count, step)]
    in_parallel(work, runs, lambda done: report(done / len(runs)))
