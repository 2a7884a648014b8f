"""From scores of pairs of sides to log-odds that allow for each side's having one mate."""

from collections.abc import Callable

import numpy as np

from models.arrays import Array

PASSES = 25
FLOOR = -3.0  # below these log-odds a score is mostly noise, so it is flattened


def one_mate_each(
    scores: Array, unmated: Array | float, choices: float, on_pass: Callable[[], None] = lambda: None
) -> Array:
    """Sinkhorn scaling of symmetric (sides, sides) log-weights, as log-odds against one chance in `choices`.

    `unmated` is the weight of a side's having no mate at all.
    """
    scores = np.minimum(scores, 60, dtype=np.float32)
    weights = np.exp(np.maximum(scores, -20))
    scale = 1 / np.sqrt(weights.sum(axis=1) + unmated**2).astype(np.float32)
    for _ in range(PASSES):
        on_pass()
        scale = np.sqrt(scale / (weights @ scale + unmated)).astype(np.float32)
    offset = np.log(scale * np.float32(choices**0.5))
    odds = np.add(scores, offset[:, None] + offset, out=weights)
    return np.maximum(odds, FLOOR) - np.log1p(np.clip(FLOOR - odds, 0, 100))
