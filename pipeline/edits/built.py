"""What a person can say about the built work. `reassemble` then solves the rest round it."""

from dataclasses import replace

from pipeline.board import Cell
from pipeline.core.table import Group
from pipeline.errors import InputError
from pipeline.puzzle import Puzzle


def place_group(puzzle: Puzzle, group_id: int, top_left: Cell, turns: int = 0) -> Puzzle:
    """Turn a group clockwise, and pin it on the main board with its top-left bound at a cell."""
    group = _group(puzzle, group_id)
    grid = puzzle.board.grid
    if not puzzle.layout.has_cells:
        raise InputError("Joined work needs rows and columns to be put on the board. Tick off its pieces instead.")
    lattice = group.lattice.moved(top_left, turns)
    if not all(grid.holds(*cell) for cell in lattice.cells):
        raise InputError("That group would stick out of the board there. Turn it, or put it further in.")
    return _with(puzzle, replace(group, lattice=lattice, placed=True, pinned=True, confidence=1.0))


def lift_group(puzzle: Puzzle, group_id: int, turns: int = 0) -> Puzzle:
    """Take a group off the main board, and keep it off."""
    group = _group(puzzle, group_id)
    lattice = group.lattice.moved((0, 0), turns)
    return _with(puzzle, replace(group, lattice=lattice, placed=False, pinned=True, confidence=0.0))


def dismiss_group(puzzle: Puzzle, group_id: int) -> Puzzle:
    """For something that is no built work at all."""
    dismissed = _group(puzzle, group_id)
    groups = tuple(group for group in puzzle.groups if group is not dismissed)
    return replace(puzzle, groups=groups, highest_group_id=puzzle.next_group_id - 1)


def mark_cell(puzzle: Puzzle, cell: Cell, *, filled: bool) -> Puzzle:
    """Say that a cell of the main board is filled on the table, or open, whatever the groups show."""
    if not puzzle.board.grid.holds(*cell):
        raise InputError(f"The board has no row {cell[0]}, column {cell[1]}. Give both from 0.")
    return replace(puzzle, board=replace(puzzle.board, marks={**puzzle.board.marks, cell: filled}))


def _group(puzzle: Puzzle, group_id: int) -> Group:
    for group in puzzle.groups:
        if group.id == group_id:
            return group
    raise InputError(f"There is no group {group_id}. Give the id of one of the puzzle's groups.")


def _with(puzzle: Puzzle, group: Group) -> Puzzle:
    return replace(puzzle, groups=tuple(group if other.id == group.id else other for other in puzzle.groups))
