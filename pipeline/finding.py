"""From a photo to its pieces: boxes, then an outline in each."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import cv2
import numpy as np

from models.arrays import Array, Pixels, Points
from models.detector.network import Detector
from models.outline.network import Outliner, view_of
from pipeline.boxes import find_boxes
from pipeline.job import Job
from pipeline.loading import loaded
from pipeline.tracing import trace_corners, trace_outline

BATCH = 4
CUT_OFF = 0.12  # share of an outline that may run along the photo's edge


class Traced(NamedTuple):
    outline: Points
    corners: Points
    corner_logit: float

    def cut_off(self, photo: Pixels) -> bool:
        outside = (self.outline < 1) | (self.outline > np.array(photo.shape[1::-1]) - 2)
        return bool(outside.any(axis=1).mean() > CUT_OFF)


def find_outlines(photo: Pixels, job: Job, report: Callable[[], None]) -> list[Traced]:
    """Every piece in the photo, in reading order. `report` is called often, and may cancel."""
    detector = loaded("detector", Detector, job)

    def detect(image: Pixels) -> Array:
        report()
        return detector(image)

    found: list[Traced] = []
    for traced in trace_boxes(photo, find_boxes(photo, detect), job):
        report()
        if traced and not _already(traced, found):
            found.append(traced)
    return _in_reading_order(found)


def trace_boxes(photo: Pixels, boxes: Array, job: Job) -> Iterator[Traced | None]:
    """The piece in each box, or None where there is none."""
    outliner = loaded("outline", Outliner, job)
    for start in range(0, len(boxes), BATCH):
        views, maps = zip(*(view_of(photo, box) for box in boxes[start : start + BATCH]), strict=True)
        for (face, heat), to_view in zip(outliner(list(views)), maps, strict=True):
            outline = trace_outline(face)
            if outline is None:
                yield None
                continue
            corners, logit = trace_corners(outline, heat)
            outline, corners = ((points - to_view[:, 2]) / to_view[0, 0] for points in (outline, corners))
            yield Traced(np.clip(outline, -0.5, np.array(photo.shape[1::-1]) - 0.5), corners, logit)


def _already(traced: Traced, found: list[Traced]) -> bool:
    """Two boxes can lead to one piece."""
    if not found:
        return False
    apart = np.linalg.norm(
        np.array([other.corners for other in found]).mean(axis=1) - traced.corners.mean(axis=0), axis=1
    )
    return bool(apart.min() < 0.4 * np.sqrt(cv2.contourArea(traced.outline.astype(np.float32))))


def _in_reading_order(found: list[Traced]) -> list[Traced]:
    """Row by row, so that a person can find a number on the table."""
    rows: list[list[Traced]] = []
    for traced in sorted(found, key=lambda piece: piece.corners[:, 1].mean()):
        if not rows or traced.corners[:, 1].mean() > rows[-1][0].outline[:, 1].max():
            rows.append([])
        rows[-1].append(traced)
    return [traced for row in rows for traced in sorted(row, key=lambda piece: piece.corners[:, 0].mean())]
