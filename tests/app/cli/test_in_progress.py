"""`update` and `find` on the bundled puzzle in progress, with the real networks."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from pypdf import PdfReader

import pipeline
from assets import SAMPLE_LATER_PHOTO, SAMPLE_PICTURE, SAMPLE_PROGRESS_PHOTO
from assets.sample.render import LATER
from models.scenes import render_scene
from pipeline import edits
from pipeline.export.marks import GREEN
from pipeline.images import load_pixels
from pipeline.project import open_project, save_project
from tests.half_built import half_built

PROJECT = Path("a.jigsight")


@pytest.fixture(scope="module")
def solved():
    return pipeline.solve([SAMPLE_PROGRESS_PHOTO], SAMPLE_PICTURE)


@pytest.fixture
def saved(jigsight, solved):
    """The project's bytes."""
    save_project(solved, PROJECT)
    shutil.copy(SAMPLE_LATER_PHOTO, "later.jpg")
    return PROJECT.read_bytes()


def test_update_keeps_the_numbers_ticks_what_was_built_and_saves(jigsight, solved, saved):
    run = jigsight("update a.jigsight later.jpg --json a.json --image a.png --guide a.pdf")
    assert run.status == 0
    ids = {spot[:2]: piece_id for piece_id, spot in solved.board.spots.items()}
    loose = {cell: piece_id for cell, piece_id in ids.items() if LATER[cell[0]][cell[1]] == "."}
    result = json.loads(Path("a.json").read_text())
    assert {(piece["row"], piece["col"]): piece["id"] for piece in result["pieces"]} == loose
    assert (result["photos"], result["count"], result["unseen"], result["empty_cells"]) == (["later.jpg"], 8, [], [])
    assert open_project(PROJECT).board.laid == set(result["laid"]) == set(ids.values()) - set(loose.values())
    assert run.out.startswith("12 more laid.\n")
    assert "36 of 36 seen; no piece is missing." in run.out


def test_find_gives_a_known_piece_its_number_and_changes_nothing(jigsight, solved, saved):
    piece = solved.pieces[0]
    Image.open(SAMPLE_PROGRESS_PHOTO).crop(np.add(piece.box, (-12, -12, 12, 12)).tolist()).save("hand.png")
    run = jigsight("find a.jigsight hand.png --json a.json --image a.png")
    row, col, *_ = solved.board.spots[piece.id]
    assert run.out.startswith(f"Piece {piece.id} in hand.png: row {row + 1}, column {col + 1};")
    (found,) = json.loads(Path("a.json").read_text())["pieces"]
    assert (found["id"], found["photo"], found["row"], found["col"]) == (piece.id, 0, row, col)
    assert (load_pixels(Path("a.png")) == GREEN).all(axis=2).any()
    assert (run.status, PROJECT.read_bytes()) == (0, saved)


@pytest.mark.parametrize("command", ["update", "find"])
@pytest.mark.parametrize("words", ["empty.png", "other.png", "absent.jpg", "later.jpg --json a.jigsight"])
def test_a_refusal_leaves_the_project_as_it_was(jigsight, saved, command, words):
    Image.new("RGB", (900, 600), (90, 120, 100)).save("empty.png")
    blots = Image.fromarray(np.random.default_rng(0).integers(0, 256, (18, 24, 3), np.uint8)).resize((800, 600))
    Image.fromarray(render_scene(np.asarray(blots), (3, 4), 3, piece_px=110).photo).save("other.png")
    run = jigsight(f"{command} a.jigsight {words} --quiet")
    assert (run.status, run.out, PROJECT.read_bytes()) == (2, "", saved)
    assert run.err.startswith("jigsight: ")


def test_a_stopped_update_leaves_the_project_as_it_was(jigsight, saved, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("os.fsync", stop)  # the last moment: the new project is written, and not yet in place
    assert jigsight("update a.jigsight later.jpg").status == 130
    assert PROJECT.read_bytes() == saved
    assert sorted(path.name for path in Path().iterdir()) == ["a.jigsight", "later.jpg"]


def test_export_writes_replacements_at_the_width_given(jigsight):
    save_project(half_built(missing=[(1, 1)]), PROJECT)
    run = jigsight("export a.jigsight --replacements a.pdf --width 18,5cm")
    assert "29 of 30 seen; one cell has no piece (row 2, column 2)." in run.out
    assert "a puzzle 18.5 cm wide" in PdfReader("a.pdf").pages[0].extract_text()
    assert "Add --replacements" in jigsight("export a.jigsight --width 20").err
    assert jigsight("export a.jigsight --replacements b.pdf --width wide").status == 2


def test_undo_takes_back_an_update_and_redo_brings_it_back_with_later_ticks(jigsight, solved, saved):
    assert "nothing to undo" in jigsight("undo a.jigsight").err
    assert jigsight("update a.jigsight later.jpg").status == 0
    later = open_project(PROJECT)
    later = replace(later, board=edits.toggle_laid(later.board, [later.on_table[0].id]))
    save_project(later, PROJECT)
    assert "nothing to redo" in jigsight("redo a.jigsight").err

    run = jigsight("undo a.jigsight")
    assert run.status == 0 and run.out.startswith("Undid “Table Now”")
    undone = open_project(PROJECT)
    assert (undone.board, [photo.data for photo in undone.photos]) == (solved.board, [solved.photos[0].data])
    assert jigsight("undo a.jigsight").status == jigsight("solve later.jpg --project a.jigsight").status == 2

    assert jigsight("redo a.jigsight").status == 0
    assert open_project(PROJECT).board == later.board


def test_the_box_picture_is_no_table_and_is_left_out_of_a_folder(jigsight, saved):
    Path("shots").mkdir()
    shutil.copy(SAMPLE_PICTURE, "shots/lid.jpg")
    run = jigsight("update a.jigsight shots")
    assert (run.status, PROJECT.read_bytes()) == (2, saved)
    assert "lid.jpg is this puzzle's box picture" in run.err
    shutil.copy("later.jpg", "shots")
    assert jigsight("update a.jigsight shots --json a.json").out.startswith("12 more laid.\n")
    assert json.loads(Path("a.json").read_text())["photos"] == ["later.jpg"]
