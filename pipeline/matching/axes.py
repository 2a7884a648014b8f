"""How each photo shows a piece: its scale, which changes across a slanted photo, and its foreshortening.

A single piece is a poor ruler, since cuts are irregular, so both are fitted over all the pieces of a photo.
"""

from collections.abc import Sequence

import numpy as np

from models.arrays import Array
from pipeline.geometry.slant import Slant, slants_by_photo
from pipeline.piece import FLAT, Piece

CELL_PER_BODY = 1.01  # corners are rounded, so a body measures a little less than its cell
OWN_SIZE_WEIGHT = 0.3  # how far a piece's own size is believed over its photo's
FLAT_WEIGHT = 20  # of a flat side against a cut one, in a piece's tilt


def piece_axes(pieces: Sequence[Piece]) -> tuple[Array, Array]:
    """(pieces, 2, 2) maps from units, square to the piece, to photo pixels; and (pieces, 2) body sizes in units."""
    axes = np.zeros((len(pieces), 2, 2))
    bodies = np.zeros((len(pieces), 2))
    for chosen, slant in slants_by_photo(pieces):
        axes[chosen], bodies[chosen] = _photo_axes([pieces[i] for i in chosen.tolist()], slant)
    return axes, bodies


def _photo_axes(pieces: list[Piece], slant: Slant) -> tuple[Array, Array]:
    corners = slant.level(np.array([piece.corners for piece in pieces]) @ np.array([1, 1j]))
    chords = np.roll(corners, -1, axis=1) - corners
    lengths = np.abs(chords)
    bodies = np.maximum((lengths[:, :2] + lengths[:, 2:]) / 2, 0.01)
    scales = CELL_PER_BODY * np.exp(OWN_SIZE_WEIGHT * np.log(bodies).mean(axis=1).clip(-0.2, 0.2))
    weights = 1 + FLAT_WEIGHT * np.array([piece.kinds[:, FLAT] for piece in pieces])
    tilts = np.exp(1j * np.angle((weights * chords / 1j ** np.arange(4)).sum(axis=1)))
    centres = corners.mean(axis=1, keepdims=True)
    halves = (scales * tilts)[:, None] * np.array([0.5, 0.5j])
    axes = slant.in_photo(centres + halves) - slant.in_photo(centres - halves)
    return np.stack([axes.real, axes.imag], axis=1), CELL_PER_BODY * bodies / scales[:, None]
