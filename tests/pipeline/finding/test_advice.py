from dataclasses import replace

import cv2
import pytest

from pipeline.finding.advice import photo_advice


@pytest.fixture(scope="module")
def good(make_true_puzzle):
    return make_true_puzzle((4, 5), piece_px=80)


def advice(puzzle, pieces):
    return " ".join(note.text for note in photo_advice(puzzle.photos[0], pieces))


def test_a_good_photo_gets_none(good):
    assert advice(good, good.pieces) == advice(good, []) == ""


def test_a_dim_photo_is_not_taken_for_blurred(good):
    assert advice(good, [replace(piece, crop=piece.crop // 4) for piece in good.pieces]) == ""


def test_too_small(make_true_puzzle):
    small = make_true_puzzle(piece_px=24)
    assert "photo.jpg are only 2" in advice(small, small.pieces)


def test_too_blurred(good):
    pieces = [replace(piece, crop=cv2.GaussianBlur(piece.crop, (0, 0), 4)) for piece in good.pieces]
    assert advice(good, pieces).startswith("photo.jpg is blurred")
