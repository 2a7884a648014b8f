"""The card that is left once the loose pieces are read: joined work, and what could not be read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import binary_dilation, binary_propagation, value_indices

from models.arrays import Array, Points
from models.card import Card
from pipeline.core.lattice import warped
from pipeline.finding.settings import FINDING
from pipeline.finding.survey import Survey

FINENESS = 2  # the detector's map is enlarged so many times, for smooth outlines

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
    card = cv2.resize(survey.card, None, fx=FINENESS, fy=FINENESS)
    step = survey.step / FINENESS
    peaks = cv2.resize(survey.centres, None, fx=FINENESS, fy=FINENESS, interpolation=cv2.INTER_CUBIC)
    side = survey.piece_px / step
    built = binary_propagation(
        card[..., Card.JOINED] > FINDING.clearly_joined, mask=card[..., Card.JOINED] > FINDING.faintly_joined
    )
    with_tabs: Array = ((card[..., Card.NONE] < 0.5) | built).astype(np.uint8)
    for outline in outlines:
        cv2.fillPoly(with_tabs, [_on_map(outline, step)], 0)
    brush = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * round(FINDING.thinnest_card * side / 2) + 1,) * 2)
    left = cv2.morphologyEx(with_tabs, cv2.MORPH_OPEN, brush)

    joined = _joined(card, left, side)
    unread = _larger_than(cv2.morphologyEx(left - joined, cv2.MORPH_OPEN, brush), FINDING.least_unread * side**2)
    joined = binary_dilation(joined, np.ones((3, 3)), round(FINDING.tab_reach * side), with_tabs > unread).astype(
        np.uint8
    )
    unread = _where(unread, lambda own: (1 - card[own][:, Card.NONE].mean()) * peaks[own].max() > FINDING.like_pieces)

    highest = cv2.dilate(
        peaks, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * round(FINDING.peak_distance * side) + 1,) * 2)
    )
    centres = np.argwhere((peaks >= highest) & (peaks > FINDING.clear_peak))[:, ::-1]
    return _regions(joined, centres, side, step), _regions(unread, centres, side, step)


def _joined(card: Array, left: Array, side: float) -> Array:
    """The part of `left` that is. Neighbouring points vote together, so that one run of card is of one kind."""
    votes = FINDING.joined_lead * card[..., Card.JOINED] - card[..., Card.LOOSE] - card[..., Card.BACK]
    lead = cv2.GaussianBlur(votes * left, (0, 0), side / 2)
    joined = _larger_than(left * (lead > 0), FINDING.least_joined * side**2)

    def is_convincing(own: Where) -> bool:
        clear = (card[own][:, Card.JOINED] > FINDING.surely_joined).sum() > min(len(own[0]) / 4, 2 * side**2)
        return bool(clear or 1 - card[own][:, Card.NONE].mean() > FINDING.surely_card)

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
        kept = [outer, *(hole for hole in holes if cv2.contourArea(hole) > FINDING.least_hole * side**2)]
        outlines = tuple(
            (cv2.approxPolyDP(ring, 0.8, True)[:, 0].astype(np.float32) + 0.5) * step - 0.5 for ring in kept
        )
        own_peaks = (peaks[labels[peaks[:, 1], peaks[:, 0]] == label] + 0.5) * step - 0.5
        regions.append(Region(outlines, area / side**2, own_peaks))
    return regions
