"""Joined work and unread card, and where their labels go. The window and the images draw the same ones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from models.arrays import Points
from pipeline.export.phrases import counted
from pipeline.puzzle import Puzzle

ANCHOR_MASK_PX = 200  # along the mask in which a label's place is sought
LABEL_SHARE = 0.75  # of the photo's width, at most


class Rect(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, points: Points) -> "Rect":
        return cls(*points.min(axis=0).tolist(), *points.max(axis=0).tolist())

    @property
    def width(self) -> float:
        return self.right - self.left

    def overlaps(self, other: "Rect") -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.top < other.bottom and other.top < self.bottom


@dataclass(frozen=True, eq=False)
class Region:
    outlines: tuple[Points, ...]  # rings in the photo's pixels: the outer edge, then its holes
    joined: bool  # or else unread
    label: str
    short_label: str

    @cached_property
    def box(self) -> Rect:
        return Rect.around(np.concatenate(self.outlines))

    @cached_property
    def anchor(self) -> tuple[float, float]:
        """The point deepest in the card. The middle of a frame would lie among the loose pieces inside it."""
        left, top, right, bottom = self.box
        scale = ANCHOR_MASK_PX / max(right - left, bottom - top, 1)
        mask = np.zeros((ANCHOR_MASK_PX + 3, ANCHOR_MASK_PX + 3), np.uint8)
        cv2.fillPoly(mask, [np.round((ring - (left, top)) * scale + 1).astype(np.int32) for ring in self.outlines], 1)
        depth = cv2.distanceTransform(mask, cv2.DIST_L2, 3)
        deepest = np.argwhere(depth >= 0.95 * depth.max())[:, ::-1]
        x, y = (deepest[np.linalg.norm(deepest - deepest.mean(axis=0), axis=1).argmin()] - 1) / scale
        return left + x, top + y


class Label(NamedTuple):
    region: Region
    text: str
    center: tuple[float, float]


def regions_in(puzzle: Puzzle, photo_index: int) -> list[Region]:
    """Largest first."""
    photo_id = puzzle.photos[photo_index].id
    regions = [
        Region(group.outlines, True, f"Joined, about {counted(group.count, 'piece')}", "Joined")
        for group in puzzle.groups
        if group.photo_id == photo_id
    ] + [
        Region(card.outlines, False, "Not read as pieces", "Not read")
        for card in puzzle.unread
        if card.photo_id == photo_id
    ]
    return sorted(regions, key=lambda region: -cv2.contourArea(region.outlines[0].astype(np.float32)))


def place_labels(
    regions: Sequence[Region], scale: float, room: Rect, height: float, width_of: Callable[[str], float]
) -> list[Label]:
    """Labels for a photo drawn at `scale`, in those pixels, inside `room` and clear of each other.

    The largest region of each kind says it all. Others are brief where they are small, and bare where crowded.
    """
    labels: list[Label] = []
    taken: list[Rect] = []
    widest = LABEL_SHARE * room.width
    for region in regions:
        box = Rect(*(scale * edge for edge in region.box))
        x, y = (scale * value for value in region.anchor)
        if not room.overlaps(Rect(x, y, x, y)):
            continue
        is_first = all(label.region.joined != region.joined for label in labels)
        full_width = widest if is_first else min(widest, box.width)
        for text, most in ((region.label, full_width), (region.short_label, widest)):
            half = width_of(text) / 2
            would_hide = box.width < 2 * half or (box.bottom - box.top < 3 * height and box.width < 4 * half)
            beside = box.top - height / 2 if box.top - height >= room.top else box.bottom + height / 2
            cx = min(max(x, room.left + half), room.right - half)
            cy = min(max(beside if would_hide else y, room.top + height / 2), room.bottom - height / 2)
            rect = Rect(cx - half, cy - height / 2, cx + half, cy + height / 2)
            if rect.width <= most and not any(map(rect.overlaps, taken)):
                labels.append(Label(region, text, (cx, cy)))
                taken.append(rect)
                break
    return labels
