"""Seam evidence for interlocking pieces: compare, assemble what is sure, learn from that, and compare again."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from scipy.special import expit, softmax

from models.arrays import Array
from pipeline.assembly.clusters import likely_seams
from pipeline.core.evidence import Evidence, rounded
from pipeline.core.shortlists import Seams
from pipeline.geometry.shape import flat_evidence
from pipeline.piece import Piece
from pipeline.seams.interlocking.correction import correct
from pipeline.seams.interlocking.measures import WEIGHTS, measure
from pipeline.seams.interlocking.shortlist import shortlist
from pipeline.seams.interlocking.sides import Sides, read_sides
from pipeline.seams.interlocking.weighing import fit_weights, known_choices
from pipeline.seams.normalise import margins, one_mate_each
from pipeline.seams.settings import SEAMS
from pipeline.system.job import Job
from pipeline.system.threads import in_parallel

STAGE = "Comparing sides"
USUAL_WEIGHTS = np.array(list(WEIGHTS.values()))
BATCH = 1000  # pairs measured at a time


def seam_evidence(
    pieces: Sequence[Piece],
    job: Job,
    known: Array | None = None,
    *,
    blind: bool = True,
    retakes: Sequence[Sequence[Piece]] = (),
) -> Seams:
    """Log-odds that two sides are mates, never below about -8.

    `known` is (2, seams): sides that an earlier solve was sure of, which spare the rounds that would find them.
    Unless the solve is `blind`, the picture knows better than a guess at a seam, and than any one seam.
    Each of the `retakes` is the same pieces in other photos, whose errors of tracing and of light are others too.
    """
    count = len(pieces)
    flat_odds = flat_evidence(pieces)
    flat = expit(flat_odds).ravel()
    if count < 2:
        return Seams.of_dense(np.zeros((4 * count, 4 * count)))
    takes = as_photographed = [read_sides(take, job, STAGE) for take in (pieces, *retakes)]
    # A whole puzzle of n pieces has about 4 * sqrt(n) flat sides, and a handful from a larger one has far fewer.
    mates = np.full(4 * count, -1)
    complete = min(1, flat.sum() ** 2 / (16 * count))

    def learn_from(first: Array, second: Array) -> bool:
        """Whether these seams are enough for it."""
        nonlocal complete, takes
        complete = min(1, max(complete, 2 * len(first) / (1 - flat).sum()))
        if len(first) < SEAMS.fewest_to_learn:
            return False
        mates[:] = -1
        mates[first] = second
        mates[second] = first
        takes = [correct(sides, first, second, job.check) for sides in as_photographed]
        return True

    spared = 0
    if known is not None and learn_from(*known):
        spared = SEAMS.rounds - 1 if len(np.unique(known // 4)) > SEAMS.settled_share * count else 1
    for number in range(spared, SEAMS.rounds):
        report = partial(_report, job, number)
        # The first round has only to find enough seams to learn from.
        candidates = SEAMS.candidates if number else _rationed(SEAMS.candidates, len(flat))
        pairs, measures = compare(takes, flat, mates, report, candidates)
        weights = fit_weights(known_choices(pairs, measures, mates), USUAL_WEIGHTS, SEAMS.weight_prior, job.check)
        scores = _against_runners_up(pairs, measures @ weights, flat)
        if number + 1 == SEAMS.rounds or (mates >= 0).sum() > SEAMS.settled_share * (1 - flat).sum():
            break
        seams = _normalised(pairs, scores, flat, complete, blind)
        joins, is_sure = likely_seams(Evidence(tuple(piece.id for piece in pieces), seams=seams, flat=flat_odds), job)
        # With few sure seams, guesses teach the light as well: even a wrong one joins white to white.
        first, second = joins if blind and is_sure.sum() < SEAMS.enough_sure else joins[:, is_sure]
        is_nothing_new = np.sum(mates[first] != second) < SEAMS.least_news * is_sure.sum()
        if is_nothing_new or (not learn_from(first, second) and candidates == SEAMS.candidates):
            break
    return _normalised(pairs, scores, flat, complete, blind).mapped(rounded)


def _rationed(mates: int, sides: int) -> int:
    return int(np.clip(SEAMS.close_looks // sides, mates // 4, mates))


def _normalised(pairs: Array, scores: Array, flat: Array, complete: float, with_margins: bool) -> Seams:
    """`complete` is the share of sides whose mate is thought to be in the photos."""
    unmated = np.exp(SEAMS.unmated_log_weight * (1 - complete)) + flat
    unlisted = SEAMS.unlisted_odds - np.log(len(flat))
    kept = scores > unlisted
    pairs = pairs[:, kept]
    scores = scores[kept]
    beyond_doubt = margins(pairs, scores, len(flat)) if with_margins else 0
    return one_mate_each(pairs, scores, np.full(len(flat), unlisted), unmated, len(flat), beyond_doubt)


def compare(
    takes: Sequence[Sides],
    flat: Array,
    mates: Array,
    report: Callable[[float], None],
    candidates: int = SEAMS.candidates,
) -> tuple[Array, Array]:
    """(2, pairs) of sides that might be mates, and (pairs, measures) of how they fit in all the takes.

    A side that has one of `mates` needs only a few rivals, and the others look further among themselves.
    """
    sides = takes[0]
    joinable = np.flatnonzero(flat < SEAMS.surely_flat)
    mated = np.flatnonzero(mates >= 0)
    listed = [np.stack([mated, mates[mated]])]
    if len(mated):
        listed.append(shortlist(sides, joinable, _rationed(SEAMS.rivals, len(flat)), partial(report, 0)))
    listed.append(shortlist(sides, joinable[mates[joinable] < 0], candidates, partial(report, 0)))
    low, high = np.sort(np.hstack(listed), axis=0)
    pairs = np.array(np.divmod(np.unique(low * len(flat) + high), len(flat)))
    batches = [pairs[:, start : start + BATCH] for start in range(0, pairs.shape[1], BATCH)]

    def measured(batch: Array) -> Array:
        by_take = np.array([measure(take, *batch) for take in takes])
        # A take in which a piece was traced badly must not spoil the others.
        shares = softmax(by_take @ USUAL_WEIGHTS / SEAMS.take_spread, axis=0)
        return (shares[..., None] * by_take).sum(axis=0, dtype=np.float32)

    measures = in_parallel(measured, batches, lambda n: report(0.9 * n / len(batches)))
    return pairs, np.concatenate([np.zeros((0, len(WEIGHTS)), np.float32), *measures])


def _against_runners_up(pairs: Array, scores: Array, flat: Array) -> Array:
    """(pairs,) log-weights. What a good score is depends on the photos, so wrong mates set the level."""
    count = len(flat)
    if not len(scores):
        return scores
    side = pairs.ravel()
    both = np.exp(np.tile(scores - scores.max(), 2).clip(-80, 0))
    best = np.zeros(count)
    np.maximum.at(best, side, both)
    level = np.log(np.bincount(side, both * (both < best[side]), count) + 1e-8 * best + 1e-300) + scores.max()
    level += (1 - SEAMS.own_level_weight) * (np.median(level[best > 0]) - level)
    return scores + (np.log1p(-flat) - level / 2)[pairs].sum(axis=0)


def _report(job: Job, rounds_done: int, share: float) -> None:
    job.report(STAGE, round(100 * (rounds_done + share)), 100 * SEAMS.rounds)
