"""The one flow: gather, assemble, review. `solve`, `update`, `find` and `tiles` give it different inputs."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from pipeline.assembly import assemble, assemble_within
from pipeline.assembly.parts import puzlm_grid
from pipeline.board import Board, Grid
from pipeline.core.constraints import Constraints
from pipeline.edits.carrying import carried_over
from pipeline.errors import InputError
from pipeline.gather import PHOTOS, SHEET, SHEET_BY_TOKENS, Earlier, Mode, gather
from pipeline.geometry.poses import board_aspect
from pipeline.hints import Hints
from pipeline.identity.inventory import add_photos, with_lid_found
from pipeline.identity.removal import link_second_shots
from pipeline.images import load_photo
from pipeline.inputs.checks import check_hints, load_photos
from pipeline.inputs.folders import photo_files
from pipeline.matching.mistakes import moves_noted
from pipeline.matching.settled import has_new_pieces, settled_by
from pipeline.puzzle import Puzzle
from pipeline.review import review, stood_upright, with_backs_judged
from pipeline.review.advice import with_doubt_noted
from pipeline.review.built import laid_between_photos
from pipeline.review.joining import with_groups_joined, with_joins_undone
from pipeline.system.heap import trim_heap
from pipeline.system.job import Job

File = str | PathLike[str]


def solve_from(given: Puzzle, mode: Mode, earlier: Earlier, job: Job) -> Puzzle:
    """The algorithm. Gathering looks at pixels, and is slow; assembly and review see only evidence."""
    gathered = gather(given, mode, earlier, job)
    puzzle = gathered.applied_to(given)
    if not gathered.has_card:
        grid = puzzle.evidence.grid or Grid(0, 0)
        marks = given.board.marks if grid == given.board.grid else {}  # where pieces in the hand were laid
        return replace(puzzle, board=Board(grid, marks=marks))

    job.report("Assembling")
    trim_heap()
    puzzle = replace(puzzle, board=carried_over(given, puzzle, gathered.start))
    if gathered.fit:
        board = laid_between_photos(puzzle.board, puzzle.evidence, puzzle.table, earlier.constraints, job)
        puzzle = replace(puzzle, board=board)
    else:
        job = job.showing(puzzle)
    while True:
        constraints = Constraints.of(puzzle.board, puzzle.groups).also(earlier.constraints)
        board = assemble_within(puzzle.evidence, puzzle.board, constraints, job)
        if judged := with_backs_judged(puzzle, board, constraints):
            puzzle = judged
            continue
        verdict = review(board, puzzle.evidence, puzzle.table, constraints, gathered.fit)
        puzzle = verdict.applied_to(puzzle)
        if verdict.board is not None:
            break

    was_shown = given.board.turn or given.board.placed or given.evidence.ids  # then its turn is the person's to choose
    puzzle = with_groups_joined(puzzle, gathered.rims)
    puzzle = _with_cell_aspect(with_doubt_noted(puzzle))
    return puzzle if was_shown else stood_upright(puzzle, job)


def solve(
    photos: Sequence[File], picture: File | None = None, hints: Hints | None = None, job: Job | None = None
) -> Puzzle:
    """Find the pieces in the photos and put them together, by the box picture if there is one.

    With a picture and no photo, the puzzle is ready for `find`.
    """
    job = job or Job()
    puzzle = Puzzle(picture=load_photo(Path(picture)) if picture else None, hints=hints or Hints())
    check_hints(puzzle.hints, puzzle.picture)  # before the slow part
    files = photo_files(map(Path, photos), Path(picture) if picture else None)
    return solve_puzzle(_with_photos(puzzle, files, job) if files or not picture else puzzle, job)


def detect(photos: Sequence[File], job: Job | None = None) -> Puzzle:
    """Find the pieces, and leave them all in the tray."""
    job = job or Job()
    return link_second_shots(_with_photos(Puzzle(), photos, job), job)


def solve_puzzle(puzzle: Puzzle, job: Job | None = None) -> Puzzle:
    """Look at the pieces, picture and hints, and assemble round the pins.

    If all that has changed is that pieces were added, those that were sure are not matched to the picture again.
    """
    job = job or Job()
    check_hints(puzzle.hints if puzzle.picture else replace(puzzle.hints, corners=None), puzzle.picture)
    if puzzle.is_sheet:
        return solve_from(puzzle, SHEET, Earlier(), job)
    puzzle = with_lid_found(with_joins_undone(puzzle), job)
    settled = settled_by(puzzle) if has_new_pieces(puzzle) else None
    solved = solve_from(puzzle, PHOTOS, Earlier(settled), job)
    if settled is None or solved.evidence.placement is None:  # without a picture the board has no fixed place
        return solved
    return replace(solved, advice=(*solved.advice, *moves_noted(puzzle.board, solved.board, solved.by_id)))


def solve_tiles(sheet: Puzzle, by_tokens_alone: bool, job: Job) -> Puzzle:
    grid = sheet.hints.grid
    if by_tokens_alone and grid and not puzlm_grid(grid, len(sheet.pieces)):
        raise InputError(
            f"{sheet.photos[0].name} has {grid.rows}x{grid.cols} tiles, and PuzLM alone solves 3x3, 4x4 and 5x5. "
            "Use the default solver."
        )
    job.preview(sheet)
    return solve_from(sheet, SHEET_BY_TOKENS if by_tokens_alone else SHEET, Earlier(), job)


def reassemble(puzzle: Puzzle, job: Job | None = None) -> Puzzle:
    """Assemble the stored evidence within the puzzle's constraints: pins, bans, laid pieces and groups."""
    return _with_cell_aspect(replace(puzzle, board=assemble(puzzle.evidence, puzzle.board, puzzle.groups, job)))


def _with_cell_aspect(puzzle: Puzzle) -> Puzzle:
    if puzzle.evidence.placement is not None or puzzle.evidence.free:  # the picture gave it, or there is no cell
        return puzzle
    return replace(puzzle, cell_aspect=board_aspect(puzzle.board, puzzle.by_id))


def _with_photos(puzzle: Puzzle, paths: Sequence[File], job: Job) -> Puzzle:
    if not paths:
        raise InputError("No photo was given. Give at least one photo of the pieces.")
    return add_photos(puzzle, load_photos([Path(path) for path in paths], job), job)
