"""Pieces and a picture in, the odds of every cell and turn out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy.special import log_softmax, logsumexp, softmax

from models.arrays import Array
from models.errors import BackboneError
from pipeline import lazy
from pipeline.core.evidence import Evidence, rounded
from pipeline.core.shortlists import Shortlists, batches, list_length
from pipeline.matching.axes import piece_axes
from pipeline.matching.belonging import hidden_chances, own_odds, palette_odds, print_odds, weigh_rivals
from pipeline.matching.built.votes import Votes
from pipeline.matching.cells.outlines import shape_odds
from pipeline.matching.cells.signals import Signals, listed_odds, measure
from pipeline.matching.frame import Registration
from pipeline.matching.picture import Picture
from pipeline.matching.queries import Queries
from pipeline.matching.settings import MATCHING
from pipeline.matching.settled import Settled
from pipeline.notes import Kind, Note
from pipeline.piece import Piece
from pipeline.system.heap import trim_heap
from pipeline.system.job import Job

CORRELATION = "Correlation"
CLASSIFIER = "DINOv2 classifier"


@dataclass(frozen=True, eq=False)
class Match:
    evidence: Evidence  # of the loose pieces
    votes: list[Votes]  # of each group's members
    is_final: bool
    stages: tuple[str, ...] = (CORRELATION,)
    notes: tuple[Note, ...] = ()


def match_picture(
    queries: Queries, picture: Picture, where: Registration, settled: Settled | None, job: Job
) -> Iterator[Match]:
    """A first answer, and then the classifier's. The pieces that are `settled` keep their odds."""
    settled = settled or Settled(where)
    pieces = queries.pieces
    fresh = np.flatnonzero([piece.id not in settled.placement for piece in pieces])
    asked = [pieces[index] for index in fresh.tolist()]
    chosen = np.concatenate([fresh, np.arange(len(pieces), len(queries.patches))])  # those, and the groups' members
    patches = queries.patches.take(chosen)
    anchors = len(settled.placement) + settled.anchors
    signals = measure(patches, queries.flat[chosen], queries.photos[chosen], picture, where, job, anchors)
    listed = listed_odds(signals)
    shown = print_odds(signals, patches.texture)
    hidden = hidden_chances(shown)
    own = np.full(len(pieces), MATCHING.settled_own_odds)
    own[fresh] = own_odds(shown, palette_odds(signals))[: len(asked)]
    stray = rounded(weigh_rivals(own, queries.photos[: len(pieces)]).stray).astype(np.float32)
    width = signals.odds.shape[1]
    prior = np.zeros((*where.grid, 4), np.float32)
    for cell in settled.taken:
        prior[cell] = MATCHING.taken_odds

    def placement(rows: Array) -> Array:
        shape = shape_odds(queries.flat[chosen[rows]], patches.bodies[rows], where.grid, where.aspect)
        return _placement(signals.take(rows), shape, listed[rows], hidden[rows]) + prior.ravel()

    by_id = dict(settled.placement)

    def evidence_with(rows: Array) -> Evidence:
        """The odds of these of the asked pieces are worked out afresh."""
        for batch in batches(len(rows), width):
            job.check()
            table = Shortlists.of_dense(placement(rows[batch]), list_length(len(pieces)))
            by_id.update((asked[row].id, table.take(np.array([index]))) for index, row in enumerate(rows[batch]))
        table = Shortlists.stacked([by_id[piece.id] for piece in pieces] or [Shortlists.of_dense(np.zeros((0, width)))])
        grid_chance = max(1 - where.doubt, MATCHING.least_grid_chance)
        return Evidence(tuple(piece.id for piece in pieces), where.grid, table, grid_chance=grid_chance, stray=stray)

    ends = np.cumsum([len(asked), *(len(members.centres) for members in queries.members)])
    votes = [
        Votes(members.centres, placement(np.arange(*rows)).reshape(-1, *where.grid, 4))
        for members, rows in zip(queries.members, pairwise(ends), strict=True)
    ]
    first = Match(evidence_with(np.arange(len(asked))), votes, is_final=False)
    yield first
    if not asked:
        return

    trim_heap()
    loose = slice(len(asked))
    try:
        logits = classifier_logits(asked, picture, where, signals.take(loose), listed[loose], job)
    except BackboneError as error:
        yield replace(first, is_final=True, notes=(Note(Kind.PIECES_WITHOUT_DINOV2, {"cause": str(error)}),))
        return
    listed[loose] += MATCHING.classifier_weight * logits
    yield Match(evidence_with(np.flatnonzero(logits.any(axis=1))), votes, True, (CORRELATION, CLASSIFIER))


def classifier_logits(
    pieces: Sequence[Piece], picture: Picture, where: Registration, signals: Signals, listed: Array, job: Job
) -> Array:
    """(pieces, k) logits of the classifier about their mean, and 0 for what it was not asked."""
    job.check()
    certainty = softmax(listed, axis=1).max(axis=1)
    asked = np.argsort(certainty)[
        : np.clip((certainty < MATCHING.doubtful_chance).sum(), MATCHING.fewest_reranked, MATCHING.most_reranked)
    ]
    ranks = np.argsort(-listed[asked], axis=1)[:, : MATCHING.reranked_choices]
    odds = listed[asked[:, None], ranks]
    in_reach = (odds > odds[:, :1] - MATCHING.out_of_reach) | (np.arange(ranks.shape[1]) < 2)
    ranks = np.where(in_reach, ranks, ranks[:, :1])
    turn, row, col = np.unravel_index(signals.shortlist[asked[:, None], ranks], (4, *where.grid))
    flat_picture = picture.flat(where.frame, MATCHING.classifier_cell_px, pad=0)
    job.check()
    choices = np.stack([row, col, turn], axis=-1)
    axes = piece_axes(pieces)[0][asked]
    job.check()
    logits = lazy.rerank([pieces[i] for i in asked], axes, flat_picture, where.grid, choices, job)
    centred = np.zeros_like(listed)
    centred[asked[:, None], ranks] = logits - logits.mean(axis=1, keepdims=True, where=in_reach)
    return centred


def _placement(signals: Signals, shape: Array, listed: Array, hidden: Array) -> Array:
    """The aligned fit divides up the shortlist's share. The choices that it did not see sink with the runners-up."""
    before = np.take_along_axis(signals.odds, signals.shortlist, axis=1)
    after = log_softmax(listed, axis=1)
    share = logsumexp(before, axis=1, keepdims=True)
    beaten = after < after.max(axis=1, keepdims=True)
    was, now = (logsumexp(np.where(beaten, each, -1e3), axis=1, keepdims=True) for each in (before - share, after))
    odds = signals.odds + (now - was).clip(-MATCHING.most_sunk, 0)
    np.put_along_axis(odds, signals.shortlist, after + share, axis=1)
    hidden = hidden.astype(np.float32)[:, None]
    chances = (1 - hidden) * softmax(odds, axis=1) + hidden * softmax(shape, axis=1)
    odds = np.log(chances * odds.shape[1])
    return rounded(odds.reshape(len(odds), 4, -1).swapaxes(1, 2).reshape(len(odds), -1))
