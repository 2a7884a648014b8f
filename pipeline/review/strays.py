"""Pieces of another puzzle."""

from itertools import compress

from scipy.special import expit

from pipeline.assembly.cells import stray_chances
from pipeline.board import SURE, Board
from pipeline.core.constraints import Constraints
from pipeline.core.evidence import Evidence
from pipeline.core.table import Table
from pipeline.review.settings import REVIEW


def likely_strays(board: Board, evidence: Evidence, table: Table, constraints: Constraints) -> set[int]:
    """By the picture and the board. That no cell is left for a piece counts only as far as the grid is sure."""
    if evidence.stray is None or not evidence.ids:
        return set()
    by_print = expit(evidence.stray)
    by_board = stray_chances(evidence, board, constraints)
    chances = evidence.grid_chance * by_board + (1 - evidence.grid_chance) * by_print.clip(0, by_board)
    # One that is only left over keeps its evidence, since a correction may make room for it.
    spared = left_over(board, evidence, table, constraints).intersection(compress(evidence.ids, by_print < 0.5))
    return set(compress(evidence.ids, chances > REVIEW.stray_chance)) - spared


def left_over(board: Board, evidence: Evidence, table: Table, constraints: Constraints) -> set[int]:
    """From a full board whose grid is sure."""
    has_room = set(board.empty_cells()) - constraints.filled
    if has_room or evidence.grid_chance < SURE or not (board.spots or constraints.filled):
        return set()
    return table.by_id.keys() - board.spots.keys() - board.laid - constraints.withheld
