"""The whole job. `solve_from` is the algorithm: it gathers evidence, which is slow, and assembles, which is fast."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline.board import Board
from pipeline.errors import InputError
from pipeline.identity.inventory import add_photos
from pipeline.images import load_photo
from pipeline.inputs.checks import check_hints, load_photos
from pipeline.inputs.folders import photo_files
from pipeline.puzzle import Hints, Puzzle
from pipeline.system.heap import trim_heap
from pipeline.system.job import Job

if TYPE_CHECKING:
    from pipeline.matching.settled import Settled

File = str | PathLike[str]


def solve(
    photos: Sequence[File], picture: File | None = None, hints: Hints | None = None, job: Job | None = None
) -> Puzzle:
    """Find the pieces in the photos and put them together, by the box picture if there is one."""
    job, hints = job or Job(), hints or Hints()
    puzzle = Puzzle(picture=load_photo(Path(picture)) if picture else None, hints=hints)
    check_hints(hints, puzzle.picture)  # before the slow part
    files = photo_files(map(Path, photos), Path(picture) if picture else None)
    return solve_puzzle(_with_photos(puzzle, files, job), job)


def detect(photos: Sequence[File], job: Job | None = None) -> Puzzle:
    """Find the pieces, and leave them all in the tray."""
    from pipeline.identity.duplicates import link_second_shots  # loads scipy

    job = job or Job()
    return link_second_shots(_with_photos(Puzzle(), photos, job), job)


def solve_puzzle(puzzle: Puzzle, job: Job | None = None) -> Puzzle:
    """Look at the pieces, picture and hints, and assemble round the pins.

    If all that has changed is that pieces were added, those that were sure are not matched to the picture again.
    """
    from pipeline import gathering  # loads torch, which the window's start must not wait for
    from pipeline.matching.settled import settled_in

    job = job or Job()
    check_hints(puzzle.hints if puzzle.picture else replace(puzzle.hints, corners=None), puzzle.picture)
    puzzle = gathering.with_lid_found(puzzle, job)
    settled = settled_in(puzzle)
    solved = solve_from(puzzle, settled, job)
    return gathering.with_moves_noted(solved, puzzle.board) if settled else solved


def solve_from(puzzle: Puzzle, settled: "Settled | None", job: Job, earlier: Board | None = None) -> Puzzle:
    """The algorithm. What is `settled` need not be matched again.

    An update gives the `earlier` board, whose sure seams still hold, and has found the second shots already.
    """
    from pipeline import gathering
    from pipeline.identity.duplicates import link_second_shots
    from pipeline.matching.patches import Patches

    before, puzzle = puzzle, gathering.with_finished_work(gathering.clear_evidence(puzzle), job)
    if not (puzzle.pieces or (puzzle.groups and puzzle.picture)):
        return replace(gathering.swapped(puzzle, job) or puzzle, board=Board())

    # Which pieces are in play?
    job.report("Looking at the pieces")
    trim_heap()
    patches = cache(partial(Patches.of, puzzle.pieces, job))  # one photo with no picture has no use for them
    if not puzzle.hints.tile:
        puzzle = link_second_shots(puzzle, job, patches, search=earlier is None)
        puzzle = gathering.set_aside_face_down(puzzle, job)
    gathering.check_room(puzzle)
    job.check()

    left_open = gathering.Open()
    # What do the picture and the seams say? Seams place what the picture hides, or cannot tell apart.
    if puzzle.picture:
        puzzle, left_open = gathering.match_to_picture(puzzle, puzzle.picture, patches(), settled, job)
        trim_heap()
    if puzzle.evidence.placement is not None:
        puzzle = gathering.compare_seams(puzzle, job, earlier)
        puzzle = gathering.calibrate_seams(puzzle, job)
        puzzle = gathering.lay_built_in(puzzle, left_open.unmatched, job)
        puzzle = gathering.set_aside_strays(puzzle, left_open.unmatched, left_open.gaps, job)
        puzzle = gathering.place_plain_groups(puzzle, left_open.ballots, job)
    else:  # no picture, or another puzzle's
        puzzle = gathering.start_without_picture(puzzle)
        job = job.showing(puzzle)
        puzzle = gathering.compare_seams(puzzle, job, earlier)
    puzzle = gathering.read_tokens(puzzle, job)

    # Where does each piece go?
    job.report("Assembling")
    trim_heap()
    puzzle = gathering.with_grid_proven(reassemble(puzzle, job))
    puzzle = gathering.set_aside_misfits(puzzle, left_open.weak, left_open.gaps)
    return gathering.turn_upright(gathering.set_aside_left_over(puzzle), before, job)


def reassemble(puzzle: Puzzle, job: Job | None = None) -> Puzzle:
    """Assemble the stored evidence within the puzzle's constraints: pins, bans, laid pieces and groups."""
    from pipeline.assembly import assemble  # loads scipy, which the window's start must not wait for
    from pipeline.geometry.poses import board_aspect

    board = assemble(puzzle.evidence, puzzle.board, puzzle.groups, job)
    puzzle = replace(puzzle, board=board)
    return replace(puzzle, cell_aspect=board_aspect(puzzle)) if puzzle.evidence.placement is None else puzzle


def _with_photos(puzzle: Puzzle, paths: Sequence[File], job: Job) -> Puzzle:
    if not paths:
        raise InputError("No photo was given. Give at least one photo of the pieces.")
    return add_photos(puzzle, load_photos([Path(path) for path in paths], job), job)
