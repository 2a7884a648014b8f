"""Where a piece in the hand goes. The answer is a puzzle of the pieces asked about, and the project is not changed."""

from collections.abc import Sequence
from dataclasses import replace

from pipeline.board import Board
from pipeline.core.constraints import Constraints
from pipeline.core.evidence import Evidence
from pipeline.core.shortlists import Shortlists
from pipeline.core.table import Photo
from pipeline.errors import InputError
from pipeline.following.arrivals import arrivals
from pipeline.gather import IN_HAND, PHOTOS, Earlier
from pipeline.identity.inventory import add_photos, any_of
from pipeline.matching.frame import Registration
from pipeline.matching.settled import Settled, registration_of
from pipeline.notes import RETAKE
from pipeline.piece import Piece
from pipeline.puzzle import Aside, Puzzle
from pipeline.review import with_left_over_aside
from pipeline.solving import solve_from
from pipeline.system.job import Job


def find(puzzle: Puzzle, photos: Sequence[Photo], job: Job | None = None) -> Puzzle:
    """Where the pieces in these photos go, as a puzzle of them alone. One that is known has its id."""
    return find_added(puzzle, add_photos(puzzle, photos, job), job)


def find_added(before: Puzzle, added: Puzzle, job: Job | None = None) -> Puzzle:
    """`find`, where `added` is `add_photos(before, photos)`."""
    job = job or Job()
    if not before.board.grid.rows or before.is_sheet:
        raise InputError("This project has no board of real pieces yet. Solve a photo of the table first.")
    asked = arrivals(before, added, job)
    name = any_of(asked.photos)
    if not asked.pieces:
        raise InputError(f"No loose piece was found in {name}. {RETAKE}")
    asked = replace(asked, groups=(), corners=before.corners, cell_aspect=before.cell_aspect)
    new = [piece for piece in asked.in_play if piece.id not in before.by_id]
    job = replace(job, on_preview=None)
    if not new:
        answer = before
    elif where := registration_of(before):
        answer = _by_picture(before, asked, new, where, job)
    else:
        answer = _by_seams(before, asked, new, job)

    aside = {i: why for i, why in answer.aside.items() if i in asked.by_id} | dict(asked.aside)
    if all(aside.get(piece.id) == Aside.STRAY and piece.id not in answer.board.spots for piece in asked.in_play):
        raise InputError(f"No piece in {name} seems to be of this puzzle. If it is, take it again from straight above.")
    said = {note.kind for note in before.advice}
    return replace(
        asked,
        board=_board_of(answer, asked),
        evidence=answer.evidence.without(set(answer.evidence.ids).difference(asked.by_id)),
        aside=aside,
        stages=answer.stages,
        advice=(*asked.advice, *(note for note in answer.advice if not note.photo_id and note.kind not in said)),
    )


def _by_picture(before: Puzzle, asked: Puzzle, new: list[Piece], where: Registration, job: Job) -> Puzzle:
    """`before` with the new pieces on its board, where they may share a cell with one that is not fixed."""
    old = before.evidence
    board = before.board
    filled = before.constraints.filled
    taken = frozenset(spot.row_col for i, spot in board.spots.items() if board.is_sure(i))
    earlier = Earlier(Settled(where, anchors=len(old.ids) + len(filled), taken=taken), None, Constraints(filled=filled))
    found = solve_from(replace(asked, pieces=tuple(new), second_shots={}), IN_HAND, earlier, job)
    if found.evidence.placement is None or old.placement is None:
        raise InputError(f"{any_of(asked.photos)} is this puzzle's box picture. Give a photo of the pieces.")
    placement = Shortlists.stacked([old.placement, found.evidence.placement])
    spots = {**board.spots, **found.board.spots}
    return replace(
        before,
        evidence=Evidence(old.ids + found.evidence.ids, where.grid, placement, grid_chance=old.grid_chance),
        board=replace(board, spots=spots, confidence={**board.confidence, **found.board.confidence}),
        aside={**before.aside, **found.aside},
        advice=tuple(note for note in found.advice if note.hints is None),  # a remedy is the project's concern
    )


def _by_seams(before: Puzzle, asked: Puzzle, new: list[Piece], job: Job) -> Puzzle:
    """`before` solved again with the new pieces, round those that were sure."""
    board = before.board
    first = len(before.photos)
    pieces = (*before.pieces, *(replace(piece, photo=piece.photo + first) for piece in new))
    sure = {i: spot for i, spot in board.spots.items() if board.is_sure(i)}
    joined = replace(before, photos=before.photos + asked.photos, pieces=pieces)
    solved = solve_from(joined, PHOTOS, Earlier(constraints=Constraints(fixed=sure)), job)
    # New pieces that join only each other have no place in this puzzle, however well they fit together.
    known = {spot.island for i, spot in solved.board.spots.items() if i in before.by_id}
    spots = {i: spot for i, spot in solved.board.spots.items() if spot.island in known}
    confidence = {i: (board if i in sure else solved.board).confidence[i] for i in spots}
    return with_left_over_aside(replace(solved, board=replace(solved.board, spots=spots, confidence=confidence)))


def _board_of(answer: Puzzle, asked: Puzzle) -> Board:
    board = answer.board
    ids = frozenset(asked.by_id)
    return Board(
        board.grid,
        {i: spot for i, spot in board.spots.items() if i in ids},
        {i: chance for i, chance in board.confidence.items() if i in ids},
        board.pins & ids,
        frozenset(ban for ban in board.bans if ban[0] in ids),
        board.laid & ids,
        board.turn,
        marks=dict.fromkeys(answer.constraints.filled, True),
    )
