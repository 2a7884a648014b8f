"""A frame of single pieces is not rigid."""

import cv2
import numpy as np
import pytest

from assets import SAMPLE_PICTURE
from models.scenes.progress import render_progress
from pipeline import Grid, Hints, Puzzle, add_photos, solve_puzzle
from pipeline.core.lattice import warped
from pipeline.images import load_pixels, photo_from_pixels

GRID = Grid(10, 14)
THREE_SIDES = [(row, col) for row, col in np.ndindex(GRID) if row in (0, 9) or col == 0]


def with_bottom_bent(progress, cells):
    """The photo, with the far end of the bottom row pushed outwards by so many cells."""
    photo = np.pad(progress.scene.photo, ((0, 150), (0, 150), (0, 0)), mode="edge")
    (to_photo,) = progress.to_photo
    points = warped(np.linalg.inv(to_photo), np.dstack(np.indices(photo.shape[:2])[::-1]))
    along, down = np.moveaxis(points, -1, 0)
    points[..., 1] -= cells * (along.clip(0, GRID.cols + 1) / GRID.cols) ** 2 * ((down - 3) / 4).clip(0, 1)
    source = warped(to_photo, points).astype(np.float32)
    return cv2.remap(photo, source, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


@pytest.mark.parametrize("cells", [1.2, 2])
def test_a_bent_frame_fills_its_own_cells_to_the_far_end(cells):
    picture = cv2.resize(load_pixels(SAMPLE_PICTURE), (1400, 1000))
    loose = [cell for cell in np.ndindex(GRID) if cell not in THREE_SIDES][::9]
    photo = with_bottom_bent(render_progress(picture, GRID, 0, (THREE_SIDES,), loose, piece_px=60), cells)
    given = Puzzle(picture=photo_from_pixels(picture, "picture.png"), hints=Hints(piece_count=140))
    solved = solve_puzzle(add_photos(given, [photo_from_pixels(photo, "table.png")]))
    assert solved.constraints.filled == set(THREE_SIDES)
