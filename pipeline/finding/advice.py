"""When a photo is worth taking again: its pieces are small, blurred or oblique, or some could not be read."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import cv2
import numpy as np

from pipeline.piece import Piece
from pipeline.puzzle import Photo

if TYPE_CHECKING:
    from pipeline.finding.table import Found

RETAKE = "Lay them apart and face up, and photograph them from above."
SMALLEST_PX = 36  # between a piece's corners
MOST_BLUR = 0.03  # the deviation of a Gaussian blur, as a share of a piece's size
STEEPEST = 52  # degrees between the camera's axis and the vertical
JUDGED, JUDGED_PX = 9, 96  # how many pieces are looked at for blur, and at what size
SECOND_BLUR = 2.0  # pixels at that size


def photo_advice(photo: Photo, pieces: Sequence[Piece]) -> list[str]:
    """Sentences for the user about one photo, given the pieces found in it. A good photo gets none."""
    if not pieces:
        return []
    advice = []
    if (size := np.median([piece.size for piece in pieces])) < SMALLEST_PX:
        advice.append(
            f"The pieces in {photo.name} are only {size:.0f} pixels wide. "
            "Use the full-size original, or move closer and take several photos."
        )
    elif blur(pieces) > MOST_BLUR:
        advice.append(f"{photo.name} is blurred. Take it again in more light, holding still, focused on a piece.")
    return advice


def card_notes(photo: Photo, found: "Found") -> list[str]:
    """Sentences about the card in one photo that gave no piece."""
    notes = []
    if not found.pieces:
        remedy = "Its pieces are joined already." if found.joined else "" if found.unread else RETAKE
        notes.append(f"No loose pieces were found in {photo.name}. {remedy}".strip())
    if found.degrees > STEEPEST:
        notes.append(
            f"{photo.name} was taken at a steep slant, so pieces may be missed or misread. "
            "Take it again from straight above."
        )
    elif found.unread:
        notes.append(heap_note(photo))
    if count := len(found.cut_off):
        some = "a piece, which is" if count == 1 else f"{count} pieces, which are"
        notes.append(f"The edge of {photo.name} cuts through {some} left out. Leave a margin round the pieces.")
    return notes


def heap_note(photo: Photo) -> str:
    heap = f"Some pieces in {photo.name} could not be read, as happens in a heap."
    return f"{heap} Spread these out and take the photo again."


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
