"""How well poses suit the picture, and the pieces that are placed already."""

import cv2
import numpy as np

from models.arrays import Array
from pipeline.assembly.free.settings import FREE
from pipeline.core.free_cut import POSES_PER_PLACE, FreeCut, Poses
from pipeline.geometry.contact import Contacts, Rims
from pipeline.geometry.rim import signed_depth

EDGE_PX = 8  # to a unit, in the map of the picture's edge
EDGE_MARGIN = 2  # units round it


def are_same(first: Poses, second: Poses) -> Array:
    """(first, second): whether they are one pose of one piece, but for a nudge."""
    return (
        (first.piece[:, None] == second.piece)
        & (np.abs(first.at[:, None] - second.at) < FREE.same_shift)
        & (np.abs(first.spin[:, None] - second.spin) < FREE.same_turn)
    )


class Judge:
    """Its odds are log-odds against chance."""

    def __init__(self, cut: FreeCut) -> None:
        self.rims = Rims(cut)
        self.picture = picture = cut.picture
        places = picture.size[0] * picture.size[1] if picture else len(cut.outlines)
        self.by_chance = float(np.log(POSES_PER_PLACE * places))
        self.unlisted = np.full(len(cut.outlines), self.by_chance)  # of all the poses that nobody offers a piece
        if picture:
            self.unlisted += np.logaddexp(picture.elsewhere, FREE.stranger_odds)
            inside = np.zeros(np.ceil(np.add(picture.size[::-1], 2 * EDGE_MARGIN) * EDGE_PX).astype(int), np.uint8)
            ring = np.column_stack([picture.edge.real, picture.edge.imag]) + EDGE_MARGIN
            cv2.fillPoly(inside, [np.round(ring * EDGE_PX).astype(np.int32)], 1)
            self._beyond = (-signed_depth(inside > 0) / EDGE_PX - FREE.edge_slack).clip(0)
            self._listed = [picture.poses.take(picture.poses.piece == index) for index in range(len(cut.outlines))]

    def by_picture(self, poses: Poses) -> Array:
        if self.picture is None:
            return np.zeros(len(poses.piece))
        odds = self.picture.elsewhere[poses.piece].astype(float)
        for piece in np.unique(poses.piece):
            own = np.flatnonzero(poses.piece == piece)
            listed = self._listed[piece]
            same = are_same(poses.take(own), listed)
            odds[own] = np.where(same, listed.odds, odds[own, None]).max(axis=1, initial=odds[own[0]])
        points = poses.at[:, None] + poses.spin[:, None] * self.rims.outlines[poses.piece, ::8]
        rows, cols = self._beyond.shape
        row = ((points.imag + EDGE_MARGIN) * EDGE_PX).round().clip(0, rows - 1).astype(int)
        col = ((points.real + EDGE_MARGIN) * EDGE_PX).round().clip(0, cols - 1).astype(int)
        return odds + FREE.outside_odds * self._beyond[row, col].mean(axis=1)

    def anchors(self, placed: Poses) -> Poses:
        """The picture's own likely poses, of those that are placed about there."""
        if self.picture is None:
            return Poses.none()
        likely = self.picture.poses.take(self.picture.poses.odds > self.by_chance + np.log(FREE.anchor_chance))
        return likely.take(np.flatnonzero(are_same(likely, placed).any(axis=1)))

    def by_contact(self, poses: Poses, contacts: Contacts) -> Array:
        """(contacts,)"""
        return self.rims.odds(poses, contacts).clip(FREE.worst_contact)

    def weighed(self, poses: Poses, placed: Poses) -> Poses:
        """Those that there is room for, settled against the placed pieces, and with all their odds."""
        contacts, depths = self.rims.near(poses, placed)
        has_room = depths < FREE.deep
        contacts = contacts.take(has_room[contacts.mover])
        contacts = contacts._replace(mover=np.cumsum(has_room)[contacts.mover] - 1)
        poses = self.rims.settled(poses.take(has_room), contacts)
        odds = self.by_picture(poses) + np.bincount(contacts.mover, self.by_contact(poses, contacts), len(poses.piece))
        return poses._replace(odds=odds.astype(np.float32))
