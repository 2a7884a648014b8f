"""What true joins say of the photos: each one's scale, slant and light, and how well outlines were traced."""

from typing import NamedTuple

import numpy as np

from models.arrays import Array
from pipeline.geometry.contact import Rims, gap_slopes, gap_weights
from pipeline.geometry.least_squares import Equations, solve_sparse
from pipeline.geometry.outlines import matrices_of
from pipeline.geometry.settings import CONTACT
from pipeline.seams.free.settings import RIMS
from pipeline.seams.free.teaching import Joins


class Sightings(NamedTuple):
    photos: Array  # (pieces,): numbered from 0
    offsets: Array  # (pieces,): where each lies in its photo, up to 1 from the middle of them all


class ShapeLesson(NamedTuple):
    maps: Array  # (pieces, 2, 2) that make mates fit
    gap: float  # between mates, since an outline is traced a little inside or outside its cut
    tracing: float


def shape_lesson(rims: Rims, joins: Joins, seen: Sightings, is_anchored: bool) -> ShapeLesson:
    """Each photo has a size, a lean and a squash, and each join may move. One that the picture anchors moves less."""
    poses = rims.settled(joins.poses, joins.contacts)
    others = joins.others
    gaps = rims.gaps(poses, joins.contacts, stride=2)

    def stretching(piece: Array, spin: Array, arms: Array) -> Array:
        """(joins, samples, 5): how the numbers of this piece's photo move its outline along the normals."""
        swelling = (arms * gaps.normals.conj()).real
        squashing = spin[:, None] ** 2 * arms.conj() * gaps.normals.conj()
        offsets = seen.offsets[piece, None]
        return np.stack(
            [swelling, swelling * offsets.real, swelling * offsets.imag, squashing.real, -squashing.imag], 2
        )

    by_photo = np.arange(5 * (seen.photos.max() + 1)).reshape(-1, 5)
    gap = by_photo.size
    by_join = gap + 1 + np.arange(3 * len(poses.piece)).reshape(-1, 3)
    unknowns = [
        by_photo[seen.photos[poses.piece]],
        by_photo[seen.photos[others.piece]],
        by_join,
        by_join[:, :1] * 0 + gap,
    ]
    terms = [
        stretching(poses.piece, poses.spin, gaps.arms),
        -stretching(others.piece, others.spin, gaps.arms + (poses.at - others.at)[:, None]),
        gap_slopes(gaps).swapaxes(1, 2),
        -np.ones_like(gaps.widths)[..., None],
    ]
    meeting = Equations(np.hstack(unknowns), np.dstack(terms), -gaps.widths)
    back = (joins.poses.at - poses.at) * is_anchored
    shift_spread = RIMS.anchored_spread if is_anchored else CONTACT.shift_spread
    priors = [
        _near(by_photo, np.zeros(by_photo.shape), np.array(RIMS.photo_spreads)),
        _near(
            by_join, np.column_stack([back.real, back.imag, 0 * back.real]), np.array([shift_spread, shift_spread, 0.1])
        ),
        _near(np.array([[gap]]), np.zeros((1, 1)), np.array([RIMS.first_tracing])),
    ]
    misfits = gaps.widths
    tracing = rims.tracing
    for _ in range(RIMS.refits):
        weights = gap_weights(gaps._replace(widths=misfits), 3 * tracing)
        scales = np.sqrt(weights) / (RIMS.samples_alike**0.5 * tracing)
        weighted = meeting._replace(terms=meeting.terms * scales[..., None], targets=meeting.targets * scales)
        solved = solve_sparse(gap + 1 + by_join.size, weighted, *priors)
        misfits = gaps.widths + (meeting.terms @ solved[meeting.unknowns, None])[..., 0]
        tracing = float(np.clip(RIMS.tracing_per_misfit * np.median(np.abs(misfits[gaps.facing])), *RIMS.tracing_range))

    size, across, down, *squash = solved[by_photo[seen.photos]].T
    sizes = size + across * seen.offsets.real + down * seen.offsets.imag
    if not is_anchored:  # joins alone cannot tell the scale of the whole
        sizes -= sizes.mean()
    maps = matrices_of(np.exp(sizes) + 0j) + matrices_of(squash[0] + 1j * squash[1]) * [1, -1]
    return ShapeLesson(maps, float(solved[gap]), tracing)


def recoloured(rims: Rims, joins: Joins, seen: Sightings) -> Array:
    """The rims' colours under one light. A photo's cast varies across it, and is stronger in light colours."""
    poses = rims.settled(joins.poses, joins.contacts)
    gaps = rims.gaps(poses, joins.contacts, stride=1)
    weights = gap_weights(gaps, 3 * rims.tracing) + 1e-9
    shares = (weights / weights.sum(axis=1, keepdims=True))[:, None]
    own = (shares @ rims.colours[poses.piece])[:, 0]
    theirs = (shares @ rims.colours.reshape(-1, 3)[gaps.nearest])[:, 0]
    middle = (own + theirs) / 2
    both = poses.piece, joins.others.piece
    own_terms, their_terms = (_light_terms(middle, seen.offsets[piece]) for piece in both)
    terms = np.hstack([own_terms, -their_terms])[:, None]
    by_photo = np.arange((seen.photos.max() + 1) * own_terms.shape[1]).reshape(-1, own_terms.shape[1])
    unknowns = np.hstack([by_photo[seen.photos[piece]] for piece in both])
    prior = _near(by_photo, np.zeros(by_photo.shape), np.full(by_photo.shape[1], RIMS.colour_prior**-0.5))
    trust = np.ones(len(own))
    for _ in range(RIMS.refits):
        steps = (Equations(unknowns, terms, step[:, None]).weighted(trust) for step in (theirs - own).T)
        casts = np.column_stack([solve_sparse(by_photo.size, each, prior) for each in steps])
        misses = np.square((terms @ casts[unknowns])[:, 0] - (theirs - own)).sum(axis=1)
        trust = (1 + misses / (2 * np.median(misses) + 1e-9)) ** -0.5
    return (rims.colours + _light_terms(rims.colours, seen.offsets[:, None]) @ casts[by_photo[seen.photos]]).astype(
        np.float32
    )


def _near(unknowns: Array, values: Array, spreads: Array) -> Equations:
    return Equations(unknowns, np.tile(np.diag(1 / spreads), (len(unknowns), 1, 1)), values / spreads)


def _light_terms(colours: Array, offsets: Array) -> Array:
    lightness = colours[..., 0] / CONTACT.lightness_weight / 50
    across = [offsets.real, offsets.imag, np.abs(offsets) ** 2, (offsets**2).real, (offsets**2).imag]
    return np.stack([np.ones_like(lightness), 2 * lightness - 2, *(lightness * part for part in across)], axis=-1)
