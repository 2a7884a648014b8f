"""Which pieces stay in the tray, and why."""

from collections.abc import Collection
from dataclasses import replace

from pipeline.assembly import assemble
from pipeline.board import STEPS, SURE, Board
from pipeline.errors import InputError
from pipeline.gathering.gaps import Gaps, gap_odds
from pipeline.identity.face_down import face_down
from pipeline.images import decode
from pipeline.puzzle import Aside, Puzzle
from pipeline.system.job import Job

PICTURE_PX = 512  # along its longer side; only its colours are compared with the backs'
DECISIVE_SEAMS = 3.0  # log-odds, summed round a piece
VOUCHING = 1.0  # likewise
OTHER_PRINT, LAST_HOLES = -3.0, 0.02  # log-odds by the picture; the share of cells that may be empty
MOST_PER_CELL, SPARE_PIECES = 1.5, 3  # with more pieces than these allow, the hint is wrong and they are no strays


def set_aside_face_down(puzzle: Puzzle, job: Job | None = None) -> Puzzle:
    backs = face_down(puzzle.pieces, decode(puzzle.picture, longest=PICTURE_PX) if puzzle.picture else None, job)
    puzzle = _set_aside(puzzle, backs, Aside.FACE_DOWN)
    if len(puzzle.aside) == len(puzzle.pieces) and not puzzle.groups:
        name = puzzle.photos[0].name
        raise InputError(f"All the pieces in {name} seem to lie face down. Turn them over and take the photo again.")
    return puzzle


def check_room(puzzle: Puzzle) -> None:
    grid, found = puzzle.hints.grid, len(puzzle.in_play)
    cells = grid.rows * grid.cols if grid else puzzle.hints.piece_count
    if cells and found > MOST_PER_CELL * cells + SPARE_PIECES:
        where = puzzle.photos[0].name + (" and the other photos" if len(puzzle.photos) > 1 else "")
        size = f"a {grid.rows}x{grid.cols} grid" if grid else f"a puzzle of {cells}"
        raise InputError(f"There are {found} pieces in {where}, far too many for {size}. Correct it, or leave it out.")


def lay_built_in(puzzle: Puzzle, unmatched: set[int], job: Job) -> Puzzle:
    """A piece that is loose in one photo, and sure of a cell that another shows built, was laid between the two."""
    now = {photo.id: index for index, photo in enumerate(puzzle.photos) if not photo.past}
    built_in = {cell: now[g.photo_id] for g in puzzle.groups if g.photo_id in now for cell in g.cells or ()}
    if not built_in or len(now) < 2:
        return puzzle
    board, passed_over = puzzle.board, unmatched | puzzle.constraints.held
    trial = assemble(puzzle.evidence, board, [g for g in puzzle.groups if g.photo_id not in now], job)
    laid = {}
    for piece in puzzle.on_table:
        if piece.id not in passed_over and trial.is_sure(piece.id):
            spot = trial.spots[piece.id]
            if built_in.get(spot[:2], piece.photo) != piece.photo and spot[:2] in puzzle.constraints.filled:
                laid[piece.id] = spot
    taken = {spot.cell for spot in laid.values()}
    spots = {i: spot for i, spot in board.spots.items() if spot.cell not in taken}
    return replace(puzzle, board=replace(board, spots=spots | laid, laid=board.laid.union(laid)))


def set_aside_strays(puzzle: Puzzle, unmatched: set[int], gaps: Gaps, job: Job) -> Puzzle:
    """Of the pieces that are nowhere in the picture, those that their seams do not support either."""
    if not unmatched:
        return puzzle
    trial = assemble(puzzle.evidence, puzzle.board, puzzle.groups, job)

    def is_supported(piece_id: int) -> bool:
        """Its seams decide, since the last empty cell would take any piece with confidence; failing those, its odds."""
        if piece_id not in trial.spots:
            return False
        fit = _fit(piece_id, trial, puzzle, gaps) or 0
        return fit > 0 if abs(fit) > DECISIVE_SEAMS else trial.confidence[piece_id] > 0.5

    return _as_strays(puzzle, {i for i in unmatched - puzzle.constraints.held if not is_supported(i)})


def set_aside_misfits(puzzle: Puzzle, weak: set[int], gaps: Gaps) -> Puzzle:
    """The last holes take whatever is left. One that has neither the print nor the shape of its hole is a stray.

    `weak` pieces have a print that fits poorly everywhere, so their seams must vouch for them.
    """
    evidence, board = puzzle.evidence, puzzle.board
    cells = board.grid.rows * board.grid.cols
    if evidence.placement is None or evidence.grid_chance < SURE or len(puzzle.empty_cells()) > LAST_HOLES * cells + 2:
        return puzzle
    strays = weak.intersection(evidence.ids).difference(board.spots, puzzle.constraints.held)
    for index, piece_id in enumerate(evidence.ids):
        if (spot := board.spots.get(piece_id)) and piece_id not in puzzle.constraints.held:
            odds = evidence.placement.at(index, 4 * (spot.row * board.grid.cols + spot.col) + spot.turn)
            fit = _fit(piece_id, board, puzzle, gaps) if odds < OTHER_PRINT or piece_id in weak else None
            if fit is not None and fit < (VOUCHING if piece_id in weak else 0):
                strays.add(piece_id)
    spots = {i: spot for i, spot in board.spots.items() if i not in strays}
    board = replace(board, spots=spots, confidence={i: board.confidence[i] for i in spots})
    return _as_strays(replace(puzzle, board=board), strays)


def _as_strays(puzzle: Puzzle, strays: set[int]) -> Puzzle:
    return _set_aside(replace(puzzle, evidence=puzzle.evidence.without(strays)), strays, Aside.STRAY)


def set_aside_left_over(puzzle: Puzzle) -> Puzzle:
    """A piece left over from a full board is a stray."""
    board = puzzle.board
    if puzzle.empty_cells() or not (board.spots or puzzle.constraints.filled):
        return puzzle
    return _set_aside(
        puzzle, {piece.id for piece in puzzle.tray} - board.pins - board.laid - puzzle.aside.keys(), Aside.STRAY
    )


def _set_aside(puzzle: Puzzle, piece_ids: Collection[int], reason: Aside) -> Puzzle:
    return replace(puzzle, aside={**puzzle.aside, **dict.fromkeys(sorted(piece_ids), reason)})


def _fit(piece_id: int, board: Board, puzzle: Puzzle, gaps: Gaps) -> float | None:
    """The log-odds of its seams with the pieces and the built work beside it. None where it has no neighbour."""
    evidence, spot, occupants, fits = puzzle.evidence, board.spots[piece_id], board.occupants(), []
    for direction, (down, across) in enumerate(STEPS):
        side = (direction - spot.turn) % 4
        if (gap := (spot[:2], direction)) in gaps:
            fits.append(float(gap_odds({gap: gaps[gap]}, [puzzle.by_id[piece_id]])[0, side, 0]))
        elif evidence.seams and (other := occupants.get((0, spot.row + down, spot.col + across))) in evidence.ids:
            facing = 4 * evidence.ids.index(other) + (direction + 2 - board.spots[other].turn) % 4
            fits.append(float(evidence.seams.at(4 * evidence.ids.index(piece_id) + side, facing)))
    return sum(fits) if fits else None
