"""The whole chain, with the real networks."""

import json
from dataclasses import replace

import cv2
import numpy as np
import pytest

import pipeline
from assets import SAMPLE_PHOTO, SAMPLE_PICTURE
from models.errors import BackboneError
from models.scenes import render_scene
from pipeline import Board, Cancelled, Grid, Hints, InputError, Job, Spot
from pipeline.geometry.shape import make_piece
from pipeline.images import decode, load_pixels, photo_from_pixels
from pipeline.matching import settled
from pipeline.matching.settings import MATCHING
from pipeline.puzzle import Aside
from pipeline.training.labelled import read_case
from tests.made_up import change_settings


@pytest.fixture(scope="module")
def picture():
    return load_pixels(SAMPLE_PICTURE)[300:]


@pytest.fixture(scope="module")
def other_picture():
    return cv2.resize(np.random.default_rng(0).integers(0, 255, (24, 32, 3), np.uint8), (640, 480), interpolation=2)


@pytest.fixture(scope="module")
def twelve(make_true_puzzle, picture):
    return make_true_puzzle((3, 4), piece_px=90, picture=picture)


def solved(true, **changes):
    return pipeline.solve_puzzle(replace(true, **{"board": Board(), "hints": Hints()} | changes))


def with_photo_of(puzzle, picture, seed, cells, paint=None):
    scene = render_scene(picture, (3, 4), seed, piece_px=130, cells=cells)
    for piece in scene.pieces if paint else ():
        cv2.fillPoly(scene.photo, [piece.outline.round().astype(np.int32)], paint)
    first, index = len(puzzle.pieces) + 1, len(puzzle.photos)
    pieces = [make_piece(scene.photo, p.outline, p.corners, i, index) for i, p in enumerate(scene.pieces, first)]
    pieces = [replace(piece, back=0.9) for piece in pieces] if paint else pieces
    photo = photo_from_pixels(scene.photo, "more.png")
    return replace(puzzle, photos=(*puzzle.photos, photo), pieces=(*puzzle.pieces, *pieces))


def test_the_sample_is_solved_by_every_stage_with_nothing_given():
    previews = []
    puzzle = pipeline.solve([str(SAMPLE_PHOTO)], SAMPLE_PICTURE, job=Job(on_preview=previews.append))
    answers = read_case(SAMPLE_PHOTO.parent).answers(puzzle.pieces)
    assert len(answers) == len(json.loads(SAMPLE_PHOTO.with_name("case.json").read_text())["pieces"])
    assert puzzle.board.spots == {piece.id: spot for piece, spot in answers}
    assert {"YOLO", "Crops", "DINOv2 classifier", "PuzLM"} <= set(puzzle.stages)
    assert [bool(preview.board.spots) for preview in previews[-2:]] == [False, True]


def test_a_few_oblong_pieces_and_no_count_give_the_grid(make_true_puzzle, picture):
    cells = [(1, 1), (2, 5), (0, 3), (4, 4), (5, 7), (3, 2), (3, 6), (4, 0)]
    true = make_true_puzzle((6, 8), aspect=1.25, cells=cells, picture=picture)
    puzzle = solved(true)
    assert puzzle.board.grid == (6, 8)
    assert puzzle.board.spots == true.board.spots
    assert puzzle.cell_aspect == pytest.approx(1.25, abs=0.06)


def test_a_crooked_lid_on_a_table_is_found(twelve):
    flat, quad = decode(twelve.picture), np.float32([(110, 70), (540, 100), (580, 430), (60, 400)])
    warp = cv2.getPerspectiveTransform(np.float32(twelve.corners), quad)
    lid = cv2.warpPerspective(flat, warp, (660, 520), borderValue=(60, 50, 45))
    puzzle = solved(twelve, picture=photo_from_pixels(lid, "lid.png"), hints=Hints(piece_count=12))
    assert puzzle.board.spots == twelve.board.spots
    assert np.abs(np.array(puzzle.corners) - quad).max() < 15


def test_a_piece_under_a_logo_is_still_placed(twelve):
    covered = cv2.rectangle(decode(twelve.picture), (75, 75), (195, 195), (20, 40, 200), -1)
    puzzle = solved(twelve, picture=photo_from_pixels(covered, "lid.png"))
    assert puzzle.board.spots == twelve.board.spots


def test_a_grid_given_the_wrong_way_round_is_noticed(twelve):
    puzzle = solved(twelve, hints=Hints(grid=Grid(4, 3)))
    assert puzzle.board.spots == twelve.board.spots
    assert any("other way round" in note for note in puzzle.notes)


def test_a_grid_may_be_a_plain_pair(twelve):
    assert solved(twelve, hints=Hints(grid=(3, 4))).board.spots == twelve.board.spots


def test_far_more_pieces_than_cells_are_refused(twelve):
    with pytest.raises(InputError, match=r"12 pieces in photo\.jpg, far too many for a 2x2 grid"):
        solved(twelve, hints=Hints(grid=Grid(2, 2)))


def test_a_picture_of_another_puzzle_is_reported_and_done_without(twelve, other_picture):
    puzzle = solved(twelve, picture=photo_from_pixels(other_picture, "lid.png"))
    assert any("another puzzle" in note for note in puzzle.notes)
    assert sorted(puzzle.board.grid) == [3, 4]
    assert "Correlation" not in puzzle.stages


def test_a_second_shot_a_stray_and_a_back_are_named_and_stay_in_the_tray(twelve, other_picture):
    holed = pipeline.remove_piece(twelve, 12)
    puzzle = with_photo_of(twelve, decode(twelve.picture), 0, [(1, 2)])
    puzzle = with_photo_of(puzzle, other_picture, 5, [(2, 3)])
    puzzle = with_photo_of(puzzle, other_picture, 6, [(1, 1)], paint=(105, 105, 108))
    puzzle = solved(pipeline.remove_piece(puzzle, 12))
    assert puzzle.aside == {13: Aside.DUPLICATE, 14: Aside.STRAY, 15: Aside.FACE_DOWN}
    assert puzzle.board.spots == holed.board.spots
    assert puzzle.board.empty_cells() == [(2, 3)]


def test_a_photo_of_nothing_but_backs_gets_advice(other_picture):
    puzzle = with_photo_of(pipeline.Puzzle(), other_picture, 6, [(0, 0), (0, 1), (1, 1)], paint=(105, 105, 108))
    assert any("face down" in note for note in solved(puzzle).notes)


def test_new_pieces_do_not_send_the_sure_ones_to_the_picture_again(twelve, monkeypatch):
    change_settings(monkeypatch, settled, fewest_settled=6, reference_pieces=2)
    grown = replace(solved(replace(twelve, pieces=twelve.pieces[:10])), pieces=twelve.pieces)
    totals = {}
    job = Job(on_progress=lambda progress: totals.setdefault(progress.stage, progress.total))
    assert pipeline.solve_puzzle(grown, job).board.spots == twelve.board.spots
    assert totals["Matching pieces to cells"] < 7
    assert "Fitting the picture" not in totals
    totals.clear()
    pipeline.solve_puzzle(replace(grown, hints=Hints(piece_count=12)), job)
    assert totals["Matching pieces to cells"] == 12


def test_outlines_that_take_in_a_hard_shadow_still_match(make_true_puzzle):
    grain = np.random.default_rng(0).integers(110, 150, (60, 80, 3), np.uint8)
    true = make_true_puzzle((6, 8), cells=[(1, 1), (2, 5), (4, 3), (3, 6)], picture=cv2.resize(grain, (480, 360)))

    def shadowed(piece):
        crop, inside = piece.crop.copy(), cv2.erode(piece.crop[..., 3], np.ones((1, 15)), borderValue=0)
        crop[inside < 128, :3] = 0
        return replace(piece, crop=crop)

    puzzle = solved(true, pieces=tuple(map(shadowed, true.pieces)), hints=Hints(true.corners, Grid(6, 8)))
    assert puzzle.board.spots == true.board.spots
    assert puzzle.notes == ()


def test_pins_outlast_solving_again(twelve):
    puzzle = solved(twelve, board=Board(Grid(3, 4), {1: Spot(1, 1, 2)}, pins=frozenset({1})))
    assert puzzle.board.spots[1] == Spot(1, 1, 2)
    assert puzzle.board.spots[12] == twelve.board.spots[12]


def test_without_dinov2_it_says_so_and_goes_on(twelve, monkeypatch):
    def offline(*_):
        raise BackboneError("DINOv2 could not be downloaded.")

    monkeypatch.setattr("pipeline.matching.cells.rerank.rerank", offline)
    puzzle = solved(twelve)
    assert puzzle.board.spots == twelve.board.spots
    assert puzzle.notes == ("DINOv2 could not be downloaded.",)
    assert "DINOv2 classifier" not in puzzle.stages


def test_the_classifier_is_not_asked_about_pieces_that_their_seams_have_settled(twelve, monkeypatch):
    asked = []

    def indifferent(pieces, axes, picture, grid, shortlist, job):
        asked.extend(pieces)
        return np.zeros(shortlist.shape[:2])

    monkeypatch.setattr("pipeline.matching.cells.rerank.rerank", indifferent)
    monkeypatch.setattr("pipeline.matching.second_opinion.certainty", lambda signals: np.zeros(len(signals.fit)))
    puzzle = solved(twelve)
    assert puzzle.board.spots == twelve.board.spots
    assert len(asked) == MATCHING.fewest_reranked < len(twelve.pieces)


def test_cancelling_stops_at_the_next_report(twelve):
    heard = []
    job = Job(on_progress=lambda progress: (heard.append(progress), len(heard) == 5 and job.stop.set()))
    with pytest.raises(Cancelled):
        pipeline.solve_puzzle(twelve, job)
    assert len(heard) == 5
