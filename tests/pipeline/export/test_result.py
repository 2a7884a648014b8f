import json
from dataclasses import replace

import pytest

from pipeline.export import export_detections, export_json
from pipeline.hints import Hints
from tests.half_built import FRAME, half_built, updated
from tests.made_up import said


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


def result_of(puzzle, tmp_path, write=export_json):
    write(puzzle, tmp_path / "b.json")
    return json.loads((tmp_path / "b.json").read_text())


def test_groups_give_their_cells_and_those_cells_are_not_empty(tmp_path):
    puzzle = half_built(missing=[(1, 1)], unplaced=[2])
    result = result_of(puzzle, tmp_path)
    frame, pair = result["groups"]
    assert (frame["count"], frame["island"], frame["confidence"]) == (18, 0, 0.99)
    assert frame["cells"] == [list(cell) for cell in FRAME]
    assert frame["rotation"] == pytest.approx(puzzle.groups[0].lattice.rotation)
    assert (pair["count"], pair["cells"], pair["island"], pair["rotation"]) == (2, None, None, None)
    assert (result["count"], result["empty_cells"]) == (9, [[1, 1], [2, 2], [2, 3]])
    assert result_of(puzzle, tmp_path, export_detections)["groups"][0].keys() == {"id", "photo", "center", "count"}


@pytest.mark.parametrize("write", [export_json, export_detections])
def test_a_piece_in_two_photos_counts_once(shot_twice, tmp_path, write):
    result = result_of(shot_twice, tmp_path, write)
    assert result["count"] == 12
    assert {piece["id"]: piece["same_as"] for piece in result["pieces"][11:]} == {12: None, 13: 6, 14: 7, 15: 6}


def test_after_an_update_only_the_latest_photos_are_listed(tmp_path):
    result = result_of(updated(half_built(), laid=[1], unseen=[2]), tmp_path)
    assert (result["photos"], result["count"], result["laid"], result["unseen"]) == (["later.jpg"], 8, [1], [2])
    assert [(piece["id"], piece["photo"]) for piece in result["pieces"]] == [(i, 0) for i in range(3, 11)]
    assert [group["photo"] for group in result["groups"]] == [None, None]


def test_a_piece_has_its_point_in_the_picture_even_where_the_grid_is_doubtful(true_puzzle, tmp_path):
    board = replace(true_puzzle.board, confidence=dict.fromkeys(true_puzzle.board.spots, 0.49))
    puzzle = replace(true_puzzle, board=board, evidence=replace(true_puzzle.evidence, grid_chance=0.5))
    piece = result_of(puzzle, tmp_path)["pieces"][6]
    assert piece["picture_point"] == pytest.approx([150, 90], abs=1)
    assert (piece["confidence"], piece["sure_in_picture"]) == (0.49, True)


def test_a_remedy_gives_the_hints_to_solve_with(true_puzzle, tmp_path):
    remedy = said("The grid does not fit.", verb="Use 6x9", hints=Hints(grid=(6, 9)))
    (written,) = result_of(replace(true_puzzle, advice=(remedy,)), tmp_path)["remedies"]
    assert (written["verb"], written["grid"], written["picture"], written["note"]) == (
        "Use 6x9",
        [6, 9],
        "keep",
        "The grid does not fit.",
    )
