"""The rims of pieces that have no corners to go by, made comparable from photo to photo."""

from collections.abc import Sequence

import numpy as np

from models.arrays import Array
from pipeline.core.free_cut import FreeCut, Poses
from pipeline.geometry.contact import Rims
from pipeline.geometry.outlines import levelled_outlines
from pipeline.geometry.rim import rim_colours
from pipeline.piece import Piece
from pipeline.seams.free.lessons import best_joins, joins_among, lesson_of
from pipeline.seams.free.settings import RIMS
from pipeline.system.job import Job

STAGE = "Comparing outlines"


def read_rims(pieces: Sequence[Piece], levels: Array, in_picture: Poses, job: Job) -> FreeCut:
    """`levels` are a first guess of each piece's scale, which joins correct: those `in_picture`, or else the best."""
    job.report(STAGE)
    outlines = levelled_outlines(pieces, levels)
    colours = np.array([rim_colours(*each) for each in zip(pieces, levels, outlines, strict=True)])
    rims = Rims(outlines, colours, RIMS.first_tracing)
    photos = np.unique([piece.photo for piece in pieces], return_inverse=True)[1]
    for _ in range(RIMS.lessons):
        poses, contacts = joins_among(rims, in_picture)
        is_anchored = len(poses.piece) >= RIMS.fewest_joins
        if not is_anchored:
            poses, contacts = best_joins(rims, photos, lambda: job.report(STAGE))
        if len(poses.piece) < RIMS.fewest_joins:
            break
        lesson = lesson_of(rims, poses, contacts, photos, is_anchored)
        levels = levels * lesson.scales[photos, None, None]
        outlines = rims.outlines * lesson.scales[photos, None] + rims.normals * lesson.gap / 2
        rims = Rims(outlines.astype(np.complex64), lesson.recoloured(rims.colours, photos), lesson.tracing)
    return FreeCut(levels, rims.outlines, rims.colours, rims.tracing)
