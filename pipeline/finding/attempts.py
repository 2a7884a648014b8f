"""Reading a photo at one scale after another, until its card is accounted for."""

from collections.abc import Callable
from dataclasses import dataclass

from scipy.special import expit

from models.arrays import Pixels
from models.outline.network import Outliner
from pipeline.finding.levelling import Overhead, from_above
from pipeline.finding.outlines import Traced, convincing_pieces, trace_boxes
from pipeline.finding.survey import Detect, Surveyor, with_second_look

FIRST_LOOKS = (640, 320, 160, 112, 80)  # pixels along the photo: for most tables, and then for ever larger pieces
LAST_RESORT = 1600  # for very small pieces
MANY, ANY = 6, 0.15  # pieces seen beyond doubt: those that end the looking, and those that spare the last resort
USUAL_ODDS = 5.0  # log-odds of a piece that is plain to see
MOST = 0.7  # the share of the card that the pieces must account for, where they are fewer


@dataclass(frozen=True, eq=False)
class Attempt:
    table: Overhead
    pieces: list[Traced]  # in the pixels of `table`

    @property
    def loose(self) -> float:
        return float(sum(expit(piece.log_odds) for piece in self.pieces))

    @property
    def is_complete(self) -> bool:
        seen = self.table.seen
        return self.loose + seen.joined_support * seen.focus > MANY or self.loose > MOST * max(seen.pieces_worth, 1)

    @property
    def weight(self) -> float:
        """Against another: the area of the photo that it accounts for, each part by how surely."""
        seen = self.table.seen
        loose = sum(piece.area * max(piece.log_odds, 0) / USUAL_ODDS for piece in self.pieces)
        return (loose + seen.joined_support * seen.focus * seen.piece_px**2) / self.table.growth


def best_attempt(
    photo: Pixels, detect: Detect, outliner: Outliner, report: Callable[[list[Traced], Overhead], None]
) -> Attempt | None:
    """None for a photo with no card in it. `report` is often given all that an attempt has traced so far."""
    surveyor, best = Surveyor(photo, detect), None

    def attempt(table: Overhead) -> Attempt:
        boxes = with_second_look(table.pixels, table.seen, detect)
        traced = trace_boxes(table.pixels, boxes, outliner, lambda so_far: report(so_far, table))
        return Attempt(table, convincing_pieces(traced, table.pixels))

    for length in (*FIRST_LOOKS, LAST_RESORT):
        if best and (best.is_complete or (length == LAST_RESORT and best.loose + best.table.seen.joined_support > ANY)):
            break
        if seen := surveyor.starting_at(length):
            latest = attempt(from_above(photo, seen, detect))
            best = latest if best is None or latest.weight > best.weight else best
    return best
