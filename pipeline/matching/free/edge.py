"""The edge of a puzzle in its picture: the frame itself, the oval within it, or a shape on a plain ground."""

import cv2
import numpy as np

from models.arrays import Array
from pipeline.geometry.warps import SQUARE
from pipeline.matching.frame import Frame
from pipeline.matching.free.settings import FREE_MATCHING
from pipeline.matching.patches import to_lab
from pipeline.matching.picture import Picture


def edge_of(picture: Picture, frame: Frame, centres: Array, area: float | None) -> Array:
    """A ring of complex points that holds the `centres` of the pieces that were found, and about that `area`."""
    rings = [(SQUARE * frame.size).astype(np.float32)]
    for ring in [_oval(frame), *_shapes(picture, frame)]:
        outside = [cv2.pointPolygonTest(ring, (at.real, at.imag), False) < 0 for at in centres.tolist()]
        if sum(outside) <= FREE_MATCHING.most_outside * len(centres):
            rings.append(ring)
    # A print on white has the same plain corners, so only a count can say that they are no part of the puzzle.
    best = rings[0]
    if area:  # of those that are near enough, the plainest is first
        best = min(rings, key=lambda ring: max(abs(cv2.contourArea(ring) / area - 1), FREE_MATCHING.area_slack))
    return (best @ np.array([1, 1j])).astype(np.complex64)


def _oval(frame: Frame) -> Array:
    angles = np.linspace(0, 2 * np.pi, 96, endpoint=False)
    return ((1 + np.column_stack([np.cos(angles), np.sin(angles)])) / 2 * frame.size).astype(np.float32)


def _shapes(picture: Picture, frame: Frame) -> list[Array]:
    """What a flood of the ground from all four corners leaves; and its hull, in case pale print let it in."""
    px = FREE_MATCHING.edge_px
    lab = to_lab(picture.flat(frame, px, pad=0))
    corners = np.ix_([1, -2], [1, -2])
    is_ground = np.linalg.norm(lab - np.median(lab[corners], axis=(0, 1)), axis=2) < FREE_MATCHING.plain_ground
    if not is_ground[corners].all():
        return []
    labels = cv2.connectedComponents(is_ground.view(np.uint8))[1]
    printed = ~np.isin(labels, labels[corners])
    rings = cv2.findContours(printed.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    if not rings:
        return []
    ring = max(rings, key=cv2.contourArea)
    return [(each[:, 0].astype(np.float32) + 0.5) / px for each in (ring, cv2.convexHull(ring)) if len(each) > 2]
