"""How a slanted camera distorts one photo: on the table, corners are right angles and pieces are of one size.

A point is a complex number, x + y * i.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import least_squares

from models.arrays import Array
from pipeline.piece import Piece

SKEW_SPREAD = 0.05  # within a cut, of the cosine of a piece's corners
SIZE_SPREAD = 0.05  # and of the logarithm of its size
# What the pieces cannot show, as when they are few or all lie the same way up, is held near these.
LEAN_DOUBT = 0.12
SQUASH_DOUBT = 0.025
LEAST_RADIUS = 3  # piece sizes
FOCAL = 2.0  # a phone's usual focal length, in radii


@dataclass(frozen=True)
class Slant:
    middle: complex  # of the pieces, in the photo's pixels
    radius: float  # pixels from there to the furthest piece
    lean: complex = 0j  # points to the nearer part of the table, and is the share by which a radius brings it nearer
    squash: complex = 0j  # z - squash * conj(z) undoes the foreshortening at the middle
    size: float = 1.0  # of a typical piece there, in radii

    def level(self, points: Array) -> Array:
        """Points of the photo as seen from straight above, in typical piece sizes."""
        offsets = (points - self.middle) / self.radius
        offsets = offsets / np.maximum(1 + (offsets * self.lean.conjugate()).real, 0.1)
        return (offsets - self.squash * offsets.conj()) / self.size

    def in_photo(self, points: Array) -> Array:
        """The inverse of `level`."""
        offsets = (points + self.squash * points.conj()) * self.size / (1 - abs(self.squash) ** 2)
        return self.middle + self.radius * offsets / np.maximum(1 - (offsets * self.lean.conjugate()).real, 0.1)

    def looks(self, points: Array) -> tuple[Array, Array]:
        """At points of the photo: a typical piece's side in pixels, and its flattening, as in `Detection.slants`."""
        here = self.level(points)
        across = self.level(points + 1) - here
        down = self.level(points + 1j) - here
        even = (across - 1j * down) / 2
        uneven = (across + 1j * down) / 2
        skew = -uneven / even
        share = np.clip(np.abs(skew), 1e-9, 0.99)
        return 1 / (np.abs(even) * (1 - share**2) ** 0.5), skew * 2 * np.arctanh(share) / share

    @property
    def homography(self) -> Array:
        """`level` as a (3, 3) matrix."""
        offset = np.array([[1, 0, -self.middle.real], [0, 1, -self.middle.imag], [0, 0, self.radius]])
        a = self.squash.real
        b = self.squash.imag
        return (
            np.array([[1 - a, -b, 0], [-b, 1 + a, 0], self.size * np.array([self.lean.real, self.lean.imag, 1])])
            @ offset
        )

    @property
    def degrees(self) -> float:
        """Between the camera's axis and the vertical."""
        return float(np.degrees(2 * np.arctan(abs(self.squash) ** 0.5)))


def fit_slant(pieces: Sequence[Piece]) -> Slant:
    """From the pieces of one photo."""
    corners = np.array([piece.corners for piece in pieces]) @ np.array([1, 1j])
    centres = corners.mean(axis=1)
    size = max(float(np.median([piece.size for piece in pieces])), 1)
    overhead = Slant(centres.mean(), max(np.abs(centres - centres.mean()).max(), LEAST_RADIUS * size))

    def slant_of(terms: Array) -> Slant:
        lean, squash = terms[:4].view(complex).tolist()
        return replace(overhead, lean=lean, squash=squash, size=np.exp(terms[4]) * size / overhead.radius)

    def misfits(terms: Array) -> Array:
        slant = slant_of(terms)
        levelled = slant.level(corners)
        areas = np.abs(np.multiply(*_spans(levelled))) + 1e-9
        doubts = np.array([slant.lean / LEAN_DOUBT, (slant.squash - _squash_of(slant.lean)) / SQUASH_DOUBT])
        return np.concatenate([skews(levelled) / SKEW_SPREAD, np.log(areas) / 2 / SIZE_SPREAD, doubts.view(float)])

    return slant_of(least_squares(misfits, np.zeros(5), loss="cauchy", f_scale=2, x_scale=0.1, max_nfev=30).x)


def skews(corners: Array) -> Array:
    """The cosine of the angle between each piece's rows and columns, from (pieces, 4) corners."""
    across, down = _spans(corners)
    return (across * down.conj()).real / (np.abs(across * down) + 1e-9)


def _spans(corners: Array) -> tuple[Array, Array]:
    a, b, c, d = corners.T
    return (b - a + c - d) / 2, (d - a + c - b) / 2


def slants_by_photo(pieces: Sequence[Piece]) -> Iterator[tuple[Array, Slant]]:
    """For each photo, the indices of its pieces and its slant."""
    photos = np.array([piece.photo for piece in pieces])
    for photo in np.unique(photos):
        chosen = np.flatnonzero(photos == photo)
        yield chosen, fit_slant([pieces[index] for index in chosen.tolist()])


def levelled_sides(pieces: Sequence[Piece], slants: Iterable[tuple[Array, Slant]] | None = None) -> Array:
    """(pieces, 4, SIDE_POINTS): each outline as seen from straight above, about its middle, in typical piece sizes.

    `slants` spares a caller that has them from fitting them again.
    """
    points = np.array([piece.sides for piece in pieces]) @ np.array([1, 1j])
    for chosen, slant in slants or slants_by_photo(pieces):
        points[chosen] = slant.level(points[chosen])
    return points - points[:, :, :1].mean(axis=1, keepdims=True)


def _squash_of(lean: complex) -> complex:
    """The foreshortening that goes with a lean, through a phone's lens."""
    return -((FOCAL * lean / (1 + np.hypot(1, FOCAL * abs(lean)))) ** 2)
