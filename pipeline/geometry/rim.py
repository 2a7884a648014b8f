"""What lies near a piece's outline."""

from collections.abc import Sequence

import cv2
import numpy as np

from models.arrays import Array, Pixels
from pipeline.geometry.outlines import mapped, normals_of
from pipeline.geometry.settings import CONTACT
from pipeline.piece import SIDE_POINTS, Piece


def rim_places(pieces: Sequence[Piece], insets: Array) -> Array:
    """(pieces, 4, SIDE_POINTS, insets, 2) points of each crop, at each inset from the outline, in piece sizes."""
    sides = np.array([piece.sides - piece.origin for piece in pieces]) @ np.array([1, 1j])
    along = np.gradient(sides, axis=2)
    # Near a corner the normal runs along the next side's cut, so there the samples lean towards the middle.
    from_end = np.linspace(0, 1, SIDE_POINTS)
    lean = np.maximum(1 - 12 * from_end, 0) - np.maximum(12 * from_end - 11, 0)
    inward = along / (np.abs(along) + 1e-9) * (1j + lean) * np.array([piece.size for piece in pieces])[:, None, None]
    places = sides[..., None] + inward[..., None] * insets
    return np.stack([places.real, places.imag], axis=-1, dtype=np.float32)


def colours_at(crop: Pixels, places: Array) -> Pixels:
    """(..., 3) RGB at the (..., 2) places of one piece."""
    x, y = np.ascontiguousarray(places.reshape(1, -1, 2).transpose(2, 0, 1))
    colours = cv2.remap(crop, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return colours[..., :3].reshape(*places.shape[:-1], 3)


def signed_depth(inside: Array) -> Array:
    """Each pixel's distance from the edge of a boolean mask: positive inside, negative outside."""
    within, without = (cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 5) for mask in (inside, ~inside))
    furthest = sum(inside.shape)  # where there is no edge
    depth = within - without + 0.5 - inside
    return depth.clip(-furthest, furthest, out=depth)


def rim_colours(piece: Piece, level: Array, outline: Array) -> Array:
    """(points, 3): Lab, just inside a levelled outline."""
    inside = outline[:, None] - normals_of(outline)[:, None] * CONTACT.colour_insets
    places = mapped(np.linalg.inv(level), inside) + piece.face[0] - complex(*piece.origin)
    rgb = colours_at(piece.crop, np.stack([places.real, places.imag], axis=-1, dtype=np.float32))
    lab = cv2.cvtColor(rgb.astype(np.float32) / 255, cv2.COLOR_RGB2Lab).mean(axis=1)
    smooth = (np.roll(lab, 1, axis=0) + 2 * lab + np.roll(lab, -1, axis=0)) / 4
    return smooth * np.array([CONTACT.lightness_weight, 1, 1], np.float32)
