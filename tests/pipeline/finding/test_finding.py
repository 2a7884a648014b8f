import threading
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
import torch

import pipeline
from assets import SAMPLE_PICTURE
from models.scenes import render_scene
from pipeline import InputError, Puzzle
from pipeline.finding.table import networks
from pipeline.images import load_pixels, photo_from_pixels


def scene_of(grid, piece_px, **options):
    return render_scene(load_pixels(SAMPLE_PICTURE), grid, 3, piece_px=piece_px, **options)


def found_in(*photos):
    return pipeline.add_photos(Puzzle(), [photo_from_pixels(photo, f"{n}.png") for n, photo in enumerate(photos)])


def corner_errors(scene, puzzle):
    corners = np.concatenate([piece.corners for piece in puzzle.pieces])
    return [np.linalg.norm(corners - corner, axis=1).min() for piece in scene.pieces for corner in piece.corners]


@pytest.mark.parametrize(
    ("grid", "piece_px", "options"),
    [((3, 3), 450, {"cells": [(2, 1)]}), ((3, 3), 110, {"tiles": True}), ((9, 9), 45, {})],
    ids=["close-up", "tiles", "many small"],
)
def test_pieces_and_their_corners_are_found_at_any_scale(grid, piece_px, options):
    scene = scene_of(grid, piece_px, **options)
    puzzle = found_in(scene.photo)
    assert len(puzzle.pieces) == len(scene.pieces)
    assert np.quantile(corner_errors(scene, puzzle), 0.9) < 0.07 * piece_px


def test_a_coin_and_a_pencil_are_no_pieces():
    photo = cv2.copyMakeBorder(scene_of((2, 3), 90).photo, 0, 160, 0, 0, cv2.BORDER_REPLICATE)
    cv2.circle(photo, (90, len(photo) - 80), 45, (200, 190, 120), -1)
    cv2.line(photo, (200, len(photo) - 110), (480, len(photo) - 50), (30, 60, 160), 16)
    assert len(found_in(photo).pieces) == 6


def test_an_empty_table_is_an_error_alone_and_a_note_among_others():
    empty = scene_of((2, 2), 80).photo[:12].repeat(30, axis=0)
    with pytest.raises(InputError, match=r"No loose pieces were found in 0\.png"):
        found_in(empty)
    puzzle = found_in(scene_of((2, 2), 80).photo, empty)
    assert len(puzzle.pieces) == 4
    assert any("1.png" in note for note in puzzle.notes)
    assert not any("1.png" in note for note in pipeline.remove_photo(puzzle, 1).notes)


def test_notes_go_with_their_own_photo_whatever_it_is_called():
    photo = scene_of((2, 2), 80).photo
    empty = photo[:12].repeat(30, axis=0)
    named = [(empty, "1.png"), (photo, "pieces"), (empty, "11.png"), (empty, "1.png")]
    puzzle = pipeline.add_photos(Puzzle(), [photo_from_pixels(*each) for each in named])
    rest = pipeline.remove_photo(puzzle, 0)
    assert sorted(rest.notes) == sorted(puzzle.notes[1:])
    assert pipeline.remove_photo(rest, 2).notes == puzzle.notes[1:2]


def test_a_deleted_piece_comes_back_from_a_rough_box():
    puzzle = found_in(scene_of((2, 2), 90).photo)
    lost = puzzle.pieces[1]
    box = tuple(np.add(lost.box, (-14, -5, 9, 16)).tolist())
    with pytest.raises(InputError, match="already known"):
        pipeline.add_piece(puzzle, 0, box)
    back = pipeline.add_piece(pipeline.remove_piece(puzzle, lost.id), 0, box).pieces[-1]
    assert back.center == pytest.approx(lost.center, abs=3)


def test_removing_a_photo_renumbers_the_rest_and_keeps_their_ids():
    puzzle = found_in(*(scene_of((2, 2), 80, cells=[(row, 0), (row, 1)]).photo for row in range(2)))
    rest = pipeline.remove_photo(puzzle, 0)
    assert [(piece.id, piece.photo) for piece in rest.pieces] == [(3, 0), (4, 0)]


def test_the_pieces_of_a_long_table_are_previewed_as_they_are_traced(monkeypatch):
    monkeypatch.setattr("pipeline.finding.table.GLIMPSE_SECONDS", 0)
    monkeypatch.setattr("pipeline.system.threads.MOST_THREADS", 1)
    previews, photo = [], photo_from_pixels(scene_of((6, 7), 60).photo, "table.png")
    found = pipeline.add_photos(Puzzle(), [photo], pipeline.Job(on_preview=previews.append))
    first, *_, fullest, last = previews
    assert last is found
    assert 0 < len(first.pieces) < len(fullest.pieces)
    assert fullest.pieces[: len(first.pieces)] == first.pieces


def several_photos():
    scenes = (scene_of((2, 4), 80, cells=[(0, col), (1, col)]) for col in range(4))
    return [photo_from_pixels(scene.photo, f"{number}.png") for number, scene in enumerate(scenes)]


def test_photos_read_side_by_side_give_the_pieces_that_they_give_in_turn(monkeypatch):
    def found_with(cores):
        monkeypatch.setattr("pipeline.system.threads.usable_cores", lambda: cores)
        return pipeline.add_photos(Puzzle(), several_photos()).pieces

    in_turn, side_by_side = found_with(1), found_with(3)
    assert [(piece.id, piece.photo) for piece in side_by_side] == [(i + 1, i // 2) for i in range(8)]
    assert np.allclose([piece.center for piece in side_by_side], [piece.center for piece in in_turn], atol=1)


@pytest.mark.parametrize("stage", ["Loading the models", "Finding pieces"])
def test_an_interruption_leaves_no_thread_reading_and_torch_as_it_was(monkeypatch, stage):
    def interrupt(progress):
        callers.append((progress.stage, threading.current_thread()))
        if callers.count((stage, threading.main_thread())) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr("pipeline.system.threads.usable_cores", lambda: 2)
    callers, before = [], (set(threading.enumerate()), torch.get_num_threads())
    with pytest.raises(KeyboardInterrupt):
        pipeline.add_photos(Puzzle(), several_photos(), pipeline.Job(on_progress=interrupt))
    assert {thread for _, thread in callers} == {threading.main_thread()}
    assert set(threading.enumerate()) <= before[0] and torch.get_num_threads() == before[1]


def test_threads_can_share_the_detector_on_images_of_different_shapes():
    detector, photo = networks(pipeline.Job())[0], scene_of((2, 2), 40).photo
    images = [cv2.resize(photo, size) for size in ((224, 256), (256, 224), (288, 224))]
    alone = [detector(image).boxes.xyxy for image in images]
    with ThreadPoolExecutor(3) as pool:
        together = [seen.boxes.xyxy for seen in pool.map(detector, 20 * images)]
    assert all(len(boxes) for boxes in alone)
    assert all(np.allclose(own, other, atol=0.1) for own, other in zip(together, 20 * alone, strict=True))
