"""What joins that are surely true say of the photos: each one's scale and light, and how well outlines were traced."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from models.arrays import Array
from pipeline.core.free_cut import RIM_POINTS, Poses
from pipeline.geometry.contact import Contacts, Rims, gap_slopes, gap_weights
from pipeline.geometry.settings import CONTACT
from pipeline.geometry.stretches import MateFinder
from pipeline.seams.free.settings import RIMS


class Lesson(NamedTuple):
    scales: Array  # (photos,): factors that make mates the same size
    colours: Array  # (photos, 3): to add
    gap: float  # between mates, since an outline is traced a little inside or outside its cut
    tracing: float


def best_joins(rims: Rims, photos: Array, report: Callable[[], None]) -> tuple[Poses, Contacts]:
    """The best mate of each of a few pieces of every photo."""
    finder = MateFinder(rims)
    everyone = np.arange(len(photos))
    mates = []
    askers = []
    for photo in np.unique(photos):
        for index in np.flatnonzero(photos == photo)[: RIMS.teaching_pieces]:
            report()
            asker = Poses.at_origin(index)
            poses, contacts = finder.mates(asker, np.ones((1, RIM_POINTS), bool), everyone, RIMS.mates_kept)
            poses = rims.settled(poses, contacts)
            odds = rims.odds(poses, contacts)
            if odds.max(initial=0) > 0:
                mates.append(poses.take(odds.argmax(axis=0, keepdims=True)))
                askers.append(asker)
    return Poses.joined(*mates), Contacts(np.arange(len(mates)), Poses.joined(*askers))


def lesson_of(rims: Rims, poses: Poses, contacts: Contacts, photos: Array) -> Lesson:
    """`photos` numbers each piece's photo from 0."""
    gaps = rims.gaps(poses, contacts, stride=1)
    weights = gap_weights(gaps, 3 * rims.tracing)
    swelling = (gaps.arms * gaps.normals.conj()).real
    slopes = np.concatenate([gap_slopes(gaps), swelling[:, None], -np.ones_like(swelling)[:, None]], axis=1)
    weighted = slopes * weights[:, None]
    normal = weighted @ slopes.swapaxes(1, 2) + np.eye(5) * (rims.tracing / CONTACT.shift_spread) ** 2
    moves = np.linalg.solve(normal, -weighted @ gaps.widths[..., None])
    misfits = np.abs(gaps.widths + (moves * slopes).sum(axis=1))
    misfit = np.median(misfits[weights > 0.5]) * 1.48  # as a standard deviation
    misses = rims.colours.reshape(-1, 3)[gaps.nearest] - rims.colours[poses.piece]
    colour_steps = (weights[:, None] @ misses)[:, 0] / weights.sum(axis=1, keepdims=True)

    each = np.eye(photos.max() + 1)
    across = each[photos[poses.piece]] - each[photos[contacts.others.piece]]
    sizes = _by_photo(across, moves[:, 3], RIMS.scale_prior)[:, 0]
    return Lesson(
        np.exp(sizes - sizes[photos].mean()),
        _by_photo(across, colour_steps, RIMS.colour_prior),
        float(np.median(moves[:, 4])),
        float(np.clip(RIMS.tracing_per_misfit * misfit, *RIMS.tracing_range)),
    )


def _by_photo(across: Array, steps: Array, prior: float) -> Array:
    """(photos, k) values whose differences `across` the joins best give their (joins, k) `steps`. Some are false."""
    weights = np.ones(len(steps))
    for _ in range(4):
        weighted = across.T * weights
        values = np.linalg.solve(weighted @ across + prior * np.eye(across.shape[1]), weighted @ steps)
        misses = np.square(across @ values - steps).sum(axis=1)
        weights = 1 / (1 + misses / (2 * np.median(misses) + 1e-12))
    return values
