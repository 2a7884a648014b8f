"""The words that the window and the phone share. Places and turns are given as the board is turned on the screen."""

import re
from pathlib import PurePath

from app.state.display import Display, Reveal
from app.state.document import Document
from app.state.hand import Hand, Option
from app.state.solver import awaits_solve, is_solved
from app.state.sorting import Pile, count_of
from app.state.table import table_photos
from pipeline.board import Board, Cell, Spot
from pipeline.core.layout import Hole, Site
from pipeline.core.table import Group
from pipeline.export.phrases import NO_GRID_YET, OF_THE_PICTURE, counted, ninth_name, site_name
from pipeline.export.progress import how_it_stands
from pipeline.export.shown import as_shown, short_way
from pipeline.guidance import certainty, patches
from pipeline.guidance.certainty import CANNOT_TELL, hedged, how_likely, perhaps
from pipeline.guidance.sets import Part, PieceSet
from pipeline.guidance.standing import missing_cells
from pipeline.guidance.stock import take_stock
from pipeline.piece import Piece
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
PRINTED_COUNT = "Pieces, as printed on the box"
HOW_TO_ASK = "Lay it on a plain ground and fill the frame with it. Each piece that you lay makes the next answer surer."
READY_FOR_A_PIECE = "Ready for a piece"
MOST_OVER = 1.5  # loose pieces for each place, from which the size that was worked out is no name to go by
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
    count = puzzle.hints.cell_count
    if not count and (total := take_stock(puzzle).total) and puzzle.count <= MOST_OVER * total:
        count = total
    return f"Puzzle of {count}" if count else "New puzzle"


def document_name(document: Document) -> str:
    return document.path.stem if document.path else project_name(document.shown)


def size_given(puzzle: Puzzle) -> str:
    grid = puzzle.hints.grid
    return f"{grid.rows} × {grid.cols}" if grid else str(puzzle.hints.piece_count or "")


def size_found(puzzle: Puzzle) -> str:
    """For the field in which none has been given."""
    rows, cols = puzzle.grid_layout.shown_grid
    if not rows:
        return "Optional, such as 500" if puzzle.is_free_cut else "Optional, such as 6x9 or 500"
    return f"{rows} × {cols}, worked out" if puzzle.has_sure_grid else f"Perhaps {rows} × {cols}"


def cut_found(puzzle: Puzzle) -> str:
    """On the choice that leaves it to the solve."""
    if puzzle.hints.cut or not (puzzle.pieces and is_solved(puzzle)) or puzzle.awaits_grid:
        return "Work it out"
    return f"Worked out: {'a free cut' if puzzle.is_free_cut else 'rows and columns'}"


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


def next_hint(puzzle: Puzzle, site: Site | None, revealed: Reveal) -> str:
    """The words on its button, or none if nothing is hidden."""
    if site is None or revealed is Reveal.CELL:
        return ""
    further = revealed.further(site, puzzle.layout)
    return "Show its place" if further is Reveal.CELL and not puzzle.layout.has_cells else SHOW_MORE[further]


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
    if not is_begun:
        return READY_FOR_A_PIECE if puzzle.corners and not puzzle.photos else "No pieces"
    stands = how_it_stands(puzzle, display.is_all)
    return f"{stands}; {NO_GRID_YET.lower()}" if puzzle.awaits_grid else stands


def missing_places(puzzle: Puzzle) -> dict[Cell | Hole, str]:
    """In reading order."""
    if holes := puzzle.layout.holes:
        return {hole: _hole_place(puzzle, hole) for hole in holes}
    cells = sorted(missing_cells(puzzle), key=puzzle.layout.shown_cell)
    return {cell: place(puzzle, Spot(*cell, 0)) for cell in cells}


def whats_missing(puzzle: Puzzle) -> str:
    """Above the list of `missing_places`."""
    stock = take_stock(puzzle)
    count = len(missing_cells(puzzle)) if puzzle.layout.has_cells else stock.room + len(puzzle.unseen)
    if stock.total is None:
        cure = "Photograph the rest of the pieces." if puzzle.is_free_cut else "Give its rows and columns."
        return f"The puzzle's size is not sure, so more may be missing than these. {cure}"
    if not count:
        return "No piece is missing."
    unplaced = f" {counted(stock.unplaced, 'piece')} with no place yet may belong there." if stock.unplaced else ""
    return f"No piece on the table for {counted(count, 'place')}.{unplaced}"


def place(puzzle: Puzzle, site: Site) -> str:
    """For any site, occupied or not."""
    name = site_name(puzzle, site)
    return f"Island {site.island}, {name}" if site.island else name.capitalize()


def _hole_place(puzzle: Puzzle, hole: Hole) -> str:
    return place(puzzle, hole.place) + f", for about {hole.pieces} pieces" * (hole.pieces > 1)


def what_moved(board: Board, moved: frozenset[int]) -> str:
    placed = len(moved.intersection(board.placed))
    lifted = len(moved) - placed
    parts = (
        (placed, f"{counted(placed, 'piece')} moved, outlined in green"),
        (lifted, f"{counted(lifted, 'piece')} went to the tray"),
    )
    return "; ".join(text for count, text in parts if count)


def facts(puzzle: Puzzle, piece_id: int, table_turn: int) -> list[str]:
    """Here and below, the first line is the answer."""
    board = puzzle.board
    unseen = ["Not seen in the latest photos."] if piece_id in puzzle.unseen else []
    piece = puzzle.by_id[piece_id]
    if (site := puzzle.layout.sites.get(piece_id)) is None:
        if piece_id in puzzle.aside:
            return [SET_ASIDE, why_aside(puzzle, puzzle.aside[piece_id]), *unseen]
        return [SET_ASIDE, "You set it aside.", *unseen] if piece_id in board.pins else [NO_PLACE, *unseen]
    if piece_id in board.laid:
        return [place(puzzle, site), "Laid"]
    chance = board.confidence.get(piece_id, 0)
    turn = _turn(puzzle.layout.rotation(piece, site) - 90 * table_turn)
    if certainty.is_a_guess(puzzle, piece_id):
        return [*cannot_tell(puzzle, piece), *unseen]
    if unseen:
        return [NOT_ON_TABLE, hedged(place(puzzle, site), chance), *unseen]
    if piece_id in board.pins:
        return [place(puzzle, site), turn, "Pinned by you"]
    if puzzle.is_sure_in_picture(piece_id) and not board.is_sure(piece_id):
        return [perhaps(place(puzzle, site)), turn, ONLY_NUMBERS_UNSURE]
    return [hedged(place(puzzle, site), chance), turn, how_likely(chance)]


def why_aside(puzzle: Puzzle, reason: Aside) -> str:
    is_unproven = reason is Aside.STRAY and not take_stock(puzzle).can_tell_strays
    return "Perhaps a stray: no place suits it so far." if is_unproven else WHY_ASIDE[reason]


def cannot_tell(puzzle: Puzzle, piece: Piece) -> list[str]:
    return [CANNOT_TELL, *certainty.why_unknown(puzzle, piece)]


def hole_facts(puzzle: Puzzle, hole: Hole) -> list[str]:
    """Unless the puzzle's every piece is accounted for, its piece may only be out of the photos."""
    stock = take_stock(puzzle)
    return ["No piece found for it" if stock.unplaced or not stock.total else NOT_ON_TABLE, _hole_place(puzzle, hole)]


def gap_facts(puzzle: Puzzle, cell: Cell) -> list[str]:
    """Of one that no piece has been put in."""
    answer = "No piece found for it" if take_stock(puzzle).unplaced else NOT_ON_TABLE
    return [answer, place(puzzle, Spot(*cell, 0))]


def hand_title(hand: Hand) -> str:
    assert hand.answer
    return f"In your hand: piece {hand.answer.piece.id}" if hand.answer.known else "In your hand"


def hand_facts(hand: Hand) -> list[str]:
    answer = hand.answer
    assert answer
    if (option := hand.option) is None:
        if aside := answer.found.aside.get(answer.piece.id):
            return [SET_ASIDE, why_aside(hand.puzzle, aside)]
        return cannot_tell(answer.found, answer.piece)
    if hand.is_place_hidden:
        return [hedged(REGION_MARKED, option.chance)]
    name = option_name(hand, option)
    if hand.is_laid(answer):
        return [name, "Laid"]
    turn = _turn(hand.puzzle.layout.rotation(answer.piece, option.site))
    if hand.rank:
        return [perhaps(name), turn, f"Next best place: {hand.rank + 1} of {len(answer.options)}"]
    is_pinned = answer.known and answer.piece.id in hand.puzzle.board.pins
    no_grid = [NO_GRID_YET] if certainty.lacks_grid(answer.found) else []
    return [hedged(name, option.chance), turn, "Pinned by you" if is_pinned else how_likely(option.chance), *no_grid]


def option_name(hand: Hand, option: Option) -> str:
    """With its row and column only once the grid is sure."""
    assert hand.answer
    return (
        ninth_name(hand.puzzle, option.site).capitalize()
        if certainty.lacks_grid(hand.answer.found)
        else place(hand.puzzle, option.site)
    )


def rival_name(hand: Hand, rank: int, option: Option) -> str:
    """Short enough for a list, where the answer above has named the picture."""
    return f"{rank + 1}: {option_name(hand, option).removesuffix(OF_THE_PICTURE)}"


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
    return [hedged(answer, patch.confidence), _turn(shown.rotation - 90 * table_turn), _group_trust(patch)]


def _group_trust(group: Group) -> str:
    return "Put there by you" if group.pinned else how_likely(group.confidence)


def _turn(rotation: float) -> str:
    degrees = short_way(rotation)
    way = "clockwise" if degrees > 0 else "anticlockwise"
    return f"Turn it {abs(degrees)}° {way}" if degrees else "No need to turn it"
