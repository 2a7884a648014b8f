"""The words that the window and the phone share. Places and turns are given as the board is turned on the screen."""

import re
from pathlib import PurePath

from app.state.display import Display, Reveal
from app.state.document import Document
from app.state.hand import Hand
from app.state.solver import awaits_solve
from app.state.sorting import Pile, count_of
from app.state.table import table_photos
from pipeline.board import SURE, Board, Cell, Spot
from pipeline.core.table import Group
from pipeline.export.phrases import counted
from pipeline.export.progress import how_it_stands
from pipeline.export.shown import as_shown, short_way
from pipeline.guidance import patches
from pipeline.guidance.sets import Part, PieceSet
from pipeline.guidance.standing import missing_cells
from pipeline.guidance.stock import take_stock
from pipeline.puzzle import Aside, Puzzle

WHY_ASIDE = {
    Aside.STRAY: "A stray: it seems to belong to another puzzle.",
    Aside.FACE_DOWN: "Face down. Turn it over and photograph it again.",
    Aside.DUPLICATE: "A second shot of a piece that is in another photo.",
}
ONLY_NUMBERS_UNSURE = "Its spot in the picture is sure. Only the row and column numbers are not."
NO_PLACE = "No place found"
SET_ASIDE = "Set aside"
NOT_ON_TABLE = "Not on the table"
PLACE_HIDDEN = "Its place is hidden"
REGION_MARKED = "In the marked region"
GROUP_NOT_PLACED = "Its place is not known"
NOT_SOLVED = "Not solved yet"
STARTING = "Starting"
MOSTLY_KNOWN = "Most of these pieces are known already"
MORE_PIECES = "More Pieces"
WHERE_THEY_GO = "Where Do They Go?"
SHOW_PIECE = "Show its piece"
SHOW_MORE = {Reveal.REGION: "Show its region", Reveal.NEARBY: "Narrow it down", Reveal.CELL: "Show its cell"}
# What cameras and people in a hurry call a file.
NO_NAME = re.compile(
    r"((img|dscf?|dscn|pxl|photo|picture|image|scan|box|lid|pasted|screenshot|whatsapp|at)|[\W\d_])*", re.IGNORECASE
)


def project_name(puzzle: Puzzle) -> str:
    """For one that has not been saved yet."""
    if puzzle.picture and not NO_NAME.fullmatch(stem := PurePath(puzzle.picture.name).stem):
        return stem
    count = puzzle.hints.piece_count or puzzle.board.grid.cell_count
    return f"Puzzle of {count}" if count else "New puzzle"


def document_name(document: Document) -> str:
    return document.path.stem if document.path else project_name(document.shown)


def size_given(puzzle: Puzzle) -> str:
    grid = puzzle.hints.grid
    return f"{grid.rows} × {grid.cols}" if grid else str(puzzle.hints.piece_count or "")


def size_found(puzzle: Puzzle) -> str:
    """For the field in which none has been given."""
    rows, cols = puzzle.layout.shown_grid
    return f"{rows} × {cols}, worked out" if rows else "Optional, such as 6x9 or 500"


def whats_on_the_table(puzzle: Puzzle) -> str:
    """A piece that two photos show counts once, as it does in the verdict."""
    photos = counted(len(table_photos(puzzle)), "photo")
    pieces = counted(puzzle.count, "piece")
    return f"{pieces} found in {photos}" if puzzle.count else photos


def whats_ringed(puzzle: Puzzle, pile: Pile) -> str:
    count = count_of(puzzle, pile)
    if isinstance(pile, PieceSet):
        return f"{pile.letter}, {pile.name.lower()}: {counted(count, 'piece')}"
    return f"{counted(count, 'piece')} of that part" if isinstance(pile, Part) else counted(count, pile.value)


def set_name(puzzle: Puzzle, each: PieceSet) -> str:
    return f"{each.letter}: {each.name} ({count_of(puzzle, each):,})"


def next_hint(puzzle: Puzzle, spot: Spot | None, revealed: Reveal) -> str:
    """The words on its button, or none if nothing is hidden."""
    return SHOW_MORE[revealed.further(spot, puzzle.board.grid)] if spot and revealed is not Reveal.CELL else ""


def in_the_tray(puzzle: Puzzle) -> list[int]:
    """Those set aside come last. One that went into built work of unknown place is no longer there to pick up."""
    ids = (p.id for p in puzzle.tray if not (p.id in puzzle.board.laid and puzzle.photos[p.photo].past))
    return sorted(ids, key=lambda i: i in puzzle.aside)


def whats_in_the_tray(puzzle: Puzzle) -> str:
    """Second shots are no more pieces, here as in every other total."""
    ids = in_the_tray(puzzle)
    shots = sum(bool(puzzle.same_as(i)) or puzzle.aside.get(i) is Aside.DUPLICATE for i in ids)
    counts = ((len(ids) - shots, "piece"), (shots, "second shot"))
    return "Tray: " + " and ".join(counted(count, thing) for count, thing in counts if count)


def headline(puzzle: Puzzle, display: Display) -> str:
    if awaits_solve(puzzle):
        return NOT_SOLVED
    is_begun = puzzle.pieces or puzzle.groups or puzzle.constraints.filled
    return how_it_stands(puzzle, display.is_all) if is_begun else "No pieces"


def missing_places(puzzle: Puzzle) -> dict[Cell, str]:
    """In reading order."""
    cells = sorted(missing_cells(puzzle), key=puzzle.layout.shown_cell)
    return {cell: place(puzzle, Spot(*cell, 0)) for cell in cells}


def whats_missing(puzzle: Puzzle) -> str:
    """Above the list of `missing_places`."""
    stock = take_stock(puzzle)
    count = len(missing_cells(puzzle))
    if stock.total is None:
        return "The puzzle's size is not sure, so more may be missing than these. Give its rows and columns."
    if not count:
        return "No piece is missing."
    unplaced = f" {counted(stock.unplaced, 'piece')} with no place yet may belong there." if stock.unplaced else ""
    return f"No piece on the table for {counted(count, 'place')}.{unplaced}"


def place(puzzle: Puzzle, spot: Spot) -> str:
    """For any spot, occupied or not."""
    shown = puzzle.layout.shown_spot(spot)
    cell = f"row {shown.row + 1}, column {shown.col + 1}"
    return f"Island {spot.island}, {cell}" if spot.island else cell.capitalize()


def percent(chance: float) -> str:
    """Rounded down, so that nothing short of sure reads as sure."""
    return f"{int(100 * chance + 1e-6)}%" if chance >= 0.01 else "Under 1%"


def what_moved(board: Board, moved: frozenset[int]) -> str:
    placed = len(moved & board.spots.keys())
    lifted = len(moved - board.spots.keys())
    parts = (
        (placed, f"{counted(placed, 'piece')} moved, outlined in green"),
        (lifted, f"{counted(lifted, 'piece')} went to the tray"),
    )
    return "; ".join(text for count, text in parts if count)


def facts(puzzle: Puzzle, piece_id: int, table_turn: int) -> list[str]:
    """Here and below, the first line is the answer."""
    board = puzzle.board
    unseen = ["Not seen in the latest photos."] if piece_id in puzzle.unseen else []
    if piece_id not in board.spots:
        if piece_id in puzzle.aside:
            return [SET_ASIDE, WHY_ASIDE[puzzle.aside[piece_id]], *unseen]
        return [SET_ASIDE, "You set it aside.", *unseen] if piece_id in board.pins else [NO_PLACE, *unseen]
    spot = board.spots[piece_id]
    if piece_id in board.laid:
        return [place(puzzle, spot), "Laid"]
    if unseen:
        return [NOT_ON_TABLE, place(puzzle, spot), *unseen]
    trust = _trust(board.confidence.get(piece_id, 0), puzzle.is_sure_in_picture(piece_id))
    turn = _turn(puzzle.by_id[piece_id].rotation(spot.turn + board.turn - table_turn))
    return [place(puzzle, spot), turn, "Pinned by you" if piece_id in board.pins else trust]


def gap_facts(puzzle: Puzzle, cell: Cell) -> list[str]:
    """Of one that no piece has been put in."""
    answer = "No piece found for it" if take_stock(puzzle).unplaced else NOT_ON_TABLE
    return [answer, place(puzzle, Spot(*cell, 0))]


def hand_title(hand: Hand) -> str:
    assert hand.answer
    return f"In your hand: piece {hand.answer.piece.id}" if hand.answer.known else "In your hand"


def hand_facts(puzzle: Puzzle, hand: Hand) -> list[str]:
    answer = hand.answer
    assert answer
    if hand.is_place_hidden:
        return [REGION_MARKED]
    if spot := hand.spot:
        runner_up = f"Next best place: {hand.rank + 1} of {len(answer.places)}"
        trust = runner_up if hand.rank else _trust(answer.confidence, answer.sure_in_picture)
        lines = [place(puzzle, spot), _turn(answer.piece.rotation(spot.turn + puzzle.board.turn)), trust]
    else:
        lines = [SET_ASIDE, WHY_ASIDE[answer.aside]] if answer.aside else [NO_PLACE]
    return [*lines, "Laid"] if hand.is_laid(answer) else lines


def group_facts(group: Group) -> list[str]:
    if not group.placed:
        return [GROUP_NOT_PLACED, "You took it off the board."] if group.pinned else [GROUP_NOT_PLACED]
    return ["Built already", _group_trust(group)]


def patch_facts(puzzle: Puzzle, patch: Group, table_turn: int) -> list[str]:
    shown = as_shown(puzzle).groups[puzzle.groups.index(patch)].lattice
    row, col = min(shown.cells)
    answer = f"From row {row + 1}, column {col + 1}"
    if patches.is_laid(puzzle, patch):
        return [answer, "Laid"]
    return [answer, _turn(shown.rotation - 90 * table_turn), _group_trust(patch)]


def _group_trust(group: Group) -> str:
    return "Put there by you" if group.pinned else _trust(group.confidence, sure_in_picture=False)


def _turn(rotation: float) -> str:
    degrees = short_way(rotation)
    way = "clockwise" if degrees > 0 else "anticlockwise"
    return f"Turn it {abs(degrees)}° {way}" if degrees else "No need to turn it"


def _trust(chance: float, sure_in_picture: bool) -> str:
    if chance >= SURE:
        return f"Sure: {percent(chance)}"
    return ONLY_NUMBERS_UNSURE if sure_in_picture else f"Doubtful: {percent(chance)}"
