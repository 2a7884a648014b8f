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
    casts: Array  # (photos, 2, 3): what the light took from any colour, and from a light one more than from a dark one
    gap: float  # between mates, since an outline is traced a little inside or outside its cut
    tracing: float

    def recoloured(self, colours: Array, photos: Array) -> Array:
        return (colours + _light_terms(colours) @ self.casts[photos]).astype(np.float32)


def joins_among(rims: Rims, placed: Poses) -> tuple[Poses, Contacts]:
    """Pieces that touch, where the picture has them."""
    near, _ = rims.near(placed, placed)
    poses = placed.take(near.mover)
    contacts = near._replace(mover=np.arange(len(near.mover)))
    touch = rims.measures(rims.settled(poses, contacts), contacts)[:, 4] > RIMS.shortest_join
    return poses.take(touch), Contacts(np.arange(touch.sum()), near.others.take(touch))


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


def lesson_of(rims: Rims, poses: Poses, contacts: Contacts, photos: Array, is_anchored: bool) -> Lesson:
    """`photos` numbers each piece's photo from 0. Poses that are anchored in the picture give its scale too."""
    apart = np.abs(poses.at - contacts.others.at)
    poses = rims.settled(poses, contacts)
    gaps = rims.gaps(poses, contacts, stride=1)
    weights = gap_weights(gaps, 3 * rims.tracing)
    swelling = (gaps.arms * gaps.normals.conj()).real
    slopes = np.concatenate([gap_slopes(gaps), swelling[:, None], -np.ones_like(swelling)[:, None]], axis=1)
    weighted = slopes * weights[:, None]
    normal = weighted @ slopes.swapaxes(1, 2) + np.eye(5) * (rims.tracing / CONTACT.shift_spread) ** 2
    moves = np.linalg.solve(normal, -weighted @ gaps.widths[..., None])
    misfits = np.abs(gaps.widths + (moves * slopes).sum(axis=1))
    misfit = np.median(misfits[weights > 0.5]) * 1.48  # as a standard deviation
    shares = (weights / weights.sum(axis=1, keepdims=True))[:, None]
    own_colours = (shares @ rims.colours[poses.piece])[:, 0]
    their_colours = (shares @ rims.colours.reshape(-1, 3)[gaps.nearest])[:, 0]

    each = np.eye(photos.max() + 1)
    own = each[photos[poses.piece]]
    theirs = each[photos[contacts.others.piece]]
    across = own - theirs
    if is_anchored:
        growth = np.log(apart / np.abs(poses.at - contacts.others.at))
        sizes = _by_photo((own + theirs) / 2, growth[:, None], RIMS.scale_prior)[:, 0]
    else:
        sizes = _by_photo(across, moves[:, 3], RIMS.scale_prior)[:, 0]
        sizes -= sizes[photos].mean()
    terms = _light_terms((own_colours + their_colours) / 2)
    casts = _by_photo(np.hstack([across * term[:, None] for term in terms.T]), their_colours - own_colours, RIMS.colour_prior)
    return Lesson(
        np.exp(sizes),
        casts.reshape(2, -1, 3).swapaxes(0, 1),
        float(np.median(moves[:, 4])),
        float(np.clip(RIMS.tracing_per_misfit * misfit, *RIMS.tracing_range)),
    )


def _light_terms(colours: Array) -> Array:
    lightness = colours[..., 0] / CONTACT.lightness_weight
    return np.stack([np.ones_like(lightness), (lightness - 50) / 25], axis=-1)


def _by_photo(across: Array, steps: Array, prior: float) -> Array:
    """(photos, k) values whose differences `across` the joins best give their (joins, k) `steps`. Some are false."""
    weights = np.ones(len(steps))
    for _ in range(4):
        weighted = across.T * weights
        values = np.linalg.solve(weighted @ across + prior * np.eye(across.shape[1]), weighted @ steps)
        misses = np.square(across @ values - steps).sum(axis=1)
        weights = 1 / (1 + misses / (2 * np.median(misses) + 1e-12))
    return values
