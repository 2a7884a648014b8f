"""Pieces of another puzzle."""

from itertools import compress

import numpy as np
from scipy.special import expit

from models.arrays import Array
from pipeline.assembly.cells import chances_of_no_cell
from pipeline.board import SURE, Board
from pipeline.core.constraints import Constraints
from pipeline.core.evidence import Evidence
from pipeline.core.table import Table
from pipeline.review.settings import REVIEW


def likely_strays(board: Board, evidence: Evidence, table: Table, constraints: Constraints) -> set[int]:
    """By the picture and the board."""
    if evidence.stray is None or not evidence.ids:
        return set()
    chances = chances_of_no_cell(evidence, board, constraints) * _stray_if_no_cell(evidence)
    # One that is only left over keeps its evidence, since a correction may make room for it.
    spared = left_over(board, evidence, table, constraints).intersection(compress(evidence.ids, evidence.stray < 0))
    return set(compress(evidence.ids, chances > REVIEW.stray_chance)) - spared


def left_over(board: Board, evidence: Evidence, table: Table, constraints: Constraints) -> set[int]:
    """From a full board whose grid is sure, but for those that the picture shows."""
    has_room = set(board.empty_cells()) - constraints.filled
    if has_room or evidence.grid_chance < SURE or not (board.spots or constraints.filled):
        return set()
    shown = compress(evidence.ids, _stray_if_no_cell(evidence) <= REVIEW.stray_chance)
    return table.by_id.keys() - board.spots.keys() - board.laid - constraints.withheld - set(shown)


def _stray_if_no_cell(evidence: Evidence) -> Array:
    """(pieces,) chances. The rival is that the grid is wrong, or that something else has the piece's cell."""
    if evidence.stray is None:
        return np.ones(len(evidence.ids))
    return expit(evidence.stray - np.log(REVIEW.shut_out_chance + 1 - evidence.grid_chance))
