"""From an outline and its corners to a piece: four sides, the kind of each, and the crop."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from scipy.special import logit, softmax

from models.arrays import Array, Pixels, Points
from pipeline.images import with_alpha
from pipeline.piece import FLAT, SIDE_POINTS, Piece

CROP_MARGIN = 0.04  # of the piece's extent
FLAT_LIMIT = 0.075  # how far a side may stray from its chord, per chord length, and still be flat
ARC_DOUBT = 0.01  # likewise, added for a side that is flat only as an arc
MISREAD = 0.002  # the chance that a side that looks certain is of another kind


def make_piece(photo: Pixels, outline: Points, corners: Points, piece_id: int, photo_index: int) -> Piece:
    """`outline` is a closed polygon in either direction; `corners` lie on or near it, in any order."""
    sides = _split(resample(np.vstack([outline, outline[:1]]), 1025)[:-1], corners)
    crop, origin = _cut_out(photo, outline)
    return Piece(piece_id, photo_index, sides, side_kinds(sides), crop, origin)


def with_corners(piece: Piece, corners: Points) -> Piece:
    """The same outline, cut into sides at the points nearest to these."""
    sides = _split(resample(np.vstack([piece.outline, piece.outline[:1]]), 1025)[:-1], corners)
    return replace(piece, sides=sides, kinds=side_kinds(sides))


def resample(line: Points, count: int) -> Points:
    """`count` points in even steps from the line's first point to its last."""
    points = np.ascontiguousarray(line, float).view(complex)[:, 0]
    along = np.zeros(len(points))
    along[1:] = np.abs(points[1:] - points[:-1]).cumsum()
    return np.interp(np.arange(count) * (along[-1] / (count - 1)), along, points)[:, None].view(float)


def side_kinds(sides: Array) -> Array:
    """(4, 3) chances of flat, tab and blank, from how far each side reaches out and in."""
    line = sides @ np.array([1, 1j])
    outward = -((line - line[:, :1]) / (line[:, -1:] - line[:, :1])).imag
    # A tab can rise from a hollow side and a blank sink into a bulging one, so the middle decides.
    middle = outward[:, SIDE_POINTS // 4 : -SIDE_POINTS // 4]
    reach = np.abs(outward).max(axis=1)
    lean = middle.max(axis=1) + middle.min(axis=1)
    # The edge of a round puzzle is an arc, with no neck.
    along = ((line - line[:, :1]) / (line[:, -1:] - line[:, :1])).real
    arc = along * (1 - along)
    off_arc = np.abs(outward - arc * ((outward * arc).sum(axis=1) / ((arc * arc).sum(axis=1) + 1e-9))[:, None])
    reach = np.minimum(reach, off_arc.max(axis=1) + ARC_DOUBT)
    flat = np.clip(70 * (FLAT_LIMIT - reach), -7, 7)
    tab = np.clip(30 * lean, -7, 7)
    return softmax(np.stack([flat, np.minimum(tab, 0), np.minimum(-tab, 0)], axis=1), axis=1).astype(np.float32)


def flat_evidence(pieces: Sequence[Piece]) -> Array:
    """(pieces, 4) log-odds that each side lies on the frame."""
    chances = np.array([piece.kinds[:, FLAT] for piece in pieces], np.float32).reshape(-1, 4)
    return logit(chances.clip(MISREAD, 1 - MISREAD))


def are_tiles(pieces: Sequence[Piece]) -> bool:
    """Interlocking puzzles have at most half their sides flat, and that only at two by two."""
    return bool(np.mean([piece.kinds[:, FLAT] for piece in pieces]) > 0.7)


def _split(ring: Points, corners: Points) -> Array:
    if cv2.contourArea(ring.astype(np.float32), oriented=True) < 0:
        ring = ring[::-1]
    cuts = np.sort(np.abs(ring @ (1, 1j) - corners[:, None] @ (1, 1j)).argmin(axis=1))
    ends = np.append(cuts[1:], cuts[0] + len(ring))
    twice = np.vstack([ring, ring])
    sides = np.stack([resample(twice[a : max(b, a + 1) + 1], SIDE_POINTS) for a, b in zip(cuts, ends, strict=True)])
    chords = sides[:, -1] - sides[:, 0]
    top = int(np.argmax(chords[:, 0] / np.linalg.norm(chords, axis=1)))
    return np.roll(sides, -top, axis=0).astype(np.float32)


def _cut_out(photo: Pixels, outline: Points) -> tuple[Pixels, tuple[int, int]]:
    margin = 2 + CROP_MARGIN * np.ptp(outline, axis=0).max()
    x0, y0 = (max(0, int(v - margin)) for v in outline.min(axis=0))
    x1, y1 = (int(v + margin) + 1 for v in outline.max(axis=0))
    pixels = photo[y0:y1, x0:x1, :3]
    alpha = np.zeros(pixels.shape[:2], np.uint8)
    cv2.fillPoly(alpha, [np.round((outline - (x0, y0)) * 16).astype(np.int32)], 255, cv2.LINE_AA, shift=4)
    return with_alpha(pixels, alpha), (x0, y0)
