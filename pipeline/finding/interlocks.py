"""Pieces that were read one by one, though they are joined."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from models.arrays import Pixels, Points
from pipeline.finding.outlines import Traced
from pipeline.piece import TAB, Piece

SAME_CORNER = 0.12  # piece sides


def interlocked(pieces: Sequence[Traced], photo: Pixels, piece_px: float) -> list[Traced]:
    """Loose pieces can meet at both ends of a side only if neither has a tab there."""
    if len(pieces) < 2:
        return []
    corners, shared = np.concatenate([piece.corners for piece in pieces]), dict[tuple[int, int], list[int]]()
    for first, second in KDTree(corners).query_pairs(SAME_CORNER * piece_px):
        shared.setdefault((first // 4, second // 4), []).append(first)
    joined: set[int] = set()
    for pair, ends in shared.items():
        if len(ends) == 2 and pair[0] != pair[1]:
            both = [pieces[index].as_piece(photo, 0, 0) for index in pair]
            kinds = {int(p.kinds[_side_at(p, corners[ends].mean(axis=0))].argmax()) for p in both}
            joined.update(pair if TAB in kinds else ())
    return [pieces[index] for index in sorted(joined)]


def _side_at(piece: Piece, middle: Points) -> int:
    return int(np.linalg.norm((piece.sides[:, 0] + piece.sides[:, -1]) / 2 - middle, axis=1).argmin())
