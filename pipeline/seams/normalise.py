"""From scores of pairs of sides to log-odds that allow for each side's having one mate."""

import numpy as np
from scipy.sparse import csr_array

from models.arrays import Array
from pipeline.core.shortlists import Seams

PASSES = 25
LEAST_SCORE, MOST_SCORE = -20.0, 60.0  # log-weights beyond which the scaling would take too many passes
FLOOR = -3.0  # below these log-odds a score is mostly noise, so it is flattened


def one_mate_each(pairs: Array, scores: Array, unlisted: Array, unmated: Array | float, choices: int) -> Seams:
    """Sinkhorn scaling of the log-weights of (2, count) pairs of sides, as log-odds against one chance in `choices`.

    Any other pair scores the mean of its sides' `unlisted`. `unmated` is the weight of a side's having no mate at all.
    """
    count, scores = len(unlisted), np.minimum(scores, MOST_SCORE)
    upper = csr_array((np.exp(np.maximum(scores, LEAST_SCORE), dtype=float), tuple(pairs)), (count, count))
    weights, root = upper + upper.T, np.exp(np.maximum(unlisted, LEAST_SCORE) / 2)

    def weigh(scale: Array) -> Array:
        return weights @ scale + choices * root * np.mean(root * scale)

    scale = 1 / np.sqrt(weigh(np.ones(count)) + unmated**2)
    for _ in range(PASSES):
        scale = np.sqrt(scale / (weigh(scale) + unmated))
    offset = np.log(scale * choices**0.5)
    return Seams.of_pairs(pairs, _flattened(scores + offset[pairs].sum(axis=0)), _flattened(unlisted + 2 * offset))


def _flattened(odds: Array) -> Array:
    return np.maximum(odds, FLOOR) - np.log1p(np.clip(FLOOR - odds, 0, 100))
