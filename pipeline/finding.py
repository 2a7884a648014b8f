"""From a photo to its pieces: boxes, then an outline in each."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from models.arrays import Array, Pixels, Points
from models.detector.network import Detector
from models.outline.network import Outliner, view_of
from pipeline.boxes import find_boxes
from pipeline.job import Job
from pipeline.loading import loaded
from pipeline.refine import refine_outlines
from pipeline.tracing import trace_corners, trace_outline

Report = Callable[[], None]  # called often, and may cancel

LOOKS = 3
AGREE = 0.08  # share of the view by which an outline's box may differ from the detector's
LEAST_CLARITY = -3.2
AREAS = (0.3, 2.6)  # of the typical piece's
APART = 0.6  # between the centres of two pieces, in sides
CUT_OFF = 0.12  # share of an outline that may run along the photo's edge


class Traced(NamedTuple):
    outline: Points
    corners: Points

    def cut_off(self, photo: Pixels) -> bool:
        outside = (self.outline < 1) | (self.outline > np.array(photo.shape[1::-1]) - 2)
        return bool(outside.any(axis=1).mean() > CUT_OFF)


@dataclass(frozen=True, eq=False)
class _Sighted:
    """What the outline network made of one box."""

    outline: Points
    heat: Array
    to_view: Array
    clarity: float  # how plainly it has four corners

    @property
    def box(self) -> Array:
        return np.concatenate([self.outline.min(axis=0), self.outline.max(axis=0)])

    @property
    def area(self) -> float:
        return float(cv2.contourArea(self.outline.astype(np.float32)))


def find_outlines(photo: Pixels, job: Job, report: Report) -> list[Traced]:
    """Every piece in the photo, in reading order."""
    detector = loaded("detector", Detector, job)

    def detect(image: Pixels) -> Array:
        report()
        return detector(image)

    sighted = [each for box in find_boxes(photo, detect) if (each := _sight(photo, box, job, report))]
    return _in_reading_order(_finish(photo, _believable(sighted), report))


def trace_box(photo: Pixels, box: Array, job: Job, report: Report) -> Traced | None:
    """The piece in a box that the person has drawn."""
    sighted = _sight(photo, box, job, report)
    return _finish(photo, [sighted], report)[0] if sighted else None


def _sight(photo: Pixels, box: Array, job: Job, report: Report) -> _Sighted | None:
    """Where the outline disagrees with the box, as when a tab was missed, look again with the outline's own box."""
    outliner, sighted = loaded("outline", Outliner, job), None
    for _ in range(LOOKS):
        report()
        view, to_view = view_of(photo, box)
        face, heat = outliner([view])[0]
        if (outline := trace_outline(face)) is None:
            break
        sighted = _Sighted(_in_photo(outline, to_view, photo), heat.copy(), to_view, trace_corners(outline, heat)[1])
        if np.abs(sighted.box - box[:4]).max() * to_view[0, 0] < AGREE * len(view):
            break
        box = sighted.box
    return sighted


def _believable(sighted: list[_Sighted]) -> list[_Sighted]:
    """Without clutter, parts of pieces, and second boxes on one piece."""
    if not sighted:
        return []
    clear = np.median([each.clarity for each in sighted])
    area = np.median([each.area for each in sighted if each.clarity >= clear])
    kept: list[_Sighted] = []
    centres = np.zeros((0, 2))
    for each in sorted(sighted, key=lambda each: -each.clarity):
        centre = (each.box[:2] + each.box[2:]) / 2
        apart = np.linalg.norm(centres - centre, axis=1).min(initial=np.inf) > APART * np.sqrt(area)
        if apart and each.clarity > LEAST_CLARITY and AREAS[0] < each.area / area < AREAS[1]:
            kept.append(each)
            centres = np.vstack([centres, centre])
    return kept


def _finish(photo: Pixels, sighted: list[_Sighted], report: Report) -> list[Traced]:
    """Corners come last, since a part that the network missed and refining restores often holds one."""
    outlines = refine_outlines(photo, [each.outline for each in sighted], report) if sighted else []
    traced = []
    for outline, each in zip(outlines, sighted, strict=True):
        report()
        corners, _ = trace_corners(outline * each.to_view[0, 0] + each.to_view[:, 2], each.heat)
        traced.append(Traced(outline, _in_photo(corners, each.to_view, photo)))
    return traced


def _in_photo(points: Points, to_view: Array, photo: Pixels) -> Points:
    return np.clip((points - to_view[:, 2]) / to_view[0, 0], -0.5, np.array(photo.shape[1::-1]) - 0.5)


def _in_reading_order(found: list[Traced]) -> list[Traced]:
    """Row by row, so that a person can find a number on the table."""
    rows: list[list[Traced]] = []
    for traced in sorted(found, key=lambda piece: piece.corners[:, 1].mean()):
        if not rows or traced.corners[:, 1].mean() > rows[-1][0].outline[:, 1].max():
            rows.append([])
        rows[-1].append(traced)
    return [traced for row in rows for traced in sorted(row, key=lambda piece: piece.corners[:, 0].mean())]
