"""Outlines with no corners, at one scale and as seen from straight above. A point is a complex number."""

from collections.abc import Sequence

import numpy as np

from models.arrays import Array
from pipeline.core.free_cut import RIM_POINTS
from pipeline.piece import Piece

SIZE_SPREAD = 0.12  # within a cut, of the logarithm of a piece's size
LEAN_SPREAD = 0.06  # of the same, from the middle of a photo to its edge
OBLONG_SPREAD = 0.12  # within a cut, of how far a piece is from being round
SQUASH_SPREAD = 0.015  # the same, as a photo adds it: finding has undone a steep slant only for tracing


def levels_of(pieces: Sequence[Piece]) -> Array:
    """(pieces, 2, 2) maps from a photo's pixels to units, in which the mean piece of each photo has an area of 1."""
    photos = np.array([piece.photo for piece in pieces])
    levels = np.zeros((len(pieces), 2, 2))
    for photo in np.unique(photos):
        chosen = np.flatnonzero(photos == photo)
        levels[chosen] = _photo_levels([pieces[index] for index in chosen.tolist()])
    return levels


def levelled_outlines(pieces: Sequence[Piece], levels: Array) -> Array:
    """(pieces, RIM_POINTS), each about its centroid."""
    return np.array([even_ring(mapped(level, _ring(piece))) for piece, level in zip(pieces, levels, strict=True)])


def mapped(linear: Array, points: Array) -> Array:
    """By a (2, 2) matrix."""
    return complex(*linear[:, 0]) * points.real + complex(*linear[:, 1]) * points.imag


def factors_of(maps: Array) -> Array:
    """The turn and the scale that are nearest to each linear or affine map, as a complex number."""
    return (maps[..., 0, 0] + maps[..., 1, 1] + 1j * (maps[..., 1, 0] - maps[..., 0, 1])) / 2


def matrices_of(factors: Array) -> Array:
    """(..., 2, 2): the inverse of `factors_of`."""
    return np.stack([factors.real, -factors.imag, factors.imag, factors.real], axis=-1).reshape(*factors.shape, 2, 2)


def even_ring(ring: Array, count: int = RIM_POINTS) -> Array:
    closed = np.append(ring, ring[0])
    along = np.concatenate([[0], np.abs(np.diff(closed)).cumsum()])
    return np.interp(np.linspace(0, along[-1], count, endpoint=False), along, closed).astype(np.complex64)


def normals_of(outlines: Array) -> Array:
    """Unit vectors that point out of clockwise rings."""
    along = np.roll(outlines, -2, axis=-1) - np.roll(outlines, 2, axis=-1)
    return -1j * along / (np.abs(along) + 1e-9)


def _ring(piece: Piece) -> Array:
    return piece.outline @ np.array([1, 1j]) - piece.face[0]


def _photo_levels(pieces: list[Piece]) -> Array:
    """Sizes change across a slanted photo. And pieces lie every way round, so on average they are round."""
    centres = np.array([piece.face[0] for piece in pieces])
    areas = np.array([piece.face[1] for piece in pieces])
    offsets = centres - centres.mean()
    offsets /= max(np.abs(offsets).max(), 3 * np.median(areas) ** 0.5)
    design = np.column_stack([offsets.real, offsets.imag])
    sizes = np.log(areas) / 2
    lean = np.linalg.solve(design.T @ design + (SIZE_SPREAD / LEAN_SPREAD) ** 2 * np.eye(2), design.T @ sizes)
    nearness = np.exp(design @ lean)
    scales = 1 / (nearness * np.mean(areas / nearness**2) ** 0.5)

    oblongs = np.array([np.mean(ring**2) / np.mean(np.abs(ring) ** 2) / 2 for ring in map(_ring, pieces)])
    squash = oblongs.sum() / (len(pieces) + (OBLONG_SPREAD / SQUASH_SPREAD) ** 2)
    undone = np.array([[1 - squash.real, -squash.imag], [-squash.imag, 1 + squash.real]])
    return scales[:, None, None] * undone
