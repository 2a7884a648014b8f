from dataclasses import replace

import cv2
import numpy as np
import pytest

from pipeline import edits
from pipeline.assembly.free.joins import neighbours_of
from pipeline.export.shown import as_shown
from pipeline.guidance.order import laying_order
from pipeline.guidance.stock import take_stock
from tests.free_boards import CORNER, INNER, LAST_COURSE, lacking, set_aside, turned, whole, with_island

both = pytest.mark.parametrize("with_picture", [True, False])


def test_neighbours_are_those_that_share_an_outline():
    puzzle = whole()
    true = neighbours_of(puzzle.evidence, puzzle.board)
    found = {i: set(puzzle.layout.neighbours(i)) for i in true}
    assert all(found[i] >= true[i] and len(found[i]) <= 6 for i in true)
    assert found[INNER] == {5, 6, 9, 11, 13, 14}


@both
def test_the_frame_is_known_and_laid_first(with_picture):
    layout = whole(with_picture).layout
    assert [layout.frame_sides(i) for i in (CORNER, 2, 20, INNER)] == [[0, 3], [0], [1, 2], []]
    order = laying_order(whole(with_picture))
    assert order[:4] == [1, 2, 3, 4] and all(map(layout.frame_sides, order[:14]))


@both
@pytest.mark.parametrize("piece_id", [INNER, 2, CORNER])
def test_a_missing_piece_leaves_one_hole(with_picture, piece_id):
    assert not whole(with_picture).layout.holes
    stock = take_stock(set_aside(whole(with_picture), piece_id))
    (hole,) = stock.holes
    assert hole.pieces == 1 and abs(hole.place.at - whole().board.places[piece_id].at) < 0.4
    assert (stock.total, stock.seen) == (20, 20)


def test_a_hole_has_its_pieces_shape():
    layout = set_aside(whole(), INNER).layout
    ring = layout.traced(layout.holes[0]).astype(np.float32)
    misses = [abs(cv2.pointPolygonTest(ring, point, True)) for point in whole().layout.outlines[INNER].tolist()]
    assert np.mean(misses) < 0.03


def test_a_round_picture_has_no_holes_in_its_corners():
    puzzle = set_aside(whole(), 1, 4, 17, 20)
    cut = puzzle.evidence.free
    middle = complex(*cut.picture.size) / 2
    circle = middle + 1.75 * np.exp(1j * np.linspace(0, 2 * np.pi, 90))
    rounded = replace(puzzle.evidence, free=replace(cut, picture=replace(cut.picture, edge=circle)))
    assert len(puzzle.layout.holes) == 4 and not replace(puzzle, evidence=rounded).layout.holes


def test_a_ragged_board_with_no_picture_has_no_known_size():
    stock = take_stock(set_aside(whole(with_picture=False), 1, 2, 3, 4, 5, 8, 13, 16, 17, 18, 19, 20))
    assert stock.total is None and not stock.holes
    assert take_stock(lacking(whole(with_picture=False), INNER)).total == 20


def test_an_island_lies_clear_of_the_board_or_where_it_is_parked():
    puzzle = with_island()
    layout = puzzle.layout
    assert layout.islands[1][0] > layout.frame[2]
    assert set(layout.neighbours(18)) < set(LAST_COURSE)
    parked = replace(puzzle, board=edits.park(puzzle.board, 18, 7, 2))
    assert parked.placements[18].pose[:2] == pytest.approx((2, 7))
    on_top = replace(puzzle, board=edits.park(puzzle.board, 18, 2, 2))
    assert on_top.layout.islands == layout.islands


@both
@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_turned_board_names_and_turns_each_piece_as_it_is_shown(with_picture, turns):
    puzzle = turned(whole(with_picture), turns)
    shown = as_shown(puzzle)
    for piece in puzzle.pieces:
        before, after = (each.board.places[piece.id] for each in (puzzle, shown))
        assert puzzle.layout.shown_cell_of(before) == shown.layout.shown_cell_of(after)
        assert puzzle.layout.rotation(piece, before) == pytest.approx(after.rotation, abs=0.1)
