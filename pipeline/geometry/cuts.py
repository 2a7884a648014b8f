"""Whether pieces were cut in rows and columns."""

from collections.abc import Sequence

import numpy as np

from pipeline.geometry.shape import FLAT_LIMIT
from pipeline.piece import Piece

FEWEST = 6  # pieces that can show their cut
SMALLEST_PX = 45  # below which a tab is traced too roughly to say where it lies
OFF_MIDDLE = 0.17  # of a side's length: a grid's tabs lie nearer the middle
IRREGULAR_SHARE = 0.3  # of the pieces. It is 0.25 at most for the usual grid cuts, and 0.43 for one in rings.
CORNERLESS_SHARE = 0.85  # of a piece that its four best corners span. Tabs and blanks even out, so a grid's is near 1.


def may_be_free(pieces: Sequence[Piece]) -> bool:
    """Many have a side that bulges most away from its middle. Whether they make a grid, only their joins can say."""
    if len(pieces) < FEWEST or np.median([piece.size for piece in pieces]) < SMALLEST_PX:
        return False
    sides = np.array([piece.sides for piece in pieces]) @ np.array([1, 1j])
    along = (sides - sides[..., :1]) / (sides[..., -1:] - sides[..., :1])
    furthest = np.take_along_axis(along, np.abs(along.imag).argmax(axis=2, keepdims=True), axis=2)[..., 0]
    is_irregular = (np.abs(furthest.imag) > FLAT_LIMIT) & (np.abs(furthest.real - 0.5) > OFF_MIDDLE)
    return bool(is_irregular.any(axis=1).mean() > IRREGULAR_SHARE)


def are_cornerless(pieces: Sequence[Piece]) -> bool:
    corners = np.array([piece.corners for piece in pieces]) @ np.array([1, 1j])
    spans = (corners.conj() * np.roll(corners, -1, axis=1)).imag.sum(axis=1) / 2
    return bool(np.median(spans / [piece.face[1] for piece in pieces]) < CORNERLESS_SHARE)
