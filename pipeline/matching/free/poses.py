"""Pieces of a free cut and a picture in, the odds of their likeliest poses out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import logsumexp

from models.arrays import Array
from models.errors import BackboneError
from pipeline import lazy
from pipeline.core.free_cut import POSES_PER_PLACE, InPicture, Poses
from pipeline.geometry.outlines import factors_of, matrices_of
from pipeline.hints import Corners, Hints
from pipeline.matching.cells.colours import colour_odds, reconcile
from pipeline.matching.frame import Frame
from pipeline.matching.free.edge import edge_of
from pipeline.matching.free.queries import FreeQueries
from pipeline.matching.free.search import Sought, locate_freely, sought
from pipeline.matching.free.settings import FREE_MATCHING
from pipeline.matching.grid.registration import quads_of
from pipeline.matching.grid.scale import best_frame
from pipeline.matching.patches import Patches
from pipeline.matching.picture import Picture
from pipeline.matching.placement import CORRELATION
from pipeline.matching.second_opinion import CLASSIFIER
from pipeline.matching.settings import MATCHING
from pipeline.notes import Kind, Note
from pipeline.piece import Piece
from pipeline.system.job import Job

STAGE = "Looking for pieces in the picture"


@dataclass(frozen=True, eq=False)
class FreeMatch:
    picture: InPicture
    levels: Array  # those that were given, with each photo's scale set by the picture
    clear: Poses  # the best of the pieces that it leaves in little doubt
    stages: tuple[str, ...]
    notes: tuple[Note, ...]


def frame_of(queries: FreeQueries, picture: Picture, hints: Hints, corners: Corners | None, job: Job) -> Frame | None:
    """Where the puzzle lies in the picture, and its size in units. None if the pieces are not in it."""
    probes = queries.take(queries.patches.most_textured(MATCHING.frame_probes))
    locate = partial(locate_freely, probes, picture, job=job)
    seen = len(queries.pieces)
    best = best_frame(locate, quads_of(picture, corners, job), hints.cell_count and max(hints.cell_count, seen), seen)
    return (
        best.frame
        if best.quality > MATCHING.plausible_quality or len(probes.pieces) < MATCHING.fewest_to_object
        else None
    )


def match_freely(queries: FreeQueries, picture: Picture, frame: Frame, count: int | None, job: Job) -> FreeMatch:
    """`count` is the person's."""
    pieces = queries.pieces
    patches = queries.patches
    levels = queries.levels
    found = sought(queries, picture, frame, lambda done: job.report(STAGE, done, len(pieces)))
    photos = np.array([piece.photo for piece in pieces])
    by_chance = np.log(POSES_PER_PLACE * frame.size[0] * frame.size[1])
    scores = _scores(found, patches, photos)
    unlisted = scores.min(axis=1) + by_chance + np.log(FREE_MATCHING.unlisted_share)
    unlisted += np.log(queries.angles / FREE_MATCHING.angles_per_turn)
    scores, warps = _best_distinct(scores + found.frame_odds, found.fits.poses)
    warps[..., :2] = warps[..., :2] @ matrices_of(queries.tilts.conj())[:, None]

    stages: tuple[str, ...] = (CORRELATION,)
    notes: tuple[Note, ...] = ()
    try:
        scores = scores + _by_classifier(pieces, levels, scores, warps, picture, frame, job)
        stages += (CLASSIFIER,)
    except BackboneError as error:
        notes = (Note(Kind.PIECES_WITHOUT_DINOV2, {"cause": str(error)}),)

    total = np.logaddexp(logsumexp(scores, axis=1), unlisted)
    chances = scores - total[:, None]
    at = warps[..., 0, 2] + 1j * warps[..., 1, 2]
    factors = factors_of(warps)
    is_clear = chances > np.log(FREE_MATCHING.clear_chance)
    levels = levels.copy()
    for photo in np.unique(photos[is_clear.any(axis=1)]):
        levels[photos == photo] *= np.median(np.abs(factors[is_clear & (photos == photo)[:, None]]))

    is_listed = np.isfinite(chances)
    spins = (factors / np.abs(factors)).astype(np.complex64)
    odds = (chances + by_chance).astype(np.float32)
    poses = Poses(np.nonzero(is_listed)[0], at[is_listed].astype(np.complex64), spins[is_listed], odds[is_listed])
    piece_area = float(np.mean(np.linalg.det(levels) * [piece.face[1] for piece in pieces]))
    edge = edge_of(picture, frame, at[is_clear], count and count * piece_area)
    size = float(frame.size[0]), float(frame.size[1])
    return FreeMatch(
        InPicture(size, edge, poses, (unlisted - total).astype(np.float32)),
        levels,
        poses.take(is_clear[is_listed]),
        stages,
        notes,
    )


def _scores(found: Sought, patches: Patches, photos: Array) -> Array:
    """(pieces, places) log-odds, each row with an origin of its own."""
    fits = found.fits
    stretches = np.linalg.svd(fits.poses[..., :2], compute_uv=False)
    strain = -np.log1p(np.square((stretches - 1) / MATCHING.usual_strain).sum(axis=2))
    printed = (
        FREE_MATCHING.whole_weight * fits.whole
        + FREE_MATCHING.detail_weight * fits.detail
        + FREE_MATCHING.hue_weight * fits.hue
    )
    # A simple print, such as one straight line, fits very well in many places, and a little more says little.
    usual = np.sort(fits.strength, axis=1)[:, -FREE_MATCHING.usual_rank, None]
    scores = printed / np.maximum(usual / FREE_MATCHING.usual_strength, 1) + FREE_MATCHING.strain_weight * strain
    best = found.colours[np.arange(len(scores)), scores.argmax(axis=1)]
    chances = np.exp(2 * (scores.max(axis=1) - logsumexp(scores, axis=1)))
    own, spread = reconcile(patches.colours, best, chances, photos)
    return scores + FREE_MATCHING.colour_odds_weight * colour_odds(own, list(found.colours.transpose(2, 0, 1)), spread)


def _best_distinct(scores: Array, warps: Array) -> tuple[Array, Array]:
    """Best first. Two close looks can end in one pose, and the second then has no odds at all."""
    rows = np.arange(len(scores))[:, None]
    at = warps[..., 0, 2] + 1j * warps[..., 1, 2]
    factors = factors_of(warps)
    are_same = (np.abs(at[:, :, None] - at[:, None]) < 0.25) & (np.abs(factors[:, :, None] - factors[:, None]) < 0.4)
    scores = np.where((are_same & (scores[:, :, None] < scores[:, None])).any(axis=2), -np.inf, scores)
    best = np.argsort(-scores, axis=1)[:, : FREE_MATCHING.listed]
    return scores[rows, best], warps[rows, best]


def _by_classifier(
    pieces: Sequence[Piece], levels: Array, scores: Array, warps: Array, picture: Picture, frame: Frame, job: Job
) -> Array:
    """What it adds to the first few `scores` of the pieces that they leave in most doubt."""
    certainty = np.exp(scores[:, 0] - logsumexp(scores, axis=1))
    doubtful = np.count_nonzero(certainty < MATCHING.doubtful_chance)
    # Among the doubtful, those with some print come first: it cannot place a plain piece either.
    order = np.argsort(np.where(certainty < MATCHING.doubtful_chance, -certainty, certainty))
    asked = order[: np.clip(doubtful, MATCHING.fewest_reranked, FREE_MATCHING.most_reranked)]
    first = slice(FREE_MATCHING.reranked)
    logits = lazy.rerank_poses([pieces[i] for i in asked], levels[asked], warps[asked, first], picture, frame, job)
    added = np.zeros_like(scores)
    added[asked, first] = MATCHING.classifier_weight * (logits - logits.mean(axis=1, keepdims=True))
    return added
