"""Pieces and a picture in, the odds of every cell and turn out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy.special import log_softmax, logsumexp, softmax

from models.arrays import Array
from models.errors import BackboneError
from pipeline.core.evidence import rounded
from pipeline.core.shortlists import Shortlists, list_length
from pipeline.matching.belonging import CHANCE_FIT, CLEAR_TEXTURE
from pipeline.matching.cells import weights
from pipeline.matching.cells.signals import Signals, measure
from pipeline.matching.frame import Registration
from pipeline.matching.patches import Patches
from pipeline.matching.picture import Picture
from pipeline.matching.sought import Sought
from pipeline.piece import Piece
from pipeline.system.job import Job

CORRELATION, CLASSIFIER = "Correlation", "DINOv2 classifier"
CLASSIFIER_CELL_PX = 80
SMALL_PUZZLE = 120  # pieces, all of which go to the classifier
MOST_DOUBTFUL = 150  # pieces that go to it from a larger puzzle
DOUBTFUL = 0.98  # the chance of its best choice below which a piece is one of those
CANDIDATES = 6  # choices that the classifier re-ranks
WEAK_FIT = 0.35  # a share of the median piece's
UNMATCHED_FIT, UNMATCHED_TEXTURE = (
    0.3,
    0.6,
)  # shares of the median piece's: a weaker fit, with more texture, is no match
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

    def matched(listed: Array) -> Match:
        odds = _placement(signals, listed, unmatched)
        table = Shortlists.of_dense(odds[loose], list_length(len(pieces)))
        rows = {**known, **{piece.id: table.take(np.array([index])) for index, piece in enumerate(asked)}}
        ends = np.cumsum([len(fresh), *(len(members.centres) for members in sought.members)])
        return Match(
            Shortlists.stacked([rows[piece.id] for piece in pieces]) if pieces else table,
            [odds[start:stop].reshape(-1, *where.grid, 4) for start, stop in pairwise(ends)],
            tuple(fresh[unmatched[loose]]),
            tuple(fresh[weak[loose]]),
            signals.fit,
        )

    preview(first := matched(listed))
    if not asked:
        return first
    try:
        logits = classifier_logits(asked, picture, where, signals.take(loose), listed[loose], job)
    except BackboneError as error:
        return replace(first, notes=(str(error),))
    listed[loose] += weights.CLASSIFIER * logits
    return replace(matched(listed), stages=(CORRELATION, CLASSIFIER))


def listed_features(signals: Signals) -> Array:
    """(pieces, k, features), in the order of `weights.LISTED`."""
    aligned = signals.aligned
    return np.dstack([*map(signals.listed, signals.broad), aligned.detail, aligned.hue, aligned.slide, aligned.strain])


def listed_odds(signals: Signals) -> Array:
    return signals.listed(signals.shape) + listed_features(signals) @ np.array(weights.LISTED, np.float32)


def classifier_logits(
    pieces: Sequence[Piece], picture: Picture, where: Registration, signals: Signals, listed: Array, job: Job
) -> Array:
    """(pieces, k) logits of the classifier about their mean, and 0 for what it was not asked."""
    from pipeline.matching.cells.rerank import rerank  # loads the classifier, which the first board need not

    certainty = softmax(listed, axis=1).max(axis=1)
    asked = np.argsort(certainty)
    if len(pieces) > SMALL_PUZZLE:
        asked = asked[: np.clip((certainty < DOUBTFUL).sum(), 1, MOST_DOUBTFUL)]
    ranks = np.argsort(-listed[asked], axis=1)[:, :CANDIDATES]
    turn, row, col = np.unravel_index(signals.shortlist[asked[:, None], ranks], (4, *where.grid))
    flat_picture = picture.flat(where.frame, CLASSIFIER_CELL_PX, pad=0)
    logits = rerank([pieces[i] for i in asked], flat_picture, where.grid, np.stack([row, col, turn], axis=-1), job)
    centred = np.zeros_like(listed)
    centred[asked[:, None], ranks] = logits - logits.mean(axis=1, keepdims=True)
    return centred


def _placement(signals: Signals, listed: Array, unmatched: Array) -> Array:
    """The aligned fit divides up the shortlist's share. The choices that it did not see sink with the runners-up."""
    odds = signals.broad_odds()
    before, after = signals.listed(odds), log_softmax(listed, axis=1)
    share, beaten = logsumexp(before, axis=1, keepdims=True), after < after.max(axis=1, keepdims=True)
    was, now = (logsumexp(np.where(beaten, each, -1e3), axis=1, keepdims=True) for each in (before - share, after))
    odds += (now - was).clip(-MOST_SUNK, 0)
    np.put_along_axis(odds, signals.shortlist, after + share, axis=1)
    hidden = np.where(unmatched, HIDDEN_IF_UNMATCHED, HIDDEN).astype(np.float32)[:, None]
    odds += np.log(1 - hidden) - logsumexp(odds, axis=1, keepdims=True)
    unknown = signals.shape - logsumexp(signals.shape, axis=1, keepdims=True) + np.log(hidden)
    odds = np.logaddexp(odds, unknown) + np.float32(np.log(odds.shape[1]))
    return rounded(odds.reshape(len(odds), 4, -1).swapaxes(1, 2).reshape(len(odds), -1))


def _unmatched(signals: Signals, patches: Patches) -> Array:
    fit, texture = signals.fit, patches.texture
    return (fit < min(UNMATCHED_FIT * np.median(fit), CHANCE_FIT)) & (texture > UNMATCHED_TEXTURE * np.median(texture))
