from dataclasses import replace

import cv2
import numpy as np
import pytest

from pipeline.core.lattice import warped
from pipeline.geometry.slant import Slant, fit_slant, levelled_sides


@pytest.fixture(scope="module")
def puzzle(make_true_puzzle):
    return make_true_puzzle((5, 6), seed=2)


def photographed(pieces, degrees, bearing):
    """The outlines as a phone sees them, leaning by `degrees` about a line on the table at `bearing`."""
    centres = np.array([piece.center for piece in pieces])
    middle = centres.mean(axis=0)
    distance = 2 * np.linalg.norm(centres - middle, axis=1).max()
    lean = np.radians(degrees) * np.array([np.cos(np.radians(bearing)), np.sin(np.radians(bearing)), 0])
    axes = cv2.Rodrigues(lean)[0][:, :2]
    seen = [(piece.sides - middle) @ axes.T + (0, 0, distance) for piece in pieces]
    return [replace(p, sides=distance * s[..., :2] / s[..., 2:] + middle) for p, s in zip(pieces, seen, strict=True)]


def side_lengths(sides):
    return np.abs(sides[:, :, -1] - sides[:, :, 0])


@pytest.mark.parametrize("seed", range(5))
def test_levelling_can_be_undone(seed):
    lean, squash, *points = np.random.default_rng(seed).uniform(-1, 1, (20, 2)) @ np.array([1, 1j])
    slant, points = Slant(500 + 400j, 300, 0.3 * lean, 0.1 * squash, 0.2), 500 + 400j + 300 * np.array(points)
    assert np.allclose(slant.in_photo(slant.level(points)), points)


@pytest.mark.parametrize(("degrees", "bearing"), [(20, 0), (35, 0), (35, 60), (45, 200)])
def test_a_slanted_photo_gives_the_outlines_of_a_level_one(puzzle, degrees, bearing):
    pieces = photographed(puzzle.pieces, degrees, bearing)
    assert fit_slant(pieces).degrees == pytest.approx(degrees, abs=6)
    ratios = side_lengths(levelled_sides(pieces)) / side_lengths(levelled_sides(puzzle.pieces))
    assert np.abs(ratios - 1).mean() < 0.015


def test_each_photo_has_its_own_slant_and_scale(puzzle):
    far = [replace(p, photo=1, sides=p.sides / 2) for p in photographed(puzzle.pieces, 35, 90)]
    first, second = np.split(side_lengths(levelled_sides([*puzzle.pieces, *far])), 2)
    assert np.abs(second / first - 1).mean() < 0.015


def test_one_piece_shows_no_slant(puzzle):
    assert fit_slant(puzzle.pieces[:1]).degrees < 15


@pytest.mark.parametrize("seed", range(5))
def test_the_homography_levels_as_the_slant_does(seed):
    rng = np.random.default_rng(seed)
    lean, squash = rng.normal(0, 0.1, 4).view(complex)
    slant, points = Slant(400 + 300j, 350, lean, squash, 0.2), rng.uniform(100, 600, (20, 2))
    assert warped(slant.homography, points) @ (1, 1j) == pytest.approx(slant.level(points @ (1, 1j)))


def test_a_table_seen_from_sixty_degrees_looks_half_as_high():
    slant = Slant(0j, 100, squash=1 / 3, size=0.5)
    (size,), (flattening,) = slant.looks(np.array([0j]))
    assert (slant.degrees, flattening, size) == pytest.approx((60, np.log(2), 50 / (8 / 9) ** 0.5))
