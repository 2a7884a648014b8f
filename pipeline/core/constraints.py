"""What every search must obey, whatever the evidence says."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace

from pipeline.board import Board, Grid, Place, Spot
from pipeline.core.table import Group


@dataclass(frozen=True)
class Constraints:
    """Keyed by piece id. A fixed piece keeps its spot even where that is banned to it, or filled by a group."""

    fixed: Mapping[int, Spot] = field(default_factory=dict)  # pinned on the board, or laid there
    withheld: frozenset[int] = frozenset()  # pinned in the tray
    bans: frozenset[tuple[int, int, int]] = frozenset()  # piece, row and column of the main board
    filled: frozenset[tuple[int, int]] = frozenset()  # rows and columns of the main board that are built
    fixed_places: Mapping[int, Place] = field(default_factory=dict)  # as `fixed`, in a free cut

    @staticmethod
    def of(board: Board, groups: Iterable[Group] = ()) -> "Constraints":
        """A laid piece that has no spot is free, until it gets one."""
        built = {cell: True for group in groups for cell in group.cells or ()} | dict(board.marks)
        return Constraints(
            {i: spot for i, spot in board.spots.items() if i in board.pins or i in board.laid},
            board.pins.difference(board.placed),
            board.bans,
            frozenset(cell for cell, filled in built.items() if filled),
            {i: place for i, place in board.places.items() if i in board.pins or i in board.laid},
        )

    def also(self, other: "Constraints") -> "Constraints":
        """Where the two differ on a piece, `other` has its way."""
        fixed = {i: spot for i, spot in self.fixed.items() if i not in other.withheld} | dict(other.fixed)
        places = {i: place for i, place in self.fixed_places.items() if i not in other.withheld}
        places.update(other.fixed_places)
        withheld = self.withheld.difference(other.on_board) | other.withheld
        return Constraints(fixed, withheld, self.bans | other.bans, self.filled | other.filled, places)

    @property
    def on_board(self) -> frozenset[int]:
        """The pieces that are fixed, whatever the cut."""
        return frozenset(self.fixed).union(self.fixed_places)

    @property
    def held(self) -> frozenset[int]:
        """The pieces that a search may not move."""
        return self.withheld | self.on_board

    def fit(self, grid: Grid) -> bool:
        """Whether a main board of this grid holds the fixed pieces and the groups."""
        return all(island or grid.holds(row, col) for island, row, col in self.closed_cells())

    def within(self, grid: Grid) -> "Constraints":
        """Those that lie on a main board of this grid. Others were made before the picture or the grid changed."""
        return replace(
            self,
            fixed={i: spot for i, spot in self.fixed.items() if not spot.island and grid.holds(spot.row, spot.col)},
            bans=frozenset((i, row, col) for i, row, col in self.bans if grid.holds(row, col)),
            filled=frozenset(cell for cell in self.filled if grid.holds(*cell)),
        )

    def extent(self) -> Grid:
        """The smallest main board that holds the fixed pieces and the groups."""
        return Grid.holding((row, col) for island, row, col in self.closed_cells() if not island)

    def closed_cells(self, ignoring: Collection[int] = ()) -> set[tuple[int, int, int]]:
        """Island, row and column of each cell that no loose piece may take, but for those of some fixed pieces."""
        taken = {spot.cell for i, spot in self.fixed.items() if i not in ignoring}
        return taken.union((0, row, col) for row, col in self.filled)

    def completed(self, board: Board) -> Board:
        """A search's board, with the fixed pieces that it had no evidence of, and sure of them all."""
        spots = {**board.spots, **{i: spot for i, spot in self.fixed.items() if i not in board.spots}}
        return replace(board, spots=spots, confidence={**board.confidence, **dict.fromkeys(self.fixed, 1.0)})
