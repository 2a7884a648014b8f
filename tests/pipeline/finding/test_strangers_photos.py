"""Close-ups, grounds that pass for card, and pieces of any shape."""

import cv2
import numpy as np
import pytest

from models.scenes.artwork import inked
from models.scenes.camera import photograph
from models.scenes.cards import Finish
from models.scenes.chance import filled, turning
from models.scenes.cutouts import Cutout
from models.scenes.cuts import CutStyle, cut_puzzle
from models.scenes.free_cuts import FreeCut
from models.scenes.gloss import fill_mirror, shine_lamps
from models.scenes.grounds import felt, foam, wood
from models.scenes.table import Table
from pipeline import InputError
from tests.laying import PX, SIZE, Laying, found_in, rows_of


def close_up(seed, ground):
    """Of a cartoon piece, whose black lines could be the cuts of smaller ones."""
    rng = np.random.default_rng(seed)
    table, art = Table(rng, ground(rng, (960, 1200), 480), 480), inked(rng, [Laying().art], (1440, 1440), 480)
    piece = Cutout.of_cell(cut_puzzle(rng, 3, 3), (1, 1), art)
    table.lay_piece(piece, turning(rng.uniform(0, 360)), np.array([480, 600]), Finish())
    return photograph(rng, table.canvas, 0.3)


@pytest.mark.parametrize("ground", [wood, felt, foam])
@pytest.mark.parametrize("seed", range(3))
def test_a_close_up_is_one_piece_however_it_is_shrunk_and_compressed(seed, ground):
    photo = close_up(seed, ground)
    for zoom, quality in ((1, 95), (0.6, 60), (0.3, 75)):
        small = cv2.resize(photo, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        puzzle = found_in(cv2.imdecode(cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], 1))
        assert (len(puzzle.pieces), puzzle.groups, puzzle.unread) == (1, (), ())
        assert np.divide(puzzle.pieces[0].center, zoom) == pytest.approx((480, 600), abs=25)


@pytest.mark.parametrize("ground", [wood, felt, foam])
@pytest.mark.parametrize("seed", range(3))
def test_a_bare_table_is_no_heap_and_no_built_work(seed, ground):
    rng = np.random.default_rng(seed)
    with pytest.raises(InputError, match="No loose pieces were found"):
        found_in(photograph(rng, ground(rng, SIZE, PX), 0.3))


@pytest.mark.parametrize("seed", range(3))
def test_what_a_glossy_wall_and_table_reflect_is_no_piece(seed):
    laying = Laying(filled(SIZE, np.array([170, 165, 160])), seed)
    shine_lamps(laying.table)
    fill_mirror(laying.loose(rows_of(6, 3, corner=(150, 380))).table, 300)
    puzzle = laying.found()
    assert laying.all_and_only_in(puzzle)
    assert puzzle.groups == ()


@pytest.mark.parametrize("seed", range(3))
def test_plain_pieces_in_tidy_rows_are_no_reflections_where_a_shadow_falls(seed):
    laying = Laying(seed=seed)
    laying.loose(rows_of(7, 5), art=np.full_like(laying.art, 225)).table.canvas[:320] *= 0.5
    assert laying.all_and_only_in(laying.found())


def freely_cut(corners, sides, stretch, **options):
    laying, cut = Laying(**options), FreeCut(corners, sides, CutStyle(), 0.7, 0.07, 0.1, stretch)
    for place in rows_of(6, 4, pitch=2.4):
        middle = laying.rng.uniform(0.25, 0.75, 2) * laying.art.shape[1::-1]
        piece = Cutout(laying.art, *(points * PX + middle for points in cut.piece(laying.rng)))
        laying.table.lay_piece(piece, turning(laying.rng.uniform(0, 360)), place, Finish())
    return laying


def test_99_in_100_pieces_whose_sides_only_wave_are_found():
    counts = [len(freely_cut((4, 5, 6, 7), ["wave"], 1.3, seed=seed).found().pieces) for seed in range(5)]
    assert max(counts) == 24
    assert sum(counts) >= 0.99 * 5 * 24


def test_a_close_up_that_the_detector_gives_no_box_is_found_all_the_same(monkeypatch):
    monkeypatch.setattr("models.detector.network.LEAST_SCORE", 1)
    (piece,) = found_in(close_up(0, felt)).pieces
    assert piece.center == pytest.approx((480, 600), abs=25)


@pytest.mark.parametrize(
    ("corners", "sides", "stretch"),
    [
        ((6,), ["tab"], 1),
        ((3, 5, 6, 7), ["tab"], 1.3),
        ((4,), ["teeth"], 1),
        ((4,), ["tab"], 2.5),
    ],
    ids=["hexagons", "irregular", "saw teeth", "long"],
)
def test_a_piece_needs_no_four_corners(corners, sides, stretch):
    laying = freely_cut(corners, sides, stretch)
    puzzle = laying.found()
    assert (len(puzzle.pieces), puzzle.groups, puzzle.unread) == (24, (), ())
    errors = []
    for true in laying.table.pieces:
        found = min(puzzle.pieces, key=lambda piece: np.linalg.norm(piece.center - true.centre))
        area, true_area = (cv2.contourArea(each.outline.astype(np.float32)) for each in (found, true))
        errors.append(abs(area / true_area - 1))
    assert np.quantile(errors, 0.9) < 0.1


@pytest.mark.parametrize("seed", range(3))
def test_on_tartan_the_checks_are_no_pieces_and_built_work_is_whole(seed):
    rng = np.random.default_rng(seed)
    dyes = rng.uniform(30, 220, (3, 3)).astype(np.float32)
    across, down = (dyes[np.digitize(np.arange(length) % (1.6 * PX), (0.9 * PX, 1.4 * PX))] for length in SIZE)
    laying = Laying((across + down[:, None]) / 2, seed).loose(rows_of(3, 5))
    cells = [cell for cell in np.ndindex(6, 7) if cell not in {(2, 2), (2, 3), (3, 3), (4, 5)}]
    puzzle = laying.joined(cells, (540, 180)).found()
    assert laying.all_and_only_in(puzzle)
    assert len(cells) <= sum(group.count for group in puzzle.groups) <= 42  # only the picture shows small holes


@pytest.mark.parametrize("seed", range(4))
def test_no_member_of_a_small_patch_is_listed_as_loose(seed):
    laying = Laying(seed=seed).loose(rows_of(3, 4))
    laying.joined([(0, 0), (0, 1), (1, 1)], (560, 90)).joined([(3, 2), (3, 3), (3, 4), (4, 3)], (600, 250))
    puzzle = laying.found()
    assert laying.all_and_only_in(puzzle)
    assert sorted(group.count for group in puzzle.groups) == [3, 4]
