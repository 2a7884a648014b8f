"""Pieces brought to the scale and colour space in which they are compared with the picture.

The unit of length is the side of a square as large as a cell.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from models.arrays import Array, Pixels, Points
from pipeline.matching.axes import piece_axes
from pipeline.piece import Piece
from pipeline.system.job import Job
from pipeline.system.threads import in_parallel

WINDOW = 1.75  # units across a patch: the body and its tabs
FINE = 24  # pixels to a unit in a patch
SIDE = round(WINDOW * FINE)
RIM = 0.08  # units left out, since the cut is worn and shaded, and often printed in the picture
RIM_FINE = 5  # times finer than a patch, at most, when that is done: its cost grows with the fourth power
DETAIL_BLUR = 0.22  # units: the Gaussian that is subtracted to leave fine detail
TEXTURE_PX = 12  # to a unit, when texture is measured
CHANNEL_WEIGHTS = np.array([1, 1.4, 1.4], np.float32)  # light changes lightness more than hue


def to_lab(pixels: Pixels) -> Array:
    return cv2.cvtColor(pixels.astype(np.float32) / 255, cv2.COLOR_RGB2Lab) * CHANNEL_WEIGHTS


@dataclass(frozen=True, eq=False)
class Patches:
    """Each piece square to the axes, before any turn."""

    lab: Array  # (pieces, side, side, 3)
    mask: Array  # (pieces, side, side)
    bodies: Array  # (pieces, 2): width and height in units

    @staticmethod
    def of(pieces: Sequence[Piece], job: Job | None = None) -> "Patches":
        if not pieces:
            return Patches(
                np.zeros((0, SIDE, SIDE, 3), np.float32), np.zeros((0, SIDE, SIDE), np.float32), np.zeros((0, 2))
            )
        axes, bodies = piece_axes(pieces)
        cuts = [(p.crop, np.subtract(p.center, p.origin), own, p.size) for p, own in zip(pieces, axes, strict=True)]
        return Patches._cut(cuts, bodies, job or Job())

    @staticmethod
    def about_centroids(pieces: Sequence[Piece], levels: Array, job: Job) -> "Patches":
        """`levels` map each photo's pixels to units."""
        cuts = []
        for piece, level in zip(pieces, levels, strict=True):
            centroid, area = piece.face
            centre = np.subtract((centroid.real, centroid.imag), piece.origin)
            cuts.append((piece.crop, centre, np.linalg.inv(level), area**0.5))
        return Patches._cut(cuts, np.ones((len(pieces), 2)), job)

    @staticmethod
    def _cut(cuts: list[tuple[Pixels, Points, Array, float]], bodies: Array, job: Job) -> "Patches":
        labs, masks = zip(*in_parallel(lambda cut: patch_of(*cut), cuts, lambda _: job.check()), strict=True)
        return Patches(np.stack(labs), np.stack(masks), bodies)

    @staticmethod
    def joined(parts: Sequence["Patches"]) -> "Patches":
        return Patches(*map(np.concatenate, zip(*((p.lab, p.mask, p.bodies) for p in parts), strict=True)))

    def __len__(self) -> int:
        return len(self.lab)

    def take(self, chosen: Array | slice) -> "Patches":
        if np.array_equal(np.arange(len(self))[chosen], np.arange(len(self))):
            return self  # with all that has been worked out from them, and without a second copy
        return Patches(self.lab[chosen], self.mask[chosen], self.bodies[chosen])

    def most_textured(self, count: int) -> Array:
        """The indices of pieces with much to recognise them by, but not all from the picture's one busiest part."""
        ranked = np.argsort(-self.texture)[: max(count, len(self) * 2 // 3)]
        return ranked[np.unique(np.linspace(0, len(ranked) - 1, count).astype(int))]

    def turned(self, turns: Array, zooms: Array) -> "Patches":
        """Each piece at each of these clockwise turns, which need not be whole, with its zoom."""
        middle = ((SIDE - 1) / 2,) * 2
        warps = [cv2.getRotationMatrix2D(middle, -90 * turn, zoom) for turn, zoom in zip(turns, zooms, strict=True)]
        lab = [
            cv2.warpAffine(each, w, (SIDE, SIDE), borderMode=cv2.BORDER_REPLICATE) for each in self.lab for w in warps
        ]
        mask = [cv2.warpAffine(each, w, (SIDE, SIDE)) for each in self.mask for w in warps]
        return Patches(np.stack(lab), np.stack(mask), self.bodies.repeat(len(turns), axis=0))

    def trimmed(self) -> "Patches":
        """With half as much again left out along the outline."""
        masks = [cv2.erode(mask, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))) for mask in self.mask]
        return Patches(self.lab, np.stack([_never_empty(mask) for mask in masks]), self.bodies)

    def at(self, px: int, *, detail: bool = False) -> tuple[Array, Array]:
        """Colours and masks at `px` pixels to a unit; with `detail`, lightness alone, less its surroundings'."""
        side = round(WINDOW * px)
        # As matrices, shrinking and blurring take all the pieces at once.
        shrink = cv2.resize(np.eye(SIDE, dtype=np.float32), (SIDE, side), interpolation=cv2.INTER_AREA)
        blur = cv2.GaussianBlur(np.eye(side, dtype=np.float32), (1, 0), 0, sigmaY=DETAIL_BLUR * px) @ shrink
        mask = self.mask[:, None]
        weighted = np.moveaxis(self.lab[..., : 1 if detail else 3], 3, 1) * mask
        cover = shrink @ mask @ shrink.T
        colours = shrink @ weighted @ shrink.T / (cover + 1e-6)
        if detail:
            colours -= blur @ weighted @ blur.T / (blur @ mask @ blur.T + 1e-6)
        return np.moveaxis(colours, 1, 3), cover[:, 0] ** 2

    @cached_property
    def colours(self) -> Array:
        """(pieces, 3): the mean of each."""
        return np.einsum("nyxc,nyx->nc", self.lab, self.mask) / self.mask.sum(axis=(1, 2))[:, None]

    @cached_property
    def detail(self) -> tuple[Array, Array]:
        """Fine detail and the mask, each (pieces, side, side)."""
        lightness, mask = self.at(TEXTURE_PX, detail=True)
        return lightness[..., 0], mask

    @cached_property
    def texture(self) -> Array:
        """The spread of each piece's fine detail: what there is to recognise it by."""
        detail, mask = self.detail
        return np.sqrt(np.einsum("nyx,nyx,nyx->n", detail, detail, mask) / (mask.sum(axis=(1, 2)) + 1e-6))


def patch_of(crop: Pixels, centre: Points, axes: Array, size: float) -> tuple[Array, Array]:
    """The colours and mask about `centre` of an RGBA crop. `axes` maps units to its pixels, `size` to a unit."""
    fine = int(np.clip(round(size / FINE / 1.3), 3, 10))
    linear = axes / (FINE * fine)
    shift = centre - linear @ np.full(2, (SIDE * fine - 1) / 2)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    large = cv2.warpAffine(crop, np.column_stack([linear, shift]), (SIDE * fine,) * 2, flags=flags)
    alpha = cv2.resize(large[..., 3].copy(), (SIDE * min(fine, RIM_FINE),) * 2)
    reach = round(RIM * FINE * min(fine, RIM_FINE))
    inside = cv2.erode(alpha, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * reach + 1,) * 2))
    colours, mask = (cv2.resize(each, (SIDE, SIDE), interpolation=cv2.INTER_AREA) for each in (large, inside))
    return to_lab(colours[..., :3]), _never_empty(mask.astype(np.float32) / 255)


def _never_empty(mask: Array) -> Array:
    middle = slice(len(mask) // 2 - 3, len(mask) // 2 + 3)
    mask[middle, middle] += 0.6 * (np.count_nonzero(mask > 0.5) < 36)
    return mask
