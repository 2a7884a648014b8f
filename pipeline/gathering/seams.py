"""The evidence that pieces give about each other: their seams."""

from dataclasses import replace

from pipeline.board import Board
from pipeline.puzzle import Puzzle
from pipeline.seams import with_seams
from pipeline.seams.calibration import calibrated
from pipeline.system.job import Job


def compare_seams(puzzle: Puzzle, job: Job, earlier: Board | None = None) -> Puzzle:
    if not puzzle.evidence.ids:
        return puzzle
    evidence, stage = with_seams(puzzle.evidence, puzzle.compared, puzzle.hints, job, earlier)
    return replace(puzzle, evidence=evidence, stages=(*puzzle.stages, stage))


def calibrate_seams(puzzle: Puzzle, job: Job) -> Puzzle:
    """Weigh the seams by how well they agree with the neighbours that the picture alone has placed."""
    job.report("Assembling")
    return puzzle if puzzle.evidence.seams is None else replace(puzzle, evidence=calibrated(puzzle.evidence, job))
