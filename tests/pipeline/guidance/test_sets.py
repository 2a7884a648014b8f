from dataclasses import replace

import numpy as np
import pytest

from pipeline.guidance.sets import SortBy, sets_of
from pipeline.piece import BLANK, FLAT, TAB


def named(puzzle, by):
    return {each.name: set(each.ids) for each in sets_of(puzzle, by)}


def test_zones_are_named_as_the_board_is_turned(true_puzzle):
    left = {1, 2, 5, 6, 9, 10}
    assert named(true_puzzle, SortBy.ZONE)["Left"] == left
    assert named(replace(true_puzzle, board=replace(true_puzzle.board, turn=3)), SortBy.ZONE)["Bottom"] == left


def test_edges_and_corners(true_puzzle):
    assert named(true_puzzle, SortBy.EDGE) == {"Corners": {1, 4, 9, 12}, "Edges": {2, 3, 5, 8, 10, 11}, "Inner": {6, 7}}


@pytest.mark.parametrize(
    ("sides", "name"),
    [
        ((FLAT, TAB, TAB, TAB), "Edges"),
        ((BLANK, BLANK, BLANK, BLANK), "No tab"),
        ((BLANK, TAB, BLANK, BLANK), "1 tab"),
        ((TAB, BLANK, BLANK, TAB), "2 tabs, side by side"),
        ((BLANK, TAB, BLANK, TAB), "2 tabs, opposite"),
        ((TAB, TAB, BLANK, TAB), "3 tabs"),
        ((TAB, TAB, TAB, TAB), "4 tabs"),
    ],
)
def test_tabs_and_blanks(true_puzzle, sides, name):
    piece = replace(true_puzzle.pieces[0], kinds=np.eye(3)[list(sides)])
    assert named(replace(true_puzzle, pieces=(piece,)), SortBy.SHAPE) == {name: {1}}


def test_colours(true_puzzle):
    def painted(piece):
        crop = piece.crop.copy()
        crop[..., :3] = (10, 20, 70) if piece.id % 2 else (240, 220, 60)
        crop[crop[..., 3] == 0] = 0
        return replace(piece, crop=crop)

    puzzle = replace(true_puzzle, pieces=tuple(map(painted, true_puzzle.pieces)))
    assert named(puzzle, SortBy.COLOUR) == {"Dark blue": {1, 3, 5, 7, 9, 11}, "Light yellow": {2, 4, 6, 8, 10, 12}}
