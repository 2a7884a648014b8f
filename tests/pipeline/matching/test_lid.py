import cv2
import numpy as np
import pytest

from assets import SAMPLE_PICTURE
from pipeline.images import load_pixels
from pipeline.matching.lid import flatten_picture, picture_candidates, true_aspect, whole_image
from pipeline.matching.settings import MATCHING
from tests.benchmarks.lid import FOUND, SIZE, corner_error, render_lid


@pytest.fixture(scope="module")
def picture():
    return load_pixels(SAMPLE_PICTURE)


@pytest.mark.parametrize("seed", range(8))
def test_the_picture_on_an_oblique_lid_is_found_with_its_true_shape(picture, seed):
    photo, corners, aspect = render_lid([picture], seed)
    guesses = picture_candidates(photo)
    assert min(corner_error(guess, corners) for guess in guesses) < FOUND
    assert whole_image(photo) in guesses
    assert len(guesses) <= MATCHING.frame_guesses
    assert true_aspect(corners, SIZE) == pytest.approx(aspect, rel=0.04)


def test_a_picture_that_fills_its_file_is_the_first_guess(picture):
    assert picture_candidates(picture)[0] == whole_image(picture)


def test_a_thin_margin_is_cut_off(picture):
    framed = np.pad(cv2.resize(picture, (780, 580)), ((10, 10), (10, 10), (0, 0)), constant_values=255)
    assert np.allclose(picture_candidates(framed)[0], [(10, 10), (790, 10), (790, 590), (10, 590)], atol=2)


@pytest.mark.parametrize("shape", [(1, 1), (2, 3000), (12, 9), (300, 400)])
def test_an_image_without_lines_gives_only_itself(shape):
    blank = np.full((*shape, 3), 90, np.uint8)
    assert picture_candidates(blank) == [whole_image(blank)]


def test_a_rectangle_seen_square_on_keeps_its_aspect():
    assert true_aspect(((10, 20), (310, 20), (310, 220), (10, 220)), (1000, 800)) == pytest.approx(1.5)


def test_flattening_undoes_perspective(picture):
    small = cv2.resize(picture, (400, 300), interpolation=cv2.INTER_AREA)
    corners = np.float32([(60, 40), (520, 90), (560, 430), (30, 380)])
    warp = cv2.getPerspectiveTransform(np.float32(whole_image(small)) - 0.5, corners - 0.5)
    flat = flatten_picture(cv2.warpPerspective(small, warp, (600, 480)), corners, (100, 75))
    assert np.abs(flat - cv2.resize(small, (100, 75), interpolation=cv2.INTER_AREA).astype(int)).mean() < 2


def test_flattening_averages_fine_detail_away():
    checks = np.repeat((np.indices((310, 310)).sum(0) % 2 * 255).astype(np.uint8)[..., None], 3, axis=2)
    assert np.abs(flatten_picture(checks, whole_image(checks), (20, 20)) - 127.5).max() < 8
