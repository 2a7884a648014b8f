from dataclasses import replace

import numpy as np
import pytest

from pipeline.identity.face_down import face_down
from pipeline.images import photo_from_pixels

SKY, RED = (110, 150, 205), (200, 30, 30)
CARDS = {"grey": (150, 148, 142), "brown": (150, 115, 75), "blue": (45, 75, 125), "green": (80, 125, 100)}


def painted(piece, left, right=None):
    """The piece in one grainy colour, which the networks take for a back, or in stripes of two."""
    crop = piece.crop.copy()
    stripes = (np.arange(crop.shape[1]) // 20 % 2).astype(bool)
    colours = np.where(stripes[:, None], left, right or left)
    crop[..., :3] = np.clip(colours + np.random.default_rng(0).normal(0, 5, (*crop.shape[:2], 1)), 0, 255)
    return replace(piece, crop=crop, back=0.1 if right else 0.9)


@pytest.fixture
def pieces(true_puzzle):
    return [painted(piece, RED, (240, 220, 40)) for piece in true_puzzle.pieces]


@pytest.mark.parametrize("card", CARDS)
def test_a_back_among_printed_pieces_is_named(pieces, card):
    pieces[3] = painted(pieces[3], CARDS[card])
    assert face_down(pieces) == {pieces[3].id}


def test_sky_that_runs_on_into_another_piece_is_not_named(pieces):
    pieces[:2] = painted(pieces[0], SKY), painted(pieces[1], SKY, RED)
    assert face_down(pieces) == set()


def test_sky_that_the_picture_shows_is_not_named(pieces):
    pieces[0] = painted(pieces[0], SKY)
    picture = np.full((90, 120, 3), RED, np.uint8)
    assert face_down(pieces, photo_from_pixels(picture, "box.png")) == {pieces[0].id}
    picture[:20] = SKY
    assert face_down(pieces, photo_from_pixels(picture, "box.png")) == set()


def test_plain_print_that_the_networks_take_for_print_is_not_named(pieces):
    pieces[:2] = replace(painted(pieces[0], (40, 200, 40)), back=0.2), painted(pieces[1], CARDS["grey"])
    assert face_down(pieces) == {pieces[1].id}


def test_a_puzzle_all_of_one_colour_is_left_to_be_solved(pieces):
    assert face_down([painted(piece, CARDS["grey"]) for piece in pieces]) == set()
