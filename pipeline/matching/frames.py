"""How each photo shows a piece: its scale, which changes across a slanted photo, and its foreshortening.

A single piece is a poor ruler, since cuts are irregular, so both are fitted over all the pieces of a photo.
"""

from collections.abc import Sequence

import numpy as np

from models.arrays import Array
from pipeline.piece import FLAT, Piece
from pipeline.slant import foreshortening

WORN = 1.01  # corners are rounded, so a body measures a little less than its cell
OWN_SIZE = 0.3  # how far a piece's own size is believed over its photo's
SLOPE_DOUBT = 0.1  # keeps a few pieces from implying that the scale changes


def piece_frames(pieces: Sequence[Piece]) -> tuple[Array, Array]:
    """(pieces, 2, 2) maps from units, square to the piece, to photo pixels; and (pieces, 2) body sizes in units."""
    frames, bodies = np.zeros((len(pieces), 2, 2)), np.zeros((len(pieces), 2))
    photos = np.array([piece.photo for piece in pieces])
    for photo in np.unique(photos):
        chosen = np.flatnonzero(photos == photo)
        frames[chosen], bodies[chosen] = _photo_frames([pieces[i] for i in chosen.tolist()])
    return frames, bodies


def _photo_frames(pieces: list[Piece]) -> tuple[Array, Array]:
    corners = np.array([piece.corners for piece in pieces], float)
    chords = (np.roll(corners, -1, axis=1) - corners) @ np.array([1, 1j])
    slant = foreshortening(pieces)
    chords = chords - slant * chords.conj()
    lengths = np.abs(chords)
    bodies = np.maximum((lengths[:, :2] + lengths[:, 2:]) / 2, 1)
    scales = _scales(corners.mean(axis=1), np.log(bodies).mean(axis=1))
    weights = 1 + 20 * np.array([piece.kinds[:, FLAT] for piece in pieces])
    tilts = np.exp(1j * np.angle((weights * chords / 1j ** np.arange(4)).sum(axis=1)))
    axes = (scales * tilts)[:, None] * np.array([1, 1j])
    axes = (axes + slant * axes.conj()) / (1 - abs(slant) ** 2)
    return np.stack([axes.real, axes.imag], axis=1), WORN * bodies / scales[:, None]


def _scales(centres: Array, log_sizes: Array) -> Array:
    typical = np.median(log_sizes)
    offsets = (centres - centres.mean(axis=0)) / (10 * np.exp(typical))
    design = np.column_stack([np.ones(len(centres)), offsets])
    ridge = np.diag([1e-6, SLOPE_DOUBT, SLOPE_DOUBT])
    fitted = typical + design @ np.linalg.solve(
        design.T @ design + ridge, design.T @ np.clip(log_sizes - typical, -0.3, 0.3)
    )
    return WORN * np.exp(fitted + OWN_SIZE * np.clip(log_sizes - fitted, -0.2, 0.2))
