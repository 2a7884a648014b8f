"""The shape and colour of every side, in a form that is compared many at a time.

Side `s` of piece `p` is number `4 * p + s`. A point is a complex number, x + y * i.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import cv2
import numpy as np

from models.arrays import Array
from pipeline.geometry.rim import colours_at, rim_places
from pipeline.geometry.slant import levelled_sides, slants_by_photo
from pipeline.piece import SIDE_POINTS, Piece
from pipeline.seams.settings import SEAMS
from pipeline.system.job import Job
from pipeline.system.threads import in_parallel

INSETS = np.array([0.02, 0.045, 0.075])  # of a piece's size: clear of the cut's bevel, and further in
PIECES_AT_ONCE = 16
FINE = 4  # points of `fine` to each of `points`
TO_OPPONENT = np.array(
    [[0.33, 0.7, 0.35], [0.34, -0.7, 0.35], [0.33, 0, -0.7]], np.float32
)  # RGB -> light, two chromas


@dataclass(frozen=True, eq=False)
class Sides:
    points: Array  # (sides, SIDE_POINTS): from the piece's middle, as seen from above, in typical piece sizes
    rgb: Array  # (sides, SIDE_POINTS, inset, 3)
    photo: Array  # (sides,): counted from 0 without gaps
    place: Array  # (sides,): where the piece lies among those of its photo, within about 1 of their middle

    @cached_property
    def colours(self) -> Array:
        """(inset, channel, sides * SIDE_POINTS): lightness and two chromas."""
        return np.ascontiguousarray(np.moveaxis((self.rgb @ TO_OPPONENT).reshape(-1, len(INSETS), 3), 0, 2), np.float32)

    @cached_property
    def fine(self) -> Array:
        steps = np.arange(FINE * (SIDE_POINTS - 1) + 1) / FINE
        low = np.minimum(steps.astype(int), SIDE_POINTS - 2)
        share = (steps - low).astype(np.float32)
        return self.points.take(low, axis=1) * (1 - share) + self.points.take(low + 1, axis=1) * share

    @cached_property
    def tangents(self) -> Array:
        return unit(np.gradient(self.points, axis=1))

    @cached_property
    def departures(self) -> Array:
        """(sides, 2): the directions in which the piece's adjoining sides leave a side's first and last corner."""
        by_piece = self.points.reshape(-1, 4, SIDE_POINTS)
        span = SIDE_POINTS // 8
        before = np.roll(by_piece, 1, axis=1)
        after = np.roll(by_piece, -1, axis=1)
        leaving = np.stack([before[..., -1 - span] - before[..., -3], after[..., span] - after[..., 2]], axis=2)
        return unit(leaving.reshape(-1, 2))


def read_sides(pieces: Sequence[Piece], job: Job, stage: str) -> Sides:
    slants = []
    photo = np.zeros(len(pieces), int)
    place = np.array([complex(*piece.center) for piece in pieces])
    for number, (here, slant) in enumerate(slants_by_photo(pieces)):
        job.report(stage)
        slants.append((here, slant))
        photo[here] = number
        place[here] = (place[here] - slant.middle) / slant.radius

    def rims_of(some: Sequence[Piece]) -> list[Array]:
        return list(map(rim_colours, some, rim_places(some, INSETS)))

    def rim_colours(piece: Piece, places: Array) -> Array:
        crop = piece.crop
        blur = SEAMS.side_blur * piece.size
        while blur > 2:  # a wide blur is slow, and leaves nothing that half as many pixels would lose
            crop = cv2.resize(crop, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            blur = blur / 2
            places = (places - 0.5) / 2
        return colours_at(cv2.GaussianBlur(crop, (0, 0), blur), places)

    runs = (pieces[start : start + PIECES_AT_ONCE] for start in range(0, len(pieces), PIECES_AT_ONCE))
    rgb = list(chain.from_iterable(in_parallel(rims_of, runs, lambda _: job.report(stage))))
    points = levelled_sides(pieces, slants).reshape(-1, SIDE_POINTS).astype(np.complex64)
    return Sides(points, np.concatenate(rgb).astype(np.float32), photo.repeat(4), place.repeat(4))


def unit(vectors: Array) -> Array:
    return vectors / (np.abs(vectors) + 1e-9)
