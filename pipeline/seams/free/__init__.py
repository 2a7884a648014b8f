"""The rims of pieces that have no corners to go by, made comparable from photo to photo."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from models.arrays import Array
from pipeline.core.free_cut import FreeCut, Poses
from pipeline.geometry.contact import Rims
from pipeline.geometry.outlines import levelled_outlines, mapped, normals_of
from pipeline.geometry.rim import rim_colours
from pipeline.piece import Piece
from pipeline.seams.free.lessons import Sightings, recoloured, shape_lesson
from pipeline.seams.free.settings import RIMS
from pipeline.seams.free.teaching import Joins, best_joins, chance_odds, joins_among
from pipeline.system.job import Job

STAGE = "Comparing outlines"


def read_rims(pieces: Sequence[Piece], levels: Array, in_picture: Poses, job: Job) -> FreeCut:
    """`levels` are a first guess of each piece's scale, which joins correct: those `in_picture`, or else the best."""
    report = partial(job.report, STAGE)
    report()
    outlines = levelled_outlines(pieces, levels)
    colours = np.array([rim_colours(*each) for each in zip(pieces, levels, outlines, strict=True)])
    cut = FreeCut(levels, outlines, colours, np.zeros(outlines.shape, np.float32), RIMS.first_tracing)
    if len(pieces) < RIMS.fewest_joins:
        return cut
    seen = _sightings(pieces)
    teaching = [_some(np.flatnonzero(seen.photos == photo), RIMS.teaching_pieces) for photo in np.unique(seen.photos)]
    has_picture = len(joins_among(Rims(cut), in_picture).poses.piece) >= RIMS.fewest_joins
    for number in range(RIMS.lessons + has_picture):
        rims = Rims(cut)
        joins = joins_among(rims, in_picture) if has_picture else best_joins(rims, np.concatenate(teaching), report)
        if len(joins.poses.piece) < RIMS.fewest_joins:
            break
        # The picture gives the scale, but is too coarse for the last word on how outlines meet.
        cut = _taught(cut, rims, joins, seen, is_anchored=has_picture and number < RIMS.lessons)
    return replace(cut, chance_odds=chance_odds(Rims(cut), report))


def _taught(cut: FreeCut, rims: Rims, joins: Joins, seen: Sightings, is_anchored: bool) -> FreeCut:
    lesson = shape_lesson(rims, joins, seen, is_anchored)
    outlines = np.array([mapped(*each) for each in zip(lesson.maps, cut.outlines, strict=True)])
    outlines = (outlines + normals_of(outlines) * lesson.gap / 2).astype(np.complex64)
    colours = recoloured(rims, joins, seen)
    return replace(cut, levels=lesson.maps @ cut.levels, outlines=outlines, colours=colours, tracing=lesson.tracing)


def _sightings(pieces: Sequence[Piece]) -> Sightings:
    photos = np.unique([piece.photo for piece in pieces], return_inverse=True)[1]
    offsets = np.array([piece.face[0] for piece in pieces])
    for photo in np.unique(photos):
        own = offsets[photos == photo] - offsets[photos == photo].mean()
        offsets[photos == photo] = own / max(np.abs(own).max(), 1)
    return Sightings(photos, offsets)


def _some(indices: Array, count: int) -> Array:
    """Evenly spread."""
    return indices[np.unique(np.linspace(0, len(indices) - 1, count).astype(int))]
