"""Everything that lies on the table in one photo."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from models.arrays import Array, Pixels, Points
from models.card import Card
from models.detector.boxes import Boxes
from models.detector.network import Detection, Detector
from models.outline.network import Outliner
from pipeline.finding.interlocks import interlocked
from pipeline.finding.outlines import CLEAR_ODDS, Traced, convincing_pieces, likely_pieces, trace_boxes
from pipeline.finding.refine import refine_outlines
from pipeline.finding.regions import Region, other_card
from pipeline.finding.survey import Survey, survey
from pipeline.system.job import Job
from pipeline.system.loading import loaded

Report = Callable[[], None]  # called often, and may cancel

DRAWN = 0.9  # the chance that a box that the person has drawn holds a piece, before it is looked at
LEAST_HEAP = 2.5  # pieces' worth of unread card; less, at the photo's edge, is a piece cut off
CUT_OFF = 0.12  # share of an outline that may run along the photo's edge
GLIMPSE_SECONDS = 0.4


@dataclass(frozen=True, eq=False)
class Found:
    pieces: Sequence[Traced] = ()  # loose and whole, in reading order
    joined: Sequence[Region] = ()
    unread: Sequence[Region] = ()  # such as heaps
    cut_off: Sequence[Region] = ()  # pieces that the photo's edge cuts through
    piece_px: float = 0  # the side of a typical piece


def networks(job: Job) -> tuple[Detector, Outliner]:
    return loaded("detector", Detector, job), loaded("outline", Outliner, job)


def read_table(photo: Pixels, job: Job, report: Report, glimpse: Callable[[list[Traced]], None] | None = None) -> Found:
    """While a long table is read, `glimpse` is now and then given the pieces that are clear so far."""
    detector, outliner = networks(job)
    due = time.monotonic() + GLIMPSE_SECONDS

    def detect(image: Pixels) -> Detection:
        report()
        return detector(image)

    def on_traced(so_far: list[Traced]) -> None:
        nonlocal due
        report()
        if glimpse and time.monotonic() >= due:
            glimpse([each for each in so_far if each.log_odds > CLEAR_ODDS])
            due = time.monotonic() + GLIMPSE_SECONDS

    if (seen := survey(photo, detect)) is None:
        return Found()
    pieces = convincing_pieces(trace_boxes(photo, seen.boxes, outliner, on_traced), photo)
    pieces = [_with_back(each, seen) for each in _refined(photo, pieces, report) if not _cut_off(each.outline, photo)]
    linked = interlocked(pieces, photo, seen.piece_px)
    pieces = [each for each in pieces if each not in linked]
    joined, unread = other_card(seen, [each.outline for each in pieces], [each.outline for each in linked])
    cut_off = [region for region in unread if region.at_edge and region.pieces < LEAST_HEAP]
    heaps = [region for region in unread if region not in cut_off]
    return Found(_in_reading_order(pieces), joined, heaps, cut_off, seen.piece_px)


def read_box(photo: Pixels, box: Array, job: Job, report: Report) -> Traced | None:
    """The piece in a box that the person has drawn."""
    outliner = loaded("outline", Outliner, job)
    traced = trace_boxes(photo, Boxes(box[None], np.array([DRAWN])), outliner, lambda _: report())
    return next(iter(_refined(photo, likely_pieces(traced, photo), report)), None)


def _refined(photo: Pixels, pieces: list[Traced], report: Report) -> list[Traced]:
    outlines = refine_outlines(photo, [each.outline for each in pieces], report)
    return [replace(each, outline=outline) for each, outline in zip(pieces, outlines, strict=True)]


def _with_back(piece: Traced, seen: Survey) -> Traced:
    """The outline network sees the grain of the card, and the detector the pieces round about: each has half a say."""
    card = seen.card_within(piece.outline)
    return replace(piece, back=float(piece.back + card[Card.BACK] / (card[Card.BACK] + card[Card.LOOSE] + 1e-6)) / 2)


def _cut_off(outline: Points, photo: Pixels) -> bool:
    outside = (outline < 1) | (outline > np.array(photo.shape[1::-1]) - 2)
    return bool(outside.any(axis=1).mean() > CUT_OFF)


def _in_reading_order(pieces: list[Traced]) -> list[Traced]:
    """Row by row, so that a person can find a number on the table."""
    rows: list[list[Traced]] = []
    for piece in sorted(pieces, key=lambda each: each.outline[:, 1].mean()):
        if not rows or piece.outline[:, 1].mean() > rows[-1][0].outline[:, 1].max():
            rows.append([])
        rows[-1].append(piece)
    return [piece for row in rows for piece in sorted(row, key=lambda each: each.outline[:, 0].mean())]
