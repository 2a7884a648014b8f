"""What seams are worth in these photos, going by the neighbours that the picture alone has placed.

With small or blurred pieces, or with most of the puzzle missing, true mates can score below chance. Taken at their
word, such seams would push each piece away from its neighbours.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import isotonic_regression

from models.arrays import Array
from pipeline.assembly import assemble
from pipeline.board import Board
from pipeline.core.evidence import Evidence, rounded, side_number
from pipeline.core.grid_layout import GridLayout
from pipeline.seams.settings import SEAMS
from pipeline.system.job import Job

KNOTS = np.array([-9, -7, -6, -5, -3.5, -2, 0, 3, 7, 12.0])  # log-odds, between which the new ones are interpolated


def calibrated(evidence: Evidence, job: Job | None = None) -> Evidence:
    """Seams that the picture bears out are left as they are."""
    job = job or Job()
    job.report("Assembling")
    seams = evidence.seams
    assert seams is not None
    true = seams.at(
        *seams_from(assemble(replace(evidence, seams=None), job=job), evidence.ids, SEAMS.likely_confidence)
    )
    if len(true) < SEAMS.fewest_to_calibrate or np.mean(true < 0) <= SEAMS.most_missed:
        return evidence
    by_chance = (
        _shares(seams.at(*np.random.default_rng(0).integers(len(seams), size=(2, SEAMS.chance_pairs))))
        + 1 / SEAMS.chance_pairs
    )
    claimed = by_chance * np.exp(KNOTS)
    among_true = (len(true) * _shares(true) + SEAMS.prior_seams * claimed / claimed.sum()) / (
        len(true) + SEAMS.prior_seams
    )
    odds = np.log(isotonic_regression(among_true / by_chance, weights=by_chance).x)
    return replace(evidence, seams=seams.mapped(lambda scores: rounded(np.interp(scores, KNOTS, odds))))


def seams_from(board: Board, ids: Sequence[int], least_confidence: float) -> Array:
    """(2, seams): the sides that meet on the board, between pieces of that confidence, numbered by their `ids`."""
    likely = {i: board.spots[i] for i in ids if i in board.spots and board.confidence.get(i, 0) >= least_confidence}
    indices = np.flatnonzero([i in likely for i in ids])
    first, first_side, second, second_side = GridLayout(replace(board, spots=likely)).seams.T
    return np.stack([side_number(indices[first], first_side), side_number(indices[second], second_side)])


def _shares(odds: Array) -> Array:
    """Of the scores, near each knot."""
    return np.array([np.interp(odds, KNOTS, tent).mean() for tent in np.eye(len(KNOTS))])
