"""The rims of pieces that have no corners to go by, made comparable from photo to photo."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from models.arrays import Array
from pipeline.core.free_cut import POSES_PER_PLACE, FreeCut, Poses
from pipeline.geometry.contact import Rims
from pipeline.geometry.outlines import levelled_outlines, mapped, normals_of
from pipeline.geometry.rim import rim_colours
from pipeline.piece import Piece
from pipeline.seams.free.lessons import Sightings, recoloured, shape_lesson
from pipeline.seams.free.settings import RIMS
from pipeline.seams.free.teaching import best_joins, joins_among
from pipeline.system.job import Job

STAGE = "Comparing outlines"


def read_rims(pieces: Sequence[Piece], levels: Array, in_picture: Poses, job: Job) -> FreeCut:
    """`levels` are a first guess of each piece's scale, which joins correct: those `in_picture`, or else the best."""
    report = partial(job.report, STAGE)
    report()
    outlines = levelled_outlines(pieces, levels)
    colours = np.array([rim_colours(*each) for each in zip(pieces, levels, outlines, strict=True)])
    cut = FreeCut(levels, outlines, colours, RIMS.first_tracing)
    if len(pieces) < RIMS.fewest_joins:
        return cut
    seen = _sightings(pieces)
    teaching = [_some(np.flatnonzero(seen.photos == photo), RIMS.teaching_pieces) for photo in np.unique(seen.photos)]
    for _ in range(RIMS.lessons):
        rims = Rims(cut)
        joins = joins_among(rims, in_picture)
        is_anchored = len(joins.poses.piece) >= RIMS.fewest_joins
        if not is_anchored:
            joins, _ = best_joins(rims, np.concatenate(teaching), report)
            joins = joins.take(np.arange(round(RIMS.trusted_share * len(joins.poses.piece))))
        if len(joins.poses.piece) < RIMS.fewest_joins:
            break
        lesson = shape_lesson(rims, joins, seen, is_anchored)
        outlines = np.array([mapped(*each) for each in zip(lesson.maps, cut.outlines, strict=True)])
        outlines = (outlines + normals_of(outlines) * lesson.gap / 2).astype(np.complex64)
        cut = FreeCut(lesson.maps @ cut.levels, outlines, recoloured(rims, joins, seen.photos), lesson.tracing)
    return replace(cut, chance_odds=_chance_odds(Rims(cut), report))


def _chance_odds(rims: Rims, report: Callable[[], None]) -> float:
    """Where a die cuts all its tabs alike, or a print is all one colour, a wrong mate fits nearly as well."""
    count = len(rims.outlines)
    _, wrong = best_joins(rims, _some(np.arange(count), RIMS.gauging_pieces), report)
    if not len(wrong.poses.piece):
        return 0.0
    lengths = rims.measures(wrong.poses, wrong.contacts)[:, 4]
    excess = wrong.poses.odds - (np.log(POSES_PER_PLACE * count) + RIMS.runner_up_odds)
    return max(float(np.median(excess / np.maximum(lengths, RIMS.shortest_join))), 0)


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
