"""The box picture, flattened to the scale and colour space of the pieces' patches."""

from functools import cached_property, lru_cache

import cv2
import numpy as np

from models.arrays import Array, Pixels
from pipeline.core.table import Photo
from pipeline.geometry.warps import SQUARE
from pipeline.hints import Corners
from pipeline.images import decode
from pipeline.matching.frame import Frame
from pipeline.matching.lid import flatten_picture, picture_candidates
from pipeline.matching.patches import DETAIL_BLUR, to_lab

PICTURE_PX = 3000  # along its longer side
PAD = 1.5  # units kept round the flattened picture


class Picture:
    def __init__(self, pixels: Pixels) -> None:
        self.pixels = pixels
        self._levels = [pixels]
        while min(self._levels[-1].shape[:2]) > 128:
            self._levels.append(cv2.resize(self._levels[-1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))

    @staticmethod
    @lru_cache(maxsize=1)  # a person asks about one piece after another
    def of(photo: Photo) -> "Picture":
        return Picture(decode(photo, longest=PICTURE_PX))

    @cached_property
    def candidates(self) -> list[Corners]:
        """Guesses of where the puzzle lies in it, best first."""
        return picture_candidates(self.pixels)

    def scaled(self, corners: Corners | None, photo: Photo) -> Corners | None:
        """From the pixels of the `photo` that it was made of."""
        zoom = self.pixels.shape[1] / photo.size[0]
        return corners and tuple((x * zoom, y * zoom) for x, y in corners)

    def flat(self, frame: Frame, px: int, pad: float = PAD) -> Pixels:
        """The frame and `pad` units round it, at `px` pixels to a unit."""
        size = np.round((np.array(frame.size) + 2 * pad) * px).astype(int)
        corners = frame.in_picture(SQUARE * size / px - pad)
        needed = 1.5 * size.max() / np.ptp(corners, axis=0).max()
        level = next((level for level in self._levels[::-1] if max(level.shape) >= needed), self.pixels)
        return flatten_picture(level, tuple(map(tuple, corners * level.shape[1::-1])), (int(size[0]), int(size[1])))

    def lab(self, frame: Frame, px: int, *, detail: bool = False) -> Array:
        lab = to_lab(self.flat(frame, px))
        return (lab[..., 0] - cv2.GaussianBlur(lab[..., 0], (0, 0), DETAIL_BLUR * px))[..., None] if detail else lab
