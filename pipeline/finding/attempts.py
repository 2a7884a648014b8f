"""Reading a photo at one scale after another, until its card is accounted for."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from models.arrays import Pixels
from models.detector.boxes import Boxes
from models.outline.network import Outliner
from pipeline.finding.levelling import Overhead, from_above
from pipeline.finding.outlines import Traced, convincing_pieces, trace_boxes
from pipeline.finding.settings import FINDING
from pipeline.finding.survey import Detect, Surveyor, look, with_second_look


@dataclass(frozen=True, eq=False)
class Attempt:
    table: Overhead
    pieces: list[Traced]  # in the pixels of `table`

    @property
    def loose(self) -> float:
        return float(sum(expit(piece.log_odds) for piece in self.pieces))

    @property
    def has_any(self) -> bool:
        return self.loose + self.table.seen.joined_support > FINDING.any_pieces

    @property
    def is_complete(self) -> bool:
        seen = self.table.seen
        return (
            self.loose + seen.joined_support * seen.focus > FINDING.many_pieces
            or self.loose > FINDING.accounted_share * max(seen.pieces_worth, 1)
        )

    @property
    def weight(self) -> float:
        """Against another: the area of the photo that it accounts for, each part by how surely."""
        seen = self.table.seen
        loose = sum(piece.area * max(piece.log_odds, 0) / FINDING.usual_odds for piece in self.pieces)
        return (loose + seen.joined_support * seen.focus * seen.piece_px**2) / self.table.growth


def best_attempt(
    photo: Pixels, detect: Detect, outliner: Outliner, report: Callable[[list[Traced], Overhead], None]
) -> Attempt | None:
    """None for a photo with no card in it. `report` is often given all that an attempt has traced so far."""
    surveyor = Surveyor(photo, detect)
    best = None

    def attempt(table: Overhead, boxes: Boxes) -> Attempt:
        traced = trace_boxes(table.pixels, boxes, outliner, lambda so_far: report(so_far, table))
        return Attempt(table, convincing_pieces(traced, table.pixels, table.seen))

    for length in (*FINDING.first_looks_px, FINDING.last_resort_px):
        if best and (best.is_complete or (length == FINDING.last_resort_px and best.has_any)):
            break
        if seen := surveyor.starting_at(length):
            table = from_above(photo, seen, detect)
            latest = attempt(table, with_second_look(table.pixels, table.seen, detect))
            best = latest if best is None or latest.weight > best.weight else best
    if best and (best.pieces or best.is_complete):
        return best

    # A close-up is aimed at its piece, so the outline network can do without the detector's box.
    seen = look(photo, FINDING.first_looks_px[-1] / max(photo.shape), detect)
    aimed = attempt(Overhead(photo, np.eye(3), seen, 0), _boxes_round_the_middle(photo))
    return aimed if aimed.pieces and (best is None or aimed.weight > best.weight) else best


def _boxes_round_the_middle(photo: Pixels) -> Boxes:
    middle = np.divide(photo.shape[1::-1], 2)
    reaches = np.array(FINDING.aimed_shares)[:, None] * middle.min()
    return Boxes(np.hstack([middle - reaches, middle + reaches]), np.full(len(reaches), FINDING.aimed_chance))
