"""Cells of a photo of built work, against the same cells of the picture."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from models.arrays import Array, Pixels, Points
from pipeline.board import STEPS, Cell
from pipeline.core.lattice import Lattice, centres_of
from pipeline.matching.alignment import align
from pipeline.matching.built.members import patches_at
from pipeline.matching.frame import Registration
from pipeline.matching.patches import DETAIL_BLUR, FINE
from pipeline.matching.picture import PAD, Picture
from pipeline.matching.settings import MATCHING

STARTS = 0.2 * np.array([(0, 0), *STEPS])  # units from a cell's centre: a fine print is lost a tenth of one away
BODY_PX = round(0.7 * FINE)


class CellFit(NamedTuple):
    """At one cell."""

    strength: float  # of its correlation with the picture
    place: Points  # in cells: where the picture has what lies at its centre
    colour: Array  # Lab, in the photo
    printed_colour: Array
    printed_texture: float  # the spread of the picture's fine detail

    @property
    def shows_print(self) -> bool:
        return self.strength > MATCHING.shows_print_strength


class Comparison:
    def __init__(self, picture: Picture, where: Registration, report: Callable[[], None]) -> None:
        self._report = report
        self._picture = picture.lab(where.frame, FINE)
        self._pitch = np.divide(where.frame.size, where.grid[::-1])
        self._detail = self._picture[..., 0] - cv2.GaussianBlur(self._picture[..., 0], (0, 0), DETAIL_BLUR * FINE)

    def fits(self, pixels: Pixels, to_photo: Array, cells: Sequence[Cell]) -> list[CellFit]:
        if not cells:
            return []
        centres = centres_of(cells)
        lattice = Lattice((), to_photo)
        fits = []
        patches = patches_at(pixels, lattice, lattice.in_photo(centres), None)
        places = centres * self._pitch
        starts = places[:, None] + STARTS
        aligned = align(patches, self._picture, starts, np.zeros(starts.shape[:2]), lambda _: self._report())
        ends = aligned.poses[..., 2]
        strengths = aligned.strength - MATCHING.built_slide_cost * np.square(ends - places[:, None]).sum(axis=2)
        for index, (lab, mask, place) in enumerate(zip(patches.lab, patches.mask, places, strict=True)):
            strength = float(strengths[index].max())
            found = ends[index, strengths[index].argmax()]
            x, y = ((place + PAD) * FINE - BODY_PX / 2).astype(int).clip(0)
            body = np.s_[y : y + BODY_PX, x : x + BODY_PX]
            colours = lab[mask > 0.5].mean(axis=0), self._picture[body].mean(axis=(0, 1))
            fits.append(CellFit(strength, found / self._pitch, *colours, float(self._detail[body].std())))
        return fits
