"""Pieces and picture brought to one scale and colour space, so that they can be compared.

The unit of length is the side of a square as large as a cell.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from models.arrays import Array, Pixels, Points
from pipeline.lid import flatten_picture
from pipeline.matching.frames import piece_frames
from pipeline.piece import Piece
from pipeline.threads import in_parallel

WINDOW = 1.75  # units across a patch: the body and its tabs
FINE = 24  # pixels to a unit in a patch
EDGE = 0.08  # left out, since the cut is worn and shaded, and often printed in the picture
PAD = 1.5  # kept round the flattened picture
DETAIL_BLUR = 0.22
CHANNEL_WEIGHTS = np.array([1, 1.4, 1.4], np.float32)  # light changes lightness more than hue
SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)


def to_lab(pixels: Pixels) -> Array:
    return cv2.cvtColor(pixels.astype(np.float32) / 255, cv2.COLOR_RGB2Lab) * CHANNEL_WEIGHTS


@dataclass(frozen=True, eq=False)
class Patches:
    """Each piece square to the axes, before any turn."""

    lab: Array  # (pieces, side, side, 3)
    mask: Array  # (pieces, side, side)
    bodies: Array  # (pieces, 2): width and height in units

    @staticmethod
    def of(pieces: Sequence[Piece]) -> "Patches":
        frames, bodies = piece_frames(pieces)
        labs, masks = zip(*in_parallel(lambda pair: _patch(*pair), zip(pieces, frames, strict=True)), strict=True)
        return Patches(np.stack(labs), np.stack(masks), bodies)

    def __len__(self) -> int:
        return len(self.lab)

    def take(self, chosen: Array | slice) -> "Patches":
        return Patches(self.lab[chosen], self.mask[chosen], self.bodies[chosen])

    def trimmed(self) -> "Patches":
        """With half as much again left out along the outline."""
        masks = [cv2.erode(mask, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))) for mask in self.mask]
        return Patches(self.lab, np.stack([_never_empty(mask) for mask in masks]), self.bodies)

    def at(self, px: int, *, detail: bool = False) -> tuple[Array, Array]:
        """Colours and masks at `px` pixels to a unit; with `detail`, lightness alone, less its surroundings'."""
        side, small = round(WINDOW * px), []
        for lab, mask in zip(self.lab, self.mask, strict=True):
            weighted = cv2.resize(np.dstack([lab * mask[..., None], mask]), (side, side), interpolation=cv2.INTER_AREA)
            colours = weighted[..., :3] / (weighted[..., 3:] + 1e-6)
            if detail:
                soft = cv2.GaussianBlur(weighted, (0, 0), DETAIL_BLUR * px)
                colours = colours[..., :1] - soft[..., :1] / (soft[..., 3:] + 1e-6)
            small.append(np.dstack([colours, weighted[..., 3] ** 2]))
        stacked = np.stack(small)
        return stacked[..., :-1], stacked[..., -1]

    @cached_property
    def texture(self) -> Array:
        """The spread of each piece's fine detail: what there is to recognise it by."""
        colours, mask = self.at(12, detail=True)
        return np.sqrt(np.einsum("nyxc,nyxc,nyx->n", colours, colours, mask) / (mask.sum(axis=(1, 2)) + 1e-6))


def _patch(piece: Piece, frame: Array) -> tuple[Array, Array]:
    side = round(WINDOW * FINE)
    fine = int(np.clip(round(piece.size / FINE / 1.3), 3, 10))
    linear = frame / (FINE * fine)
    shift = np.subtract(piece.center, piece.origin) - linear @ np.full(2, (side * fine - 1) / 2)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    large = cv2.warpAffine(piece.crop, np.column_stack([linear, shift]), (side * fine,) * 2, flags=flags)
    reach = round(EDGE * FINE * fine)
    inside = cv2.erode(large[..., 3].copy(), cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * reach + 1,) * 2))
    large[..., 3] = inside
    small = cv2.resize(large, (side, side), interpolation=cv2.INTER_AREA)
    return to_lab(small[..., :3]), _never_empty(small[..., 3].astype(np.float32) / 255)


def _never_empty(mask: Array) -> Array:
    middle = slice(len(mask) // 2 - 3, len(mask) // 2 + 3)
    mask[middle, middle] += 0.6 * (np.count_nonzero(mask > 0.5) < 36)
    return mask


@dataclass(frozen=True, eq=False)
class Frame:
    """A guess of where the puzzle lies in the picture, and how large it is."""

    corners: Points  # as shares of the picture's width and height
    size: tuple[float, float]  # units

    def in_picture(self, points: Points) -> Points:
        return cv2.perspectiveTransform(points[None].astype(float), self._warp)[0]

    def in_units(self, points: Points) -> Points:
        return cv2.perspectiveTransform(points[None].astype(float), np.linalg.inv(self._warp))[0]

    @property
    def _warp(self) -> Array:
        return cv2.getPerspectiveTransform(SQUARE * np.array(self.size, np.float32), self.corners.astype(np.float32))


class Picture:
    def __init__(self, pixels: Pixels) -> None:
        self.pixels = pixels
        self._levels = [pixels]
        while min(self._levels[-1].shape[:2]) > 128:
            self._levels.append(cv2.resize(self._levels[-1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))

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
