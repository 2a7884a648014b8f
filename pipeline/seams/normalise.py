"""From scores of pairs of sides to log-odds that allow for each side's having one mate."""

import numpy as np
from scipy.sparse import csr_array

from models.arrays import Array
from pipeline.core.shortlists import Seams
from pipeline.seams.settings import SEAMS


def one_mate_each(pairs: Array, scores: Array, unlisted: Array, unmated: Array | float, choices: int) -> Seams:
    """Sinkhorn scaling of the log-weights of (2, count) pairs of sides, as log-odds against one chance in `choices`.

    Any other pair scores the mean of its sides' `unlisted`. `unmated` is the weight of a side's having no mate at all.
    """
    count = len(unlisted)
    scores = np.minimum(scores, SEAMS.most_score)
    upper = csr_array((np.exp(np.maximum(scores, SEAMS.least_score), dtype=float), tuple(pairs)), (count, count))
    weights = upper + upper.T
    root = np.exp(np.maximum(unlisted, SEAMS.least_score) / 2)

    def weigh(scale: Array) -> Array:
        return weights @ scale + choices * root * np.mean(root * scale)

    scale = 1 / np.sqrt(weigh(np.ones(count)) + unmated**2)
    for _ in range(SEAMS.sinkhorn_passes):
        scale = np.sqrt(scale / (weigh(scale) + unmated))
    offset = np.log(scale * choices**0.5)
    return Seams.of_pairs(pairs, _flattened(scores + offset[pairs].sum(axis=0)), _flattened(unlisted + 2 * offset))


def _flattened(odds: Array) -> Array:
    return np.maximum(odds, SEAMS.noise_floor) - np.log1p(np.clip(SEAMS.noise_floor - odds, 0, 100))
