import cv2
import numpy as np
import pytest

from assets import SAMPLE_PICTURE
from models.card import Card
from models.scenes import CutStyle, Stock, cut_puzzle, random_scene, render_scene
from models.scenes.built import patch_cells, puzzle_cells
from models.scenes.free_cuts import FreeCut
from pipeline.images import load_pixels


@pytest.fixture(scope="module")
def picture():
    return load_pixels(SAMPLE_PICTURE, longest=300)


@pytest.mark.parametrize("seed", range(12))
def test_the_pieces_of_any_cut_cover_the_picture_once(seed):
    rng = np.random.default_rng(seed)
    aspect = rng.uniform(0.7, 1.4)
    cut = cut_puzzle(rng, 3, 4, aspect, CutStyle.random(rng))
    areas = [cv2.contourArea(cut.outline(*cell).astype(np.float32), oriented=True) for cell in np.ndindex(3, 4)]
    assert min(areas) > 0
    assert sum(areas) == pytest.approx(12 * aspect, rel=1e-4)


def test_a_seed_gives_one_scene(picture):
    first, again, other = (
        random_scene(np.random.default_rng(seed), Stock([picture]), (160, 128), 40, fill=1).photo for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_the_answers_put_each_piece_back_in_the_picture(picture):
    scene = render_scene(picture, (3, 3), 4, piece_px=100, harshness=0)
    assert sorted((piece.row, piece.col) for piece in scene.pieces) == list(np.ndindex(3, 3))
    for piece in scene.pieces:
        back = cv2.getRotationMatrix2D(piece.corners.mean(axis=0), -piece.rotation, 1)
        back[:, 2] += 19.5 - piece.corners.mean(axis=0)
        cell = picture[100 * piece.row + 30 :, 100 * piece.col + 30 :][:40, :40]
        assert np.median(np.abs(cv2.warpAffine(scene.photo, back, (40, 40)).astype(int) - cell)) < 8


def test_the_card_map_agrees_with_the_pieces_and_shows_every_kind(picture):
    kinds = set()
    for seed in range(40):
        scene = random_scene(np.random.default_rng(seed), Stock([picture]), (160, 128), 30, fill=1)
        kinds |= set(np.unique(scene.card).tolist())
        loose = np.isin(scene.card, (Card.LOOSE, Card.BACK))
        assert np.array_equal(loose, np.isin(scene.top, [piece.layer for piece in scene.pieces]))
        for piece in scene.pieces:
            assert (scene.card[scene.top == piece.layer] == (Card.BACK if piece.face_down else Card.LOOSE)).all()
            assert 0 <= scene.uncovered(piece) <= 1
    assert kinds == set(Card)


@pytest.mark.parametrize("cells", [patch_cells, puzzle_cells])
def test_no_piece_of_joined_work_lies_alone(cells):
    for seed in range(40):
        filled = cells(np.random.default_rng(seed), 5, 7)
        sizes = cv2.connectedComponentsWithStats(filled.astype(np.uint8), connectivity=4)[2][1:, cv2.CC_STAT_AREA]
        assert sizes.min() > 1


@pytest.mark.parametrize("seed", range(20))
def test_a_freely_cut_piece_is_of_about_unit_size_and_has_four_corners_or_none(seed):
    rng = np.random.default_rng(seed)
    outline, corners = FreeCut.random(rng).piece(rng)
    assert 0.3 < cv2.contourArea(outline.astype(np.float32), oriented=True) < 2
    assert len(corners) in (0, 4)
    assert all(np.linalg.norm(outline - corner, axis=1).min() < 1e-9 for corner in corners)
