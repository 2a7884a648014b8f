"""Pieces as the square pictures that the tile models take."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.ndimage import map_coordinates

from models.arrays import Array, Pixels, Points
from pipeline.geometry.warps import SQUARE
from pipeline.piece import FLAT, Piece
from pipeline.seams.settings import SEAMS

SIZE = 128  # pixels along a tile whose edges are sought
MARGIN = 8  # pixels round it
SHIFTS = np.arange(-4, 4.1, 0.25)  # pixels by which each end of a side may move inwards


def square_faces(pieces: Sequence[Piece], size: int, digital: bool) -> Array:
    """(pieces, size, size, 3), before any turn. The crop of a `digital` tile is the tile itself."""
    return np.stack([resized(piece.crop[..., :3], size) if digital else _flatten(piece, size) for piece in pieces])


def resized(tile: Pixels, size: int) -> Pixels:
    return cv2.resize(tile, (size, size), interpolation=cv2.INTER_AREA if len(tile) > size else cv2.INTER_CUBIC)


def _flatten(piece: Piece, size: int) -> Pixels:
    """The body between the corners. Blanks are painted over from the colours beside them."""
    full = 2 * max(size, round(piece.size))
    square = (SQUARE - SEAMS.tile_trim) / (1 - 2 * SEAMS.tile_trim) * full - 0.5
    if (piece.kinds.argmax(axis=1) == FLAT).all():
        return resized(_warped(piece.crop[..., :3], _true_corners(piece), square, full), size)
    crop = piece.crop.copy()
    rim = 2 * round(SEAMS.painted_rim * piece.size) + 1
    crop[..., 3] = cv2.erode(crop[..., 3], np.ones((rim, rim), np.uint8))
    face = resized(_warped(crop, piece.corners - piece.origin, square, full), size)
    return cv2.inpaint(face[..., :3].copy(), (face[..., 3] < 230).astype(np.uint8), 2, cv2.INPAINT_NS)


def _true_corners(piece: Piece) -> Points:
    """In the crop, with each side on the straight line where the colour changes most.

    An outline is a pixel or two out, and across that a fine print no longer meets its mate.
    """
    corners = piece.corners - piece.origin
    square = SQUARE * SIZE + MARGIN - 0.5
    smooth = cv2.GaussianBlur(piece.crop[..., :3], (0, 0), piece.size / (2 * SIZE))
    face = _warped(smooth, corners, square, SIZE + 2 * MARGIN).astype(np.float32)
    along = np.linspace(0.06, 0.94, 56)
    lines = SHIFTS[:, None, None] * (1 - along) + SHIFTS[:, None] * along
    where = np.broadcast_arrays(lines + MARGIN - 1.5, along * SIZE + MARGIN - 0.5)
    moved = square.copy()
    for side, inward in enumerate([(0, 1), (-1, 0), (0, -1), (1, 0)]):
        strip = np.rot90(face, side)[: 2 * MARGIN]
        # The root favours a change all along the line over a few strong ones, which are print.
        changes = map_coordinates(np.sqrt(np.linalg.norm(strip[2:] - strip[:-2], axis=2)), where, order=1).mean(axis=2)
        ends = np.unravel_index((changes - 1e-3 * np.abs(lines).mean(axis=2)).argmax(), changes.shape)
        moved[[side, (side + 1) % 4]] += np.outer(SHIFTS[list(ends)], inward)
    return cv2.perspectiveTransform(moved[None], _warp(square, corners))[0]


def _warped(pixels: Pixels, corners: Points, square: Points, size: int) -> Pixels:
    warp = _warp(corners, square)
    return cv2.warpPerspective(pixels, warp, (size, size), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)


def _warp(corners: Points, onto: Points) -> Array:
    return cv2.getPerspectiveTransform(corners.astype(np.float32), onto.astype(np.float32))
