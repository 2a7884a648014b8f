"""The open sides of built work that no picture has placed, and how well loose pieces suit them."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from models.arrays import Array, Pixels
from pipeline.board import Grid
from pipeline.core.lattice import centres_of
from pipeline.core.table import Group, Table
from pipeline.geometry.rim import colours_at
from pipeline.images import decode
from pipeline.matching.built.gaps import Gaps, beside_gaps, beside_sides, gap_odds, gaps_of
from pipeline.matching.patches import to_lab
from pipeline.matching.settings import MATCHING
from pipeline.piece import Piece
from pipeline.system.job import Job

# (shoulder, points) inside a top side that runs from 0 to 1, clear of a blank. The imaginary part is the depth.
SHOULDERS = np.add.outer([0.1, 0.7], np.add.outer(np.linspace(0, 0.2, 4), [0.08j, 0.12j, 0.16j]).ravel())


class Rim(NamedTuple):
    """In the group's own rows and columns."""

    gaps: Gaps
    colours: Array  # (gaps, shoulder, 3): Lab of the built work at each

    def odds(self, pieces: Sequence[Piece]) -> Array:
        """(pieces, side, gaps) log-odds that a side meets each. Its cuts are traced roughly, so colour says more."""
        own = np.array([_colours(piece.crop, beside_sides(piece, SHOULDERS) - piece.origin) for piece in pieces])
        steps = np.linalg.norm(own[:, :, None] - self.colours, axis=4)
        odds = -MATCHING.rim_colour_odds * np.log1p(steps / MATCHING.rim_colour_noise).sum(axis=3)
        odds += MATCHING.rim_shape_weight * gap_odds(self.gaps, pieces)
        return odds - logsumexp(odds, axis=(0, 1), b=1 / (4 * len(pieces)))


def open_rims(table: Table, job: Job) -> dict[int, Rim]:
    """By id, of the groups that wait for a place."""
    rims = {}
    pixels_of = lru_cache(maxsize=1)(decode)
    for group in table.groups:
        if not (group.placed or group.pinned):
            photo = table.photo_of(group)
            gaps = dict(gaps_of(group, photo, Grid(0, 0), _cell_aspect(group), (), job))
            places = group.lattice.in_photo(beside_gaps(gaps, SHOULDERS.conj()))
            rims[group.id] = Rim(gaps, _colours(pixels_of(photo), places))
    return rims


def _cell_aspect(group: Group) -> float:
    middle, *steps = group.lattice.in_photo(centres_of(group.lattice.cells).mean(axis=0) + np.eye(3, 2, -1))
    width, height = np.linalg.norm(steps - middle, axis=1)
    return float(width / height)


def _colours(pixels: Pixels, places: Array) -> Array:
    """(sides, shoulder, 3), from (sides, shoulder, points, 2) places."""
    return np.array([np.median(to_lab(colours_at(pixels, own.astype(np.float32))), axis=1) for own in places])
