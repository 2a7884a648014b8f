"""Outlines that meet: how well they do, and the small moves that close the gaps. A point is a complex number."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np
from scipy.spatial import KDTree

from models.arrays import Array
from pipeline.board import Place
from pipeline.core.free_cut import RIM_POINTS, FreeCut, Poses
from pipeline.geometry.outlines import normals_of
from pipeline.geometry.settings import CONTACT

MAP_PX = 96  # along a piece's map of its nearest rim points
CONTACTS_AT_ONCE = 512
STRANGERS = 64  # colours that stand for those of the whole puzzle
GLANCE = 16  # points of an outline


class Contacts(NamedTuple):
    """Each row is a piece and one that it may touch."""

    mover: Array  # an index into some poses
    others: Poses

    def take(self, chosen: Array | slice) -> "Contacts":
        return Contacts(self.mover[chosen], self.others.take(chosen))


class Gaps(NamedTuple):
    """Each is (contacts, samples), along the mover's outline."""

    arms: Array  # from the mover's centroid
    nearest: Array  # the other's rim point, counted over all pieces
    normals: Array  # there
    widths: Array  # negative inside the other
    facing: Array  # near, and opposite


class Rims:
    def __init__(self, cut: FreeCut) -> None:
        self.outlines = outlines = cut.outlines
        self.colours = cut.colours
        self.tracing = cut.tracing
        self._chance_odds = cut.chance_odds
        self.normals = normals_of(outlines)
        self.lengths = np.abs(outlines - np.roll(outlines, 1, axis=1)).sum(axis=1)
        self.radii = np.abs(outlines).max(axis=1, initial=0)
        self._zooms = MAP_PX / 2 / (self.radii + CONTACT.reach)
        self._maps = np.array([_nearest_map(*each) for each in zip(outlines, self._zooms, strict=True)], np.uint8)

    @cached_property
    def _rarity(self) -> Array:
        """(pieces, RIM_POINTS): the typical squared distance from each colour to the others in the puzzle."""
        every = self.colours.reshape(-1, 3)
        some = every[:: max(1, len(every) // STRANGERS) | 1]
        logs = [np.log(_squares(own[::4, None] - some) + CONTACT.colour_noise**2).mean(axis=1) for own in self.colours]
        return (np.exp(logs) - CONTACT.colour_noise**2).repeat(4, axis=1)

    def gaps(self, poses: Poses, contacts: Contacts, stride: int) -> Gaps:
        own = poses.take(contacts.mover)
        others = contacts.others
        arms = self.outlines[own.piece, ::stride] * own.spin[:, None]
        points = (arms + (own.at - others.at)[:, None]) / others.spin[:, None]
        pixels = points * self._zooms[others.piece, None] + np.complex64(MAP_PX / 2 * (1 + 1j))
        x, y = (part.clip(0, MAP_PX - 1).astype(np.int32) for part in (pixels.real, pixels.imag))
        nearest = self._maps.take((others.piece[:, None] * MAP_PX + y) * MAP_PX + x)
        nearest = nearest + others.piece[:, None] * self.outlines.shape[1]
        offsets = points - self.outlines.take(nearest)
        normals = self.normals.take(nearest)
        widths = (offsets * normals.conj()).real
        distances = np.abs(offsets)
        widths = np.where(distances > CONTACT.reach / 2, np.copysign(distances, widths), widths)  # as past a corner
        normals = normals * others.spin[:, None]
        cosines = (self.normals[own.piece, ::stride] * own.spin[:, None] * normals.conj()).real
        return Gaps(arms, nearest, normals, widths, (cosines < CONTACT.facing) & (distances < CONTACT.reach))

    def settled(self, poses: Poses, contacts: Contacts) -> Poses:
        """Moved to meet the others, which stay still. Each step heeds gaps of about its slack."""
        for slack in CONTACT.slacks:
            normal = np.tile(np.eye(3) * (self.tracing / CONTACT.shift_spread) ** 2 * 4, (len(poses.at), 1, 1))
            pull = np.zeros((len(poses.at), 3))
            for some in _batches(contacts):
                own_normal, own_pull = _normal_equations(self.gaps(poses, some, stride=4), slack)
                np.add.at(normal, some.mover, own_normal)
                np.add.at(pull, some.mover, own_pull)
            poses = nudged(poses, np.linalg.solve(normal, pull[..., None])[..., 0])
        return poses

    def near(self, poses: Poses, others: Poses) -> tuple[Contacts, Array]:
        """At a glance: the others that each pose may touch, and its mean depth in the one that it is deepest in."""
        reach = 2 * self.radii.max()
        pairs = _tree(poses).sparse_distance_matrix(_tree(others), reach, output_type="ndarray")
        own = poses.piece[pairs["i"]]
        theirs = others.piece[pairs["j"]]
        pairs = pairs[(own != theirs) & (pairs["v"] < self.radii[own] + self.radii[theirs])]
        contacts = Contacts(pairs["i"], others.take(pairs["j"]))
        widths = np.concatenate(
            [
                np.zeros((0, GLANCE)),
                *(self.gaps(poses, some, RIM_POINTS // GLANCE).widths for some in _batches(contacts)),
            ]
        )
        depths = np.zeros(len(poses.at))
        np.maximum.at(depths, pairs["i"], np.maximum((-widths).clip(0).mean(axis=1), CONTACT.same_spot - pairs["v"]))
        return contacts.take(widths.min(axis=1) < CONTACT.glance_reach), depths

    def odds(self, poses: Poses, contacts: Contacts) -> Array:
        """(contacts,) log-odds that the two lie as they were cut, against lying so by chance. Apart, they are 0."""
        return self.measures(poses, contacts)[:, :4].sum(axis=1)

    def measures(self, poses: Poses, contacts: Contacts) -> Array:
        """(contacts, 5): the odds from fit, overlap, colour and pattern, and then the length along which they touch."""
        return np.concatenate([np.zeros((0, 5)), *(self._measures(poses, some) for some in _batches(contacts))])

    def _measures(self, poses: Poses, contacts: Contacts, stride: int = 2) -> Array:
        gaps = self.gaps(poses, contacts, stride)
        pieces = poses.piece[contacts.mover]
        steps = self.lengths[pieces] / gaps.widths.shape[1]
        touching = gaps.facing & (np.abs(gaps.widths) < CONTACT.touching * self.tracing)
        length = touching.sum(axis=1) * steps
        shares = touching / np.maximum(touching.sum(axis=1, keepdims=True), 1).astype(np.float32)

        # Errors add up across a board, so each contact may close its own gap, a little.
        normal, pull = _normal_equations(gaps, CONTACT.slacks[-1])
        normal += np.eye(3, dtype=np.float32) * (2 * self.tracing / CONTACT.play) ** 2
        moves = np.linalg.solve(normal, pull[..., None])
        misfits = (gaps.widths + (moves * gap_slopes(gaps)).sum(axis=1)) / self.tracing
        closeness = 1 / (1 + misfits**2 / 2)
        fit = (gaps.facing * (CONTACT.fit_odds * closeness + CONTACT.near_odds)).sum(axis=1) * steps
        # Any two straight edges fit, as those of the frame do.
        fit = np.minimum(fit, fit * np.minimum(_bend(gaps.arms, shares) / (CONTACT.straight * self.tracing), 1))
        by_chance = self._chance_odds[pieces, ::stride] + self._chance_odds.take(gaps.nearest)
        fit -= (touching * by_chance).sum(axis=1) * steps / 2
        depths = (-gaps.widths - CONTACT.touching * self.tracing).clip(0, CONTACT.deepest)
        overlap = CONTACT.overlap_odds * depths.sum(axis=1) * steps

        own = self.colours[pieces, ::stride]
        theirs = self.colours.reshape(-1, 3)[gaps.nearest]
        misses = _squares(own - theirs)
        colour = (shares * _nearer(misses, self._rarity[pieces, ::stride])).sum(axis=1)
        own = own - shares[:, None] @ own
        theirs = theirs - shares[:, None] @ theirs
        by_chance = (shares * (_squares(own) + _squares(theirs))).sum(axis=1)
        pattern = _nearer((shares * _squares(own - theirs)).sum(axis=1), by_chance + CONTACT.plain_stranger)
        colour = CONTACT.colour_odds * length * colour
        return np.column_stack([fit, overlap, colour, CONTACT.pattern_odds * length * pattern, length])


def poses_on(island: int, places: Mapping[int, Place], ids: Sequence[int]) -> Poses:
    """Those of `places` that lie on this island and are among `ids`, which give them their indices."""
    own = {index: places[i] for index, i in enumerate(ids) if i in places and places[i].island == island}
    at = np.array([place.at for place in own.values()], np.complex64)
    spin = np.array([place.spin for place in own.values()], np.complex64)
    return Poses(np.array(list(own), int), at, spin, np.zeros(len(own), np.float32))


def gap_slopes(gaps: Gaps) -> Array:
    """(contacts, 3, samples): how each width grows as the mover goes right, goes down and turns."""
    return np.stack([gaps.normals.real, gaps.normals.imag, -(gaps.arms * gaps.normals.conj()).imag], axis=1)


def gap_weights(gaps: Gaps, slack: float) -> Array:
    return gaps.facing / (1 + (gaps.widths / slack) ** 2) ** 2


def nudged(poses: Poses, moves: Array) -> Poses:
    """By (poses, 3): right, down, and radians clockwise."""
    at = poses.at + moves[:, 0] + 1j * moves[:, 1]
    spin = poses.spin * np.exp(1j * moves[:, 2])
    return poses._replace(at=at.astype(np.complex64), spin=spin.astype(np.complex64))


def _normal_equations(gaps: Gaps, slack: float) -> tuple[Array, Array]:
    """(contacts, 3, 3) and (contacts, 3), of the move that best closes each contact's gaps."""
    slopes = gap_slopes(gaps)
    weighted = slopes * gap_weights(gaps, slack)[:, None]
    return weighted @ slopes.swapaxes(1, 2), -(weighted @ gaps.widths[..., None])[..., 0]


def _tree(poses: Poses) -> KDTree:
    return KDTree(np.column_stack([poses.at.real, poses.at.imag]))


def _batches(contacts: Contacts) -> list[Contacts]:
    starts = range(0, len(contacts.mover), CONTACTS_AT_ONCE)
    return [contacts.take(slice(start, start + CONTACTS_AT_ONCE)) for start in starts]


def _bend(points: Array, shares: Array) -> Array:
    """The root mean square distance of each row's points from their best line."""
    offsets = points - (points * shares).sum(axis=1, keepdims=True)
    spread = (shares * np.abs(offsets) ** 2).sum(axis=1)
    along = np.abs((shares * offsets**2).sum(axis=1))
    return np.sqrt(((spread - along) / 2).clip(0))


def _squares(colours: Array) -> Array:
    return np.einsum("...c,...c->...", colours, colours)


def _nearer(miss: Array, by_chance: Array | float) -> Array:
    """In e-folds of distance, from squared ones."""
    return np.log((by_chance + CONTACT.colour_noise**2) / (miss + CONTACT.colour_noise**2)) / 2


def _nearest_map(outline: Array, zoom: float) -> Array:
    pixels = outline * zoom + MAP_PX / 2 * (1 + 1j)
    at = pixels.imag.astype(int), pixels.real.astype(int)
    away = np.ones((MAP_PX, MAP_PX), np.uint8)
    away[at] = 0
    labels: Array = cv2.distanceTransformWithLabels(away, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)[1]
    point_of = np.zeros(labels.max() + 1, np.uint8)
    point_of[labels[at]] = np.arange(len(outline))
    return point_of[labels]
