"""An outline in each box, and which of them are pieces."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
from scipy.special import logit

from models.arrays import Array, Pixels, Points
from models.detector.boxes import Boxes, box_round
from models.outline.network import MARGIN, SIDE, Outliner, view_of
from models.weights import one_core_each
from pipeline.finding.tracing import trace_corners, trace_outline
from pipeline.geometry.shape import make_piece
from pipeline.piece import Piece
from pipeline.system.threads import in_parallel

BATCH = 8  # views that a thread gives the network at once
MOST_MISFIT = 0.06  # share of the view by which an outline's own box may differ from the one that it was traced in
# A logistic regression on real photos, over the log-odds of the box, the outline network's verdict and the corners.
BOX_WEIGHT, VERDICT_WEIGHT, CORNER_WEIGHT, PRIOR = 2.0, 1.0, 1.1, 0.0
LEAST_ODDS, CLEAR_ODDS = -0.85, 3.0  # log-odds between which it depends on the rest of the photo
FELLOWS_LEAD = 8.0  # log-odds by which a piece may trail four in five of them
SUREST = 1e-3  # no network's chance counts as nearer than this to 0 or 1
MOST_OVERLAP = 0.4  # share of an outline that likelier ones may cover
OVERLAP_MAP_PX = 2000  # along the photo, where that is measured


@dataclass(frozen=True, eq=False)
class Traced:
    """What the outline network made of one box."""

    outline: Points  # in the photo's pixels
    heat: Array  # logits of the corners, in the view
    to_view: Array  # (2, 3): from the photo's pixels to the view's
    score: float  # the detector's, for the box
    log_odds: float  # that this is one loose piece
    back: float  # the chance that it lies face down

    @cached_property
    def corners(self) -> Points:
        zoom, shift = self.to_view[0, 0], self.to_view[:, 2]
        return (trace_corners(self.outline * zoom + shift, self.heat)[0] - shift) / zoom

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
        if misfits := [each for each in traced if _misfit(each) > MOST_MISFIT]:
            own = Boxes(np.array([box_round(each.outline) for each in misfits]), np.array([e.score for e in misfits]))
            traced = [each for each in traced if each not in misfits] + _traced(photo, own, outliner)
        by_batch[batch] = traced

    def first(batches: int) -> list[Traced]:
        return [each for batch in range(batches) for each in by_batch[batch]]

    with one_core_each():
        in_parallel(trace, range(math.ceil(len(boxes) / BATCH)), lambda done: report(first(done)))
    return first(len(by_batch))


def convincing_pieces(traced: Sequence[Traced], photo: Pixels) -> list[Traced]:
    """Each is judged by its fellows. Among clear pieces a doubtful one is clutter, and so it is with no clear one."""
    likely = likely_pieces(traced, photo, LEAST_ODDS)
    odds = np.array([each.log_odds for each in likely])
    if not (odds > CLEAR_ODDS).any():
        return []
    least = min(np.quantile(odds[odds > 0], 0.2) - FELLOWS_LEAD, CLEAR_ODDS)
    return [each for each in likely if each.log_odds > least]


def likely_pieces(traced: Sequence[Traced], photo: Pixels, least: float = 0) -> list[Traced]:
    """Those with more log-odds than `least`, with one outline for each."""
    zoom = min(1, OVERLAP_MAP_PX / max(photo.shape))
    taken, kept = np.zeros((int(photo.shape[0] * zoom) + 2, int(photo.shape[1] * zoom) + 2), np.uint8), []
    for each in sorted(traced, key=lambda each: -each.log_odds):
        polygon = np.round(each.outline * zoom).astype(np.int32).clip(0)
        x, y, width, height = cv2.boundingRect(polygon)
        own: Array = cv2.fillPoly(np.zeros((height, width), np.uint8), [polygon], 1, offset=(-x, -y))
        there = taken[y : y + height, x : x + width]
        if each.log_odds > least and (there & own).sum() < MOST_OVERLAP * own.sum():
            there |= own
            kept.append(each)
    return kept


def _traced(photo: Pixels, boxes: Boxes, outliner: Outliner) -> list[Traced]:
    views, maps = zip(*(view_of(photo, box) for box in boxes.xyxy), strict=True)
    traced, last = [], np.array(photo.shape[1::-1]) - 0.5
    for reading, to_view, score in zip(outliner(list(views)), maps, boxes.scores.tolist(), strict=True):
        if (outline := trace_outline(reading.face)) is not None:
            box, verdict = logit(np.clip([score, reading.piece], SUREST, 1 - SUREST))
            corners = trace_corners(outline, reading.corners)[1]
            log_odds = float(BOX_WEIGHT * box + VERDICT_WEIGHT * verdict + CORNER_WEIGHT * corners + PRIOR)
            outline = np.clip((outline - to_view[:, 2]) / to_view[0, 0], -0.5, last)
            traced.append(Traced(outline, reading.corners.copy(), to_view, score, log_odds, reading.back))
    return traced


def _misfit(traced: Traced) -> float:
    low, high = (box_round(traced.outline).reshape(2, 2) * traced.to_view[0, 0] + traced.to_view[:, 2]) / SIDE
    return float(max(np.abs((low + high) / 2 - 0.5).max(), abs((high - low).max() - 1 / MARGIN) / 2))
