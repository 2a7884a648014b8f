"""Where the person stands. Each piece of the puzzle is laid, loose or missing."""

from typing import NamedTuple

from pipeline.board import Cell
from pipeline.guidance.patches import patches_to_lay
from pipeline.guidance.stock import joined_without_place, take_stock
from pipeline.puzzle import Puzzle


class Standing(NamedTuple):
    laid: int
    loose: int  # on the table, singly or in a patch
    doubtful: int  # of those
    missing: int | None  # None while the puzzle's size is unknown
    is_partial: bool  # so many are missing that they were probably not photographed


def standing(puzzle: Puzzle) -> Standing:
    board = puzzle.board
    stock = take_stock(puzzle)
    # Work with no place is a patch beside work that has one. With none such, it is all that is built.
    joined = 0 if any(group.placed for group in puzzle.groups) else joined_without_place(puzzle)
    in_cells = {i for i, spot in board.spots.items() if not spot.island}
    others = len(board.laid.intersection(board.placed) - in_cells)
    laid = min(len(laid_cells(puzzle)) + others + joined, stock.seen)
    unseen = {i for i in puzzle.unseen if i in board.placed or i not in puzzle.aside}
    loose = max(0, stock.seen - laid - len(unseen))
    doubtful = len(set(doubtful_pieces(puzzle)) - unseen)
    missing = None if stock.total is None else stock.total - laid - loose
    return Standing(laid, loose, min(doubtful, loose), missing, stock.is_partial)


def laid_cells(puzzle: Puzzle) -> set[Cell]:
    """Those of the main board that are built or ticked off, less those of patches that still lie apart."""
    board = puzzle.board
    apart = patches_to_lay(puzzle)
    in_place = {cell for group in puzzle.groups if group not in apart for cell in group.cells or ()}
    in_patches = {cell for patch in apart for cell in patch.lattice.cells} - in_place
    ticked = {spot.row_col for i, spot in board.spots.items() if i in board.laid and not spot.island}
    return ticked.union(puzzle.constraints.filled) - in_patches


def missing_cells(puzzle: Puzzle) -> list[Cell]:
    """Those for which the latest photos show no piece."""
    spots = (puzzle.board.spots.get(piece_id) for piece_id in puzzle.unseen)
    return sorted([*puzzle.empty_cells(), *(spot.row_col for spot in spots if spot and not spot.island)])


def doubtful_pieces(puzzle: Puzzle) -> list[int]:
    """Those that are placed, on the main board or an island, but neither sure nor ticked off."""
    board = puzzle.board
    return sorted(i for i in board.placed - board.laid if not board.is_sure(i))
