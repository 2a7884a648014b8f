"""The detector's view of a whole photo, at the scale that it asks for itself."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise, product

import cv2
import numpy as np

from models.arrays import Array, Pixels, Points
from models.card import Card
from models.detector.boxes import Boxes
from models.detector.network import MAP_STRIDE, PIECE_PX, Detection
from pipeline.finding.settings import FINDING
from pipeline.geometry.shape import resample

Detect = Callable[[Pixels], Detection]

RING_POINTS = 40
RING_REACH = 1.1  # from the middle of an outline, per that of its hull


@dataclass(frozen=True, eq=False)
class Survey:
    """In the photo's pixels."""

    candidates: Boxes  # however faint
    card: Array  # (height, width, kinds): the chance of each `Card`, at one point for every `step` pixels
    centres: Array  # (height, width): peaks in the middle of each piece
    sizes: Array  # (height, width): the side of the pieces there
    slants: Array  # (height, width): as in `Detection`
    step: float
    piece_px: float  # the side of a typical piece

    @property
    def boxes(self) -> Boxes:
        return self.candidates[self.candidates.scores > FINDING.least_score]

    @property
    def on_card(self) -> Array:
        return self.card[..., Card.NONE] < 0.5

    @property
    def pieces_worth(self) -> float:
        """Of card of any kind."""
        return float(self.on_card.sum() * (self.step / self.piece_px) ** 2)

    @property
    def degrees(self) -> float:
        """Between the camera's axis and the vertical."""
        flattening = abs(self.slants[self.on_card].sum()) / max(self.on_card.sum(), 1)
        return float(np.degrees(np.arccos(np.exp(-flattening))))

    @property
    def focus(self) -> float:
        """1 where the look was at the scale that suits its pieces, and less the further it was from that."""
        return float(np.exp(-(np.log2(self.piece_px / self.step * MAP_STRIDE / PIECE_PX) ** 2)))

    @property
    def joined_support(self) -> float:
        """About how many joined pieces were seen beyond doubt."""
        joined = (self.card[..., Card.JOINED] ** FINDING.support_power).sum() * (self.step / self.piece_px) ** 2
        return float(FINDING.joined_support * joined)

    @property
    def support(self) -> float:
        """Likewise, of any kind."""
        return float((self.boxes.scores**FINDING.support_power).sum() + self.joined_support)

    def card_within(self, outline: Points) -> Array:
        """The mean chance of each `Card` over the body of an outline."""
        middle = outline.mean(axis=0)
        points = middle + (outline[::8] - middle) * np.array([0.2, 0.45, 0.65])[:, None, None]
        return self._card_at(points)

    def card_round(self, outline: Points) -> float:
        """The share of card just outside an outline's convex hull."""
        middle = outline.mean(axis=0)
        hull = cv2.convexHull(outline.astype(np.float32))[:, 0]
        ring = resample(np.vstack([hull, hull[:1]]), RING_POINTS)
        return float(1 - self._card_at(middle + RING_REACH * (ring - middle))[Card.NONE])

    def _card_at(self, points: Points) -> Array:
        x, y = np.clip(points.reshape(-1, 2) // self.step, 0, np.array(self.card.shape[1::-1]) - 1).astype(int).T
        return self.card[y, x].mean(axis=0)


class Surveyor:
    """Looks at one photo, and never twice at the same scale."""

    def __init__(self, photo: Pixels, detect: Detect) -> None:
        self._photo = photo
        self._detect = detect
        self._zooms = list[float]()

    def starting_at(self, length: int) -> Survey | None:
        """Each look tells how large the pieces are, and so how much to zoom for the next. This is the best of them.

        `length` is the pixels along the photo in the first. None where no new look shows card.
        """
        longest = max(self._photo.shape[:2])
        looks = list[Survey]()
        zoom = min(length / longest, FINDING.most_zoom)
        while len(looks) < FINDING.most_looks and all(
            abs(np.log2(zoom / tried)) > FINDING.near_enough_octaves for tried in self._zooms
        ):
            self._zooms.append(zoom)
            seen = look(self._photo, zoom, self._detect)
            if seen.pieces_worth < FINDING.least_card and not len(seen.boxes):
                break
            looks.append(seen)
            zoom = min(max(PIECE_PX / seen.piece_px, FINDING.smallest_look_px / longest), FINDING.most_zoom)
        return max(looks, key=lambda seen: seen.support * seen.focus * seen.piece_px**0.5, default=None)


def look(photo: Pixels, zoom: float, detect: Detect) -> Survey:
    """One look. Where it shows no card, its pieces are of the size that it was made for."""
    seen = _in_windows(_resized(photo, zoom), detect)
    boxes = seen.boxes.non_max_suppressed(FINDING.box_overlap).transformed(1 / zoom, -0.5)
    sizes = PIECE_PX / zoom * 2**seen.octaves
    piece_px = PIECE_PX / zoom * 2 ** _typical_octaves(seen)
    return Survey(boxes, seen.card, seen.centres, sizes, seen.slants, MAP_STRIDE / zoom, piece_px)


def with_second_look(photo: Pixels, seen: Survey, detect: Detect) -> Boxes:
    """Where many boxes are in doubt, the faint ones count too, and those from further off, where print hides less."""
    if len(seen.boxes) < FINDING.fewest_to_doubt or np.quantile(seen.boxes.scores, 1 / 3) > FINDING.clear_score:
        return seen.boxes
    further = look(photo, FINDING.second_look_zoom * MAP_STRIDE / seen.step, detect)
    return Boxes.joined([seen.candidates, further.candidates]).non_max_suppressed(FINDING.box_overlap)


def _typical_octaves(seen: Detection) -> float:
    on_card = seen.card[..., Card.NONE] < 0.5
    card = seen.card[on_card]
    octaves = seen.octaves[on_card]
    if not len(card):
        return 0
    weights = card[:, Card.LOOSE] + card[:, Card.BACK] + FINDING.joined_size_weight * card[:, Card.JOINED]
    return float(np.quantile(octaves, 0.5, weights=weights, method="inverted_cdf"))


def _resized(photo: Pixels, zoom: float) -> Pixels:
    size = np.maximum(np.round(np.array(photo.shape[1::-1]) * zoom), 1).astype(int)
    while (photo.shape[1::-1] >= 4 * size).all():  # halving is several times faster than averaging by an odd factor
        even = photo[: photo.shape[0] // 2 * 2, : photo.shape[1] // 2 * 2]
        photo = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.resize(photo, size.tolist(), interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)


def _in_windows(image: Pixels, detect: Detect) -> Detection:
    height, width = (-(-length // MAP_STRIDE) for length in image.shape[:2])
    card = np.zeros((height, width, len(Card)), np.float32)
    slants = np.zeros((height, width), np.complex64)
    octaves, centres = np.zeros((2, height, width), np.float32)
    boxes = []
    for (top, bottom), (left, right) in product(_spans(height), _spans(width)):
        low = np.array([left, top]) * MAP_STRIDE
        high = np.array([right, bottom]) * MAP_STRIDE
        x, y = np.maximum(low - FINDING.window_margin_px, 0)
        seen = detect(image[y : high[1] + FINDING.window_margin_px, x : high[0] + FINDING.window_margin_px])
        own = np.s_[top - y // MAP_STRIDE : bottom - y // MAP_STRIDE, left - x // MAP_STRIDE : right - x // MAP_STRIDE]
        card[top:bottom, left:right] = seen.card[own]
        octaves[top:bottom, left:right] = seen.octaves[own]
        centres[top:bottom, left:right] = seen.centres[own]
        slants[top:bottom, left:right] = seen.slants[own]
        found = seen.boxes.transformed(shift=np.array([x, y]))
        # Both windows keep a box near their border, and the better one survives.
        boxes.append(found[((found.centres > low - PIECE_PX / 4) & (found.centres < high + PIECE_PX / 4)).all(axis=1)])
    return Detection(Boxes.joined(boxes), card, octaves, centres, slants)


def _spans(points: int) -> list[tuple[int, int]]:
    count = max(1, int(np.ceil((points * MAP_STRIDE - 2 * FINDING.window_margin_px) / FINDING.window_px)))
    return list(pairwise(np.linspace(0, points, count + 1).astype(int).tolist()))
