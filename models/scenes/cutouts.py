"""One piece with its print, before it is laid: cut by a die, or out of a photo."""

from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from models.arrays import Array, Pixels, Points
from models.scenes.cuts import Cut

NO_CORNERS = np.zeros((0, 2))


@dataclass(frozen=True, eq=False)
class Cutout:
    """In the pixels of `art`."""

    art: Pixels = field(repr=False)
    outline: Points
    corners: Points  # four, or NO_CORNERS
    face_down: bool = False
    cell: tuple[int, int] = (0, 0)

    @staticmethod
    def of_cell(cut: Cut, cell: tuple[int, int], art: Pixels) -> "Cutout":
        """`art` is the whole picture."""
        outline = cut.outline(*cell) * art.shape[0] / len(cut.down) - 0.5
        return Cutout(art, outline, outline[:: len(outline) // 4], cell=cell)

    @property
    def centre(self) -> Points:
        return (self.corners if len(self.corners) else self.outline).mean(axis=0)

    @property
    def side(self) -> float:
        """Of the square of the same area."""
        return cv2.contourArea(self.outline.astype(np.float32)) ** 0.5

    def moved(self, art: Pixels, pose: Array) -> "Cutout":
        """The same piece in another image, to which the 2x3 `pose` leads."""
        outline, corners = (points @ pose[:, :2].T + pose[:, 2] for points in (self.outline, self.corners))
        return replace(self, art=art, outline=outline, corners=corners)
