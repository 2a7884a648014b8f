"""Seam evidence for interlocking pieces: compare, assemble what is sure, learn from that, and compare again."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from scipy.special import expit, logit

from models.arrays import Array
from pipeline.assembly.clusters import sure_seams
from pipeline.evidence import Evidence
from pipeline.job import Job
from pipeline.piece import FLAT, Piece
from pipeline.seams.correction import correct
from pipeline.seams.measures import WEIGHTS, measure
from pipeline.seams.normalise import one_mate_each
from pipeline.seams.shortlist import shortlist
from pipeline.seams.sides import Sides, read_sides
from pipeline.seams.weighing import fit_weights

STAGE = "Comparing sides"
ROUNDS = 3
BATCH = 2000  # pairs
FEWEST_SEAMS = 8  # to learn from
STIFFNESS = 3.0  # of the usual weights, against those that this puzzle's sure seams suggest
UNLISTED = -12.0  # log-odds of a pair that is not on the shortlist
UNMATED = 0.3


def flat_evidence(pieces: Sequence[Piece]) -> Array:
    """(pieces, 4) log-odds that each side lies on the frame."""
    return logit(np.array([piece.kinds[:, FLAT] for piece in pieces], np.float32).reshape(-1, 4).clip(1e-3, 1 - 1e-3))


def seam_evidence(pieces: Sequence[Piece], job: Job) -> Array:
    """(pieces, 4, pieces, 4) log-odds that two sides are mates: symmetric, finite, and never below about -8."""
    count = len(pieces)
    flat = expit(flat_evidence(pieces)).ravel()
    if count < 2:
        return np.zeros((count, 4, count, 4), np.float32)
    sides = as_photographed = read_sides(pieces, job, STAGE)
    usual = np.array(list(WEIGHTS.values()))
    mates = np.full(4 * count, -1)
    for number in range(ROUNDS):
        report = partial(_report, job, number)
        pairs, measures = compare(sides, flat, report)
        prior = np.log1p(-flat)[pairs].sum(axis=0) - np.log(4 * count)
        weights = usual
        if (known := (mates[pairs] >= 0).any(axis=0)).any():
            weights = fit_weights(measures[known], (mates[pairs[0]] == pairs[1])[known], usual, STIFFNESS, prior[known])
        scores = np.full((4 * count, 4 * count), UNLISTED - np.log(4 * count), np.float32)
        scores[*pairs] = scores[*pairs[::-1]] = np.maximum(measures @ weights + prior, scores[0, 0])
        report(0.9)
        seams = one_mate_each(scores, UNMATED + flat, 4 * count).reshape(count, 4, count, 4)
        if number + 1 == ROUNDS:
            break
        evidence = Evidence(tuple(range(count)), seams=seams, flat=flat_evidence(pieces))
        first, second = sure_seams(evidence, partial(report, 0.95))
        if len(first) < FEWEST_SEAMS:
            break
        mates[:] = -1
        mates[first], mates[second] = second, first
        sides = correct(as_photographed, first, second)
    return seams


def compare(sides: Sides, flat: Array, report: Callable[[float], None]) -> tuple[Array, Array]:
    """(2, pairs) of sides that might be mates, and (pairs, measures) of how they fit."""
    joinable, listed = np.flatnonzero(flat < 0.98), [np.zeros((2, 0), int)]
    for start in range(0, len(joinable), 500):
        report(0)
        listed.append(shortlist(sides, joinable[start : start + 500], joinable))
    low, high = np.sort(np.hstack(listed), axis=0)
    pairs = np.array(np.divmod(np.unique(low * len(flat) + high), len(flat)))
    measures = np.zeros((pairs.shape[1], len(WEIGHTS)), np.float32)
    for start in range(0, len(measures), BATCH):
        report(0.9 * start / len(measures))
        measures[start : start + BATCH] = measure(sides, *pairs[:, start : start + BATCH])
    return pairs, measures


def _report(job: Job, rounds_done: int, share: float) -> None:
    job.report(STAGE, round(100 * (rounds_done + share)), 100 * ROUNDS)
