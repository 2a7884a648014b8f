"""The board as the person sees it, which is turned if they have turned it."""

from dataclasses import replace

from pipeline.board import Place
from pipeline.core.grid_layout import GridLayout
from pipeline.core.table import Group
from pipeline.puzzle import Puzzle


def as_shown(puzzle: Puzzle) -> Puzzle:
    """With `Board.turn` applied to sites, groups, marks, grid and picture. For showing, never for solving on."""
    board = puzzle.board
    turns = puzzle.board.turn
    if not turns:
        return puzzle
    corners = puzzle.corners and (*puzzle.corners[-turns:], *puzzle.corners[:-turns])
    if not puzzle.layout.has_cells:
        return replace(_free_cut_turned(puzzle), corners=corners)
    layout = puzzle.grid_layout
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
        corners=corners,
    )


def short_way(rotation: float) -> int:
    """The same rotation as whole degrees from -179 to 180; negative is anticlockwise."""
    return 180 - (180 - round(rotation)) % 360


def shown_place(puzzle: Puzzle, place: Place) -> Place:
    """As `as_shown` has it. The picture's top-left corner is still the origin."""
    spin, shift = _turning(puzzle)
    return Place.of(place.at * spin + shift, place.spin * spin, place.island)


def _turning(puzzle: Puzzle) -> tuple[complex, complex]:
    width, height = puzzle.layout.size
    return 1j**puzzle.board.turn, (0, height, complex(width, height), 1j * width)[puzzle.board.turn]


def _free_cut_turned(puzzle: Puzzle) -> Puzzle:
    cut = puzzle.evidence.free
    assert cut is not None
    if picture := cut.picture:
        spin, shift = _turning(puzzle)
        size = picture.size[::-1] if puzzle.board.turn % 2 else picture.size
        poses = picture.poses._replace(at=picture.poses.at * spin + shift, spin=picture.poses.spin * spin)
        cut = replace(cut, picture=replace(picture, size=size, edge=picture.edge * spin + shift, poses=poses))
    places = {i: shown_place(puzzle, place) for i, place in puzzle.board.places.items()}
    board = replace(puzzle.board, places=places, turn=0, parked={})
    return replace(puzzle, board=board, evidence=replace(puzzle.evidence, free=cut))


def _shown_group(group: Group, layout: GridLayout) -> Group:
    rows, cols = zip(*map(layout.shown_cell, group.lattice.cells), strict=True)
    top_left = (min(rows), min(cols)) if group.placed else (0, 0)
    return replace(group, lattice=group.lattice.moved(top_left, layout.board.turn))
