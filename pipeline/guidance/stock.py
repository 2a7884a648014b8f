"""Which of the puzzle's pieces have been seen, and how far that count can be trusted."""

from dataclasses import dataclass, replace

from pipeline.board import SURE, Cell
from pipeline.core.free_layout import FreeLayout
from pipeline.core.layout import Hole
from pipeline.geometry.poses import is_framed
from pipeline.puzzle import Aside, Puzzle

MOST_LOST = 0.1  # a share of the cells
FEW_LOST = 4  # a count: more pieces than both were not photographed, rather than lost


@dataclass(frozen=True)
class Stock:
    total: int | None  # the puzzle's pieces; None while its size is unknown
    covered: int  # cells of the main board that are built or have a piece; of a free cut, its pieces
    empty: tuple[Cell, ...]
    unplaced: int  # pieces that may belong in those: in the tray, on islands, or in groups that have no place
    strays: int
    holes: tuple[Hole, ...] = ()  # of a free cut, in place of `empty`

    @property
    def seen(self) -> int:
        seen = self.covered + self.unplaced
        return seen if self.total is None else min(seen, self.total)

    @property
    def room(self) -> int:
        """For how many more pieces the main board has."""
        return len(self.empty) + sum(hole.pieces for hole in self.holes)

    @property
    def lacks_pieces(self) -> bool:
        """Whether it has more room than the pieces with no place could fill. If its size is not sure, any might."""
        return self.room > self.unplaced and (self.total is not None or not self.unplaced)

    @property
    def can_tell_strays(self) -> bool:
        """While much of the puzzle is unseen, a piece that suits no place may yet belong."""
        return self.total is not None and not self.is_partial

    @property
    def is_partial(self) -> bool:
        """So many are absent that the photos must show only a part of the puzzle."""
        return self.total is not None and self.total - self.seen > max(FEW_LOST, MOST_LOST * self.total)


def take_stock(puzzle: Puzzle) -> Stock:
    board = puzzle.board
    layout = puzzle.layout
    empty = tuple(puzzle.empty_cells())
    cells = board.grid.cell_count
    reasons = [puzzle.aside.get(piece.id) for piece in puzzle.tray if not _is_counted_elsewhere(puzzle, piece.id)]
    strays = reasons.count(Aside.STRAY)
    on_islands = sum(site.island > 0 for site in layout.sites.values())
    unplaced = len(reasons) - strays + on_islands + joined_without_place(puzzle)
    if isinstance(layout, FreeLayout):
        stock = Stock(None, len(layout.sites) - on_islands, (), unplaced, strays, tuple(layout.holes))
        return _with_total(stock, puzzle) if layout.has_known_edge else stock
    total = cells if cells and _size_is_known(puzzle) else None
    return Stock(total, cells - len(empty), empty, unplaced, strays)


def _with_total(stock: Stock, puzzle: Puzzle) -> Stock:
    """A hole's area tells how many pieces it lacks, but only roughly: so wide holes leave the total unknown."""
    counted = replace(stock, total=stock.covered + stock.room)
    is_short = stock.seen < (1 - 2 * MOST_LOST) * (puzzle.hints.cell_count or 0)
    return stock if counted.is_partial or is_short or puzzle.awaits_grid else counted


def joined_without_place(puzzle: Puzzle) -> int:
    return max(0, sum(group.count for group in puzzle.groups if not group.placed) - _joined_since(puzzle))


def _joined_since(puzzle: Puzzle) -> int:
    """Pieces that are counted at their spots, and that have since gone into a group with no place."""
    gone = puzzle.board.laid.difference(piece.id for piece in puzzle.on_table)
    filled = puzzle.constraints.filled
    built_in = {i for i, spot in puzzle.board.spots.items() if not spot.island and spot.row_col in filled}
    return len(gone.intersection(puzzle.board.placed) - built_in)


def _is_counted_elsewhere(puzzle: Puzzle, piece_id: int) -> bool:
    """A second shot counts as its piece, and a piece laid at an unknown spot as part of its group."""
    is_shot = puzzle.same_as(piece_id) or puzzle.aside.get(piece_id) == Aside.DUPLICATE
    return bool(is_shot or (piece_id in puzzle.board.laid and puzzle.groups))


def _size_is_known(puzzle: Puzzle) -> bool:
    """Without a picture or a given grid, the board may be only a part: it is whole if flat sides lie all round it."""
    if puzzle.corners or puzzle.hints.grid or puzzle.is_sheet:
        return puzzle.evidence.grid_chance >= SURE
    return is_framed(puzzle.board, puzzle.by_id)
