"""Photos taken from a chair."""

import cv2
import numpy as np
import pytest

from pipeline.core.lattice import warped
from tests.laying import GREEN, PX, SIZE, Laying, found_in, rows_of


def from_a_chair(photo, degrees, side=0):
    """The photo as a camera tilted from one of its four sides would see it, and the warp to that."""
    tilt, turn = np.radians(degrees), np.linalg.matrix_power([[0, -1, 0], [1, 0, 0], [0, 0, 1]], side)
    camera = np.array([[1.5, 0, 0], [0, 1.5 * np.cos(tilt), 0], [0, -np.sin(tilt) / max(SIZE), 1]])
    warp = turn.T @ camera @ turn @ np.array([[1, 0, -SIZE[0] / 2], [0, 1, -SIZE[1] / 2], [0, 0, 1]])
    frame = warped(warp, np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * SIZE)
    warp = np.vstack([np.column_stack([np.eye(2), -frame.min(axis=0)]), (0, 0, 1)]) @ warp
    return cv2.warpPerspective(photo, warp, np.ptp(frame, axis=0).astype(int), borderValue=GREEN.tolist()), warp


@pytest.mark.parametrize("side", range(4))
def test_every_piece_is_found_in_the_photos_own_pixels_at_a_slant(side):
    laying = Laying().loose(rows_of(7, 5))
    photo, warp = from_a_chair(laying.photo(), 45, side)
    puzzle = found_in(photo)
    assert (len(puzzle.pieces), puzzle.groups, puzzle.notes) == (35, (), ())
    found = warped(np.linalg.inv(warp), np.concatenate([piece.corners for piece in puzzle.pieces]))
    true = np.concatenate([piece.corners for piece in laying.table.pieces])
    assert np.quantile(np.linalg.norm(true[:, None] - found, axis=2).min(axis=1), 0.95) < 0.07 * PX


def test_built_work_is_counted_at_a_slant():
    photo, warp = from_a_chair(Laying().joined(np.ndindex(5, 6), (560, 200)).loose(rows_of(3, 4)).photo(), 45)
    (group,) = found_in(photo).groups
    assert group.count == 30
    assert warped(np.linalg.inv(warp), np.array(group.center)) == pytest.approx((770, 375), abs=PX / 3)


def test_a_steeper_slant_is_named_as_the_cause():
    (note,) = found_in(from_a_chair(Laying().loose(rows_of(7, 5)).photo(), 66)[0]).notes
    assert note.startswith("table.png was taken at a steep slant")
