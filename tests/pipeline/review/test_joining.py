from dataclasses import replace

import numpy as np
import pytest

from pipeline import Hints, edits, reassemble, solve_puzzle
from pipeline.edits.built import lift_group
from tests.half_built import CELLS, FRAME, GRID, as_found, half_built

LEFT = [cell for cell in CELLS if cell[1] < 2 or cell in ((0, 2), (4, 2), (4, 3))]


def blind(built, turns=0, **options):
    found = as_found(built, **options)
    groups = tuple(replace(group, lattice=group.lattice.moved((0, 0), turns)) for group in found.groups)
    return replace(found, picture=None, groups=groups)


def lies_as_in_truth(solved, built):
    """With the whole board any way up."""
    true = half_built(built).board.spots
    return any(
        all(GRID.cell_turned(true[i].row_col, turns) == spot.row_col for i, spot in solved.board.spots.items())
        and {GRID.cell_turned(cell, turns) for cell in built[0]} == set(solved.groups[0].cells or ())
        for turns in range(4)
    )


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("cells", [FRAME, LEFT], ids=["frame", "left"])
def test_without_the_picture_built_work_is_joined_to_the_loose_pieces(cells, turns):
    solved = solve_puzzle(blind([cells], turns))
    assert lies_as_in_truth(solved, [cells])
    assert sorted(solved.board.grid) == [5, 6]
    assert solved.empty_cells() == []


def test_it_stays_within_a_grid_that_was_given():
    solved = solve_puzzle(replace(blind([LEFT]), hints=Hints(grid=GRID)))
    assert solved.board.grid == GRID
    assert lies_as_in_truth(solved, [LEFT])


def test_it_stays_joined_when_the_board_is_assembled_or_solved_again():
    solved = solve_puzzle(blind([LEFT]))
    assert lies_as_in_truth(reassemble(solved), [LEFT])
    assert lies_as_in_truth(solve_puzzle(solved), [LEFT])


def test_work_that_touches_no_loose_piece_is_given_no_place():
    corner = [cell for cell in CELLS if cell[1] < 2]
    between = [cell for cell in CELLS if cell[1] == 2]
    (group,) = solve_puzzle(blind([corner], missing=between)).groups
    assert not group.placed


def test_a_group_that_the_person_took_off_stays_off():
    solved = solve_puzzle(blind([LEFT]))
    (group,) = solve_puzzle(lift_group(solved, 1)).groups
    assert not group.placed


def test_a_pinned_piece_is_not_moved_to_make_room():
    alone = solve_puzzle(replace(blind([FRAME]), groups=()))
    pinned = replace(alone, board=edits.place(alone.board, {1: alone.board.spots[1]}), groups=blind([FRAME]).groups)
    assert np.array_equal(solve_puzzle(pinned).board.spots[1], alone.board.spots[1])
