"""The evidence that pieces give about each other: their seams, and PuzLM's tokens for a small square grid."""

from dataclasses import replace

from pipeline.piece import Piece
from pipeline.puzzle import Puzzle
from pipeline.seams import with_seams
from pipeline.seams.calibration import calibrated
from pipeline.seams.tiles import tokens
from pipeline.system.job import Job

CLUSTERS = "Cluster assembly"


def compare_seams(puzzle: Puzzle, job: Job) -> Puzzle:
    if not puzzle.evidence.ids:
        return puzzle
    evidence, stage = with_seams(puzzle.evidence, _pieces(puzzle), puzzle.hints, job)
    return replace(puzzle, evidence=evidence, stages=(*puzzle.stages, stage))


def calibrate_seams(puzzle: Puzzle, job: Job) -> Puzzle:
    """Weigh the seams by how well they agree with the neighbours that the picture alone has placed."""
    job.report("Assembling")
    return puzzle if puzzle.evidence.seams is None else replace(puzzle, evidence=calibrated(puzzle.evidence, job))


def read_tokens(puzzle: Puzzle, job: Job) -> Puzzle:
    """PuzLM takes a small square grid: of any pieces with a picture, and of plain tiles without."""
    evidence, pieces, hints = puzzle.evidence, _pieces(puzzle), puzzle.hints
    if not pieces:
        return puzzle
    if evidence.placement is not None:
        evidence = tokens.with_tokens(evidence, pieces, job)
    elif evidence.flat is None:
        grid = hints.grid or tokens.puzlm_grid(None, max(hints.piece_count or 0, len(pieces)))
        evidence = tokens.with_tokens(replace(evidence, grid=grid), pieces, job, digital=bool(hints.tile))
    if evidence.tokens is not None:
        return replace(puzzle, evidence=evidence, stages=(*puzzle.stages, tokens.STAGE))
    search = (CLUSTERS,) if evidence.placement is None else ()
    return replace(puzzle, evidence=evidence, stages=puzzle.stages + search)


def _pieces(puzzle: Puzzle) -> list[Piece]:
    return [puzzle.by_id[piece_id] for piece_id in puzzle.evidence.ids]
