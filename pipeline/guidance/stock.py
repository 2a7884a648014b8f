"""Which of the puzzle's pieces have been seen, and how far that count can be trusted."""

from dataclasses import dataclass

from pipeline.board import SURE, Cell
from pipeline.geometry.poses import is_framed
from pipeline.puzzle import Aside, Puzzle

MOST_LOST = 0.1  # a share of the cells
FEW_LOST = 4  # a count: more pieces than both were not photographed, rather than lost


@dataclass(frozen=True)
class Stock:
    total: int | None  # the puzzle's cells; None while its size is unknown
    covered: int  # cells of the main board that are built or have a piece
    empty: tuple[Cell, ...]
    unplaced: int  # pieces that may belong in those: in the tray, on islands, or in groups that have no place
    strays: int

    @property
    def seen(self) -> int:
        seen = self.covered + self.unplaced
        return seen if self.total is None else min(seen, self.total)

    @property
    def is_partial(self) -> bool:
        """So many are absent that the photos must show only a part of the puzzle."""
        return self.total is not None and self.total - self.seen > max(FEW_LOST, MOST_LOST * self.total)


def take_stock(puzzle: Puzzle) -> Stock:
    board = puzzle.board
    empty = tuple(puzzle.empty_cells())
    cells = board.grid.cell_count
    reasons = [puzzle.aside.get(piece.id) for piece in puzzle.tray if not _is_counted_elsewhere(puzzle, piece.id)]
    strays = reasons.count(Aside.STRAY)
    on_islands = sum(spot.island > 0 for spot in board.spots.values())
    joined = joined_without_place(puzzle)
    total = cells if cells and _size_is_known(puzzle) else None
    return Stock(total, cells - len(empty), empty, len(reasons) - strays + on_islands + joined, strays)


def joined_without_place(puzzle: Puzzle) -> int:
    return max(0, sum(group.count for group in puzzle.groups if not group.placed) - _joined_since(puzzle))


def _joined_since(puzzle: Puzzle) -> int:
    """Pieces that are counted at their spots, and that have since gone into a group with no place."""
    gone = puzzle.board.laid.difference(piece.id for piece in puzzle.on_table)
    filled = puzzle.constraints.filled
    return sum(i in gone and (spot.island > 0 or spot.row_col not in filled) for i, spot in puzzle.board.spots.items())


def _is_counted_elsewhere(puzzle: Puzzle, piece_id: int) -> bool:
    """A second shot counts as its piece, and a piece laid at an unknown spot as part of its group."""
    is_shot = puzzle.same_as(piece_id) or puzzle.aside.get(piece_id) == Aside.DUPLICATE
    return bool(is_shot or (piece_id in puzzle.board.laid and puzzle.groups))


def _size_is_known(puzzle: Puzzle) -> bool:
    """Without a picture or a given grid, the board may be only a part: it is whole if flat sides lie all round it."""
    if puzzle.corners or puzzle.hints.grid or puzzle.is_sheet:
        return puzzle.evidence.grid_chance >= SURE
    return is_framed(puzzle.board, puzzle.by_id)
