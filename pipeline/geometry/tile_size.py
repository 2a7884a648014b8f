"""The size of the tiles on a shuffled sheet, from the straight lines along which its colours jump."""

import math

import cv2
import numpy as np

from models.arrays import Array, Pixels

SMALLEST_TILE = 4  # pixels
JUMP = 1.5  # a cut's mean step in colour, over that of the lines beside it
MOST_CUTS = 0.7  # the share of a size's cuts that must jump; tiles that were neighbours may lie together still


def tile_size(pixels: Pixels) -> int | None:
    """The smallest size that divides the sheet at lines where the colours jump, if any does."""
    across = _jumps(pixels)
    down = _jumps(np.ascontiguousarray(pixels.swapaxes(0, 1)))
    common = math.gcd(*pixels.shape[:2])
    for size in range(SMALLEST_TILE, common + 1):
        if common % size == 0:
            cuts = np.concatenate([across[size - 1 :: size], down[size - 1 :: size]])
            if len(cuts) and cuts.mean() >= MOST_CUTS:
                return size
    return None


def _jumps(pixels: Pixels) -> Array:
    """(width - 1,): whether the colours jump between each column and the next."""
    if pixels.shape[1] < SMALLEST_TILE:
        return np.zeros(pixels.shape[1] - 1, bool)
    steps = cv2.absdiff(pixels[:, 1:], pixels[:, :-1]).mean(axis=(0, 2))
    beside = np.pad(steps, 1, mode="reflect")
    return steps > JUMP * np.maximum(beside[:-2], beside[2:])
