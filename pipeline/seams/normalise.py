"""From scores of pairs of sides to log-odds that allow for each side's having one mate."""

import numpy as np
from scipy.sparse import csr_array

from models.arrays import Array
from pipeline.core.shortlists import Seams
from pipeline.seams.settings import SEAMS


def one_mate_each(
    pairs: Array, scores: Array, unlisted: Array, unmated: Array | float, choices: int, further: Array | float = 0
) -> Seams:
    """Sinkhorn scaling of the log-weights of (2, count) pairs of sides, as log-odds against one chance in `choices`.

    Any other pair scores the mean of its sides' `unlisted`. `unmated` is the weight of a side's having no mate at all.
    `further` log-odds are added to the pairs afterwards.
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
    odds = _flattened(scores + offset[pairs].sum(axis=0)) + further
    return Seams.of_pairs(pairs, odds, _flattened(unlisted + 2 * offset))


def margins(pairs: Array, scores: Array, sides: int) -> Array:
    """The log-odds by which each pair outweighs all the other mates of both its sides, and their having none.

    Scaling makes 95% and 99.99% nearly the same, and it is the difference that lets one seam alone be sure.
    """
    weights = np.exp(np.minimum(scores, SEAMS.lone_score + 2 * SEAMS.most_margin), dtype=float)
    totals = np.bincount(pairs.ravel(), np.tile(weights, 2), sides)
    rivals = (totals[pairs] - weights).sum(axis=0) * np.exp(SEAMS.lone_lead) + np.exp(SEAMS.lone_score)
    return np.log(weights / rivals).clip(0, SEAMS.most_margin)


def _flattened(odds: Array) -> Array:
    return np.maximum(odds, SEAMS.noise_floor) - np.log1p(np.clip(SEAMS.noise_floor - odds, 0, 100))
