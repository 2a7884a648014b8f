"""The rims of pieces that have no corners to go by, made comparable from photo to photo."""

from collections.abc import Sequence

import numpy as np

from models.arrays import Array
from pipeline.core.free_cut import FreeCut
from pipeline.geometry.contact import Rims
from pipeline.geometry.outlines import levelled_outlines
from pipeline.geometry.rim import rim_colours
from pipeline.piece import Piece
from pipeline.seams.free.lessons import best_joins, lesson_of
from pipeline.seams.free.settings import RIMS
from pipeline.system.job import Job

STAGE = "Comparing outlines"


def read_rims(pieces: Sequence[Piece], levels: Array, job: Job) -> FreeCut:
    """`levels` are a first guess of each piece's scale, which the best joins correct."""
    job.report(STAGE)
    outlines = levelled_outlines(pieces, levels)
    colours = np.array([rim_colours(*each) for each in zip(pieces, levels, outlines, strict=True)])
    rims = Rims(outlines, colours, RIMS.first_tracing)
    photos = np.unique([piece.photo for piece in pieces], return_inverse=True)[1]
    for _ in range(RIMS.lessons):
        poses, contacts = best_joins(rims, photos, lambda: job.report(STAGE))
        if not len(poses.piece):
            break
        lesson = lesson_of(rims, poses, contacts, photos)
        levels = levels * lesson.scales[photos, None, None]
        outlines = rims.outlines * lesson.scales[photos, None] + rims.normals * lesson.gap / 2
        colours = rims.colours + lesson.colours[photos, None]
        rims = Rims(outlines.astype(np.complex64), colours.astype(np.float32), lesson.tracing)
    return FreeCut(levels, rims.outlines, rims.colours, rims.tracing)
