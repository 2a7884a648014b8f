"""Seams between tiles by the edge network."""

from collections.abc import Sequence

from models.edges.network import TILE, load_edges
from models.edges.scoring import edge_scores
from pipeline.core.shortlists import Seams, list_length
from pipeline.piece import Piece
from pipeline.seams.tiles import PROGRESS
from pipeline.seams.tiles.faces import square_faces
from pipeline.system.job import Job
from pipeline.system.loading import loaded


def learnt_seams(pieces: Sequence[Piece], gap: float, job: Job, *, digital: bool, upright: bool) -> Seams:

    listed = edge_scores(
        loaded("edges", load_edges, job),
        square_faces(pieces, TILE, digital),
        gap,
        photographed=not digital,
        upright=upright,
        length=list_length(4 * len(pieces)),
        on_progress=lambda share: job.report(PROGRESS, round(share * len(pieces)), len(pieces)),
    )
    return Seams.of_pairs(*listed)
