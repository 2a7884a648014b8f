"""The board as the person sees it, which is turned if they have turned it."""

from dataclasses import replace

from pipeline.core.grid_layout import GridLayout
from pipeline.core.table import Group
from pipeline.puzzle import Puzzle


def as_shown(puzzle: Puzzle) -> Puzzle:
    """With `Board.turn` applied to spots, groups, marks, grid and picture. For showing, never for solving on."""
    board = puzzle.board
    turns = puzzle.board.turn
    if not turns:
        return puzzle
    layout = puzzle.layout
    shown = replace(
        board,
        grid=layout.shown_grid,
        spots={i: layout.shown_spot(spot) for i, spot in board.spots.items()},
        marks={layout.shown_cell(cell): filled for cell, filled in board.marks.items()},
        turn=0,
        parked={},
    )
    return replace(
        puzzle,
        board=shown,
        groups=tuple(_shown_group(group, layout) for group in puzzle.groups),
        cell_aspect=1 / puzzle.cell_aspect if turns % 2 else puzzle.cell_aspect,
        corners=puzzle.corners and (*puzzle.corners[-turns:], *puzzle.corners[:-turns]),
    )


def short_way(rotation: float) -> int:
    """The same rotation as whole degrees from -179 to 180; negative is anticlockwise."""
    return 180 - (180 - round(rotation)) % 360


def _shown_group(group: Group, layout: GridLayout) -> Group:
    rows, cols = zip(*map(layout.shown_cell, group.lattice.cells), strict=True)
    top_left = (min(rows), min(cols)) if group.placed else (0, 0)
    return replace(group, lattice=group.lattice.moved(top_left, layout.board.turn))
