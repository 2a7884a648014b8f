import cv2
import numpy as np
import pytest

from pipeline.board import Board, Grid, Spot
from pipeline.core.grid_layout import GridLayout
from pipeline.seams.tiles.gradient import gradient_seams


@pytest.mark.parametrize("upright", [True, False])
def test_true_mates_rank_first(upright):
    rng = np.random.default_rng(0)
    picture = cv2.resize(rng.integers(0, 256, (12, 16, 3), np.uint8), (80, 60), interpolation=cv2.INTER_CUBIC)
    spots = [Spot(*cell, 0 if upright else int(rng.integers(4))) for cell in np.ndindex(3, 4)]
    tiles = np.stack([np.rot90(picture[20 * s.row :, 20 * s.col :][:20, :20], s.turn) for s in spots])
    seams = gradient_seams(tiles, upright).by_piece()
    a, side_a, b, side_b = GridLayout(Board(Grid(3, 4), dict(enumerate(spots)))).seams.T
    assert np.array_equal(seams[a, side_a].reshape(len(a), -1).argmax(axis=1), 4 * b + side_b)
    assert seams[a, side_a, b, side_b].min() > 1
    assert np.allclose(seams, seams.transpose(2, 3, 0, 1))


@pytest.mark.parametrize(("count", "size"), [(1, 8), (2, 2), (9, 8)])
def test_blank_tiles_say_little(count, size):
    seams = gradient_seams(np.full((count, size, size, 3), 255, np.uint8), upright=False).dense()
    assert np.isfinite(seams).all()
    assert seams.max() < 1
