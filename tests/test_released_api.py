"""Every name in the first release's docs/python-api.md, called as it is written there, keywords included.

Programs rely on these calls. Add to this file, but never change one of them.
"""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from pypdf import PdfReader

import pipeline
from assets import SAMPLE_PHOTO, SAMPLE_PICTURE
from models.errors import WeightsError
from models.training import Budget
from pipeline import edits, export
from pipeline.assembly import alternatives, best_mates, best_pieces
from pipeline.board import Board, Spot
from pipeline.errors import SaveError
from pipeline.images import decode, load_photo, load_pixels, photo_from_pixels
from pipeline.piece import Piece
from pipeline.project import open_project, save_project
from pipeline.puzzle import Photo, Puzzle
from pipeline.rendering import render_board
from pipeline.tiles import solve_sheet
from pipeline.training import Pictures, train
from tests.sheets import make_sheet


@pytest.fixture(scope="module")
def puzzle():
    return pipeline.solve(photos=[SAMPLE_PHOTO], picture=SAMPLE_PICTURE, hints=pipeline.Hints(piece_count=25), job=None)


def test_importing_loads_neither_torch_nor_qt():
    script = "import sys, pipeline; pipeline.tiles; assert not {'torch', 'scipy', 'PySide6'} & {*sys.modules}"
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(__file__).parent.parent)


def test_the_values_and_their_fields(puzzle):
    assert (pipeline.Puzzle, pipeline.Piece, pipeline.Board, pipeline.Spot) == (Puzzle, Piece, Board, Spot)
    board = puzzle.board
    assert (board.grid, board.pins, board.bans, board.empty_cells()) == ((5, 5), set(), set(), [])
    assert ([photo.name for photo in puzzle.photos], puzzle.picture.name) == (["photo.jpg"], "picture.jpg")
    assert (len(puzzle.pieces), puzzle.tray, puzzle.aside, puzzle.notes, puzzle.photo_notes) == (25, [], {}, (), {})
    assert (puzzle.hints.piece_count, puzzle.stages[0]) == (25, "YOLO")
    assert puzzle.evidence is not None
    for piece_id, spot in board.spots.items():
        piece, (x0, y0, x1, y1) = puzzle.by_id[piece_id], puzzle.by_id[piece_id].box
        assert (piece.id, piece.photo) == (piece_id, 0)
        assert x0 < piece.center[0] < x1 and y0 < piece.center[1] < y1
        assert (piece.corners.shape, piece.outline.shape[1], piece.kinds.shape) == ((4, 2), 2, (4, 3))
        assert (piece.crop.shape[2], piece.crop.dtype) == (4, np.uint8)
        assert 0 <= piece.rotation(turn=spot.turn) < 360
        assert spot == Spot(row=spot.row, col=spot.col, turn=spot.turn, island=0)
        assert board.is_sure(id=piece_id) == (board.confidence[piece_id] >= 0.9)
    hints = pipeline.Hints(corners=None, grid=(3, 4), piece_count=12, tile=28, gap=1, turned=True)
    assert (hints.corners, hints.grid, hints.tile, hints.gap, hints.turned) == (None, (3, 4), 28, 1, True)


def test_adding_removing_and_solving_again(puzzle):
    heard, previews = [], []
    job = pipeline.Job(models=None, on_progress=heard.append, on_preview=previews.append)
    found = pipeline.detect(photos=[SAMPLE_PHOTO], job=job)
    assert len(found.tray) == 25
    assert previews and all(progress.stage and progress.done <= progress.total for progress in heard)
    empty = pipeline.remove_photo(puzzle=found, index=0)
    assert (empty.photos, empty.pieces) == ((), ())
    assert len(pipeline.add_photos(puzzle=empty, photos=[load_photo(SAMPLE_PHOTO)], job=job).tray) == 25
    holed = pipeline.remove_piece(puzzle=puzzle, piece_id=1)
    mended = pipeline.add_piece(puzzle=holed, photo_index=0, box=puzzle.by_id[1].box, job=job)
    assert pipeline.solve_puzzle(puzzle=mended, job=job).board.spots[26] == puzzle.board.spots[1]


def test_correcting(puzzle):
    spot, chance = alternatives(puzzle, 1, count=2)[-1]
    assert spot != puzzle.board.spots[1] and 0 <= chance <= 0.5
    corrected = pipeline.reassemble(puzzle=replace(puzzle, board=edits.place(puzzle.board, {1: spot})))
    assert (corrected.board.spots[1], corrected.board.pins) == (spot, {1})
    occupants = puzzle.board.occupants()
    middle, above = occupants[0, 2, 2], occupants[0, 1, 2]
    assert best_pieces(puzzle, row=2, col=2, count=1)[0][0] == middle
    assert best_mates(puzzle, piece_id=middle, side=-puzzle.board.spots[middle].turn % 4, count=1)[0][0] == above


def test_sheets_need_neither_hints_nor_a_job():
    sheet = make_sheet(load_pixels(SAMPLE_PICTURE))
    solved = pipeline.tiles.solve_sheet(photo=sheet.photo, hints=sheet.hints, job=pipeline.Job())
    assert solved.board.spots == sheet.answer
    assert solve_sheet(sheet.photo, sheet.hints).board.spots == solve_sheet(sheet.photo).board.spots == sheet.answer


def test_images():
    pixels = load_pixels(path=SAMPLE_PICTURE)
    photo = photo_from_pixels(pixels=pixels, name="lid.png")
    assert np.array_equal(decode(photo=photo), pixels)
    assert isinstance(load_photo(path=SAMPLE_PICTURE), Photo)


def test_files(puzzle, tmp_path):
    save_project(puzzle=puzzle, path=tmp_path / "a.jigsight")
    assert open_project(path=tmp_path / "a.jigsight").board == puzzle.board
    for write in (export.export_json, export.export_detections):
        write(puzzle=puzzle, path=tmp_path / "a.json")
        assert len(json.loads((tmp_path / "a.json").read_text())["pieces"]) == 25
    for write in (export.export_image, export.export_boxes):
        write(puzzle=puzzle, path=tmp_path / f"{write.__name__}.png")
        assert load_pixels(tmp_path / f"{write.__name__}.png").std() > 10
    export.export_guide(puzzle=puzzle, path=tmp_path / "a.pdf")
    assert len(PdfReader(tmp_path / "a.pdf").pages) > 1
    assert "of 25 sure" in export.verdict(puzzle=puzzle) in export.summary(puzzle=puzzle)
    assert render_board(puzzle=puzzle, cell_px=20).shape == pytest.approx((100, 100, 4), rel=0.2)


def test_training(tmp_path):
    Image.fromarray(load_pixels(SAMPLE_PICTURE)).save(tmp_path / "picture.jpg")
    weights = train(network="edges", pictures=Pictures(folder=tmp_path), out=tmp_path, budget=Budget(steps=1, batch=1))
    assert weights.stat().st_size > 1000


def test_errors(puzzle, tmp_path):
    with pytest.raises(pipeline.InputError, match=r"missing\.jpg"):
        pipeline.solve([tmp_path / "missing.jpg"], None)
    with pytest.raises(SaveError, match=r"a\.json"):
        export.export_json(puzzle, SAMPLE_PHOTO / "a.json")
    (tmp_path / "detector.safetensors").write_text("not weights")
    with pytest.raises(WeightsError, match=r"detector\.safetensors"):
        pipeline.detect([SAMPLE_PHOTO], pipeline.Job(models=tmp_path))
    job = pipeline.Job()
    job.stop.set()
    with pytest.raises(pipeline.Cancelled):
        pipeline.solve_puzzle(puzzle, job)


def test_solving_loads_torch_only_when_a_network_runs():
    script = "import sys, pipeline as p; p.solve, p.guidance.order.laying_order; assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(__file__).parent.parent)
