"""A photo taken at a slant, redrawn as from straight above."""

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np
from scipy.optimize import least_squares

from models.arrays import Array, Pixels
from models.detector.network import PIECE_PX
from pipeline.finding.settings import FINDING
from pipeline.finding.survey import Detect, Survey, look
from pipeline.geometry.slant import LEAST_RADIUS, Slant
from pipeline.geometry.warps import SQUARE


class Overhead(NamedTuple):
    pixels: Pixels
    to_photo: Array  # (3, 3)
    seen: Survey  # of these pixels
    degrees: float  # of the slant in the photo
    growth: float = 1  # of a typical piece's area, from the photo


def from_above(photo: Pixels, seen: Survey, detect: Detect) -> Overhead:
    """The photo itself where it is level enough, or shows its pieces no worse than when it is levelled."""
    as_taken = Overhead(photo, np.eye(3), seen, seen.degrees)
    if seen.degrees < FINDING.level_enough_degrees:
        return as_taken
    pixels, to_photo, piece_px = _levelled(photo, seen, _seen_slant(seen))
    again = look(pixels, min(PIECE_PX / piece_px, FINDING.most_zoom), detect)
    levelled = Overhead(pixels, to_photo, again, seen.degrees, (piece_px / seen.piece_px) ** 2)
    return levelled if again.support > FINDING.levelled_support * seen.support else as_taken


def _seen_slant(seen: Survey) -> Slant:
    """The perspective under which pieces of one size would be as large, and as flattened, as the detector sees them."""
    rows, cols = _card_points(seen)
    places = (cols + 0.5 + 1j * (rows + 0.5)) * seen.step
    radius = max(np.abs(places - places.mean()).max(), LEAST_RADIUS * seen.piece_px)
    overhead = Slant(places.mean(), radius, size=seen.piece_px / radius)
    weight = min(1, FINDING.points_per_piece * seen.pieces_worth / len(places)) ** 0.5

    def slant_of(terms: Array) -> Slant:
        lean, squash = terms[:4].view(complex).tolist()
        return replace(overhead, lean=lean, squash=squash, size=overhead.size * np.exp(terms[4]))

    def misfits(terms: Array) -> Array:
        sizes, flattenings = slant_of(terms).looks(places)
        errors = [np.log(sizes / seen.sizes[rows, cols]), (flattenings - seen.slants[rows, cols]).view(float)]
        return np.concatenate(
            [np.concatenate(errors) * weight / FINDING.slant_scatter, terms[:2] / FINDING.lean_spread]
        )

    bound = np.array([0.6, 0.6, 0.6, 0.6, 2])
    return slant_of(least_squares(misfits, np.zeros(5), bounds=(-bound, bound), loss="cauchy", f_scale=2 * weight).x)


def _levelled(photo: Pixels, seen: Survey, slant: Slant) -> tuple[Pixels, Array, float]:
    """The table round the card, at a scale that keeps its detail; its warp to the photo; and a piece's side in it."""
    card = np.argwhere(seen.on_card)[:, ::-1] * seen.step
    frame = SQUARE * photo.shape[1::-1]
    on_table, in_sight = (slant.level(points @ np.array([1, 1j])) for points in (card, frame))
    low = np.maximum(_least(on_table) - FINDING.levelled_margin, _least(in_sight))
    high = -np.maximum(_least(-on_table) - FINDING.levelled_margin, _least(-in_sight))
    longest_side = seen.piece_px / np.cos(np.radians(slant.degrees)) ** 0.5
    piece_px = min(
        longest_side, (FINDING.levelled_growth * photo.shape[0] * photo.shape[1] / np.prod(high - low)) ** 0.5
    )
    from_photo = np.vstack([np.column_stack([np.eye(2), -low]) * piece_px, (0, 0, 1)]) @ slant.homography
    size = np.ceil((high - low) * piece_px).astype(int).tolist()
    table = np.median(photo[:: len(photo) // 50 + 1, :: len(photo) // 50 + 1], axis=(0, 1)).tolist()
    pixels = cv2.warpPerspective(photo, from_photo, size, flags=cv2.INTER_CUBIC, borderValue=table)
    return pixels, np.linalg.inv(from_photo), piece_px


def _card_points(seen: Survey) -> tuple[Array, Array]:
    rows, cols = np.nonzero(seen.on_card)
    chosen = np.linspace(0, len(rows) - 1, min(len(rows), FINDING.slant_samples)).astype(int)
    return rows[chosen], cols[chosen]


def _least(points: Array) -> Array:
    return np.array([points.real.min(), points.imag.min()])
