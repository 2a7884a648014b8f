"""Evidence that two sides are mates."""

from collections.abc import Sequence
from dataclasses import replace

from pipeline.board import SURE, Board
from pipeline.core.evidence import Evidence
from pipeline.geometry.shape import are_tiles, flat_evidence
from pipeline.hints import Hints
from pipeline.piece import Piece
from pipeline.seams.calibration import seams_from
from pipeline.seams.interlocking import seam_evidence
from pipeline.seams.tiles import tile_seams, tile_stage
from pipeline.system.job import Job

__all__ = ["flat_evidence", "seam_evidence", "with_seams"]


def with_seams(
    evidence: Evidence,
    pieces: Sequence[Piece],
    hints: Hints,
    job: Job,
    earlier: Board | None = None,
    retakes: Sequence[Sequence[Piece]] = (),
) -> tuple[Evidence, str]:
    """The evidence with seams measured as suits these pieces, and the name under which the user sees that stage.

    The sure seams of an `earlier` board give the comparison a head start.
    """
    if hints.tile or are_tiles(pieces):
        return replace(evidence, seams=tile_seams(pieces, hints, job)), tile_stage(hints)
    known = seams_from(earlier, evidence.ids, SURE) if earlier else None
    seams = seam_evidence(pieces, job, known, blind=evidence.placement is None, retakes=retakes)
    return replace(evidence, seams=seams, flat=flat_evidence(pieces)), "Seams"
