"""How each photo shows a piece: its scale, which changes across a slanted photo, and its foreshortening.

A single piece is a poor ruler, since cuts are irregular, so both are fitted over all the pieces of a photo.
"""

from collections.abc import Sequence

import numpy as np

from models.arrays import Array
from pipeline.piece import FLAT, Piece

WORN = 1.01  # corners are rounded, so a body measures a little less than its cell
OWN_SIZE = 0.3  # how far a piece's own size is believed over its photo's
SLANT_DOUBT, SLOPE_DOUBT = 0.6, 0.1  # ridge terms that keep a few pieces from implying a slant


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
    slant = _slant(chords[:, 0] - chords[:, 2], chords[:, 1] - chords[:, 3])
    chords = chords - slant * chords.conj()
    lengths = np.abs(chords)
    bodies = np.maximum((lengths[:, :2] + lengths[:, 2:]) / 2, 1)
    scales = _scales(corners.mean(axis=1), np.log(bodies).mean(axis=1))
    weights = 1 + 20 * np.array([piece.kinds[:, FLAT] for piece in pieces])
    tilts = np.exp(1j * np.angle((weights * chords / 1j ** np.arange(4)).sum(axis=1)))
    axes = (scales * tilts)[:, None] * np.array([1, 1j])
    axes = (axes + slant * axes.conj()) / (1 - abs(slant) ** 2)
    return np.stack([axes.real, axes.imag], axis=1), WORN * bodies / scales[:, None]


def _slant(across: Array, down: Array) -> complex:
    """The s for which z - s * conj(z) makes the pieces' corners most nearly right angles."""
    norms = np.abs(across * down) + 1e-9
    askew, response = (across * down.conj()).real / norms, 2 * across * down / norms
    design = np.column_stack([response.real, response.imag])
    weights = np.where(np.abs(askew) < 0.6, 1.0, 0.0)[:, None]
    x, y = np.linalg.solve(
        design.T @ (weights * design) + 10 * SLANT_DOUBT * np.eye(2), design.T @ (weights[:, 0] * askew)
    )
    return complex(x, y)


def _scales(centres: Array, log_sizes: Array) -> Array:
    typical = np.median(log_sizes)
    offsets = (centres - centres.mean(axis=0)) / (10 * np.exp(typical))
    design = np.column_stack([np.ones(len(centres)), offsets])
    ridge = np.diag([1e-6, SLOPE_DOUBT, SLOPE_DOUBT])
    fitted = typical + design @ np.linalg.solve(
        design.T @ design + ridge, design.T @ np.clip(log_sizes - typical, -0.3, 0.3)
    )
    return WORN * np.exp(fitted + OWN_SIZE * np.clip(log_sizes - fitted, -0.2, 0.2))
