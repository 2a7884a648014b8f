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
from pipeline.core.lattice import Lattice, centres_of, warped
from pipeline.core.table import Group
from pipeline.finding.attempts import best_attempt
from pipeline.finding.lattices import fit_lattice
from pipeline.finding.levelling import Overhead
from pipeline.finding.outlines import Traced, likely_pieces, trace_boxes
from pipeline.finding.refine import refine_outlines
from pipeline.finding.reflections import without_reflections
from pipeline.finding.regions import Region, other_card
from pipeline.finding.settings import FINDING
from pipeline.finding.survey import Survey
from pipeline.system.job import Job
from pipeline.system.loading import loaded

Report = Callable[[], None]  # called often, and may cancel

GLIMPSE_SECONDS = 0.4


@dataclass(frozen=True, eq=False)
class Found:
    pieces: Sequence[Traced] = ()  # loose and whole, in reading order
    joined: Sequence[Group] = ()  # with no number and no photo yet
    unread: Sequence[Region] = ()  # such as heaps
    cut_off: Sequence[Region] = ()  # pieces that the photo's edge cuts through
    degrees: float = 0  # between the camera's axis and the vertical


def networks(job: Job) -> tuple[Detector, Outliner]:
    return loaded("detector", Detector, job), loaded("outline", Outliner, job)


def read_table(photo: Pixels, job: Job, report: Report, glimpse: Callable[[list[Traced]], None] | None = None) -> Found:
    """While a long table is read, `glimpse` is now and then given the pieces that are clear so far."""
    detector, outliner = networks(job)
    due = time.monotonic() + GLIMPSE_SECONDS

    def detect(image: Pixels) -> Detection:
        report()
        return detector(image)

    def on_traced(so_far: list[Traced], table: Overhead) -> None:
        nonlocal due
        report()
        if glimpse and time.monotonic() >= due:
            glimpse([each.moved(table.to_photo) for each in so_far if each.log_odds > FINDING.clear_odds])
            due = time.monotonic() + GLIMPSE_SECONDS

    if (best := best_attempt(photo, detect, outliner, on_traced)) is None:
        return Found()
    table = best.table.pixels
    to_photo = best.table.to_photo
    seen = best.table.seen
    pieces = [_with_back(each, seen) for each in _refined(table, best.pieces, report)]
    pieces = [each for each in pieces if not is_cut_off(warped(to_photo, each.outline), photo)]
    joined, unread = other_card(seen, [each.outline for each in pieces])
    pieces = without_reflections(pieces, table)

    groups = [_group(region, seen.piece_px, to_photo) for region in joined]
    unread = [region.moved(to_photo) for region in unread]
    cut_off = [r for r in unread if r.pieces < FINDING.least_heap and _at_edge(r.outlines[0], photo, seen.step).any()]
    heaps = [region for region in unread if region not in cut_off]
    return Found(
        _in_reading_order([each.moved(to_photo) for each in pieces]), groups, heaps, cut_off, best.table.degrees
    )


def read_box(photo: Pixels, box: Array, job: Job, report: Report) -> Traced | None:
    """The piece in a box that the person has drawn."""
    outliner = loaded("outline", Outliner, job)
    traced = trace_boxes(photo, Boxes(box[None], np.array([FINDING.drawn_box_chance])), outliner, lambda _: report())
    return next(iter(_refined(photo, likely_pieces(traced, photo), report)), None)


def is_cut_off(outline: Points, photo: Pixels) -> bool:
    margin = max(1, FINDING.edge_slack * np.ptp(outline, axis=0).max())
    return bool(_at_edge(outline, photo, margin).mean() > FINDING.cut_off_share)


def _at_edge(points: Points, photo: Pixels, margin: float) -> Array:
    return ((points < margin) | (points > np.array(photo.shape[1::-1]) - 1 - margin)).any(axis=1)


def _group(region: Region, piece_px: float, to_photo: Array) -> Group:
    lattice = fit_lattice(region.outlines, region.centres, piece_px)
    seen = region.moved(to_photo)
    lattice = Lattice(lattice.cells, to_photo @ lattice.to_photo)
    x, y = lattice.in_photo(centres_of(lattice.cells).mean(axis=0)).tolist()
    return Group(0, "", seen.outlines, (x, y), lattice, seen.centres)


def _refined(photo: Pixels, pieces: list[Traced], report: Report) -> list[Traced]:
    outlines = refine_outlines(photo, [each.outline for each in pieces], report)
    return [replace(each, outline=outline) for each, outline in zip(pieces, outlines, strict=True)]


def _with_back(piece: Traced, seen: Survey) -> Traced:
    """The outline network sees the grain of the card, and the detector the pieces round about: each has half a say."""
    card = seen.card_within(piece.outline)
    return replace(piece, back=float(piece.back + card[Card.BACK] / (card[Card.BACK] + card[Card.LOOSE] + 1e-6)) / 2)


def _in_reading_order(pieces: list[Traced]) -> list[Traced]:
    """Row by row, so that a person can find a number on the table."""
    rows: list[list[Traced]] = []
    for piece in sorted(pieces, key=lambda each: each.outline[:, 1].mean()):
        if not rows or piece.outline[:, 1].mean() > rows[-1][0].outline[:, 1].max():
            rows.append([])
        rows[-1].append(piece)
    return [piece for row in rows for piece in sorted(row, key=lambda each: each.outline[:, 0].mean())]
