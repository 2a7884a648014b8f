"""Where a piece in the hand goes. The answer is a puzzle of the pieces asked about, and the project is not changed."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pipeline.any_cut import posed
from pipeline.assembly import assemble_within
from pipeline.board import Board, Place
from pipeline.core.constraints import Constraints
from pipeline.core.evidence import Evidence
from pipeline.core.shortlists import Shortlists
from pipeline.core.table import Photo
from pipeline.errors import InputError
from pipeline.following.arrivals import arrivals
from pipeline.gather import IN_HAND, PHOTOS, Earlier
from pipeline.identity.cornerless import resighted
from pipeline.identity.inventory import STAGES, add_photos, any_of
from pipeline.matching.frame import Frame, Registration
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
    if not (before.board.grid.rows or before.evidence.free) or before.is_sheet:
        raise InputError("This project has no board of real pieces yet. Solve a photo of the table first.")
    asked = arrivals(before, added, job)
    name = any_of(asked.photos)
    if not asked.pieces:
        raise InputError(f"No loose piece was found in {name}. {RETAKE}")
    asked = replace(asked, groups=(), corners=before.corners, cell_aspect=before.cell_aspect)
    before = resighted(before, asked.pieces)
    new = [piece for piece in asked.in_play if piece.id not in before.by_id]
    job = replace(job, on_preview=None)
    if not new:
        answer = before
    elif before.picture and before.evidence.free and before.evidence.free.picture:
        answer = _by_poses(before, new, job)
    elif where := registration_of(before):
        answer = _by_picture(before, asked, new, where, job)
    else:
        answer = _by_seams(before, asked, new, job)

    aside = {i: why for i, why in answer.aside.items() if i in asked.by_id} | dict(asked.aside)
    if all(aside.get(piece.id) == Aside.STRAY and piece.id not in answer.board.placed for piece in asked.in_play):
        raise InputError(f"No piece in {name} seems to be of this puzzle. If it is, take it again from straight above.")
    said = {note.kind for note in before.advice}
    return replace(
        asked,
        corners=answer.corners,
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


def _by_poses(before: Puzzle, new: list[Piece], job: Job) -> Puzzle:
    """`before` with the new pieces on its board, where they may lie on others: one may be that piece, unrecognised."""
    old = before.evidence
    assert before.picture and before.corners and old.free and old.free.picture
    is_framed = old.ids or (before.hints.corners and before.hints.cell_count)
    frame = Frame(np.divide(before.corners, before.picture.size), old.free.picture.size) if is_framed else None
    found = posed(new, before.picture, before.hints, job, old.free.awaits_grid, frame)
    if not (found.corners and found.evidence.free):
        return replace(before, aside={**before.aside, **dict.fromkeys(found.evidence.ids, Aside.STRAY)})
    own = assemble_within(found.evidence, Board(), Constraints(), job)
    board = before.board
    return replace(
        before,
        corners=found.corners,
        evidence=Evidence(old.ids + found.evidence.ids, free=old.free.followed_by(found.evidence.free)),
        board=replace(board, places={**board.places, **own.places}, confidence={**board.confidence, **own.confidence}),
        stages=STAGES + found.stages,
        advice=tuple(note for note in found.notes if note.hints is None),
    )


def with_laid(puzzle: Puzzle, found: Puzzle, piece_id: int, place: Place) -> Puzzle:
    """With a new piece of `find`'s answer laid at a place. Solve it again, to learn the scale and the grid from it."""
    assert puzzle.evidence.free and found.evidence.free
    piece = found.by_id[piece_id]
    photo = replace(found.photos[piece.photo], past=True)  # the piece is no longer loose, and nor is this the table
    photos = puzzle.photos if photo.id in [each.id for each in puzzle.photos] else (*puzzle.photos, photo)
    laid = replace(piece, photo=[each.id for each in photos].index(photo.id))
    if piece_id < puzzle.next_piece_id:  # another piece of the same answer may have been given a higher number
        laid = replace(laid, id=puzzle.next_piece_id)
    own = found.evidence.free.take(np.array([found.evidence.ids.index(piece_id)]))
    board = puzzle.board
    return replace(
        puzzle,
        photos=photos,
        pieces=(*puzzle.pieces, laid),
        corners=found.corners,
        evidence=Evidence((*puzzle.evidence.ids, laid.id), free=puzzle.evidence.free.followed_by(own)),
        board=replace(
            board,
            places={**board.places, laid.id: place},
            confidence={**board.confidence, laid.id: 1.0},
            laid=board.laid | {laid.id},
        ),
    )


def _by_seams(before: Puzzle, asked: Puzzle, new: list[Piece], job: Job) -> Puzzle:
    """`before` solved again with the new pieces, round those that were sure."""
    board = before.board
    first = len(before.photos)
    pieces = (*before.pieces, *(replace(piece, photo=piece.photo + first) for piece in new))
    sure = {i: spot for i, spot in board.spots.items() if board.is_sure(i)}
    placed = tuple(group for group in before.groups if group.placed)  # joining another could shift the board
    joined = replace(before, photos=before.photos + asked.photos, pieces=pieces, groups=placed)
    joined = replace(joined, hints=replace(before.hints, cut="free" if before.evidence.free else "grid"))
    places = {i: place for i, place in board.places.items() if board.is_sure(i)}
    solved = solve_from(joined, PHOTOS, Earlier(constraints=Constraints(fixed=sure, fixed_places=places)), job)
    confidence = {**solved.board.confidence, **{i: board.confidence[i] for i in (*sure, *places)}}
    answer = _joined_to(before, replace(solved.board, confidence=confidence))
    return with_left_over_aside(replace(solved, board=answer))


def _joined_to(before: Puzzle, board: Board) -> Board:
    """New pieces that join only each other have no place in this puzzle, however well they fit together."""
    islands = board.island_of
    known = {island for i, island in islands.items() if i in before.by_id}
    kept = {i for i, island in islands.items() if island in known}
    return replace(
        board,
        spots={i: spot for i, spot in board.spots.items() if i in kept},
        places={i: place for i, place in board.places.items() if i in kept},
        confidence={i: chance for i, chance in board.confidence.items() if i in kept},
    )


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
        places={i: place for i, place in board.places.items() if i in ids},
    )
