"""Work that a job would otherwise start with, for a caller that is waiting anyway."""

from pipeline import lazy
from pipeline.following.arrivals import descriptors_of
from pipeline.matching.picture import Picture
from pipeline.puzzle import Puzzle
from pipeline.system.job import Job

STAGES = ("read_table", "upright_turn", "rerank")  # names behind the lazy boundary


def warm_up(puzzle: Puzzle | None = None, job: Job | None = None) -> None:
    """Load the libraries and the finding networks, and prepare to recognise the pieces of `puzzle`.

    Nothing is downloaded, and a second call costs nothing. Call it on the thread that runs the jobs, since two threads
    that import one large package can each meet it half made.
    """
    job = job or Job()
    for stage in STAGES:
        job.check()
        getattr(lazy, stage)
    lazy.networks(job)
    if puzzle and puzzle.picture:
        job.check()
        picture = Picture.of(puzzle.picture)
        if puzzle.evidence.free:  # with no grid, each piece in the hand is sought afresh
            _ = picture.candidates
    if puzzle and puzzle.pieces and not puzzle.is_sheet:
        described = descriptors_of(puzzle, job)
        _ = described.outlines, described.prints, described.details  # each is kept once it is made
