"""Sheets and photographed tiles, through the shipped networks."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from assets import SAMPLE_PICTURE
from models.errors import BackboneError
from models.tiling.drawings import drawing
from models.weights import weights_path
from pipeline import reassemble, solve_puzzle
from pipeline.assembly import assemble
from pipeline.assembly.sequence.reading import read
from pipeline.board import Board, Grid
from pipeline.errors import Cancelled, InputError
from pipeline.export import completeness, export_image, export_json, verdict
from pipeline.hints import Hints
from pipeline.images import load_pixels, photo_from_pixels
from pipeline.project import open_project, save_project
from pipeline.puzzle import Puzzle
from pipeline.seams.tiles import views
from pipeline.seams.tiles.faces import square_faces
from pipeline.seams.tiles.tokens import with_tokens
from pipeline.system import loading
from pipeline.system.job import Job
from pipeline.tiles import cut_sheet, solve_sheet
from tests.made_up import joins
from tests.sheets import make_sheet, ways_up


@pytest.fixture(scope="module")
def picture():
    return load_pixels(SAMPLE_PICTURE)


def test_a_sheet_is_cut_without_its_transparent_tiles():
    pixels = np.full((20, 30, 4), 255, np.uint8)
    pixels[:10, 10:20, 3] = 0
    grid, pieces = cut_sheet(photo_from_pixels(pixels, "sheet.png"), 10)
    assert grid == Grid(2, 3)
    assert [piece.center for piece in pieces[:3]] == [(4.5, 4.5), (24.5, 4.5), (4.5, 14.5)]
    assert [(piece.id, piece.rotation(1)) for piece in pieces] == [(i, 90) for i in range(1, 6)]


@pytest.mark.parametrize(
    ("alpha", "tile", "solver", "cause"),
    [
        (255, 7, "best", "do not divide"),
        (255, 1, "best", "cannot be cut"),
        (255, 4, "best", "more than"),
        (0, 100, "best", "fully transparent"),
        (255, 300, "puzlm", "PuzLM alone"),
    ],
)
def test_an_unusable_sheet_is_named_with_the_cause(alpha, tile, solver, cause):
    photo = photo_from_pixels(np.full((600, 600, 4), alpha, np.uint8), "sheet.png")
    with pytest.raises(InputError, match=f"sheet.png .*{cause}"):
        solve_sheet(photo, Hints(tile=tile), Job(), solver)


@pytest.mark.parametrize(
    ("settings", "stages"),
    [
        ({"jitter": 3}, ("Edge network", "DINOv2", "PuzLM")),
        ({"grid": (4, 4), "gap": 6, "missing": 1}, ("Edge network", "DINOv2", "PuzLM")),
        ({"grid": (4, 4), "gap": 6, "turned": True}, ("Edge network", "DINOv2", "PuzLM")),
        ({"grid": (5, 5), "gap": 0}, ("Gradient seams", "DINOv2", "PuzLM")),
        ({"grid": (5, 7), "gap": 4}, ("Edge network", "DINOv2", "PuzLM", "Cluster assembly")),
        ({"grid": (1, 4), "gap": 4}, ("Edge network", "DINOv2", "PuzLM", "Cluster assembly")),
        ({"grid": (6, 8), "gap": 0, "turned": True}, ("Gradient seams", "Cluster assembly")),
        ({"grid": (1, 1)}, ("Edge network", "DINOv2", "PuzLM", "Cluster assembly")),
    ],
)
def test_a_sheet_is_solved(picture, settings, stages):
    sheet = make_sheet(picture, **settings)
    puzzle = solve_sheet(sheet.photo, sheet.hints, Job())
    assert puzzle.board.spots in (ways_up(sheet.answer, sheet.hints.grid) if sheet.hints.turned else [sheet.answer])
    assert puzzle.stages == stages


def test_tokens_alone_place_most_tiles(picture):
    placed = []
    for seed in range(4):
        sheet = make_sheet(picture, jitter=3, seed=seed)
        puzzle = solve_sheet(sheet.photo, sheet.hints, Job(), "puzlm")
        placed += [puzzle.board.spots[i] == spot for i, spot in sheet.answer.items()]
    assert (puzzle.evidence.seams, puzzle.evidence.features, puzzle.stages) == (None, None, ("PuzLM",))
    assert np.mean(placed) > 0.5


def test_tokens_alone_join_turned_tiles_far_more_often_than_chance(picture):
    """Chance makes 1 of a sheet's 12 seams on every fourth sheet."""
    right = 0
    for seed in range(6):
        sheet = make_sheet(picture, jitter=3, turned=True, seed=seed)
        board = solve_sheet(sheet.photo, sheet.hints, Job(), "puzlm").board
        right += len(joins(board) & joins(Board(spots=sheet.answer)))
    assert right >= 9


@pytest.mark.parametrize(
    "settings", [{}, {"grid": (4, 6), "gap": 4, "turned": True}, {"grid": (6, 8), "gap": 0, "turned": True}]
)
def test_without_dinov2_a_sheet_is_solved_with_one_note(picture, settings, monkeypatch):
    asked = []

    def offline(*given):
        asked.append(given)
        raise BackboneError("DINOv2 could not be downloaded.")

    monkeypatch.setattr(views, "load_backbone", offline)
    monkeypatch.delitem(loading._loaded, "dinov2", raising=False)
    sheet = make_sheet(picture, **settings)
    puzzle = solve_sheet(sheet.photo, sheet.hints, Job())
    assert puzzle.board.spots in ways_up(sheet.answer, sheet.hints.grid)
    assert [note.split(".")[0] for note in puzzle.notes] == ["DINOv2 could not be downloaded"] * len(asked) != []
    assert len(asked) == 1
    assert "DINOv2" not in puzzle.stages


@pytest.mark.parametrize("old", [False, True], ids=["features", "tokens of the first release"])
def test_a_saved_sheet_is_assembled_again_by_puzlm(picture, old, tmp_path):
    sheet = make_sheet(picture, jitter=3)
    puzzle = solve_sheet(sheet.photo, sheet.hints, Job())
    if old:
        puzzle = replace(puzzle, evidence=replace(puzzle.evidence, tokens=puzzle.evidence.tokens[:, :4], features=None))
    save_project(replace(puzzle, board=Board()), tmp_path / "sheet.jigsight")
    opened = reassemble(open_project(tmp_path / "sheet.jigsight"))
    assert (opened.evidence.tokens.shape[1], opened.evidence.features is None) == (4 if old else 8, old)
    assert opened.board.spots == sheet.answer


def test_every_view_is_read_back_into_the_same_frame(picture):
    """Turning the tiles only shuffles the eight views, so the answer must turn with them."""
    sheet = make_sheet(picture)
    evidence = solve_sheet(sheet.photo, sheet.hints, Job()).evidence
    plain, turned = (read(views.puzlm(Job()), evidence, np.full(9, turn), 9) for turn in (0, 1))
    np.testing.assert_allclose(turned.seams, np.roll(plain.seams, (1, 1), (1, 3)), atol=1e-3)
    np.testing.assert_allclose(
        turned.prior.reshape(9, 3, 3), np.rot90(plain.prior.reshape(9, 3, 3), -1, (1, 2)), atol=1e-3
    )
    np.testing.assert_allclose(turned.ways_up, np.roll(plain.ways_up, -1, axis=1), atol=1e-3)


@pytest.mark.parametrize("grid", [(3, 3), (6, 6), (6, 8)])
def test_a_turned_sheet_is_shown_upright(picture, grid):
    for seed in range(2):
        sheet = make_sheet(picture, grid, gap=0, turned=True, seed=seed)
        board = solve_sheet(sheet.photo, sheet.hints, Job()).board
        assert (board.spots[1].turn + board.turn) % 4 == sheet.answer[1].turn


def test_a_blank_sheet_is_not_called_sure():
    sheet = make_sheet(np.full((90, 90, 3), 128, np.uint8))
    board = solve_sheet(sheet.photo, sheet.hints, Job()).board
    assert not any(map(board.is_sure, sheet.answer))


@pytest.mark.parametrize(("grid", "aspect"), [((3, 3), 1.0), ((4, 4), 1.3), ((3, 4), 1.0)])
def test_photographed_tiles_are_solved_without_a_grid(make_true_puzzle, grid, aspect):
    truth = make_true_puzzle(grid, piece_px=90, tiles=True, aspect=aspect)
    puzzle = solve_puzzle(replace(truth, picture=None, hints=Hints(), board=Board()))
    assert puzzle.board.spots in ways_up(truth.board.spots, grid)


def test_tiles_of_two_pictures_make_two_islands(make_true_puzzle, picture):
    other = drawing(np.random.default_rng(1), [picture])
    first, second = (make_true_puzzle((3, 3), piece_px=90, tiles=True, picture=each) for each in (picture, other))
    pieces = (*first.pieces, *(replace(piece, id=piece.id + 9, photo=1) for piece in second.pieces))
    puzzle = solve_puzzle(Puzzle(photos=first.photos + second.photos, pieces=pieces))
    islands = [{puzzle.board.spots[i].island for i in ids} for ids in (range(1, 10), range(10, 19))]
    assert islands in ([{0}, {1}], [{1}, {0}])
    assert joins(first.board) <= joins(puzzle.board)
    assert "2 pictures" in puzzle.notes[-1]
    assert completeness(puzzle) == "18 seen, of 2 pictures."
    assert "2 pictures" in verdict(puzzle)


def test_a_loose_outline_gives_the_same_face(make_true_puzzle):
    pieces = make_true_puzzle((2, 2), piece_px=130, tiles=True).pieces
    loose = [replace(p, sides=(p.sides - p.center) * 0.975 + np.add(p.center, (1, -0.5))) for p in pieces]
    true, mended = (square_faces(each, 64, digital=False).astype(int) for each in (pieces, loose))
    assert np.abs(true - mended).mean() < 2.5


def test_interlocking_pieces_get_tokens_on_a_square_grid_only(make_true_puzzle, true_puzzle):
    square = make_true_puzzle((3, 3))
    evidence = with_tokens(square.evidence, square.pieces, square.hints, Job())[0]
    assert evidence.tokens.shape == (9, 8, 12)
    assert assemble(evidence, Board()).spots == square.board.spots
    assert with_tokens(true_puzzle.evidence, true_puzzle.pieces, true_puzzle.hints, Job())[0].tokens is None


def test_own_weights_travel_with_their_tokens(picture, tmp_path):
    shutil.copy(weights_path("puzlm"), tmp_path)
    sheet = make_sheet(picture)
    assert solve_sheet(sheet.photo, sheet.hints, Job(models=tmp_path)).evidence.own_puzlm == tmp_path
    assert solve_sheet(sheet.photo, sheet.hints, Job()).evidence.own_puzlm is None


def test_a_sheet_can_be_cancelled(picture):
    sheet, job = make_sheet(picture), Job()
    with pytest.raises(Cancelled):
        solve_sheet(sheet.photo, sheet.hints, replace(job, on_progress=lambda _: job.stop.set()))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("gap", "turned"), [(0, False), (0, True), (4, False)])
def test_one_tile_is_solved_and_exported_without_a_warning(tmp_path, gap, turned):
    sheet = photo_from_pixels(np.random.default_rng(0).integers(255, size=(32, 32, 3), dtype=np.uint8), "one.png")
    puzzle = solve_sheet(sheet, Hints(tile=32, gap=gap, turned=turned))
    export_json(puzzle, tmp_path / "one.json")
    export_image(puzzle, tmp_path / "one.png")
    assert [spot[:2] for spot in puzzle.board.spots.values()] == [(0, 0)]
