import numpy as np
import pytest

import pipeline
from pipeline import Grid, Hints, InputError
from pipeline.images import photo_from_pixels
from pipeline.tiles import solve_sheet

CORNERS = ((0.0, 0.0), (9.0, 0.0), (9.0, 6.0), (0.0, 6.0))


@pytest.mark.parametrize("given", [tuple, list, np.array])
def test_any_kind_of_sequence_and_whole_number_will_do(given):
    hints = Hints(corners=given([given(point) for point in CORNERS]), grid=given((3, 4)), piece_count=np.int64(12))
    assert repr(hints) == repr(Hints(CORNERS, Grid(3, 4), 12))
    assert hints.grid.rows == 3


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("piece_count", [10_001, 10**30, 0, -1, 2.5, "500", [500]]),
        ("grid", [(0, 4), (-3, -4), (3,), (3, 4, 5), (101, 100), (3.5, 4), "3x4", "34", ("3", "4"), 12, []]),
        ("tile", [0, -64, 6.4, "64"]),
        ("gap", [-1, 0.5, "2", None]),
        ("turned", ["no", None]),
    ],
)
def test_an_impossible_hint_is_refused_with_a_remedy_before_any_work(name, values):
    sheet = photo_from_pixels(np.zeros((8, 8, 3), np.uint8), "sheet.png")
    for hints in (Hints(**{name: value}) for value in values):
        with pytest.raises(InputError, match=r"\. (Give|Check) "):
            pipeline.solve(["never read.jpg"], hints=hints)
        with pytest.raises(InputError, match=r"\. (Give|Check) "):
            pipeline.solve_puzzle(pipeline.Puzzle(hints=hints))
        with pytest.raises(InputError, match=r"\. (Give|Check) "):
            solve_sheet(sheet, hints)


@pytest.mark.parametrize("corners", ["0,0,9,0,9,6,0,6", [0, 0, 9, 0, 9, 6, 0, 6], [("a", "b")] * 4, 4, np.zeros(8)])
def test_corners_that_are_not_points_are_refused_with_a_remedy(corners):
    with pytest.raises(InputError, match="Give four pairs"):
        pipeline.solve(["never read.jpg"], hints=Hints(corners=corners))
