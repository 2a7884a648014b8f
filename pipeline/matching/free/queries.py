"""Pieces as they are looked for in the picture, where there is no grid."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.arrays import Array, Points
from pipeline.geometry.outlines import factors_of, levels_of, matrices_of
from pipeline.matching.axes import piece_axes
from pipeline.matching.cells.outlines import flat_odds
from pipeline.matching.frame import Frame
from pipeline.matching.free.settings import FREE_MATCHING
from pipeline.matching.patches import Patches
from pipeline.piece import Piece
from pipeline.system.job import Job


@dataclass(frozen=True, eq=False)
class FreeQueries:
    pieces: Sequence[Piece]
    levels: Array  # (pieces, 2, 2), as in `FreeCut`
    tilts: Array  # (pieces,): the factor by which each lies turned from its patch
    patches: Patches
    flat: Array  # (pieces, side): log-odds that a side is on the frame
    angles: int  # to a turn

    @staticmethod
    def of(pieces: Sequence[Piece], have_corners: bool, job: Job) -> "FreeQueries":
        """Corners give a piece's size better than its area does, and leave it only four ways to lie."""
        if have_corners:
            axes = piece_axes(pieces)[0]
            tilts = np.exp(1j * np.angle(factors_of(axes)))
            squared = np.linalg.inv(axes)
            patches = Patches.about_centroids(pieces, squared, job)
            flat = flat_odds(pieces).clip(*FREE_MATCHING.flat_range)
            return FreeQueries(pieces, matrices_of(tilts) @ squared, tilts, patches, flat, 1)
        levels = levels_of(pieces)
        patches = Patches.about_centroids(pieces, levels, job)
        count = len(pieces)
        return FreeQueries(pieces, levels, np.ones(count), patches, np.zeros((count, 4)), FREE_MATCHING.angles_per_turn)

    def take(self, chosen: Array) -> "FreeQueries":
        pieces = [self.pieces[index] for index in chosen.tolist()]
        return FreeQueries(
            pieces, self.levels[chosen], self.tilts[chosen], self.patches.take(chosen), self.flat[chosen], self.angles
        )

    def frame_odds(self, index: int, places: Points, frame: Frame) -> Array:
        """(turn, places): what its flat sides say for a piece there."""
        x, y = places.T
        width, height = frame.size
        is_beside = np.stack([y, width - x, height - y, x]) < FREE_MATCHING.frame_reach
        return np.stack([np.roll(self.flat[index], turn) for turn in range(4)]).astype(np.float32) @ is_beside
