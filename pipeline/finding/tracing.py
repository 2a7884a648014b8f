"""Reading an outline and four corners off the outline network's two maps."""

from itertools import combinations

import cv2
import numpy as np
from contourpy import contour_generator
from scipy.ndimage import map_coordinates, maximum_filter1d
from scipy.special import log_expit

from models.arrays import Array, Points
from pipeline.finding.settings import FINDING
from pipeline.geometry.shape import resample

RING = 400  # points at which the outline is searched for corners
FOURS = np.array(list(combinations(range(FINDING.corner_candidates), 4)))


def trace_outline(face: Array) -> Points | None:
    """The edge of the largest region, to a fraction of a pixel; None where there is no piece."""
    lines = contour_generator(z=np.pad(face, 1, constant_values=-20), line_type="Separate").lines(0)
    rings = [np.asarray(line, np.float32)[:-1] - 1 for line in lines]
    largest = max(rings, key=cv2.contourArea, default=None)
    return None if largest is None or cv2.contourArea(largest) < FINDING.least_area * face.size else largest


def trace_corners(outline: Points, heat: Array) -> tuple[Points, float]:
    """The four peaks along the outline that best form a rectangle, and the mean logit that they are corners."""
    ring = resample(np.vstack([outline, outline[:1]]), RING + 1)[:-1]
    along = map_coordinates(heat, ring.T[::-1], order=1, mode="nearest")
    peaks = np.flatnonzero(along == maximum_filter1d(along, RING // 25, mode="wrap"))
    peaks = peaks[np.argsort(-along[peaks])[: FINDING.corner_candidates]]
    if len(peaks) < 4:
        peaks = np.union1d(peaks, np.arange(4) * RING // 4)
    choices = np.sort(peaks)[FOURS[FOURS[:, -1] < len(peaks)]]
    quads = ring[choices] @ np.array([1, 1j])
    sides = np.roll(quads, -1, axis=1) - quads
    askew = np.cos(np.angle(sides / np.roll(sides, 1, axis=1))) ** 2
    oblong = np.log(np.abs(sides).max(axis=1) / np.abs(sides).min(axis=1)) ** 2
    best = choices[
        np.argmax(
            log_expit(along[choices]).sum(axis=1)
            - FINDING.askew_cost * askew.sum(axis=1)
            - FINDING.oblong_cost * oblong
        )
    ]
    return ring[best], float(along[best].mean())
