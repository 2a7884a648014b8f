import json

import pytest

from pipeline.export import export_detections, export_json


@pytest.fixture
def result(unfinished, tmp_path):
    export_json(unfinished, tmp_path / "a.json")
    return json.loads((tmp_path / "a.json").read_text("ascii"))


def test_the_board(result):
    assert result["grid"] == [3, 4]
    assert result["empty_cells"] == [[0, 0], [2, 2], [2, 3]]
    assert (result["stages"], result["notes"]) == (["YOLO", "crops"], ["The picture is dark."])


def test_a_placed_piece(result, unfinished):
    piece, entry = unfinished.by_id[2], result["pieces"][1]
    assert (entry["row"], entry["col"], entry["island"], entry["confidence"]) == (0, 1, 0, 0.8999)
    assert entry["rotation"] == pytest.approx(piece.rotation(unfinished.board.spots[2].turn))
    assert entry["center"] == pytest.approx(piece.center, abs=0.1)
    assert entry["sides"].count("flat") == 1
    chances = [other["confidence"] for other in entry["alternatives"]]
    assert chances == sorted(chances, reverse=True)


def test_a_piece_in_the_tray_keeps_its_alternatives(result):
    entry = result["pieces"][0]
    assert (entry["row"], entry["col"], entry["rotation"], entry["aside"]) == (None, None, None, "stray")
    assert (entry["alternatives"][0]["row"], entry["alternatives"][0]["col"]) == (0, 0)


def test_detections_say_nothing_of_cells(unfinished, tmp_path):
    export_detections(unfinished, tmp_path / "a.json")
    entry = json.loads((tmp_path / "a.json").read_text())["pieces"][1]
    assert entry.keys() >= {"id", "photo", "center", "box"}
    assert "row" not in entry
