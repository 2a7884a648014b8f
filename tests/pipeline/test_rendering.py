from dataclasses import replace

import cv2
import numpy as np
import pytest

from pipeline.board import Board, Grid, Spot
from pipeline.edits.built import mark_cell
from pipeline.hints import Hints
from pipeline.images import decode, photo_from_pixels
from pipeline.puzzle import Puzzle
from pipeline.rendering import board_extent, piece_gains, render_board
from pipeline.tiles import cut_sheet
from tests.half_built import CELLS, FRAME, PAIR, half_built, picture


def with_spots(puzzle, spots):
    return replace(puzzle, board=replace(puzzle.board, spots=spots))


@pytest.mark.parametrize("cell_px", [20, 60, 100])
def test_the_board_looks_like_the_picture_and_has_no_open_cut(true_puzzle, cell_px):
    image = render_board(true_puzzle, cell_px)
    assert image.shape == (3 * cell_px, 4 * cell_px, 4)
    assert image[2:-2, 2:-2, 3].min() == 255
    picture = cv2.resize(decode(true_puzzle.picture), image.shape[1::-1], interpolation=cv2.INTER_AREA)
    assert np.corrcoef(image[2:-2, 2:-2, :3].ravel(), picture[2:-2, 2:-2].ravel())[0, 1] > 0.85


def test_a_missing_piece_leaves_a_clear_hole(true_puzzle):
    spots = {i: spot for i, spot in true_puzzle.board.spots.items() if spot[:2] != (1, 2)}
    alpha = render_board(with_spots(true_puzzle, spots), 40)[20::40, 20::40, 3]
    assert np.argwhere(alpha == 0).tolist() == [[1, 2]]


def test_a_piece_in_shade_is_brightened(true_puzzle):
    shaded = true_puzzle.by_id[true_puzzle.board.occupants()[0, 1, 1]]
    dark = replace(shaded, crop=(shaded.crop * (0.7, 0.7, 0.7, 1)).astype(np.uint8))
    puzzle = replace(true_puzzle, pieces=tuple(dark if piece is shaded else piece for piece in true_puzzle.pieces))
    assert piece_gains(puzzle)[dark.id] / piece_gains(true_puzzle)[dark.id] == pytest.approx(1 / 0.7, rel=0.12)


def test_an_island_is_shown_beside_the_board(true_puzzle):
    puzzle = with_spots(true_puzzle, {**true_puzzle.board.spots, 1: Spot(0, 0, 0, island=1)})
    left, top, right, _ = board_extent(puzzle)
    assert right >= 6
    assert render_board(puzzle, 40)[round((0.5 - top) * 40), round((5.5 - left) * 40), 3] == 255


@pytest.mark.parametrize("turn", range(4))
def test_digital_tiles_come_out_pixel_for_pixel(turn):
    sheet = np.random.default_rng(turn).integers(0, 256, (27, 27, 3), np.uint8)
    grid, pieces = cut_sheet(photo_from_pixels(sheet, "sheet.png"), 9)
    cells = np.rot90(np.arange(9).reshape(grid), -turn)
    spots = {pieces[cells[cell]].id: Spot(*cell, turn) for cell in np.ndindex(grid)}
    image = render_board(Puzzle(pieces=tuple(pieces), hints=Hints(tile=9), board=Board(Grid(3, 3), spots)))
    assert np.array_equal(image[..., :3], np.rot90(sheet, -turn))


def test_an_empty_board_is_clear():
    assert not render_board(Puzzle(board=Board(Grid(2, 3))), 10).any()


def with_piece(puzzle, piece):
    return replace(puzzle, pieces=tuple(piece if other.id == piece.id else other for other in puzzle.pieces))


@pytest.fixture(scope="module")
def grey(make_true_puzzle):
    """Every piece is plain grey, so any other colour is the table's or the light's."""
    puzzle = make_true_puzzle(piece_px=100)
    faces = [np.dstack([np.full((*p.crop.shape[:2], 3), 150, np.uint8), p.crop[..., 3]]) for p in puzzle.pieces]
    return replace(puzzle, pieces=tuple(replace(p, crop=face) for p, face in zip(puzzle.pieces, faces, strict=True)))


def test_the_tables_colour_shows_neither_along_the_seams_nor_round_the_frame(grey):
    for piece in grey.pieces:
        crop = piece.crop.copy()
        crop[cv2.erode(crop[..., 3], np.ones((5, 5), np.uint8), borderValue=0) < 128, :3] = (220, 110, 170)
        grey = with_piece(grey, replace(piece, crop=crop))
    image = render_board(grey, 100)
    assert image[..., 3].min() == 255
    assert np.ptp(image[..., :3], axis=2).max() < 12


def test_a_tab_that_the_outline_missed_leaves_no_hole(grey):
    piece = grey.by_id[grey.board.occupants()[0, 1, 1]]
    body = cv2.fillPoly(np.zeros(piece.crop.shape[:2], np.uint8), [np.int32(piece.corners - piece.origin)], 1)
    crop = piece.crop.copy()
    crop[..., 3] *= body
    assert crop[..., 3].sum() < 0.97 * piece.crop[..., 3].sum()
    assert render_board(with_piece(grey, replace(piece, crop=crop)), 100)[..., 3].min() == 255


def test_light_that_falls_off_across_a_piece_makes_no_step_at_its_seams(grey):
    piece = grey.by_id[grey.board.occupants()[0, 1, 1]]
    crop = piece.crop.copy()
    crop[..., :3] = np.linspace(120, 180, crop.shape[1])[:, None]
    uneven, even = (render_board(p, 100)[..., 0] for p in (with_piece(grey, replace(piece, crop=crop)), grey))
    change = cv2.blur(uneven / even, (3, 3))
    assert np.abs(np.stack([change[6:, 6:] - change[:-6, 6:], change[6:, 6:] - change[6:, :-6]])).max() < 0.12


def test_an_empty_cell_shows_the_picture_faintly_if_asked():
    image = render_board(half_built(missing=[(1, 1)]), 150, faint_picture=True)
    middle = np.s_[210:240, 210:240]
    assert 0 < image[middle][..., 3].max() < 128
    assert np.abs(image[middle][..., :3] - picture()[middle].astype(int)).mean() < 6
    assert image[375, 375, 3] == 255


def test_built_work_is_painted_from_its_photo_and_meets_the_pieces():
    image = render_board(half_built(), 150)
    assert image.shape == (750, 900, 4)
    assert image[8:-8, 8:-8, 3].min() == 255
    for row, col in FRAME + PAIR:
        cell = np.s_[150 * row + 40 : 150 * row + 110, 150 * col + 40 : 150 * col + 110]
        painted, true = (pixels[cell][..., :3].mean(axis=(0, 1)) for pixels in (image, picture()))
        assert painted / painted.sum() == pytest.approx(true / true.sum(), abs=0.05)


def test_the_table_is_not_painted_in_a_hole_that_a_groups_outlines_missed():
    puzzle = half_built(built=([cell for cell in CELLS if cell != (2, 2)],), missing=[(2, 2)])
    coarse = replace(puzzle, groups=(replace(puzzle.groups[0], outlines=puzzle.groups[0].outlines[:1]),))
    true, traced = (render_board(each, 60)[90:210, 90:210, 3] == 0 for each in (puzzle, coarse))
    assert traced.sum() > 0.9 * 60**2
    assert (true & traced).sum() / (true | traced).sum() > 0.85


def test_pieces_take_on_the_light_of_the_built_work():
    puzzle = half_built()
    dim = tuple(replace(piece, crop=(piece.crop * (0.7, 0.7, 0.7, 1)).astype(np.uint8)) for piece in puzzle.pieces)
    inside = np.s_[50:70, 50:190, :3]
    levels = [render_board(each, 40)[inside].mean() for each in (puzzle, replace(puzzle, pieces=dim))]
    assert levels[1] == pytest.approx(levels[0], rel=0.08)


def test_a_group_with_no_place_lies_below_the_board():
    puzzle = half_built(unplaced=[2])
    left, top, _, bottom = board_extent(puzzle)
    alpha = render_board(puzzle, 40)[..., 3]
    assert bottom > 7
    assert [alpha[round(40 * (y - top)), round(40 * (x - left))] for x, y in ((2.5, 2.5), (0.5, 6.5))] == [0, 255]


def test_a_cell_marked_open_is_not_painted_from_its_group():
    alpha = render_board(mark_cell(half_built(), (0, 2), filled=False), 40)[20::40, 20::40, 3]
    assert np.argwhere(alpha == 0).tolist() == [[0, 2]]
