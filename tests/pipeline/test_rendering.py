from dataclasses import replace

import cv2
import numpy as np
import pytest

from pipeline.board import Board, Grid, Spot
from pipeline.images import decode, photo_from_pixels
from pipeline.puzzle import Hints, Puzzle
from pipeline.rendering import board_extent, piece_gains, render_board
from pipeline.tiles import cut_sheet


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
