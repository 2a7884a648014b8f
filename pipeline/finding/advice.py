"""When a photo is worth taking again: its pieces are small, blurred or oblique, or some could not be read."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import cv2
import numpy as np
from scipy.spatial import KDTree

from pipeline.core.table import Photo
from pipeline.finding.settings import FINDING
from pipeline.notes import Kind, Note
from pipeline.piece import Piece

if TYPE_CHECKING:
    from pipeline.finding.table import Found

JUDGED = 9  # pieces that are looked at for blur
JUDGED_PX = 96  # at this size
SECOND_BLUR = 2.0  # pixels at that size


def photo_advice(photo: Photo, pieces: Sequence[Piece]) -> list[Note]:
    """Given the pieces found in it. A good photo gets none."""
    if not pieces:
        return []
    if (size := np.median([piece.size for piece in pieces])) < FINDING.smallest_piece_px:
        return [Note.about(photo, Kind.SMALL_PIECES, pixels=round(size))]
    return [Note.about(photo, Kind.BLURRED)] if blur(pieces) > FINDING.most_blur else []


def card_notes(photo: Photo, found: "Found") -> list[Note]:
    """About the card in one photo that gave no piece."""
    notes = []
    if not found.pieces:
        kind = Kind.ONLY_JOINED if found.joined else Kind.ONLY_UNREAD if found.unread else Kind.NO_CARD
        notes.append(Note.about(photo, kind))
    if found.degrees > FINDING.steepest_degrees:
        notes.append(Note.about(photo, Kind.STEEP))
    elif found.unread:
        notes.append(Note.about(photo, Kind.HEAP, count=_pieces_round_unread(found)))
    if found.cut_off:
        notes.append(Note.about(photo, Kind.CUT_OFF, count=len(found.cut_off)))
    return notes


def blur(pieces: Sequence[Piece]) -> float:
    """How blurred the pieces' edges are, as a share of their size."""
    return float(np.median([_blur(piece) for piece in pieces[:: -(-len(pieces) // JUDGED)]]))


def _blur(piece: Piece) -> float:
    """A known second blur flattens a sharp edge much, and one that is already blurred little, whatever its contrast."""
    scale = JUDGED_PX / piece.size
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    pixels = cv2.resize(piece.crop, None, fx=scale, fy=scale, interpolation=method)[..., :3].astype(np.float32)
    slopes = []
    for image in (pixels, cv2.GaussianBlur(pixels, (0, 0), SECOND_BLUR)):
        squares = (cv2.Sobel(image, -1, 1, 0) ** 2 + cv2.Sobel(image, -1, 0, 1) ** 2) @ np.ones(3, np.float32)
        slopes.append(np.percentile(squares, 98) ** 0.5 + 1e-6)
    return SECOND_BLUR / max((slopes[0] / slopes[1]) ** 2 - 1, 0.01) ** 0.5 / JUDGED_PX


def _pieces_round_unread(found: "Found") -> int:
    """The top of a heap is read as pieces, and little of it may be left over. So those that touch the rest count."""
    unread = KDTree(np.vstack([region.outlines[0] for region in found.unread]))
    touching = sum(
        unread.query(each.outline)[0].min() < FINDING.thinnest_card * each.area**0.5 for each in found.pieces
    )
    return max(1, round(sum(region.pieces for region in found.unread))) + int(touching)
