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

Detect = Callable[[Pixels], Detection]

SMALLEST_LOOK = 80  # pixels along the photo
MOST_LOOKS = 3
NEAR_ENOUGH = 0.3  # octaves from the detector's best scale
ZOOM_LIMIT = 2
LEAST_CARD = 0.15  # pieces' worth of card, from which its size is believed
JOINED_WEIGHT = 0.1  # beside loose card, whose size is plainer to see
SHARPNESS, JOINED_SUPPORT = 4, 0.4  # a chance counts to this power, and a joined piece so much
WINDOW, OVERLAP = 1024, 96  # pixels: a larger image is looked at in parts, each with this much beyond it
CLEAR_SCORE, FEWEST_TO_DOUBT = 0.7, 6  # of two boxes in three, to spare a second look; and boxes, to call for one
FURTHER = 0.6  # its zoom, per that of the first
MOST_OVERLAP = 0.55  # of two boxes' union


@dataclass(frozen=True, eq=False)
class Survey:
    """In the photo's pixels."""

    boxes: Boxes
    card: Array  # (height, width, kinds): the chance of each `Card`, at one point for every `step` pixels
    centres: Array  # (height, width): peaks in the middle of each piece
    sizes: Array  # (height, width): the side of the pieces there
    slants: Array  # (height, width): as in `Detection`
    step: float
    piece_px: float  # the side of a typical piece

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
        joined = (self.card[..., Card.JOINED] ** SHARPNESS).sum() * (self.step / self.piece_px) ** 2
        return float(JOINED_SUPPORT * joined)

    @property
    def support(self) -> float:
        """Likewise, of any kind."""
        return float((self.boxes.scores**SHARPNESS).sum() + self.joined_support)

    def card_within(self, outline: Points) -> Array:
        """The mean chance of each `Card` over the body of an outline."""
        middle = outline.mean(axis=0)
        points = middle + (outline[::8] - middle) * np.array([0.2, 0.45, 0.65])[:, None, None]
        x, y = np.clip(points.reshape(-1, 2) // self.step, 0, np.array(self.card.shape[1::-1]) - 1).astype(int).T
        return self.card[y, x].mean(axis=0)


class Surveyor:
    """Looks at one photo, and never twice at the same scale."""

    def __init__(self, photo: Pixels, detect: Detect) -> None:
        self._photo, self._detect, self._zooms = photo, detect, list[float]()

    def starting_at(self, length: int) -> Survey | None:
        """Each look tells how large the pieces are, and so how much to zoom for the next. This is the best of them.

        `length` is the pixels along the photo in the first. None where no new look shows card.
        """
        longest, looks = max(self._photo.shape[:2]), list[Survey]()
        zoom = min(length / longest, ZOOM_LIMIT)
        while len(looks) < MOST_LOOKS and all(abs(np.log2(zoom / tried)) > NEAR_ENOUGH for tried in self._zooms):
            self._zooms.append(zoom)
            seen = look(self._photo, zoom, self._detect)
            if seen.pieces_worth < LEAST_CARD and not len(seen.boxes):
                break
            looks.append(seen)
            zoom = min(max(PIECE_PX / seen.piece_px, SMALLEST_LOOK / longest), ZOOM_LIMIT)
        return max(looks, key=lambda seen: seen.support * seen.focus * seen.piece_px**0.5, default=None)


def look(photo: Pixels, zoom: float, detect: Detect) -> Survey:
    """One look. Where it shows no card, its pieces are of the size that it was made for."""
    seen = _in_windows(_resized(photo, zoom), detect)
    boxes = seen.boxes.non_max_suppressed(MOST_OVERLAP).transformed(1 / zoom, -0.5)
    sizes, piece_px = PIECE_PX / zoom * 2**seen.octaves, PIECE_PX / zoom * 2 ** _typical_octaves(seen)
    return Survey(boxes, seen.card, seen.centres, sizes, seen.slants, MAP_STRIDE / zoom, piece_px)


def with_second_look(photo: Pixels, seen: Survey, detect: Detect) -> Boxes:
    """The boxes, and where many are in doubt, those from further off, where a bold print hides a shape less."""
    if len(seen.boxes) < FEWEST_TO_DOUBT or np.quantile(seen.boxes.scores, 1 / 3) > CLEAR_SCORE:
        return seen.boxes
    further = look(photo, FURTHER * MAP_STRIDE / seen.step, detect)
    return Boxes.joined([seen.boxes, further.boxes]).non_max_suppressed(MOST_OVERLAP)


def _typical_octaves(seen: Detection) -> float:
    on_card = seen.card[..., Card.NONE] < 0.5
    card, octaves = seen.card[on_card], seen.octaves[on_card]
    if not len(card):
        return 0
    weights = card[:, Card.LOOSE] + card[:, Card.BACK] + JOINED_WEIGHT * card[:, Card.JOINED]
    return float(np.quantile(octaves, 0.5, weights=weights, method="inverted_cdf"))


def _resized(photo: Pixels, zoom: float) -> Pixels:
    size = np.maximum(np.round(np.array(photo.shape[1::-1]) * zoom), 1).astype(int)
    while (photo.shape[1::-1] >= 4 * size).all():  # halving is several times faster than averaging by an odd factor
        even = photo[: photo.shape[0] // 2 * 2, : photo.shape[1] // 2 * 2]
        photo = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.resize(photo, size.tolist(), interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)


def _in_windows(image: Pixels, detect: Detect) -> Detection:
    height, width = (-(-length // MAP_STRIDE) for length in image.shape[:2])
    card, slants = np.zeros((height, width, len(Card)), np.float32), np.zeros((height, width), np.complex64)
    octaves, centres = np.zeros((2, height, width), np.float32)
    boxes = []
    for (top, bottom), (left, right) in product(_spans(height), _spans(width)):
        low, high = np.array([left, top]) * MAP_STRIDE, np.array([right, bottom]) * MAP_STRIDE
        x, y = np.maximum(low - OVERLAP, 0)
        seen = detect(image[y : high[1] + OVERLAP, x : high[0] + OVERLAP])
        own = np.s_[top - y // MAP_STRIDE : bottom - y // MAP_STRIDE, left - x // MAP_STRIDE : right - x // MAP_STRIDE]
        card[top:bottom, left:right], octaves[top:bottom, left:right] = seen.card[own], seen.octaves[own]
        centres[top:bottom, left:right], slants[top:bottom, left:right] = seen.centres[own], seen.slants[own]
        found = seen.boxes.transformed(shift=np.array([x, y]))
        # Both windows keep a box near their border, and the better one survives.
        boxes.append(found[((found.centres > low - PIECE_PX / 4) & (found.centres < high + PIECE_PX / 4)).all(axis=1)])
    return Detection(Boxes.joined(boxes), card, octaves, centres, slants)


def _spans(points: int) -> list[tuple[int, int]]:
    count = max(1, int(np.ceil((points * MAP_STRIDE - 2 * OVERLAP) / WINDOW)))
    return list(pairwise(np.linspace(0, points, count + 1).astype(int).tolist()))
