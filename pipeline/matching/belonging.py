"""Whether pieces are in the picture at all. Some cell always suits a piece best, so this asks how well.

The rivals come at three levels. A piece shows in the picture, or is hidden there, or is a stray. A photo has some
share of strays. The table holds one box, or several mixed, or none that the picture is of.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from models.arrays import Array
from pipeline.matching.cells.signals import Signals, listed_odds, measure
from pipeline.matching.frame import Registration
from pipeline.matching.patches import Patches
from pipeline.matching.picture import Picture
from pipeline.matching.queries import Queries
from pipeline.matching.settings import MATCHING
from pipeline.system.job import Job


class Belonging(NamedTuple):
    stray: Array  # (pieces,) log-odds that each is of another puzzle, or no piece, by its print and its company
    other_picture: float  # log-odds that all of them are


def clarity(texture: Array) -> Array:
    """From 0 for a plain piece, to 1 for one whose detail would be found if it were there."""
    return texture**2 / (texture**2 + MATCHING.clear_texture**2)


def print_features(signals: Signals, texture: Array) -> Array:
    """(pieces, features) of each piece's best choice, in the order of `print_weights`."""
    best = np.arange(len(texture)), listed_odds(signals).argmax(axis=1)
    aligned = signals.aligned
    detail = np.sqrt(aligned.detail[best].clip(0))
    pose = 2 * aligned.slide[best] + aligned.strain[best]
    broad = signals.broad
    constant = np.ones(len(texture))
    return np.column_stack([detail, clarity(texture), broad.colour[best], broad.contrast[best], pose, constant])


def print_odds(signals: Signals, texture: Array) -> Array:
    """(pieces,) log-odds that the picture shows each, against its showing only something like it."""
    return print_features(signals, texture) @ MATCHING.print_weights


def palette_odds(signals: Signals) -> Array:
    """(pieces,) log-odds, at most 0. What a logo hides seldom has a colour that is nowhere else in the picture."""
    return np.interp(signals.broad.colour.max(axis=1), MATCHING.foreign_colours, (MATCHING.foreign_colour_odds, 0))


def own_odds(shown: Array, palette: Array | float = 0.0) -> Array:
    """From `print_odds`: the log-odds of such a fit for a piece of this puzzle, hidden or not, against a stray."""
    return np.logaddexp(np.log(MATCHING.hidden_share) + palette, np.log1p(-MATCHING.hidden_share) + shown)


def hidden_chances(shown: Array) -> Array:
    """From `print_odds`: that a logo or glare hides a piece's cell, if it is of this puzzle."""
    return np.maximum(MATCHING.hidden_share / np.exp(own_odds(shown)), MATCHING.least_hidden_chance)


def weigh_rivals(own: Array, photos: Array) -> Belonging:
    """From each piece's `own_odds`, and the photo that it is in."""
    shares = np.array(MATCHING.stray_shares)
    as_stray = np.log(shares)
    as_own = np.log1p(-shares) + own[:, None]
    of_piece = np.logaddexp(as_stray, as_own)  # (pieces, shares), against every piece being a stray
    photo = np.unique(photos, return_inverse=True)[1]
    of_photo = np.zeros((photo.max(initial=-1) + 1, len(shares)))
    np.add.at(of_photo, photo, of_piece)

    with np.errstate(divide="ignore"):
        joint = np.log([MATCHING.one_box_chances, MATCHING.mixed_chances])[:, None] + of_photo
    by_photo = logsumexp(joint, axis=2, keepdims=True)  # (kinds of table, photos, 1)
    priors = np.log([1 - MATCHING.mixed_prior, MATCHING.mixed_prior])[:, None, None]
    of_table = priors + by_photo.sum(axis=1, keepdims=True)
    by_others = logsumexp(of_table + joint - by_photo, axis=0)[photo] - of_piece  # (pieces, shares)
    stray = logsumexp(by_others + as_stray, axis=1) - logsumexp(by_others + as_own, axis=1)
    return Belonging(stray, MATCHING.other_picture_odds - float(logsumexp(of_table)))


def belonging_of(queries: Queries, chosen: Array, picture: Picture, where: Registration, job: Job) -> Belonging:
    """Of some rows of the queries."""
    patches = queries.patches.take(chosen)
    photos = queries.photos[chosen]
    signals = measure(patches, queries.flat[chosen], photos, picture, where, job)
    own = own_odds(print_odds(signals, patches.texture), palette_odds(signals))
    # Plain pieces agree by colour alone, which a change of light can give all of them at once.
    by_detail = np.minimum(own, own * clarity(patches.texture))
    return Belonging(weigh_rivals(own, photos).stray, weigh_rivals(by_detail, photos).other_picture)


def probes_of(queries: Queries) -> Array:
    """Rows from all over the table."""
    return np.unique(np.linspace(0, len(queries.patches) - 1, MATCHING.belonging_probes).astype(int))


def is_in_picture(queries: Queries, picture: Picture, where: Registration, job: Job) -> bool:
    """Whether that is likelier than not, for any of them."""
    return belonging_of(queries, probes_of(queries), picture, where, job).other_picture < 0


def are_plain(patches: Patches) -> bool:
    return bool(np.median(clarity(patches.texture)) < MATCHING.plain_clarity)
