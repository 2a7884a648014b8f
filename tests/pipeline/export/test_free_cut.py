import json

import numpy as np
import pytest
from PIL import Image
from pypdf import PdfReader

from assets import SAMPLE_PICTURE
from pipeline import export
from pipeline.images import load_pixels
from pipeline.rendering import render_board
from tests.free_boards import INNER, lacking, set_aside, turned, whole, with_island
from tests.free_cuts import honeycomb


def result_of(puzzle, tmp_path):
    export.export_json(puzzle, tmp_path / "a.json")
    return json.loads((tmp_path / "a.json").read_text())


def pages_of(path):
    return [page.extract_text() for page in PdfReader(path).pages]


def test_the_result_gives_each_piece_its_point_and_turn(tmp_path):
    scene, points = honeycomb()
    result = result_of(turned(whole()), tmp_path)
    assert (result["cut"], result["grid"], result["board_turn"]) == ("free", [0, 0], 90)
    for piece, true, point in zip(result["pieces"], scene.pieces, points, strict=True):
        assert (piece["row"], piece["col"], piece["island"], piece["sure_in_picture"]) == (None, None, 0, True)
        assert np.linalg.norm(piece["picture_point"] - point) < 5
        assert np.divide(piece["position"], whole().layout.size) * 1000 == pytest.approx(piece["picture_point"], abs=2)
        assert abs((piece["rotation"] - true.rotation + 180) % 360 - 180) < 4
        assert piece["center"] == pytest.approx(whole().layout.centre(whole().by_id[piece["id"]]), abs=0.1)


def test_an_island_keeps_its_own_positions_and_a_piece_in_the_tray_has_alternatives(tmp_path):
    pieces = {piece["id"]: piece for piece in result_of(set_aside(with_island(), INNER), tmp_path)["pieces"]}
    true = whole().board.places
    assert (pieces[18]["island"], pieces[18]["picture_point"]) == (1, None)
    assert pieces[18]["position"] == pytest.approx(true[18][:2], abs=0.001)
    assert (pieces[INNER]["rotation"], pieces[INNER]["position"]) == (None, None)
    best = pieces[INNER]["alternatives"][0]
    assert best["position"] == pytest.approx(true[INNER][:2], abs=0.05) and best["confidence"] > 0.9


@pytest.mark.parametrize("turns", [0, 1])
def test_the_image_is_the_picture(tmp_path, turns):
    export.export_image(turned(whole(), turns), tmp_path / "a.jpg")
    image = np.array(Image.open(tmp_path / "a.jpg").resize((40, 40)), float)
    picture = np.rot90(np.array(Image.fromarray(load_pixels(SAMPLE_PICTURE)).resize((40, 40)), float), -turns)
    assert np.corrcoef(image.ravel(), picture.ravel())[0, 1] > 0.9


def test_only_a_hole_is_clear():
    puzzle = lacking(whole(with_picture=False), INNER)
    clear = render_board(puzzle, 40)[8:-8, 8:-8, 3] == 0
    assert 0.7 < clear.sum() / 40**2 < 1.2


def test_the_summary_says_what_is_missing():
    assert export.summary(whole()).splitlines()[:2] == [
        "A free cut, with no rows and columns: 20 of 20 sure.",
        "20 of 20 seen; no piece is missing.",
    ]
    assert export.completeness(lacking(whole(), INNER)) == "19 of 20 seen; one gap is left (about 3 down, 2 across)."


def test_the_guide_counts_down_and_across_and_has_the_islands(tmp_path):
    export.export_guide(turned(with_island()), tmp_path / "a.pdf")
    cover, pieces, _photo, board, islands = pages_of(tmp_path / "a.pdf")
    assert "row" not in cover.split("How to use it")[1]
    assert "Down Across" in pieces and "Row" not in pieces
    assert "down, 1 to" in board and "Island 1" in islands


def test_a_replacement_is_printed_only_for_a_piece_that_is_missing(tmp_path):
    export.export_replacements(lacking(whole(), INNER), tmp_path / "a.pdf", 100)
    (page,) = pages_of(tmp_path / "a.pdf")
    assert "One piece to cut out" in page and "About 3 down, 2 across" in page
    export.export_replacements(set_aside(whole(), INNER), tmp_path / "a.pdf")
    assert "No pieces to cut out" in pages_of(tmp_path / "a.pdf")[0]
