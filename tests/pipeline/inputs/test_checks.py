from pathlib import Path

import pytest
from PIL import Image

from pipeline.core.limits import MAX_PHOTOS, MAX_PIECES
from pipeline.core.table import Photo
from pipeline.errors import InputError
from pipeline.inputs.checks import check_corners, check_totals, load_photos
from pipeline.system.job import Job

LID = Photo("lid.jpg", (900, 600), b"")


@pytest.mark.parametrize(
    "corners",
    [
        pytest.param(((-30, -20), (920, 10), (880, 630), (5, 590)), id="a little outside"),
        pytest.param(((900, 0), (900, 600), (0, 600), (0, 0)), id="on its side"),
    ],
)
def test_possible_corners_pass(corners):
    assert check_corners(corners, LID) is None


@pytest.mark.parametrize(
    ("corners", "cause"),
    [
        (((0, 0), (9000, 0), (9000, 6000), (0, 6000)), "900 by 600"),
        (((0, 0), (1, 0), (1, 1), (0, 1)), "almost together"),
        (((0, 0), (900, 0), (0, 600), (900, 600)), "in that order"),
        (((0, 0), (0, 600), (900, 600), (900, 0)), "in that order"),
        (((0, 0), (100, 100), (200, 200), (300, 300)), "in that order"),
    ],
)
def test_impossible_corners_are_refused(corners, cause):
    with pytest.raises(InputError, match=rf"lid\.jpg.*{cause}"):
        check_corners(corners, LID)


def test_too_many_photos_are_refused_before_any_is_read():
    with pytest.raises(InputError, match="over the limit"):
        load_photos([Path("absent.jpg")] * (MAX_PHOTOS + 1), Job())


def test_too_many_pixels_are_refused_before_any_photo_is_decoded(tmp_path):
    Image.new("1", (12000, 9000)).save(tmp_path / "big.png")
    heard = []
    with pytest.raises(InputError, match=r"big\.png.*gigapixels"):
        load_photos([tmp_path / "big.png"] * 200, Job(on_progress=heard.append))
    assert not heard


def test_too_many_pixels_or_pieces():
    with pytest.raises(InputError, match="gigapixels"):
        check_totals([Photo("big.jpg", (12000, 9000), b"")] * 200)
    with pytest.raises(InputError, match="10,001 pieces"):
        check_totals([LID], MAX_PIECES + 1)
