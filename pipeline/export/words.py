"""How a puzzle stands, in a line or in a few."""

from pipeline.export.phrases import NO_GRID_YET, counted, listed
from pipeline.export.progress import completeness
from pipeline.guidance.standing import doubtful_pieces
from pipeline.guidance.stock import take_stock
from pipeline.puzzle import Aside, Puzzle


def verdict(puzzle: Puzzle) -> str:
    """Such as "212 of 300 sure, 4 cells empty". Pieces that have gone into the built work are not counted."""
    board = puzzle.board
    built_in = {piece.id for piece in puzzle.pieces if piece.id in board.laid and puzzle.photos[piece.photo].past}
    loose = len(puzzle.pieces) - len(built_in)
    tray = [piece for piece in puzzle.tray if piece.id not in built_in]
    if not loose:
        return "No loose pieces" if puzzle.groups or puzzle.unread or built_in else "No pieces"
    if not board.placed:
        return f"{counted(loose, 'piece')} in the tray"
    islands = puzzle.layout.islands
    sure = sum(map(board.is_sure, board.placed - built_in))
    parts = [f"{sure} of {loose - len(_aside(puzzle).keys() - built_in)} sure"]
    parts += _notably_empty(puzzle)
    if pictures := len(puzzle.evidence.parts):
        parts.append(counted(pictures, "picture"))
    elif islands:
        parts.append(counted(len(islands), "island"))
    if tray:
        parts.append(f"{len(tray)} in the tray")
    return ", ".join(parts)


def summary(puzzle: Puzzle) -> str:
    """The verdict, then the details, a sentence to a line."""
    return "\n".join([headline(puzzle), *findings(puzzle), *_stages(puzzle)])


def detection_summary(puzzle: Puzzle) -> str:
    pieces = counted(puzzle.count, "piece") if puzzle.pieces else "no loose pieces"
    found = f"Found {pieces} in {counted(len(puzzle.photos), 'photo')}."
    return "\n".join([found, *out_of_play(puzzle), *puzzle.notes, *_stages(puzzle)])


def headline(puzzle: Puzzle) -> str:
    rows, cols = puzzle.grid_layout.shown_grid
    grid = f"{counted(rows, 'row')} by {counted(cols, 'column')}: " if rows else ""
    if not puzzle.layout.has_cells:
        grid = f"{NO_GRID_YET}: " if puzzle.awaits_grid else "A free cut, with no rows and columns: "
    if puzzle.corners and not puzzle.photos:
        return f"{grid}the box picture is ready for a piece."
    return f"{grid}{verdict(puzzle)}."


def findings(puzzle: Puzzle) -> list[str]:
    """Whether a piece is missing, where there is a board to judge by; what is not plainly placed; and the notes."""
    can_judge = not puzzle.is_sheet and (puzzle.board.placed or puzzle.constraints.filled)
    verdicts = [completeness(puzzle)] if can_judge else []
    return [*verdicts, *_pieces_and_card(puzzle), *dict.fromkeys(puzzle.notes)]


def out_of_play(puzzle: Puzzle) -> list[str]:
    """Pieces set aside, and card that is not loose."""
    return [*_set_aside(puzzle), *_not_loose(puzzle)]


def _pieces_and_card(puzzle: Puzzle) -> list[str]:
    kinds = {"Doubtful": doubtful_pieces(puzzle), "Not seen": puzzle.unseen}
    lines = [f"{kind}: {_pieces(ids)}." for kind, ids in kinds.items() if ids]
    return [*lines, *out_of_play(puzzle)]


def _notably_empty(puzzle: Puzzle) -> list[str]:
    """Where only a part of the puzzle was photographed, empty cells and holes say nothing."""
    stock = take_stock(puzzle)
    if stock.holes:
        return [counted(len(stock.holes), "gap")] if stock.total else []
    return (
        [f"{counted(len(stock.empty), 'cell')} empty"] if stock.empty and stock.covered and not stock.is_partial else []
    )


def _aside(puzzle: Puzzle) -> dict[int, Aside]:
    """Without those that the person has put on the board after all."""
    return {piece.id: puzzle.aside[piece.id] for piece in puzzle.tray if piece.id in puzzle.aside}


def _set_aside(puzzle: Puzzle) -> list[str]:
    aside = _aside(puzzle)
    by_reason = {reason: [piece_id for piece_id in aside if aside[piece_id] == reason] for reason in Aside}
    return [f"Set aside ({reason}): {_pieces(ids)}." for reason, ids in by_reason.items() if ids]


def _not_loose(puzzle: Puzzle) -> list[str]:
    lines = []
    if puzzle.groups:
        pieces = counted(sum(group.count for group in puzzle.groups), "piece")
        lost = sum(not group.placed for group in puzzle.groups) if puzzle.board.grid.rows else 0
        unknown = f", {lost} with no known place" if lost else ""
        lines.append(f"Joined: about {pieces} in {counted(len(puzzle.groups), 'group')}{unknown}.")
    if puzzle.unread:
        lines.append(f"Not read: {counted(len(puzzle.unread), 'area')} of card.")
    return lines


def _stages(puzzle: Puzzle) -> list[str]:
    return [f"Stages: {', '.join(puzzle.stages)}."] if puzzle.stages else []


def _pieces(ids: list[int]) -> str:
    return f"{'piece' if len(ids) == 1 else 'pieces'} {listed(map(str, ids))}"
