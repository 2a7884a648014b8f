"""The card that is left once the loose pieces are read: joined work, and what could not be read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import binary_dilation, binary_propagation, value_indices

from models.arrays import Array, Points
from models.card import Card
from pipeline.core.lattice import warped
from pipeline.finding.survey import Survey

FINENESS = 2  # the detector's map is enlarged so many times, for smooth outlines
THINNEST = 0.3  # piece sides: anything thinner is the fringe of a piece that was read
TAB = 0.25  # piece sides by which joined work gets back its thin parts
CLEARLY, FAINTLY = 0.7, 0.2  # chances: joined work runs on from where it is clear to where its cuts are faint
JOINED_LEAD = 1.6  # card that gave no loose piece is the likelier joined for that
SURELY_CARD = 0.8  # the mean chance from which a group needs no clear cuts
SURELY_JOINED = 0.84  # the chance that a quarter of a group must reach, or two pieces' worth
LIKE_PIECES = 0.45  # for unread card, its mean chance times its highest centre: less is a fold or a stain
LEAST_UNREAD, LEAST_JOINED, LEAST_HOLE = 0.3, 1.4, 0.3  # pieces' worth of area
CLEAR_PEAK, APART = 0.25, 0.5  # a piece's centre is a peak so high, and the highest within so many sides

Where = tuple[Array, ...]  # the rows and columns of some points


@dataclass(frozen=True, eq=False)
class Region:
    outlines: tuple[Points, ...]  # in the photo's pixels: the outer edge, then its holes
    pieces: float  # its area, per that of a piece
    centres: Points  # of the pieces that can be told apart in it

    def moved(self, warp: Array) -> "Region":
        """In another image, to which a (3, 3) homography leads."""
        outlines = tuple(warped(warp, ring).astype(np.float32) for ring in self.outlines)
        return Region(outlines, self.pieces, warped(warp, self.centres))


def other_card(survey: Survey, outlines: Sequence[Points]) -> tuple[list[Region], list[Region]]:
    """The joined regions and the unread ones, outside these outlines of pieces."""
    card, step = cv2.resize(survey.card, None, fx=FINENESS, fy=FINENESS), survey.step / FINENESS
    peaks = cv2.resize(survey.centres, None, fx=FINENESS, fy=FINENESS, interpolation=cv2.INTER_CUBIC)
    side = survey.piece_px / step
    built = binary_propagation(card[..., Card.JOINED] > CLEARLY, mask=card[..., Card.JOINED] > FAINTLY)
    with_tabs: Array = ((card[..., Card.NONE] < 0.5) | built).astype(np.uint8)
    for outline in outlines:
        cv2.fillPoly(with_tabs, [_on_map(outline, step)], 0)
    brush = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * round(THINNEST * side / 2) + 1,) * 2)
    left = cv2.morphologyEx(with_tabs, cv2.MORPH_OPEN, brush)

    joined = _joined(card, left, side)
    unread = _larger_than(cv2.morphologyEx(left - joined, cv2.MORPH_OPEN, brush), LEAST_UNREAD * side**2)
    joined = binary_dilation(joined, np.ones((3, 3)), round(TAB * side), with_tabs > unread).astype(np.uint8)
    unread = _where(unread, lambda own: (1 - card[own][:, Card.NONE].mean()) * peaks[own].max() > LIKE_PIECES)

    highest = cv2.dilate(peaks, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * round(APART * side) + 1,) * 2))
    centres = np.argwhere((peaks >= highest) & (peaks > CLEAR_PEAK))[:, ::-1]
    return _regions(joined, centres, side, step), _regions(unread, centres, side, step)


def _joined(card: Array, left: Array, side: float) -> Array:
    """The part of `left` that is. Neighbouring points vote together, so that one run of card is of one kind."""
    votes = JOINED_LEAD * card[..., Card.JOINED] - card[..., Card.LOOSE] - card[..., Card.BACK]
    lead = cv2.GaussianBlur(votes * left, (0, 0), side / 2)
    joined = _larger_than(left * (lead > 0), LEAST_JOINED * side**2)

    def is_convincing(own: Where) -> bool:
        clear = (card[own][:, Card.JOINED] > SURELY_JOINED).sum() > min(len(own[0]) / 4, 2 * side**2)
        return bool(clear or 1 - card[own][:, Card.NONE].mean() > SURELY_CARD)

    return _where(joined, is_convincing)


def _on_map(outline: Points, step: float) -> Array:
    return np.round((outline + 0.5) / step - 0.5).astype(np.int32)


def _larger_than(mask: Array, area: float) -> Array:
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
    return mask & (stats[:, cv2.CC_STAT_AREA] > area)[labels.astype(int)]


def _where(mask: Array, is_kept: Callable[[Where], bool]) -> Array:
    """The connected parts of a mask that pass a test of their points."""
    kept = np.zeros_like(mask)
    for own in value_indices(cv2.connectedComponents(mask)[1], ignore_value=0).values():
        kept[own] = is_kept(own)
    return kept


def _regions(mask: Array, peaks: Array, side: float, step: float) -> list[Region]:
    count, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
    regions = []
    for label in range(1, count):
        x, y, width, height, area = stats[label].tolist()
        own = (labels[y : y + height, x : x + width] == label).astype(np.uint8)
        rings = cv2.findContours(own, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE, offset=(x, y))[0]
        outer, *holes = sorted(rings, key=cv2.contourArea, reverse=True)
        kept = [outer, *(hole for hole in holes if cv2.contourArea(hole) > LEAST_HOLE * side**2)]
        outlines = tuple(
            (cv2.approxPolyDP(ring, 0.8, True)[:, 0].astype(np.float32) + 0.5) * step - 0.5 for ring in kept
        )
        own_peaks = (peaks[labels[peaks[:, 1], peaks[:, 0]] == label] + 0.5) * step - 0.5
        regions.append(Region(outlines, area / side**2, own_peaks))
    return regions
