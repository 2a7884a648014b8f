"""Stretches of a photo that show part of the picture, found by their features alone, with no outline and no grid."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from models.arrays import Array, Pixels, Points
from pipeline.matching.picture import Picture
from pipeline.matching.settings import MATCHING


class Overlay(NamedTuple):
    to_photo: Array  # (3, 3): from shares of the picture's width and height to the photo's pixels
    points: Points  # of the picture, that were seen


def overlays_in(pixels: Pixels, picture: Picture, passed_over: Sequence[Points] = ()) -> Iterator[Overlay]:
    """The best first. Nothing within the outlines that are `passed_over` counts."""
    seen, seen_looks = _features(pixels, passed_over)
    printed, printed_looks = _features_of(picture)
    if min(len(seen), len(printed)) < MATCHING.fewest_inliers:
        return
    pairs = cv2.BFMatcher().knnMatch(seen_looks, printed_looks, k=2)
    matches = {
        best.trainIdx: best.queryIdx for best, second in pairs if best.distance < MATCHING.lowe_ratio * second.distance
    }
    seen = seen[list(matches.values())]
    printed = printed[list(matches)]
    size = np.array(picture.pixels.shape[1::-1])
    for _ in range(MATCHING.most_overlays):
        if len(seen) < MATCHING.fewest_inliers:
            return
        warp, agreed = cv2.findHomography(
            printed, seen, cv2.USAC_MAGSAC, MATCHING.inlier_slack * max(pixels.shape), maxIters=20_000
        )
        if warp is None or agreed.sum() < MATCHING.fewest_inliers:
            return
        own = agreed[:, 0] > 0
        if _is_a_view(warp, printed[own].mean(axis=0)):
            yield Overlay(warp @ np.diag([*size, 1]), printed[own] / size)
        seen = seen[~own]
        printed = printed[~own]


@lru_cache(maxsize=1)
def _features_of(picture: Picture) -> tuple[Points, Array]:
    return _features(picture.pixels, ())


def _features(pixels: Pixels, passed_over: Sequence[Points]) -> tuple[Points, Array]:
    zoom = min(1, MATCHING.feature_image_px / max(pixels.shape))
    size = np.ceil(np.multiply(pixels.shape[1::-1], zoom)).astype(int).tolist()
    grey = cv2.resize(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), size, interpolation=cv2.INTER_AREA)
    mask = cv2.fillPoly(np.ones_like(grey), [(outline * zoom).astype(np.int32) for outline in passed_over], 0)
    points, fits = cv2.SIFT.create(MATCHING.most_features, contrastThreshold=0.025).detectAndCompute(grey, mask)
    return (np.reshape([point.pt for point in points], (-1, 2)) + 0.5) / zoom - 0.5, fits


def _is_a_view(warp: Array, at: Points) -> bool:
    """A camera neither mirrors the table nor presses it to a line."""
    x, y, depth = warp @ (*at, 1)
    steps = (warp[:2, :2] - np.outer((x, y), warp[2, :2]) / depth) / depth
    longest, shortest = np.linalg.svd(steps, compute_uv=False)
    return bool(np.linalg.det(steps) > 0 and shortest > MATCHING.flattest * longest)
