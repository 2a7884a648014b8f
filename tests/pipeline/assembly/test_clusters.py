from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline import Job, Puzzle, edits
from pipeline.assembly import assemble
from pipeline.board import Board, Grid, Spot
from pipeline.core.evidence import sparse_seams
from pipeline.errors import Cancelled
from tests.made_up import assert_valid, joins, made_up

seeded = settings(derandomize=True, deadline=None, max_examples=15, database=None)
grids = st.builds(Grid, st.integers(2, 6), st.integers(2, 7))
seeds = st.integers(0, 999)


@seeded
@given(grids, seeds, st.booleans())
def test_clear_evidence_gives_the_true_board_and_grid(grid, seed, tiles):
    evidence, truth = made_up(grid, seed, tiles=tiles, noise=0.5)
    board = assemble(evidence, Board())
    assert_valid(board)
    assert joins(board) == joins(truth)
    assert sorted(board.grid) == sorted(grid)
    assert all(map(board.is_sure, evidence.ids))


@seeded
@given(grids, seeds)
def test_upright_tiles_stay_upright(grid, seed):
    evidence, truth = made_up(grid, seed, tiles=True, upright=True)
    assert assemble(evidence, Board()).spots == truth.spots


@seeded
@given(grids, seeds, st.booleans())
def test_a_sheet_is_filled_even_from_noise_but_is_not_sure(grid, seed, upright):
    evidence, _ = made_up(grid, seed, tiles=True, upright=upright, signal=-4)
    board = assemble(evidence, Board())
    assert_valid(board)
    assert board.grid == grid
    assert not board.empty_cells()
    assert not any(map(board.is_sure, evidence.ids))


@pytest.mark.parametrize("grid", [Grid(3, 3), Grid(4, 4), Grid(3, 5)])
def test_the_grid_of_photographed_tiles_is_worked_out(grid):
    evidence, truth = made_up(grid, tiles=True)
    board = assemble(replace(evidence, grid=None), Board())
    assert sorted(board.grid) == sorted(grid)
    assert joins(board) == joins(truth)


def test_strays_stay_in_the_tray_and_missing_pieces_leave_holes():
    evidence, truth = made_up(Grid(6, 7), absent=[(2, 2), (0, 4), (4, 5)], strays=3)
    board = assemble(evidence, Board())
    assert board.spots.keys() == truth.spots.keys()
    assert joins(board) == joins(truth)
    assert len(board.empty_cells()) == 3


def test_parts_that_do_not_touch_become_islands():
    evidence, truth = made_up(Grid(4, 8), absent=[(row, 4) for row in range(4)])
    board = assemble(evidence, Board())
    assert_valid(board)
    assert joins(board) == joins(truth)
    assert np.bincount([spot.island for spot in board.spots.values()]).tolist() == [16, 12]


def test_no_join_is_invented():
    evidence, _ = made_up(Grid(4, 5), signal=-4)
    assert not assemble(evidence, Board()).spots


def test_one_misread_side_does_not_shut_a_piece_out():
    evidence, truth = made_up(Grid(5, 5))
    middle = truth.occupants()[0, 2, 2] - 1
    evidence.flat[middle, 0] = 7
    seams = evidence.seams.by_piece()
    seams[middle, 0] = seams[:, :, middle, 0] = -6
    assert joins(assemble(replace(evidence, seams=sparse_seams(seams)), Board())) == joins(truth)


def test_twins_that_could_be_swapped_are_not_sure():
    evidence, truth = made_up(Grid(6, 6), tiles=True, upright=True)
    twins = [truth.occupants()[0, cell, cell] - 1 for cell in (1, 4)]
    seams = evidence.seams.by_piece()
    seams[twins] = seams[twins].max(axis=0)
    seams[:, :, twins] = seams[:, :, twins].max(axis=2, keepdims=True)
    board = assemble(replace(evidence, seams=sparse_seams(seams)), Board())
    assert all(board.confidence[twin + 1] < 0.8 for twin in twins)
    assert sum(map(board.is_sure, evidence.ids)) >= 32


def test_a_wrong_pin_leaves_the_rest_of_the_board_alone():
    evidence, _ = made_up(Grid(6, 7))
    solved = assemble(evidence, Board())
    a, b = solved.occupants()[0, 1, 1], solved.occupants()[0, 4, 3]
    swapped = {**solved.spots, a: solved.spots[b], b: solved.spots[a]}
    assert assemble(evidence, replace(solved, spots=swapped, pins=frozenset([a, b]))).spots == swapped


def test_one_pin_turns_the_whole_board():
    evidence, truth = made_up(Grid(4, 4), tiles=True)
    pinned = Board(truth.grid, {1: truth.spots[1]}, pins=frozenset([1]))
    assert assemble(evidence, pinned).spots == truth.spots


def test_pins_hold_in_the_tray_on_an_island_and_without_evidence():
    evidence, _ = made_up(Grid(4, 5))
    spots = {2: Spot(1, 0, 3, island=4), 99: Spot(0, 0, 0, island=2)}
    board = assemble(evidence, Board(spots=spots, pins=frozenset([1, 2, 99]), laid=frozenset([3]), turn=1))
    assert_valid(board)
    assert 1 not in board.spots
    assert spots.items() <= board.spots.items()
    assert (board.laid, board.turn) == ({3}, 1)


def test_a_part_solved_board_with_a_pin_grows_when_more_pieces_come():
    evidence, truth = made_up(Grid(6, 6))
    later = {i for i, spot in truth.spots.items() if min(spot.row, spot.col) < 3}
    part = assemble(evidence.without(later), truth)
    board = assemble(evidence, replace(part, pins=frozenset([min(part.spots)])))
    assert (board.grid, board.spots) == (truth.grid, truth.spots)


def test_solving_again_keeps_the_board_the_way_round_it_is():
    evidence, truth = made_up(Grid(4, 6))
    assert assemble(evidence, truth).spots == truth.spots


@pytest.mark.parametrize("tiles", [False, True])
@pytest.mark.parametrize("count", [0, 1])
def test_too_few_pieces_to_join(tiles, count):
    evidence, _ = made_up(Grid(1, 2), tiles=tiles)
    board = assemble(evidence.without(set(evidence.ids[count:])), Board())
    assert len(board.spots) == (count if tiles else 0)


@pytest.mark.parametrize("kind", ["picture", "tiles", "upright"])
def test_every_search_can_be_cancelled(kind):
    job = Job()
    job.stop.set()
    with pytest.raises(Cancelled):
        assemble(made_up(Grid(3, 3), **{kind: True})[0], job=job)


@pytest.mark.parametrize("tiles", [True, False])
def test_a_first_board_is_shown_but_never_in_place_of_one_that_the_person_has(tiles):
    (evidence, truth), shown = made_up(Grid(4, 5), tiles=tiles), []
    job = Job(on_preview=shown.append)
    assemble(evidence, truth, job=job.showing(Puzzle(board=truth)))
    assert not shown
    assemble(evidence, job=job.showing(Puzzle()))
    assert_valid(shown[0].board)
    assert joins(shown[0].board) == joins(truth)


@pytest.mark.parametrize("tiles", [True, False])
def test_mending_undoes_a_mistake_that_is_no_longer_pinned(tiles):
    evidence, truth = made_up(Grid(6, 7), tiles=tiles)
    at = truth.occupants()
    wrong = edits.place(truth, {at[0, 1, col]: truth.spots[at[0, 4, col + 2]] for col in (1, 2, 3)})
    assert assemble(evidence, replace(wrong, pins=frozenset({at[0, 0, 0]}))).spots == truth.spots
