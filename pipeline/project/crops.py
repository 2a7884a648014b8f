"""A crop's colours are nearly always those of its photo, and then only its mask is stored."""

from collections.abc import Callable
from weakref import WeakKeyDictionary

import numpy as np

from models.arrays import Array, Pixels
from pipeline.core.table import Photo
from pipeline.images import with_alpha
from pipeline.piece import Piece

# Pieces never change, so each is compared with its photo once, and an autosave decodes nothing.
_compared: WeakKeyDictionary[Piece, tuple[bytes, bool]] = WeakKeyDictionary()


def stored_crop(piece: Piece, photo: Photo, pixels_of: Callable[[Photo], Pixels]) -> Array:
    known = _compared.get(piece)
    if known is None or known[0] is not photo.data:
        in_photo = _cut(pixels_of(photo), piece.origin, piece.crop)
        known = _compared[piece] = photo.data, np.array_equal(in_photo, piece.crop[..., :3])
    return piece.crop[..., 3] if known[1] else piece.crop


def whole_crop(stored: Array, pixels: Pixels, origin: tuple[int, int]) -> Pixels:
    return stored if stored.ndim == 3 else with_alpha(_cut(pixels, origin, stored), stored)


def remember(piece: Piece, photo: Photo, stored: Array) -> None:
    """How a piece that was just read had been stored."""
    _compared[piece] = photo.data, stored.ndim == 2


def _cut(pixels: Pixels, origin: tuple[int, int], like: Array) -> Pixels:
    x, y = origin
    height, width = like.shape[:2]
    return pixels[y : y + height, x : x + width]
