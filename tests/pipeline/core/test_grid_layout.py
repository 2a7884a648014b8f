from dataclasses import replace

import numpy as np
import pytest

from pipeline.board import Board, Grid, Spot
from pipeline.core.grid_layout import GridLayout
from tests.conftest import ring
from tests.made_up import group_of


@pytest.mark.parametrize("turn", range(4))
def test_every_cell_is_found_again_from_its_area_and_from_where_it_is_shown(turn):
    layout = GridLayout(Board(Grid(3, 5), turn=turn), cell_aspect=1.3)
    cells = list(np.ndindex(3, 5))
    assert sorted(map(layout.shown_cell, cells)) == list(np.ndindex(layout.shown_grid))
    for cell in cells:
        assert layout.unturned_cell(layout.shown_cell(cell)) == cell
        assert layout.cell_at(*np.reshape(layout.area(cell), (2, 2)).mean(axis=0)) == cell
    assert layout.shown_cell((0, 0)) == [(0, 0), (0, 2), (2, 4), (4, 0)][turn]


def test_a_placement_is_the_pose_that_takes_a_piece_to_the_middle_of_its_cell(make_true_puzzle):
    puzzle = make_true_puzzle(aspect=1.25)
    for piece in puzzle.pieces:
        placed, spot = puzzle.placements[piece.id], puzzle.board.spots[piece.id]
        assert (placed.cell, placed.confidence) == (spot.row_col, 0.99)
        assert placed.pose.affine(piece) @ (*piece.center, 1) == pytest.approx(
            ((spot.col + 0.5) * 1.25, spot.row + 0.5)
        )
        assert (placed.pose.rotation - piece.rotation(spot.turn) + 180) % 360 == pytest.approx(180, abs=0.1)
    assert replace(puzzle, board=Board()).placements == {}


def test_neighbours_and_the_frame_stop_at_an_islands_edge():
    spots = {1: Spot(0, 0, 0), 2: Spot(0, 1, 0), 3: Spot(0, 1, 0, island=1), 4: Spot(1, 1, 0, island=1)}
    layout = GridLayout(Board(Grid(2, 3), spots, laid=frozenset({2})), filled=frozenset({(1, 0), (0, 2)}))
    assert [layout.neighbours(i) for i in spots] == [[2], [1], [4], [3]]
    assert [layout.frame_sides(i) for i in spots] == [[0, 3], [0], [], []]
    assert [layout.covered_sides(i) for i in spots] == [2, 1, 0, 0]


def test_groups_with_no_place_lie_clear_of_the_board_and_of_each_other():
    groups = [group_of(count, "photo", (ring(0, 0, 9, 9),), number=count) for count in (2, 5, 12, 30)]
    layout = GridLayout(Board(Grid(3, 4)), groups=groups)
    cells = [tuple(np.add(cell, layout.top_left_of(group))) for group in groups for cell in group.lattice.cells]
    assert len(set(cells) - set(np.ndindex(3, 4))) == 49
