"""The box picture, given again among new photos. It would pass for a finished puzzle."""

import cv2
import numpy as np

from models.arrays import Array
from pipeline.identity.inventory import FALSE_PIECES
from pipeline.identity.removal import without_photo, without_pieces
from pipeline.images import decode
from pipeline.puzzle import Corners, Photo, Puzzle

THUMBNAIL_PX = 48
SAME_SHAPE = 0.02  # by which two copies' ratios of width to height may differ
SAME_COLOUR = 20  # levels, by which shrinking and compressing may change any pixel of a thumbnail


def without_picture(new: Puzzle, corners: Corners | None) -> Puzzle:
    """Without the photos that are copies of the picture, unless pieces lie round the `corners` of the lid in it."""
    picture = new.picture
    for index, photo in reversed(list(enumerate(new.photos))):
        if picture and _is_copy(photo, picture):
            pieces = [piece for piece in new.pieces if piece.photo == index]
            scale = picture.size[0] / photo.size[0]
            if sum(_is_beside(np.multiply(piece.center, scale), corners) for piece in pieces) <= FALSE_PIECES:
                new = without_photo(without_pieces(new, {piece.id for piece in pieces}), index)
    return new


def _is_copy(photo: Photo, picture: Photo) -> bool:
    """It may have been shrunk on its way from a phone, and the picture may have been flipped since."""
    if abs(photo.size[0] * picture.size[1] / (photo.size[1] * picture.size[0]) - 1) > SAME_SHAPE:
        return False
    seen, known = _thumbnail(photo), _thumbnail(picture)
    return any(np.abs(seen - each).max() <= SAME_COLOUR for each in (known, known[:, ::-1]))


def _thumbnail(photo: Photo) -> Array:
    pixels = decode(photo, longest=8 * THUMBNAIL_PX)
    return cv2.resize(pixels, (THUMBNAIL_PX, THUMBNAIL_PX), interpolation=cv2.INTER_AREA).astype(int)


def _is_beside(point: Array, corners: Corners | None) -> bool:
    return corners is None or cv2.pointPolygonTest(np.array(corners, np.float32), point.tolist(), False) < 0
