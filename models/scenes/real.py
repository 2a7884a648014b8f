"""Photos of real pieces, with labels, as the stuff of scenes."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from models.arrays import Array, Pixels
from models.scenes.cutouts import Cutout


@dataclass(frozen=True, eq=False)
class RealPhoto:
    pixels: Pixels = field(repr=False)
    pieces: list[Cutout]  # whose art is `pixels`
    is_whole: bool  # there is no other card in it

    def at_size(self, piece_px: float) -> "RealPhoto":
        """Resized, so that its typical piece has that side."""
        zoom = piece_px / np.median([piece.side for piece in self.pieces])
        pixels = cv2.resize(self.pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        pose: Array = np.column_stack([np.eye(2) * zoom, np.full(2, (zoom - 1) / 2)])
        return RealPhoto(pixels, [piece.moved(pixels, pose) for piece in self.pieces], self.is_whole)
