"""A map of which piece covers each point of a free cut's board, and the joins and holes that it shows."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property

import cv2
import numpy as np

from models.arrays import Array, Points
from pipeline.core.layout import Area, Hole

BARE = -1
OUTSIDE = -2  # beyond the puzzle's edge
MOST_PX = 2400  # along the map
SUBPIXEL_BITS = 4  # of the fixed-point coordinates that OpenCV draws with
# Lengths are in board units.
JOIN_REACH = 0.12  # across a cut
FRAME_REACH = 0.22  # from a piece to the edge, which is known less exactly
SHORTEST_JOIN = 0.25
SLIVER = 0.08  # a narrower opening is a cut
HOLE_BODY = 0.38  # a hole is at least this wide somewhere
TAB_REACH = 0.55  # from that part of it
LEAST_HOLE = 0.3  # in area


class CoverMap:
    def __init__(self, outlines: Mapping[int, Points], edge: Points, area: Area, px: float) -> None:
        """`px` is how many pixels it would like to a unit."""
        self._origin = np.array(area[:2]) - HOLE_BODY
        extent = np.array(area[2:]) + HOLE_BODY - self._origin
        self._px = min(px, MOST_PX / extent.max())
        self._edge = edge
        self._owners: Array = np.full(np.ceil(extent[::-1] * self._px).astype(int), OUTSIDE, np.int32)
        for owner, ring in ((BARE, edge), *outlines.items()):
            if len(ring):
                fixed = np.round(self._in_pixels(ring) * 2**SUBPIXEL_BITS).astype(np.int32)
                cv2.fillPoly(self._owners, [fixed], owner, shift=SUBPIXEL_BITS)

    def piece_at(self, x: float, y: float) -> int | None:
        owner = self._read(self._owners, x, y, OUTSIDE)
        return owner if owner >= 0 else None

    @cached_property
    def neighbours(self) -> dict[int, list[int]]:
        lengths: Counter[tuple[int, int]] = Counter()
        for direction in range(4):
            lengths.update(self._meetings(direction, JOIN_REACH))
        neighbours: dict[int, list[int]] = {}
        for (own, other), length in sorted(lengths.items()):
            if other >= 0 and length >= SHORTEST_JOIN:
                neighbours.setdefault(own, []).append(other)
        return neighbours

    @cached_property
    def frame_sides(self) -> dict[int, list[int]]:
        sides: dict[int, list[int]] = {}
        for direction in range(4):
            for (own, other), length in self._meetings(direction, FRAME_REACH).items():
                if other == OUTSIDE and length >= SHORTEST_JOIN:
                    sides.setdefault(own, []).append(direction)
        return sides

    @cached_property
    def lined_share(self) -> float:
        """Of the edge's length, that pieces lie along."""
        ring = np.vstack([self._edge, self._edge[:1]])
        along = np.append(0, np.linalg.norm(np.diff(ring, axis=0), axis=1).cumsum())
        steps = np.linspace(0, along[-1], 400)
        points = np.column_stack([np.interp(steps, along, ring[:, axis]) for axis in (0, 1)])
        x, y = self._in_pixels(points).round().astype(int).T
        near = cv2.dilate((self._owners >= 0).view(np.uint8), self._disc(2 * JOIN_REACH))
        return float(near[y, x].mean())

    def holes(self, piece_area: float, enclosed: bool) -> list[Hole]:
        """With `enclosed`, not those that open onto the edge."""
        labels, boxes = self._openings
        by_edge = labels[cv2.dilate((self._owners == OUTSIDE).view(np.uint8), self._disc(2 * SLIVER)) > 0]
        wanted = set(range(1, len(boxes))) - set(np.unique(by_edge).tolist() if enclosed else ())
        holes = (self._hole(label, piece_area) for label in wanted)
        return sorted(filter(None, holes), key=lambda hole: (round(hole.y), hole.x))

    def hole_at(self, x: float, y: float, piece_area: float) -> Hole | None:
        label = self._read(self._openings[0], x, y, 0)
        return self._hole(label, piece_area) if label else None

    @cached_property
    def _openings(self) -> tuple[Array, Array]:
        """A label for each pixel, with 0 for none, and each label's box and area."""
        bare = (self._owners == BARE).view(np.uint8)
        bodies = cv2.morphologyEx(bare, cv2.MORPH_OPEN, self._disc(HOLE_BODY))
        near = cv2.distanceTransform(1 - bodies, cv2.DIST_L2, 3) <= TAB_REACH * self._px
        opened = cv2.morphologyEx(bare, cv2.MORPH_OPEN, self._disc(SLIVER))
        _, labels, boxes, _ = cv2.connectedComponentsWithStats(opened * near, connectivity=4)
        return labels, boxes

    def _hole(self, label: int, piece_area: float) -> Hole | None:
        labels, boxes = self._openings
        left, top, width, height, pixels = boxes[label].tolist()
        area = pixels / self._px**2
        if area < LEAST_HOLE:
            return None
        inside = np.pad(labels[top : top + height, left : left + width] == label, 1).view(np.uint8)
        deepest = cv2.minMaxLoc(cv2.distanceTransform(inside, cv2.DIST_L2, 3))[3]
        ring = cv2.findContours(inside, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0][0][:, 0]
        smooth = np.mean([np.roll(ring, shift, axis=0) for shift in (-1, 0, 1)], axis=0)
        points = (np.vstack([deepest, smooth]) + np.array([left, top]) - 0.5) / self._px + self._origin
        x, y = points[0].tolist()
        return Hole(x, y, max(1, round(area / piece_area)), points[1:])

    def _meetings(self, direction: int, reach: float) -> dict[tuple[int, int], float]:
        """For each piece and what lies within reach of it that way: about how far they run together."""
        step = max(1, round(reach * self._px))
        turned = np.rot90(self._owners, direction)  # so that the direction is up
        own = turned[step:]
        other = turned[:-step]
        meets = (own >= 0) & (own != other)
        keys, counts = np.unique(own[meets].astype(np.int64) << 32 | other[meets] - OUTSIDE, return_counts=True)
        pairs = zip((keys >> 32).tolist(), ((keys & 0xFFFFFFFF) + OUTSIDE).tolist(), strict=True)
        return dict(zip(pairs, (counts / step / self._px).tolist(), strict=True))

    def _disc(self, width: float) -> Array:
        return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (round(width * self._px) | 1,) * 2)

    def _in_pixels(self, points: Points) -> Points:
        return (points - self._origin) * self._px - 0.5

    def _read(self, image: Array, x: float, y: float, beyond: int) -> int:
        col, row = self._in_pixels(np.array([x, y])).round().astype(int).tolist()
        return int(image[row, col]) if 0 <= row < image.shape[0] and 0 <= col < image.shape[1] else beyond
