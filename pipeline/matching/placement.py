"""Pieces and a picture in, the odds of every cell and turn out."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy.special import log_softmax, logsumexp, softmax

from models.arrays import Array
from models.errors import BackboneError
from pipeline.core.evidence import rounded
from pipeline.core.shortlists import Shortlists, batches, list_length
from pipeline.matching.axes import piece_axes
from pipeline.matching.belonging import CHANCE_FIT, CLEAR_TEXTURE
from pipeline.matching.cells import weights
from pipeline.matching.cells.outlines import shape_odds
from pipeline.matching.cells.signals import Signals, measure
from pipeline.matching.frame import Registration
from pipeline.matching.patches import Patches
from pipeline.matching.picture import Picture
from pipeline.matching.sought import Sought
from pipeline.piece import Piece
from pipeline.system.heap import trim_heap
from pipeline.system.job import Job

CORRELATION, CLASSIFIER = "Correlation", "DINOv2 classifier"
CLASSIFIER_CELL_PX = 80
FEWEST_ASKED, MOST_ASKED = 8, 150  # pieces that go to the classifier, the most doubtful first
DOUBTFUL = 0.998  # the chance of its best choice below which a piece is one of those
CANDIDATES = 6  # choices that the classifier re-ranks, at most
OUT_OF_REACH = 5.0  # log-odds below the best choice, from which only the runner-up is worth its look
WEAK_FIT = 0.35  # a share of the median piece's
UNMATCHED_FIT, UNMATCHED_TEXTURE = 0.3, 0.6  # likewise: a weaker fit, with more texture, is no match
MOST_SUNK = 4.0  # log-odds
HIDDEN = 2e-4  # the chance that a logo or glare hides a piece's cell, which then looks like any other
HIDDEN_IF_UNMATCHED = 0.3


@dataclass(frozen=True, eq=False)
class Match:
    placement: Shortlists  # of the loose pieces, as in `Evidence`
    members: list[Array]  # for each group, (members, rows, cols, turn) log-odds
    unmatched: tuple[int, ...]  # indices of pieces with a clear print that is nowhere in the picture
    weak: tuple[int, ...]  # and of those with any print that fits poorly
    fits: Array  # the strength of the best fit of each piece that was not known, and then of each member
    stages: tuple[str, ...] = (CORRELATION,)
    notes: tuple[str, ...] = ()


def match_picture(
    sought: Sought,
    picture: Picture,
    where: Registration,
    known: Mapping[int, Shortlists],
    job: Job,
    preview: Callable[[Match], None],
    anchors: int = 0,
) -> Match:
    """Pieces whose ids are `known` keep those odds. `preview` is given a first answer, before the classifier runs.

    `anchors` counts any further pieces that hold the grid in place.
    """
    pieces = sought.pieces
    fresh = np.flatnonzero([piece.id not in known for piece in pieces])
    asked, loose = [pieces[index] for index in fresh.tolist()], slice(len(fresh))
    chosen = np.concatenate([fresh, np.arange(len(pieces), len(sought.patches))])
    patches = sought.patches.take(chosen)
    signals = measure(patches, sought.flat[chosen], sought.photos[chosen], picture, where, job, len(known) + anchors)
    listed, unmatched = listed_odds(signals), _unmatched(signals, patches)

    weak = (signals.fit < WEAK_FIT * np.median(signals.fit)) & (patches.texture > CLEAR_TEXTURE)

    def placement(rows: Array) -> Array:
        shape = shape_odds(sought.flat[chosen[rows]], patches.bodies[rows], where.grid, where.aspect)
        return _placement(signals.take(rows), shape, listed[rows], unmatched[rows])

    def shortlists(rows: Array) -> Iterator[tuple[int, Shortlists]]:
        """By piece id."""
        for batch in batches(len(rows), width):
            job.check()
            table = Shortlists.of_dense(placement(rows[batch]), list_length(len(pieces)))
            yield from ((asked[row].id, table.take(np.array([index]))) for index, row in enumerate(rows[batch]))

    def stacked(by_id: Mapping[int, Shortlists]) -> Shortlists:
        return Shortlists.stacked([by_id[p.id] for p in pieces] or [Shortlists.of_dense(np.zeros((0, width)))])

    width, ends = signals.odds.shape[1], np.cumsum([len(fresh), *(len(each.centres) for each in sought.members)])
    by_id = {**known, **dict(shortlists(np.arange(len(fresh))))}
    members = [placement(np.arange(*own)).reshape(-1, *where.grid, 4) for own in pairwise(ends)]
    first = Match(stacked(by_id), members, tuple(fresh[unmatched[loose]]), tuple(fresh[weak[loose]]), signals.fit)
    preview(first)
    if not asked:
        return first
    trim_heap()
    try:
        logits = classifier_logits(asked, picture, where, signals.take(loose), listed[loose], job)
    except BackboneError as error:
        return replace(first, notes=(str(error),))
    listed[loose] += weights.CLASSIFIER * logits
    by_id.update(shortlists(np.flatnonzero(logits.any(axis=1))))
    return replace(first, placement=stacked(by_id), stages=(CORRELATION, CLASSIFIER))


def listed_features(signals: Signals) -> Array:
    """(pieces, k, features), in the order of `weights.LISTED`."""
    aligned = signals.aligned
    return np.dstack([*signals.broad, aligned.detail, aligned.hue, aligned.slide, aligned.strain])


def listed_odds(signals: Signals) -> Array:
    return signals.shape + listed_features(signals) @ np.array(weights.LISTED, np.float32)


def classifier_logits(
    pieces: Sequence[Piece], picture: Picture, where: Registration, signals: Signals, listed: Array, job: Job
) -> Array:
    """(pieces, k) logits of the classifier about their mean, and 0 for what it was not asked."""
    from pipeline.matching.cells.rerank import rerank  # loads the classifier, which the first board need not

    job.check()
    certainty = softmax(listed, axis=1).max(axis=1)
    asked = np.argsort(certainty)[: np.clip((certainty < DOUBTFUL).sum(), FEWEST_ASKED, MOST_ASKED)]
    ranks = np.argsort(-listed[asked], axis=1)[:, :CANDIDATES]
    odds = listed[asked[:, None], ranks]
    in_reach = (odds > odds[:, :1] - OUT_OF_REACH) | (np.arange(ranks.shape[1]) < 2)
    ranks = np.where(in_reach, ranks, ranks[:, :1])
    turn, row, col = np.unravel_index(signals.shortlist[asked[:, None], ranks], (4, *where.grid))
    flat_picture = picture.flat(where.frame, CLASSIFIER_CELL_PX, pad=0)
    job.check()
    choices, axes = np.stack([row, col, turn], axis=-1), piece_axes(pieces)[0][asked]
    job.check()
    logits = rerank([pieces[i] for i in asked], axes, flat_picture, where.grid, choices, job)
    centred = np.zeros_like(listed)
    centred[asked[:, None], ranks] = logits - logits.mean(axis=1, keepdims=True, where=in_reach)
    return centred


def _placement(signals: Signals, shape: Array, listed: Array, unmatched: Array) -> Array:
    """The aligned fit divides up the shortlist's share. The choices that it did not see sink with the runners-up."""
    before, after = np.take_along_axis(signals.odds, signals.shortlist, axis=1), log_softmax(listed, axis=1)
    share, beaten = logsumexp(before, axis=1, keepdims=True), after < after.max(axis=1, keepdims=True)
    was, now = (logsumexp(np.where(beaten, each, -1e3), axis=1, keepdims=True) for each in (before - share, after))
    odds = signals.odds + (now - was).clip(-MOST_SUNK, 0)
    np.put_along_axis(odds, signals.shortlist, after + share, axis=1)
    hidden = np.where(unmatched, HIDDEN_IF_UNMATCHED, HIDDEN).astype(np.float32)[:, None]
    chances = (1 - hidden) * softmax(odds, axis=1) + hidden * softmax(shape, axis=1)
    odds = np.log(chances * odds.shape[1])
    return rounded(odds.reshape(len(odds), 4, -1).swapaxes(1, 2).reshape(len(odds), -1))


def _unmatched(signals: Signals, patches: Patches) -> Array:
    fit, texture = signals.fit, patches.texture
    return (fit < min(UNMATCHED_FIT * np.median(fit), CHANCE_FIT)) & (texture > UNMATCHED_TEXTURE * np.median(texture))
