"""What two overlapping photos of one table both show, going by where things lie."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import compress

import cv2
import numpy as np
from scipy.spatial import KDTree

from models.arrays import Array, Points
from pipeline.core.lattice import centres_of, warped
from pipeline.core.table import Group, Photo, Table
from pipeline.geometry.cover import Cover
from pipeline.identity.settings import IDENTITY
from pipeline.images import decode
from pipeline.piece import Piece
from pipeline.puzzle import SecondShot


def in_overlap(
    pairs: Sequence[tuple[Piece, Piece]], firsts: Sequence[Piece], seconds: Sequence[Piece], photo: Photo
) -> dict[int, SecondShot]:
    """By id, each of `seconds` that lies where one of `firsts` does, which are the pieces of `photo`.

    `pairs` are look-alikes, one from each, that count their sides alike. One move of the camera must explain two or
    more of them, and they must be most of what lies in its overlap.
    """
    agreed = _agreeing(pairs)
    if len({second.id for _, second in agreed}) < 2:
        return {}
    own, theirs = (np.concatenate([pair[which].corners for pair in agreed]) for which in range(2))
    view = np.linalg.lstsq(np.column_stack([theirs, np.ones(len(theirs))]), own)[0]
    corners = np.array([piece.corners for piece in seconds]) @ view[:2] + view[2]
    size = agreed[0][0].size
    places = corners.mean(axis=1)
    within = (
        (places > IDENTITY.edge_margin * size) & (places < np.subtract(photo.size, IDENTITY.edge_margin * size))
    ).all(axis=1)
    if len(agreed) < IDENTITY.overlap_share * within.sum():
        return {}
    distances, nearest = KDTree([piece.center for piece in firsts]).query(places)
    shots = {}
    for index in np.flatnonzero(distances < IDENTITY.same_place * size).tolist():
        first = firsts[nearest[index]]
        if first.id < seconds[index].id:
            side = int(np.linalg.norm(corners[index] - first.corners[0], axis=1).argmin())
            shots[seconds[index].id] = SecondShot(first.id, side)
    return shots


def _agreeing(pairs: Sequence[tuple[Piece, Piece]]) -> list[tuple[Piece, Piece]]:
    """The most pairs that the turn, zoom and shift of any one of them explains."""
    corners = np.array([(first.corners, second.corners) for first, second in pairs]) @ np.array([1, 1j])
    centres = corners.mean(axis=2)
    own, theirs = (corners - centres[..., None]).swapaxes(0, 1)
    turns = (own * theirs.conj()).sum(axis=1) / np.square(np.abs(theirs)).sum(axis=1)
    steps = centres[None] - centres[:, None]
    misses = np.abs(turns[:, None] * steps[..., 1] - steps[..., 0])
    agreeing = misses < IDENTITY.same_place * pairs[0][0].size + IDENTITY.same_place_per_side * np.abs(steps[..., 0])
    agreeing &= np.abs(np.log(turns[None] / turns[:, None])) < IDENTITY.same_place
    return list(compress(pairs, agreeing[agreeing.sum(axis=1).argmax()]))


def with_groups_once(table: Table) -> Table:
    """For when there is no picture to say which cells each group fills."""
    now = [group for group in table.groups if not (group.placed or table.photo_of(group).past)]
    if len(now) < 2:
        return table
    once = counted_once(table, sorted(now, key=lambda group: -group.count))
    groups = sorted([*once, *(group for group in table.groups if group not in now)], key=lambda group: group.id)
    return replace(table, groups=tuple(groups))


def counted_once(table: Table, groups: Sequence[Group]) -> list[Group]:
    """Each group without the pieces that an earlier one shows in another photo. One with none left is dropped."""
    features = cache(lambda group: _features(group, table.photo_of(group)))
    kept = []
    for index, group in enumerate(groups):
        cells = set(group.lattice.cells)
        for other in groups[:index]:
            if not cells or other.photo_id == group.photo_id:
                continue
            if (view := _view(features(group), features(other))) is not None:
                theirs = set(other.lattice.cells)
                places = zip(group.lattice.cells, warped(view, group.lattice.centres), strict=True)
                cells -= {cell for cell, place in places if other.lattice.cell_at(*place) in theirs}
        if cells:
            kept.append(group if len(cells) == group.count else group.with_cells(cells))
    return kept


def _features(group: Group, photo: Photo) -> tuple[Points, Array]:
    """Their places in the photo, and their descriptors."""
    points = np.concatenate(group.outlines)
    x0, y0 = points.min(axis=0).clip(0).astype(int)
    x1, y1 = points.max(axis=0).astype(int) + 1
    middle = centres_of(group.lattice.cells).mean(axis=0)
    cell_px = np.linalg.norm(group.lattice.in_photo(middle + np.array([1, 0])) - group.lattice.in_photo(middle))
    zoom = min(1.0, IDENTITY.feature_cell_px / float(cell_px))
    grey = cv2.cvtColor(decode(photo)[y0:y1, x0:x1], cv2.COLOR_RGB2GRAY)
    grey = cv2.resize(grey, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    keys, descriptors = cv2.SIFT.create(IDENTITY.most_features, contrastThreshold=0.015).detectAndCompute(grey, None)
    if not keys:
        return np.zeros((0, 2)), np.zeros((0, 128), np.float32)
    places = np.array([key.pt for key in keys]) / zoom + (x0, y0)
    on_card = Cover(group.outlines).at(places) > 0
    return places[on_card], descriptors[on_card]


def _view(own: tuple[Points, Array], other: tuple[Points, Array]) -> Array | None:
    """The homography from one photo to the other."""
    if min(len(own[0]), len(other[0])) < IDENTITY.fewest_inliers:
        return None
    nearest = cv2.BFMatcher().knnMatch(own[1], other[1], k=2)
    clear = {
        best.trainIdx: best.queryIdx
        for best, second in nearest
        if best.distance < IDENTITY.lowe_ratio * second.distance
    }
    if len(clear) < IDENTITY.fewest_inliers:
        return None
    spread = float(np.ptp(other[0], axis=0).max())
    view, agreed = cv2.findHomography(own[0][[*clear.values()]], other[0][[*clear]], cv2.RANSAC, max(3, spread / 200))
    return view if view is not None and agreed.sum() >= IDENTITY.fewest_inliers else None
