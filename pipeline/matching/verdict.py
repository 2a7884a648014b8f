"""Where the puzzle lies in the picture, if it is there at all. Strays and a wrong count must not hide it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import expit

from models.arrays import Array
from pipeline.core.lattice import warped
from pipeline.geometry.warps import SQUARE
from pipeline.hints import Corners, Hints
from pipeline.matching.belonging import Belonging, belonging_of, print_odds, probes_of
from pipeline.matching.cells.signals import listed_odds, measure
from pipeline.matching.frame import Registration
from pipeline.matching.grid.registration import register
from pipeline.matching.patches import to_lab
from pipeline.matching.picture import Picture
from pipeline.matching.queries import Queries
from pipeline.matching.settings import MATCHING
from pipeline.system.job import Job

COLOUR_SAMPLES = 24  # along each side of the picture


class Located(NamedTuple):
    where: Registration
    chance: float  # that the picture is this puzzle's; 0 if no piece was found in it
    stray_share: float = 0.0  # of the pieces


def located(
    queries: Queries, picture: Picture, hints: Hints, corners: Corners | None, earlier: Registration | None, job: Job
) -> Located:
    """By one search with all the pieces. The arguments are those of `register`."""
    return _judged(queries, picture, register(queries, picture, hints, corners, earlier, job), corners, job)


def located_among_strays(
    queries: Queries, picture: Picture, hints: Hints, corners: Corners | None, earlier: Registration | None, job: Job
) -> Located:
    """As `located`, with further searches where that one fails or leaves many pieces over."""

    def by(some: Queries, frame: Corners | None) -> Located:
        return _judged(queries, picture, register(some, picture, hints, frame, earlier, job), frame, job)

    best = by(queries, corners)
    if best.chance > 0.5 and best.stray_share < MATCHING.mixed_share:
        return best
    for rows in _likeliest_photos(queries, picture):
        best = _better(best, by(queries.take(rows), corners))
        if best.chance > 0.5:
            break
    if best.chance <= 0.5 and hints.cell_count and not corners:
        # The puzzle's picture may be a small part of the lid, so the count says nothing of the scale.
        anywhere = located(queries, picture, replace(hints, grid=None, piece_count=None), None, None, job)
        if anywhere.chance > 0.5:
            inset = by(queries, _corners_round(queries, picture, anywhere.where, job))
            return inset if inset.chance > 0.5 else anywhere
    if best.chance > 0.5:  # the strays have skewed the count, and with it the grid
        own = _belonging(queries, picture, best.where, job).stray < 0
        if 0 < own.sum() < len(own):
            again = by(queries.take(np.flatnonzero(own)), corners)
            is_as_good = again.chance > 0.5 and again.stray_share < best.stray_share + MATCHING.stray_share_slack
            return again if is_as_good else best
    return best


def _judged(queries: Queries, picture: Picture, where: Registration, corners: Corners | None, job: Job) -> Located:
    """Corners from the person say that this is the picture, and are believed of pieces too plain to deny it."""
    if where.obvious:
        return Located(where, 1.0)
    if not (where.recognised or corners):
        return Located(where, 0.0, 1.0)
    belonging = belonging_of(queries, probes_of(queries), picture, where, job)
    return Located(where, float(expit(-belonging.other_picture)), float(expit(belonging.stray).mean()))


def _belonging(queries: Queries, picture: Picture, where: Registration, job: Job) -> Belonging:
    return belonging_of(queries, np.arange(len(queries.patches)), picture, where, job)


def _better(first: Located, second: Located) -> Located:
    return min(first, second, key=lambda each: (each.chance <= 0.5, each.stray_share))


def _corners_round(queries: Queries, picture: Picture, where: Registration, job: Job) -> Corners:
    """Of the cells that show these pieces; clockwise, as a person would mark them."""
    signals = measure(queries.patches, queries.flat, queries.photos, picture, where, job)
    shown = print_odds(signals, queries.patches.texture)
    choices = signals.shortlist[np.arange(len(shown)), listed_odds(signals).argmax(axis=1)]
    clear = choices[shown >= np.quantile(shown, MATCHING.unshown_share)]
    _, rows, cols = np.unravel_index(clear, (4, *where.grid))
    cells = np.array([cols.min(), rows.min()]) + SQUARE * (np.ptp([cols, rows], axis=1) + 1)
    corners = warped(where.cells_to_picture, cells) * picture.pixels.shape[1::-1]
    return tuple((x, y) for x, y in corners[[1, 0, 3, 2] if where.frame.is_mirrored else np.s_[:]].tolist())


def _likeliest_photos(queries: Queries, picture: Picture) -> Iterator[Array]:
    """The rows of a few photos that may hold one box alone: first those whose colours the picture has."""
    photos, counts = np.unique(queries.photos, return_counts=True)
    if len(photos) < 2:
        return
    rows, cols = (np.linspace(0, length - 1, COLOUR_SAMPLES).astype(int) for length in picture.pixels.shape[:2])
    printed = to_lab(picture.pixels[np.ix_(rows, cols)]).reshape(-1, 3)
    distances = np.quantile(cdist(queries.patches.colours, printed), MATCHING.colour_quantile, axis=1)
    batches = [np.flatnonzero(queries.photos == photo) for photo in photos[counts >= MATCHING.fewest_in_batch]]
    yield from sorted(batches, key=lambda batch: distances[batch].mean())[: MATCHING.batches_tried]
