"""One ordinary mistake: nothing is sure and wrong, a note names it, and its remedy cures it."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from pipeline import Board, Grid, Hints, InputError, Puzzle, add_photos, apply_remedy, solve_puzzle
from pipeline.core.evidence import Evidence
from pipeline.export import summary
from pipeline.export.phrases import NO_GRID_YET
from pipeline.images import decode, photo_from_pixels
from pipeline.matching.fit import PictureFit
from pipeline.matching.placement import PoorFits
from pipeline.matching.settled import registration_of
from pipeline.notes import Kind, Note
from pipeline.review import proves_grid, review
from tests.made_up import joins


@pytest.fixture(scope="module")
def truth(make_true_puzzle):
    return make_true_puzzle((5, 6))


def unsolved(puzzle, picture=None, **hints):
    picture = puzzle.picture if picture is None else photo_from_pixels(picture, "box.png")
    return replace(puzzle, picture=picture, hints=Hints(**hints), board=Board(), evidence=Evidence(), corners=None)


def sure(puzzle):
    return {i: spot for i, spot in puzzle.board.spots.items() if puzzle.board.is_sure(i)}


def cured(puzzle):
    (remedy,) = puzzle.remedies
    assert remedy.note in puzzle.notes
    return solve_puzzle(apply_remedy(puzzle, remedy))


def assert_right(solved, truth):
    assert (solved.board.spots, solved.notes, solved.remedies) == (truth.board.spots, (), ())
    assert len(sure(solved)) > 0.9 * len(truth.pieces)


def other_picture(size=(360, 300), seed=0):
    blots = np.random.default_rng(seed).integers(0, 256, (size[1] // 12, size[0] // 12, 3), np.uint8)
    return cv2.resize(blots, size, interpolation=cv2.INTER_CUBIC)


@pytest.mark.parametrize("grid", [(6, 6), (5, 5)])
def test_a_wrong_grid_is_obeyed_and_nothing_is_sure_on_it(truth, grid):
    solved = solve_puzzle(unsolved(truth, grid=grid))
    assert solved.board.grid == grid
    assert not sure(solved)
    assert f"These pieces fit 5x6, not {grid[0]}x{grid[1]}" in solved.notes[0]
    assert sum(map(solved.is_sure_in_picture, solved.by_id)) > 15
    assert_right(cured(solved), truth)


@pytest.mark.parametrize("count", [60, 6000])
def test_a_wrong_count_is_blamed_and_the_picture_is_not(truth, count):
    solved = solve_puzzle(unsolved(truth, piece_count=count))
    assert solved.board.spots == truth.board.spots
    assert f"about 30 (5x6), not the {count:,} given" in solved.notes[0]
    assert_right(cured(solved), truth)


@pytest.mark.parametrize("corners", [None, ((0, 0), (360, 0), (360, 300), (0, 300))])
def test_a_mirrored_picture_is_read_the_other_way(truth, corners):
    solved = solve_puzzle(unsolved(truth, decode(truth.picture)[:, ::-1], corners=corners))
    assert solved.board.spots == truth.board.spots
    assert [note.kind for note in solved.advice] == [Kind.MIRRORED]
    assert_right(cured(solved), truth)


def test_another_puzzles_picture_is_left_out_even_with_its_corners_given(truth):
    solved = solve_puzzle(unsolved(truth, other_picture(), corners=truth.corners))
    assert [note.kind for note in solved.advice] == [Kind.OTHER_PICTURE]
    assert joins(solved.board) == joins(truth.board)
    again = cured(solved)
    assert (again.picture, again.notes) == (None, ())


def test_plain_bands_round_the_picture_are_trimmed(make_true_puzzle):
    few = make_true_puzzle((10, 12), cells=[(row, 2 + (5 * row) % 8) for row in range(1, 9)])
    banded = np.pad(decode(few.picture), ((50, 50), (0, 0), (0, 0)), constant_values=255)
    solved = solve_puzzle(unsolved(few, banded, piece_count=120))
    assert solved.board.grid == (10, 12)
    assert solved.board.spots == few.board.spots


def test_one_piece_and_no_count_give_a_spot_but_no_sure_cell(make_true_puzzle):
    one = make_true_puzzle((20, 24), piece_px=40, cells=[(8, 14)])
    solved = solve_puzzle(unsolved(one))
    assert solved.awaits_grid and not solved.board.spots and not solved.advice
    assert NO_GRID_YET in summary(solved)
    assert solved.is_sure_in_picture(1)
    place = solved.board.places[1]
    assert np.divide(place[:2], solved.layout.size) == pytest.approx((14.5 / 24, 8.5 / 20), abs=0.01)


@pytest.mark.parametrize("seed", [0, 2])
def test_a_whole_box_is_sure_though_half_is_plain_and_the_corners_are_rough(make_true_puzzle, seed):
    picture = other_picture((960, 720))
    picture[:396] = 200
    whole = make_true_puzzle((12, 16), piece_px=44, picture=picture)
    rough = whole.corners + np.random.default_rng(seed).normal(0, 12, (4, 2))
    assert_right(solve_puzzle(unsolved(whole, corners=rough.tolist(), piece_count=200)), whole)


@pytest.mark.parametrize(("rows", "is_proven"), [(4, False), (5, True), (6, False)])
def test_only_a_full_and_framed_board_proves_its_grid(truth, rows, is_proven):
    spots = {i: spot for i, spot in truth.board.spots.items() if spot.row < rows}
    board = Board(Grid(rows, 6), spots, dict.fromkeys(spots, 0.49))
    evidence = replace(truth.evidence, grid_chance=0.5)
    assert proves_grid(board, evidence, truth.table) == is_proven


def test_a_proven_grid_makes_its_pieces_sure_and_loses_its_note(truth):
    evidence = replace(truth.evidence, grid_chance=0.5)
    board = replace(truth.board, confidence=dict.fromkeys(truth.board.spots, 0.49))
    doubted = replace(truth, board=board, evidence=evidence, advice=(Note(Kind.DOUBTFUL_GRID),))
    where = registration_of(doubted)
    fit = PictureFit(where, truth.corners, PoorFits(frozenset(), frozenset(), frozenset()), {})
    after = review(board, evidence, truth.table, doubted.constraints, fit).applied_to(doubted)
    assert (len(doubted.notes), after.notes, len(sure(after))) == (1, (), 30)


def test_more_pieces_move_no_sure_one_unless_it_is_said(truth):
    first = solve_puzzle(replace(unsolved(truth, grid=(5, 6)), pieces=truth.pieces[:8]))
    solved = solve_puzzle(replace(first, pieces=truth.pieces[:12]))
    assert sure(first)
    assert sure(first).items() <= solved.board.spots.items()
    assert not solved.notes
    piece_id, spot = next(iter(sure(first).items()))
    misled = replace(first.board, spots={**first.board.spots, piece_id: spot._replace(turn=(spot.turn + 1) % 4)})
    solved = solve_puzzle(replace(first, board=misled, pieces=truth.pieces[:12]))
    assert solved.notes == ("One piece that was sure has moved, because the new pieces have changed the evidence.",)


@pytest.mark.parametrize("seed", range(3))
def test_no_false_join_is_sure_in_a_third_of_a_puzzle(make_true_puzzle, seed):
    cells = [divmod(int(cell), 12) for cell in np.random.default_rng(seed).permutation(120)[:40]]
    part = make_true_puzzle((10, 12), seed, cells=cells)
    solved = solve_puzzle(replace(unsolved(part), picture=None))
    assert joins(replace(solved.board, spots=sure(solved))) <= joins(part.board)


def test_a_foreign_piece_does_not_fill_a_hole(truth, make_true_puzzle):
    other = make_true_puzzle((5, 6), seed=4, cells=[(2, 2)], picture=other_picture())
    lost = next(piece for piece in truth.pieces if truth.board.spots[piece.id][:2] == (2, 2))
    pieces = (*(piece for piece in truth.pieces if piece is not lost), replace(other.pieces[0], id=99, photo=1))
    solved = solve_puzzle(replace(unsolved(truth), photos=truth.photos + other.photos, pieces=pieces))
    assert solved.aside == {99: "stray"}
    assert solved.empty_cells() == [(2, 2)]


def test_the_lid_is_recognised_among_the_photos(truth):
    solved = solve_puzzle(add_photos(replace(unsolved(truth), picture=None), [truth.picture]))
    assert solved.picture.name == "picture.jpg"
    assert solved.notes == ("picture.jpg shows the finished picture, so it was taken as the box picture.",)
    assert solved.board.spots == truth.board.spots
    assert solve_puzzle(replace(solved, picture=None)).picture is None


def test_the_picture_and_the_pieces_the_wrong_way_round(truth):
    sky = photo_from_pixels(np.full((300, 400, 3), (120, 170, 230), np.uint8), "sky.png")
    with pytest.raises(InputError, match="wrong way round"):
        add_photos(Puzzle(picture=truth.photos[0]), [sky])
    solved = solve_puzzle(Puzzle(photos=(truth.picture,), picture=truth.photos[0]))
    assert "wrong way round" in solved.notes[0]
    again = cured(solved)
    assert (again.picture.name, again.board.grid, len(again.board.spots)) == ("picture.jpg", (5, 6), 30)


def test_one_file_as_both_is_solved_without_a_picture(truth):
    solved = solve_puzzle(replace(unsolved(truth), picture=truth.photos[0]))
    assert "both as the pieces and as the picture" in solved.notes[0]
    assert joins(solved.board) == joins(truth.board)
