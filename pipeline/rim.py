"""What lies near a piece's outline."""

import cv2
import numpy as np

from models.arrays import Array
from pipeline.piece import Piece


def inward_normals(sides: Array) -> Array:
    """Unit vectors into the piece at every point of (..., points, 2) clockwise sides."""
    along = np.gradient(sides, axis=-2)
    return along[..., ::-1] * (-1, 1) / (np.linalg.norm(along, axis=-1, keepdims=True) + 1e-9)


def rim_colours(piece: Piece, insets: Array) -> Array:
    """(insets, 4, SIDE_POINTS, 3) RGB, at each inset from the outline, in piece sizes."""
    # Near a corner the normal runs along the next side's cut, so there the samples lean towards the middle.
    along = np.gradient(piece.sides, axis=1)
    from_end = np.linspace(0, 1, piece.sides.shape[1])[:, None]
    lean = np.maximum(1 - 12 * from_end, 0) - np.maximum(12 * from_end - 11, 0)
    inward = inward_normals(piece.sides) + lean * along / (np.linalg.norm(along, axis=2, keepdims=True) + 1e-9)
    points = piece.sides - piece.origin + np.multiply.outer(insets * piece.size, inward)
    places = points.reshape(len(insets), -1, 2).astype(np.float32)
    colours = cv2.remap(piece.crop, places[..., 0], places[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return colours[..., :3].reshape(*points.shape[:3], 3)


def signed_depth(inside: Array) -> Array:
    """Each pixel's distance from the edge of a boolean mask: positive inside, negative outside."""
    within, without = (cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 5) for mask in (inside, ~inside))
    return np.where(inside, within - 0.5, 0.5 - without)
