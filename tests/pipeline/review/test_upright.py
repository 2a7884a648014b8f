from dataclasses import replace

import numpy as np
import pytest

from assets import SAMPLE_PICTURE
from models.training import Budget
from pipeline import Board, Hints, Job, solve_puzzle
from pipeline.export.shown import as_shown
from pipeline.images import load_pixels
from pipeline.review import stood_upright
from pipeline.review.upright import upright_turn
from pipeline.training import train
from tests.free_boards import turned, whole


@pytest.fixture(scope="module")
def blind(make_true_puzzle):
    def make(turns):
        picture = np.ascontiguousarray(np.rot90(load_pixels(SAMPLE_PICTURE), turns))
        return replace(make_true_puzzle((4, 4), picture=picture), picture=None, corners=None)

    return make


@pytest.mark.parametrize("turns", range(4))
def test_a_board_solved_any_way_up_is_shown_upright(blind, turns):
    puzzle = blind(turns)
    assert stood_upright(puzzle, Job()).board == replace(puzzle.board, turn=turns)


def test_a_board_that_was_shown_or_has_a_picture_is_not_turned(blind, true_puzzle):
    puzzle = blind(1)
    assert solve_puzzle(puzzle).board.turn == 0
    assert stood_upright(replace(puzzle, corners=true_puzzle.corners), Job()).board.turn == 0


@pytest.mark.parametrize(("upright", "turn"), [(True, 0), (False, 1)])
def test_a_sheet_is_turned_only_if_its_tiles_may_be(blind, upright, turn):
    puzzle = blind(1)
    hints, evidence = Hints(tile=60, turned=not upright), replace(puzzle.evidence, upright=upright)
    assert stood_upright(replace(puzzle, hints=hints, evidence=evidence), Job()).board.turn == turn


def test_a_mostly_bare_board_is_not_judged(blind):
    puzzle = blind(1)
    few = dict(list(puzzle.board.spots.items())[:6])
    assert upright_turn(replace(puzzle, board=replace(puzzle.board, spots=few))) is None
    assert upright_turn(replace(puzzle, board=Board())) is None


def test_training_goes_on_from_the_shipped_weights(blind, tmp_path):
    weights = train("upright", [load_pixels(SAMPLE_PICTURE)], tmp_path, Budget(steps=1, batch=4))
    assert upright_turn(blind(2), Job(models=weights.parent)) == 2


@pytest.mark.parametrize("turns", [0, 1])
def test_a_free_cut_is_shown_upright_too(turns):
    askew = as_shown(turned(whole(with_picture=False), -turns))
    assert stood_upright(askew, Job()).board.turn == turns
