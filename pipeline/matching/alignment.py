"""A close look at each piece in a few places: align it by an affine fit, then measure the fit."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from models.arrays import Array
from pipeline.geometry.outlines import matrices_of
from pipeline.matching.correlation import strength
from pipeline.matching.patches import FINE, Patches
from pipeline.matching.picture import PAD
from pipeline.matching.settings import MATCHING
from pipeline.system.threads import in_parallel

STEP_RADII = (2.0, 2.0, 1.0, 1.0, 1.0)  # a step's reach in pixels: the first ones follow a blurred slope
REGULARISATION = np.array([3, 3, 0.6, 3, 3, 0.6])  # against stretching, and against sliding
TURNS = np.array([[[1, 0], [0, 1]], [[0, -1], [1, 0]], [[-1, 0], [0, -1]], [[0, 1], [-1, 0]]], float)
PLACES_AT_ONCE = 160  # whose pixels fit the cache


class Fits(NamedTuple):
    poses: Array  # (pieces, places, 2, 3): from the piece's units to the frame's
    whole: Array  # (pieces, places): the strength of the correlation in all channels
    detail: Array  # in fine detail of lightness
    hue: Array

    @property
    def strength(self) -> Array:
        return (self.whole + self.detail) / 2


def align(
    patches: Patches,
    picture: Array,
    places: Array,
    turns: Array,
    report: Callable[[int], None],
    zooms: Array | float = 1,
) -> Fits:
    """`places` is (pieces, places, 2), and `picture` is flattened at FINE pixels to a unit. Turns need not be whole.

    `report` is often given the number of pieces that are done, and may cancel.
    """
    starts = np.concatenate([matrices_of(zooms * 1j ** turns.astype(float)), places[..., None]], axis=3)
    step = max(1, PLACES_AT_ONCE // places.shape[1])

    def some(first: int) -> Fits:
        rows = slice(first, first + step)
        return _aligned(_Prints(patches.lab[rows], patches.mask[rows]), picture, starts[rows])

    parts = in_parallel(some, range(0, len(patches), step), lambda done: report(min(done * step, len(patches))))
    return Fits(*map(np.concatenate, zip(*parts, strict=True)))


class _Prints:
    """The pixels inside some patches. Each piece has as many as the largest, and those beyond its own count as 0."""

    def __init__(self, lab: Array, mask: Array) -> None:
        is_inside = mask.reshape(len(mask), -1) > 0.5
        counts = np.maximum(is_inside.sum(axis=1), 1)
        self._inside = np.argsort(~is_inside, axis=1, kind="stable")[:, : counts.max()]
        self._counted = (np.arange(counts.max()) < counts[:, None, None]).astype(np.float32)
        self._shares = self._counted.mT / counts[:, None, None].astype(np.float32)
        self._masked = np.concatenate([lab * mask[..., None], mask[..., None]], axis=3)
        self.terms = _cubic_terms(mask.shape[1])[self._inside].mT * self._counted  # (pieces, 10, pixels)
        self.points = self.terms[:, :3].astype(np.float32)
        self.floor = MATCHING.print_noise * counts[:, None].astype(np.float32)
        self.colours = self.centred(self._pixels_of(lab))  # (pieces, channel, pixels)
        self.energy = _energies(self.colours[:, None]) + self.floor

    def centred(self, values: Array) -> Array:
        """(pieces, ..., pixels), less the mean of each run of pixels."""
        rows = values.reshape(len(values), -1, values.shape[-1])
        rows -= rows @ self._shares
        rows *= self._counted
        return rows.reshape(values.shape)

    def seen(self, picture: Array, poses: Array) -> Array:
        """(pieces, places, channel, pixels) of the picture, centred."""
        in_pixels = (poses * FINE + (0, 0, PAD * FINE - 0.5)).astype(np.float32)
        x, y = (np.concatenate(row @ self.points) for row in np.moveaxis(in_pixels, 2, 0))
        sampled = cv2.remap(picture, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return self.centred(np.ascontiguousarray(sampled.reshape(*poses.shape[:2], -1, 3).mT))

    def gauss_newton(self, reach: float) -> tuple[Array, Array]:
        """How each patch changes with a pose's six numbers, and the matrix that turns a residual into a step."""
        column = self._masked.reshape(-1, *self._masked.shape[2:])  # their masks keep the patches apart
        soft = cv2.GaussianBlur(column, (0, 0), reach * 0.6)
        soft = cv2.divide(soft, cv2.merge([soft[..., 3] + 1e-6] * 4))
        sobels = (cv2.Sobel(soft, -1, dx, 1 - dx, ksize=1, scale=FINE / 2) for dx in (1, 0))
        gradients = np.stack([self._pixels_of(each)[:, :3] for each in sobels], axis=1)
        slopes = self.centred(gradients[:, :, None] * self.points[:, None, :, None]).reshape(len(gradients), 6, -1)
        weighted = slopes * (4 / self.energy[..., None])
        return weighted, np.linalg.inv(weighted @ slopes.mT + np.diag(REGULARISATION))

    def _pixels_of(self, images: Array) -> Array:
        """(pieces, channel, pixels)"""
        pixels = images.reshape(-1, images.shape[-1])
        firsts = np.arange(0, len(pixels), len(pixels) // len(self._inside))
        return np.ascontiguousarray(pixels.take(firsts[:, None] + self._inside, axis=0).mT)


def _aligned(prints: _Prints, picture: Array, starts: Array) -> Fits:
    shape = starts.shape[:2]
    rotations = starts[..., :2]
    target = prints.colours.reshape(len(starts), 1, -1)
    solvers = {reach: prints.gauss_newton(reach) for reach in set(STEP_RADII)}
    offsets = np.zeros((*shape, 2, 3))
    for reach in STEP_RADII:
        found = prints.seen(picture, starts + rotations @ offsets)
        gain = np.sqrt(prints.energy / (_energies(found) + prints.floor))
        slopes, inverse = solvers[reach]
        pull = target @ slopes.mT - gain[..., None] * (found.reshape(*shape, -1) @ slopes.mT)
        offsets += ((pull - offsets.reshape(*shape, 6) * REGULARISATION) @ inverse).reshape(offsets.shape)
    poses = starts + rotations @ offsets
    return Fits(poses, *_strengths(prints, prints.seen(picture, poses)))


def _strengths(prints: _Prints, found: Array) -> list[Array]:
    """In all channels, in detail and in hue. Detail is what smooth shading leaves, and light cannot fake it."""
    terms = prints.terms
    smooth = np.linalg.inv(np.linalg.cholesky(terms @ terms.mT + 1e-9 * np.eye(terms.shape[1]))) @ terms
    smooth = smooth.astype(np.float32)

    def detail(colours: Array) -> Array:
        light = colours[:, :, 0]
        return (light - light @ smooth.mT @ smooth)[:, :, None]

    def correlation(first: Array, second: Array) -> Array:
        products = np.einsum("ncp,nkcp->nk", first[:, 0], second)
        return products / np.sqrt((_energies(first) + prints.floor) * (_energies(second) + prints.floor))

    own = prints.colours[:, None]
    pairs = (own, found), (detail(own), detail(found)), (own[:, :, 1:], found[:, :, 1:])
    return [strength(correlation(*pair)) for pair in pairs]


def _energies(colours: Array) -> Array:
    """(pieces, places), of (pieces, places, channel, pixels)."""
    flat = colours.reshape(*colours.shape[:2], -1)
    return np.vecdot(flat, flat)


@cache
def _cubic_terms(side: int) -> Array:
    """(side * side, 10): x, y and 1 at each pixel of a patch, in units, and then their products."""
    y, x = (np.indices((side, side)).reshape(2, -1) - (side - 1) / 2) / FINE
    return np.stack([x, y, x**0, *(x**i * y ** (degree - i) for degree in (2, 3) for i in range(degree + 1))], axis=1)
