"""A close look at one piece in a few places: align it by an affine fit, then measure the fit."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from models.arrays import Array, Points
from pipeline.geometry.outlines import matrices_of
from pipeline.matching.correlation import strength
from pipeline.matching.patches import FINE
from pipeline.matching.picture import PAD
from pipeline.matching.settings import MATCHING

STEP_RADII = (2.0, 2.0, 1.0, 1.0, 1.0)  # a step's reach in pixels: the first ones follow a blurred slope
REGULARISATION = np.array([3, 3, 0.6, 3, 3, 0.6])  # against stretching, and against sliding
TURNS = np.array([[[1, 0], [0, 1]], [[0, -1], [1, 0]], [[-1, 0], [0, -1]], [[0, 1], [-1, 0]]], float)


class Fits(NamedTuple):
    poses: Array  # (places, 2, 3): from the piece's units to the frame's
    whole: Array  # (places,): the strength of the correlation in all channels
    detail: Array  # in fine detail of lightness
    hue: Array

    @property
    def strength(self) -> Array:
        return (self.whole + self.detail) / 2


def align(lab: Array, mask: Array, picture: Array, places: Points, turns: Array, zooms: Array | float = 1) -> Fits:
    """`lab` and `mask` are one patch, and `picture` is flattened at FINE pixels to a unit. Turns need not be whole."""
    inside = np.flatnonzero(mask > 0.5)
    terms = _cubic_terms(len(mask))[:, inside]
    points = terms[:3].astype(np.float32)
    own = _pixels_of(lab, inside)
    floor = MATCHING.print_noise * len(inside)
    # What is left after removing smooth shading is detail, which light cannot fake.
    smooth = (np.linalg.inv(np.linalg.cholesky(terms @ terms.T + 1e-9 * np.eye(len(terms)))) @ terms).astype(np.float32)

    def less_shading(values: Array) -> Array:
        return values - values @ smooth.T @ smooth

    def seen(poses: Array) -> Array:
        """(places, channel, pixels), less the mean of each channel."""
        x, y = (poses * FINE + (0, 0, PAD * FINE - 0.5)).astype(np.float32).swapaxes(0, 1) @ points
        sampled = cv2.remap(picture, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return _centred(np.ascontiguousarray(sampled.transpose(0, 2, 1)))

    own = _centred(own)
    target = own.ravel()
    energy = target @ target + floor
    solvers = {reach: _gauss_newton(lab, mask, inside, points, reach, energy) for reach in set(STEP_RADII)}
    offsets = np.zeros((len(places), 2, 3))
    rotations = matrices_of(zooms * 1j ** turns.astype(float))
    start = np.concatenate([rotations, places[..., None]], axis=2)
    for reach in STEP_RADII:
        found = seen(start + rotations @ offsets).reshape(len(places), -1)
        gain = np.sqrt(energy / (np.einsum("ij,ij->i", found, found) + floor))
        slopes, inverse = solvers[reach]
        pull = (target - found * gain[:, None]) @ slopes.T - offsets.reshape(-1, 6) * REGULARISATION
        offsets += (pull @ inverse).reshape(-1, 2, 3)
    poses = start + rotations @ offsets
    found = seen(poses)
    pairs = (own, found), (less_shading(own[:1]), less_shading(found[:, 0])), (own[1:], found[:, 1:])
    return Fits(poses, *(strength(_correlation(*pair)) for pair in pairs))


def _gauss_newton(
    lab: Array, mask: Array, inside: Array, points: Array, reach: float, energy: float
) -> tuple[Array, Array]:
    """How the patch changes with each of a pose's six numbers, and the matrix that turns a residual into a step."""
    soft = cv2.GaussianBlur(cv2.merge([lab * mask[..., None], mask]), (0, 0), reach * 0.6)
    soft = soft / (soft[..., 3:] + 1e-6)
    across, down = (_pixels_of(cv2.Sobel(soft, -1, dx, 1 - dx, ksize=1, scale=FINE / 2), inside)[:3] for dx in (1, 0))
    slopes = _centred(np.stack([across, down])[:, None] * points[:, None]).reshape(6, -1)
    weighted = slopes * np.float32(4 / energy)
    return weighted, np.linalg.inv(weighted @ slopes.T + np.diag(REGULARISATION))


@cache
def _cubic_terms(side: int) -> Array:
    """(10, side * side): x, y and 1 at each pixel of a patch, in units, and then their products."""
    y, x = (np.indices((side, side)).reshape(2, -1) - (side - 1) / 2) / FINE
    return np.stack([x, y, x**0, *(x**i * y ** (degree - i) for degree in (2, 3) for i in range(degree + 1))])


def _pixels_of(image: Array, indices: Array) -> Array:
    """(channels, indices)."""
    return image.reshape(-1, image.shape[2]).T.take(indices, axis=1)


def _centred(values: Array) -> Array:
    values -= np.einsum("...p->...", values)[..., None] / values.shape[-1]  # twice as fast as `mean`
    return values


def _correlation(own: Array, found: Array) -> Array:
    floor = MATCHING.print_noise * own.shape[1]
    own = own.ravel()
    found = found.reshape(len(found), -1)
    return found @ own / np.sqrt((own @ own + floor) * (np.einsum("ij,ij->i", found, found) + floor))
