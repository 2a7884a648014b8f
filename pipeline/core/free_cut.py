"""The evidence of a puzzle that is not cut in rows and columns.

A point is a complex number, x + y * i, in board units: a typical piece has an area of 1. Odds are log-odds.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from models.arrays import Array

RIM_POINTS = 256
POSES_PER_PLACE = 30  # that can be told apart within one piece's area: odds against chance are set against these


class Poses(NamedTuple):
    """Where some pieces may lie. All are (poses,), and each of `piece` is an index."""

    piece: Array
    at: Array  # of its centroid
    spin: Array  # the factor that turns it
    odds: Array

    @staticmethod
    def none() -> "Poses":
        return Poses(np.zeros(0, int), np.zeros(0, np.complex64), np.zeros(0, np.complex64), np.zeros(0, np.float32))

    @staticmethod
    def at_origin(piece: int) -> "Poses":
        return Poses(np.array([piece]), np.zeros(1, np.complex64), np.ones(1, np.complex64), np.zeros(1, np.float32))

    @staticmethod
    def joined(*parts: "Poses") -> "Poses":
        return Poses(*map(np.concatenate, zip(Poses.none(), *parts, strict=True)))

    def take(self, chosen: Array | slice) -> "Poses":
        return Poses(*(field[chosen] for field in self))


@dataclass(frozen=True, eq=False)
class InPicture:
    """What the picture says. Its top-left corner is the main board's origin."""

    size: tuple[float, float]
    edge: Array  # a ring round the puzzle, which may be round or shaped
    poses: Poses
    elsewhere: Array  # (pieces,): the odds of any pose that is not listed


@dataclass(frozen=True, eq=False)
class FreeCut:
    levels: Array  # (pieces, 2, 2): from a photo's pixels to board units, as seen from straight above
    outlines: Array  # (pieces, RIM_POINTS): clockwise in even steps about the centroid, turned as in the photo
    colours: Array  # (pieces, RIM_POINTS, 3): Lab, just inside the outline
    chance_odds: Array  # (pieces, RIM_POINTS), for a unit of length: how much too well wrong mates fit there
    tracing: float  # how far the outlines of true mates stray from each other
    picture: InPicture | None = None
    awaits_grid: bool = False  # the pieces are a grid's after all, but too few to number its rows and columns

    @staticmethod
    def of_no_piece(picture: InPicture, awaits_grid: bool) -> "FreeCut":
        outlines = np.zeros((0, RIM_POINTS), np.complex64)
        colours = np.zeros((0, RIM_POINTS, 3), np.float32)
        return FreeCut(np.zeros((0, 2, 2)), outlines, colours, outlines.real, 0.01, picture, awaits_grid)

    def followed_by(self, more: "FreeCut") -> "FreeCut":
        """With more pieces, that were sought in the same frame; or in any, if there were none so far."""
        picture = more.picture
        if picture and self.picture and (count := len(self.outlines)):
            poses = Poses.joined(self.picture.poses, picture.poses._replace(piece=picture.poses.piece + count))
            picture = replace(
                self.picture, poses=poses, elsewhere=np.concatenate([self.picture.elsewhere, picture.elsewhere])
            )
        return replace(
            self,
            levels=np.concatenate([self.levels, more.levels]),
            outlines=np.concatenate([self.outlines, more.outlines]),
            colours=np.concatenate([self.colours, more.colours]),
            chance_odds=np.concatenate([self.chance_odds, more.chance_odds]),
            picture=picture,
        )

    def take(self, kept: Array) -> "FreeCut":
        index = np.full(len(self.outlines), -1)
        index[kept] = np.arange(len(kept))
        picture = self.picture
        if picture:
            poses = picture.poses._replace(piece=index[picture.poses.piece])
            picture = replace(picture, poses=poses.take(poses.piece >= 0), elsewhere=picture.elsewhere[kept])
        return replace(
            self,
            levels=self.levels[kept],
            outlines=self.outlines[kept],
            colours=self.colours[kept],
            chance_odds=self.chance_odds[kept],
            picture=picture,
        )
