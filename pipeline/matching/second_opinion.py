"""The classifier is slow, so it is asked last, and only about what the print and the seams leave in doubt."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from models.arrays import Array
from pipeline import lazy
from pipeline.assembly import assemble_within
from pipeline.board import Board
from pipeline.core.constraints import Constraints
from pipeline.core.evidence import Evidence
from pipeline.core.shortlists import Shortlists, list_length
from pipeline.matching.axes import piece_axes
from pipeline.matching.cells.odds import Measured
from pipeline.matching.cells.signals import Signals, listed_odds
from pipeline.matching.frame import Registration
from pipeline.matching.picture import Picture
from pipeline.matching.settings import MATCHING
from pipeline.piece import Piece
from pipeline.system.job import Job

CLASSIFIER = "DINOv2 classifier"


@dataclass(frozen=True, eq=False)
class Unsure:
    """The pieces whose print says least."""

    pieces: Sequence[Piece]
    axes: Array  # from `piece_axes`
    measured: Measured
    picture: Picture

    @staticmethod
    def among(pieces: Sequence[Piece], measured: Measured, picture: Picture) -> "Unsure":
        rows = most_doubtful(certainty(measured.signals), MATCHING.most_unsure)
        return Unsure(pieces, piece_axes(pieces)[0], measured, picture).take(rows)

    def still_in(self, evidence: Evidence) -> "Unsure | None":
        """Without those that have turned out to be part of the built work."""
        rows = np.flatnonzero(np.isin([piece.id for piece in self.pieces], evidence.ids))
        return self.take(rows) if len(rows) else None

    def take(self, rows: Array) -> "Unsure":
        return Unsure([self.pieces[row] for row in rows], self.axes[rows], self.measured.take(rows), self.picture)


def with_second_opinion(evidence: Evidence, unsure: Unsure, constraints: Constraints, job: Job) -> Evidence:
    """Raises BackboneError where DINOv2 cannot be had."""
    assert evidence.placement is not None
    # The classifier chooses between cells: it cannot help with the grid, or with a stray.
    board = assemble_within(replace(evidence, grid_chance=1, stray=None), Board(), constraints, job)
    on_board = [board.confidence.get(piece.id, 0) for piece in unsure.pieces]
    chances = np.maximum(certainty(unsure.measured.signals), on_board)
    asked = unsure.take(most_doubtful(chances, MATCHING.most_reranked))

    measured = asked.measured
    logits = classifier_logits(asked.pieces, asked.axes, asked.picture, measured.where, measured.signals, job)
    change = measured.odds(MATCHING.classifier_weight * logits) - measured.odds()
    rows = np.array([evidence.ids.index(piece.id) for piece in asked.pieces])
    changed = Shortlists.of_dense(evidence.placement.take(rows).dense() + change, list_length(len(evidence.ids)))
    return replace(evidence, placement=evidence.placement.with_rows(rows, changed))


def certainty(signals: Signals) -> Array:
    """(pieces,): the chance of each one's best choice, by its print alone."""
    return softmax(listed_odds(signals), axis=1).max(axis=1)


def most_doubtful(chances: Array, most: int) -> Array:
    count = np.clip((chances < MATCHING.doubtful_chance).sum(), MATCHING.fewest_reranked, most)
    return np.argsort(chances)[:count]


def classifier_logits(
    pieces: Sequence[Piece], axes: Array, picture: Picture, where: Registration, signals: Signals, job: Job
) -> Array:
    """(pieces, k) logits of the classifier about their mean, and 0 for the choices that it was not asked about."""
    job.check()
    listed = listed_odds(signals)
    ranks = np.argsort(-listed, axis=1)[:, : MATCHING.reranked_choices]
    odds = np.take_along_axis(listed, ranks, axis=1)
    in_reach = (odds > odds[:, :1] - MATCHING.out_of_reach) | (np.arange(ranks.shape[1]) < 2)
    ranks = np.where(in_reach, ranks, ranks[:, :1])
    turn, row, col = np.unravel_index(np.take_along_axis(signals.shortlist, ranks, axis=1), (4, *where.grid))
    flat_picture = picture.flat(where.frame, MATCHING.classifier_cell_px, pad=0)
    job.check()
    logits = lazy.rerank(pieces, axes, flat_picture, where.grid, np.stack([row, col, turn], axis=-1), job)
    centred = np.zeros_like(listed)
    np.put_along_axis(centred, ranks, logits - logits.mean(axis=1, keepdims=True, where=in_reach), axis=1)
    return centred
