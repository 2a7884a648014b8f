"""How the puzzle fits its picture, beyond the evidence that a project keeps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pipeline.core.table import Group, Photo
from pipeline.hints import Corners
from pipeline.matching.built.votes import Votes
from pipeline.matching.frame import Registration
from pipeline.matching.placement import Match


@dataclass(frozen=True, eq=False)
class PictureFit:
    where: Registration
    corners: Corners  # in the picture's pixels
    votes: Mapping[int, Votes]  # by group id

    @staticmethod
    def of(picture: Photo, where: Registration, match: Match, groups: Sequence[Group]) -> "PictureFit":
        corners = tuple((x, y) for x, y in (where.frame.corners * picture.size).round(1).tolist())
        votes = {group.id: own for group, own in zip(groups, match.votes, strict=True)}
        return PictureFit(where, corners, votes)
