from dataclasses import replace

import pytest

from pipeline.board import Grid
from pipeline.edits.built import mark_cell
from pipeline.export import changes, completeness
from pipeline.hints import Hints
from pipeline.puzzle import Aside
from tests.half_built import half_built, updated
from tests.made_up import group_of


@pytest.fixture(scope="module")
def puzzle():
    return half_built()


def without_spots(puzzle, *ids):
    spots = {i: spot for i, spot in puzzle.board.spots.items() if i not in ids}
    return replace(puzzle, board=replace(puzzle.board, spots=spots))


def test_built_and_loose_pieces_add_up_to_a_complete_puzzle(puzzle):
    assert completeness(puzzle) == "30 of 30 seen; no piece is missing."


def test_holes_are_named_and_a_stray_fills_none():
    puzzle = replace(without_spots(half_built(missing=[(3, 4)]), 1), aside={1: Aside.STRAY})
    assert completeness(puzzle) == (
        "28 of 30 seen; these two cells have no piece: (row 2, column 2) and (row 4, column 5); "
        "one piece is from another puzzle."
    )


def test_a_doubtful_piece_in_the_last_hole_is_not_called_complete(puzzle):
    board = replace(puzzle.board, confidence={**puzzle.board.confidence, 1: 0.43})
    assert completeness(replace(puzzle, board=board)) == "30 of 30 seen; every cell has a piece; one piece is doubtful."


def test_a_cell_marked_filled_is_no_hole():
    assert "no piece is missing" in completeness(mark_cell(half_built(missing=[(1, 1)]), (1, 1), filled=True))


def test_a_doubtful_grid_gives_no_verdict(puzzle):
    unsure = replace(puzzle, evidence=replace(puzzle.evidence, grid_chance=0.6), hints=Hints(piece_count=30))
    assert completeness(unsure).startswith("30 seen, of about 30; the puzzle's size is not sure")


def test_without_a_picture_only_flat_sides_all_round_give_the_size(true_puzzle):
    blind = replace(true_puzzle, picture=None, corners=None, hints=Hints())
    assert completeness(blind) == "12 of 12 seen; no piece is missing."
    top = replace(without_spots(blind, 9, 10, 11, 12), pieces=blind.pieces[:8])
    assert "size is not sure" in completeness(replace(top, board=replace(top.board, grid=Grid(2, 4))))


def test_a_piece_that_has_joined_a_group_with_no_place_counts_once(true_puzzle):
    later = updated(replace(true_puzzle, corners=None, hints=Hints(), groups=(group_of(3),)), laid=[1, 2, 3])
    assert completeness(later) == "12 of 12 seen; no piece is missing."


def test_second_shots_are_not_counted(shot_twice):
    assert completeness(shot_twice) == "12 of 12 seen; no piece is missing."


def test_an_update_says_what_changed(puzzle):
    later = updated(puzzle, laid=[1, 2], unseen=[3])
    assert changes(puzzle, later) == "2 more laid, 1 not seen"
    assert changes(later, updated(puzzle, laid=[1])) == "1 seen again, 1 loose again"
    assert changes(puzzle, updated(puzzle)) == "Nothing has changed"
    assert completeness(later).endswith("one piece was seen only in earlier photos.")
