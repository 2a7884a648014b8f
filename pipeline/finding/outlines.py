"""An outline in each box, and which of them are pieces."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import cv2
import numpy as np
from scipy.special import expit, logit

from models.arrays import Array, Pixels, Points
from models.detector.boxes import Boxes, box_round
from models.outline.network import MARGIN, SIDE, Outliner, view_of
from pipeline.core.lattice import warped
from pipeline.finding.settings import FINDING
from pipeline.finding.survey import Survey
from pipeline.finding.tracing import trace_corners, trace_outline
from pipeline.geometry.shape import make_piece
from pipeline.piece import Piece
from pipeline.system.loading import one_core_each
from pipeline.system.threads import in_parallel

BATCH = 16  # views that a thread gives the network at once
SUREST = 1e-3  # no network's chance counts as nearer than this to 0 or 1
OVERLAP_MAP_PX = 2000  # along the photo, where that is measured


@dataclass(frozen=True, eq=False)
class Traced:
    """What the outline network made of one box."""

    outline: Points  # in the photo's pixels
    heat: Array  # logits of the corners, in the view
    to_view: Array  # (3, 3): from the photo's pixels to the view's
    score: float  # the detector's, for the box
    verdict: float  # the outline network's chance that this is one loose piece
    cornered: float  # the chance that it has four corners
    back: float  # the chance that it lies face down

    @cached_property
    def log_odds(self) -> float:
        """That this is one loose piece."""
        box, verdict, corners = logit(np.clip([self.score, self.verdict, self.cornered], SUREST, 1 - SUREST))
        return float(
            FINDING.box_weight * box + FINDING.verdict_weight * verdict + FINDING.corner_weight * max(corners, 0)
        )

    @property
    def area(self) -> float:
        return cv2.contourArea(self.outline.astype(np.float32))

    @property
    def raggedness(self) -> float:
        """The share of its convex hull that it leaves empty: about a quarter with tabs, and next to none for a tile."""
        hull = cv2.contourArea(cv2.convexHull(self.outline.astype(np.float32)))
        return 1 - self.area / max(hull, 1) + FINDING.tracing_raggedness

    @cached_property
    def corners(self) -> Points:
        """The four points that would best serve, whatever its shape."""
        return warped(np.linalg.inv(self.to_view), trace_corners(warped(self.to_view, self.outline), self.heat)[0])

    def moved(self, warp: Array) -> "Traced":
        """In another image, to which a (3, 3) homography leads."""
        if np.array_equal(warp, np.eye(3)):
            return self
        return replace(self, outline=warped(warp, self.outline), to_view=self.to_view @ np.linalg.inv(warp))

    def as_piece(self, photo: Pixels, piece_id: int, photo_index: int) -> Piece:
        return replace(make_piece(photo, self.outline, self.corners, piece_id, photo_index), back=self.back)


def trace_boxes(
    photo: Pixels, boxes: Boxes, outliner: Outliner, report: Callable[[list[Traced]], None]
) -> list[Traced]:
    """Where an outline disagrees with its box, as when a tab was missed, it is traced again in its own.

    `report` is often given all that have been traced so far, and may cancel.
    """
    by_batch: dict[int, list[Traced]] = {}

    def trace(batch: int) -> None:
        traced = _traced(photo, boxes[np.arange(len(boxes))[batch * BATCH :][:BATCH]], outliner)
        if misfits := [each for each in traced if _misfit(each) > FINDING.most_misfit]:
            own = Boxes(np.array([box_round(each.outline) for each in misfits]), np.array([e.score for e in misfits]))
            traced = [each for each in traced if each not in misfits] + _traced(photo, own, outliner)
        by_batch[batch] = traced

    def first(batches: int) -> list[Traced]:
        return [each for batch in range(batches) for each in by_batch[batch]]

    with one_core_each():
        in_parallel(trace, range(math.ceil(len(boxes) / BATCH)), lambda done: report(first(done)))
    return first(len(by_batch))


def convincing_pieces(traced: Sequence[Traced], photo: Pixels, seen: Survey) -> list[Traced]:
    """Each is judged by the others. Among clear pieces a doubtful one is clutter, and so it is with no clear one.

    Where most are doubtful, as pieces with no tab are, doubt is the way of this cut and counts against none.
    """
    likely = likely_pieces(traced, photo, -math.inf)
    odds = np.array([each.log_odds for each in likely])
    if not likely or odds[0] < _needed(likely[0], photo):
        return []
    is_usual = odds > 0
    # A gap, a hole in built work and a part of a heap all have more card round them than the pieces have.
    hemmed = np.array([seen.card_round(each.outline) for each in likely])
    hemmed = np.maximum(hemmed - np.median(hemmed[is_usual]), 0)
    trailing = np.quantile(odds[is_usual & (hemmed == 0)], 0.2) - FINDING.trailing_odds
    needed = min(trailing, FINDING.clear_odds) + FINDING.hemmed_cost * hemmed
    # One box holds tabs or tiles, never both: among tabs, a smooth outline is a check of the cloth, or a stone.
    raggedness = np.array([each.raggedness for each in likely])
    is_smooth = raggedness < FINDING.smooth_share * np.median(raggedness[odds >= np.median(odds[is_usual])])
    return list(compress(likely, (odds > needed) & ~is_smooth))


def _needed(best: Traced, photo: Pixels) -> float:
    """The smaller a share of the photo it takes, the more room there was for chance to make it."""
    room = max(photo.shape[0] * photo.shape[1] / max(best.area, 1), 1)
    return min(FINDING.filling_odds + FINDING.room_odds * math.log(room), FINDING.tiny_odds)


def likely_pieces(traced: Sequence[Traced], photo: Pixels, least: float = 0) -> list[Traced]:
    """Those with more log-odds than `least`, with one outline for each, the likeliest first."""
    zoom = min(1, OVERLAP_MAP_PX / max(photo.shape))
    taken = np.zeros((int(photo.shape[0] * zoom) + 2, int(photo.shape[1] * zoom) + 2), np.uint8)
    kept = []
    for each in sorted(traced, key=lambda each: -each.log_odds):
        polygon = np.round(each.outline * zoom).astype(np.int32).clip(0)
        x, y, width, height = cv2.boundingRect(polygon)
        own: Array = cv2.fillPoly(np.zeros((height, width), np.uint8), [polygon], 1, offset=(-x, -y))
        there = taken[y : y + height, x : x + width]
        if each.log_odds > least and (there & own).sum() < FINDING.outline_overlap * own.sum():
            there |= own
            kept.append(each)
    return kept


def _traced(photo: Pixels, boxes: Boxes, outliner: Outliner) -> list[Traced]:
    views, maps = zip(*(view_of(photo, box) for box in boxes.xyxy), strict=True)
    traced = []
    last = np.array(photo.shape[1::-1]) - 0.5
    for reading, to_view, score in zip(outliner(list(views)), maps, boxes.scores.tolist(), strict=True):
        if (outline := trace_outline(reading.face)) is not None:
            cornered = float(expit(trace_corners(outline, reading.corners)[1]))
            outline = np.clip((outline - to_view[:, 2]) / to_view[0, 0], -0.5, last)
            warp = np.vstack([to_view, (0, 0, 1)])
            traced.append(Traced(outline, reading.corners.copy(), warp, score, reading.piece, cornered, reading.back))
    return traced


def _misfit(traced: Traced) -> float:
    low, high = box_round(warped(traced.to_view, traced.outline)).reshape(2, 2) / SIDE
    return float(max(np.abs((low + high) / 2 - 0.5).max(), abs((high - low).max() - 1 / MARGIN) / 2))
