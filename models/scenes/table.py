"""A table on which pieces are laid one by one, and the answers that result."""

from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.random import Generator

from models.arrays import Array, Pixels, Points
from models.scenes.cards import Finish, draw_card
from models.scenes.cuts import Cut


@dataclass(frozen=True, eq=False)
class TruePiece:
    row: int
    col: int
    outline: Points  # photo pixels, clockwise from the top-left corner in the picture
    corners: Points
    rotation: float  # degrees to turn it clockwise to fit
    face: Array = field(repr=False)  # the share of each pixel that it covers, in a patch at `origin`
    origin: tuple[int, int]


@dataclass(frozen=True, eq=False)
class Scene:
    photo: Pixels
    pieces: list[TruePiece]
    clutter: list[Points] = field(default_factory=list)  # outlines of things that are no pieces


def turning(degrees: float) -> Array:
    """The matrix that turns clockwise, with y down."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([[cos, -sin], [sin, cos]])


class Table:
    def __init__(self, rng: Generator, ground: Array, piece_px: float) -> None:
        self.rng, self.canvas, self.piece_px = rng, ground, piece_px
        self.size = np.array(ground.shape[1::-1])
        self.pieces: list[TruePiece] = []
        self.clutter: list[Points] = []
        self._taken = np.zeros(ground.shape[:2], np.uint8)
        self._centres: list[Points] = []

    def free_place(self, shape: Points, *, touch: bool, gap: float = 0) -> Points | None:
        """Somewhere that an outline about the origin fits; with `touch`, pushed up against its nearest neighbour."""
        probes = shape[:: max(1, len(shape) // 90)] * (1 + gap)
        probes = np.vstack([probes, probes[::6] * 0.5])
        places = self.rng.random((24, 2)) * self.size
        free = places[self._fits(places, probes)]
        if not len(free):
            return None
        if not (touch and self._centres):
            return free[0]
        nearest = min(self._centres, key=lambda centre: np.abs(centre - free[0]).sum())
        path = np.linspace(free[0], nearest, 48)
        return path[max(0, int(np.argmin(self._fits(path, probes))) - 1)]

    def lay(self, outlines: list[Points], art: Pixels, pose: Array, finish: Finish) -> tuple[Array, tuple[int, int]]:
        """Draw card whose outlines are in the pixels of `art`."""
        placed = [outline @ pose[:, :2].T + pose[:, 2] for outline in outlines]
        for outline in placed:
            cv2.fillPoly(self._taken, [outline.astype(np.int32)], 1)
        self._centres.append(placed[0].mean(axis=0))
        return draw_card(self.canvas, placed, art, pose, finish, self.piece_px)

    def lay_piece(
        self, cut: Cut, cell: tuple[int, int], art: Pixels, linear: Array, place: Points, finish: Finish
    ) -> None:
        """`art` is the whole picture and `linear` maps its pixels to the photo's, about the piece's centre."""
        per_unit = art.shape[0] / len(cut.down)
        outline, corners = cut.outline(*cell) * per_unit - 0.5, cut.corners(*cell) * per_unit - 0.5
        pose = np.column_stack([linear, place - linear @ corners.mean(axis=0)])
        face, origin = self.lay([outline], art, pose, finish)
        lying = np.degrees(np.arctan2(linear[1, 0] - linear[0, 1], linear[0, 0] + linear[1, 1]))
        outline, corners = (points @ linear.T + pose[:, 2] for points in (outline, corners))
        self.pieces.append(TruePiece(*cell, outline, corners, float(-lying % 360), face, origin))

    def _fits(self, places: Points, probes: Points) -> Array:
        x, y = np.clip(places[:, None] + probes, 0, self.size - 1).astype(int).transpose(2, 0, 1)
        return ~self._taken[y, x].any(axis=1)
