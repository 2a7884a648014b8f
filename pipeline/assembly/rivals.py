"""Ranked second opinions on a finished board: for a piece, for a cell, and for a side."""

from functools import lru_cache

import numpy as np
from scipy.special import logsumexp, softmax

from models.arrays import Array
from pipeline.assembly.cells import FORBIDDEN, Seating
from pipeline.board import Spot
from pipeline.puzzle import Puzzle


def alternatives(puzzle: Puzzle, piece_id: int, count: int) -> list[tuple[Spot, float]]:
    """Spots on the main board for a piece, best first, each with its chance."""
    opinion = _opinion(puzzle)
    if opinion is None or piece_id not in puzzle.evidence.ids:
        return []
    chances = opinion[puzzle.evidence.ids.index(piece_id)]
    return [(Spot(*place), chance) for place, chance in _top(chances, count)]


def best_pieces(puzzle: Puzzle, row: int, col: int, count: int) -> list[tuple[int, int, float]]:
    """Pieces for a cell of the main board, best first: id, turn, and the chance that it belongs there."""
    opinion = _opinion(puzzle)
    if opinion is None or not (0 <= row < opinion.shape[1] and 0 <= col < opinion.shape[2]):
        return []
    chances = opinion[:, row, col]
    ranked = _top(chances.max(axis=1), count)
    return [(puzzle.evidence.ids[index], int(chances[index].argmax()), chance) for (index,), chance in ranked]


def best_mates(puzzle: Puzzle, piece_id: int, side: int, count: int) -> list[tuple[int, int, float]]:
    """Sides that could meet this one, best first: the piece's id, its side, and the chance. A flat side has none."""
    evidence = puzzle.evidence
    if evidence.seams is None or piece_id not in evidence.ids:
        return []
    index = evidence.ids.index(piece_id)
    if evidence.flat is not None and evidence.flat[index, side] > 2:
        return []
    odds = evidence.seams[index, side].astype(float)
    odds[index] = FORBIDDEN
    chances = np.exp(odds - np.logaddexp(logsumexp(odds), 0))  # its mate may be missing
    return [(evidence.ids[mate], mate_side, chance) for (mate, mate_side), chance in _top(chances, count)]


@lru_cache(maxsize=1)
def _opinion(puzzle: Puzzle) -> Array | None:
    """(pieces, rows, cols, turn) chances. A piece's own spot keeps its confidence; the rest is shared out."""
    evidence, board = puzzle.evidence, puzzle.board
    if not evidence.ids or not all(board.grid) or (evidence.placement is None and evidence.seams is None):
        return None
    if evidence.placement is not None and evidence.placement.shape[1:3] != board.grid:
        return None
    seating, count = Seating(evidence, board), len(evidence.ids)
    seating.adopt(evidence.ids, board)
    odds = seating.odds(np.arange(count), np.arange(len(seating.open)))
    seated = np.flatnonzero(seating.cell >= 0)
    odds[:, seating.cell[seated]] += np.log(1.01 - seating.chance[seated, None]).astype(np.float32)
    own = seated, seating.cell[seated], seating.turn[seated]
    odds[own] = FORBIDDEN
    rest = 1 - np.array([board.confidence.get(piece_id, 0) for piece_id in evidence.ids], np.float32)
    chances = softmax(odds, axis=(1, 2)) * np.maximum(rest, 1e-4)[:, None, None]
    chances[own] = seating.chance[seated]
    return chances.reshape(count, *board.grid, 4)


def _top(chances: Array, count: int) -> list[tuple[list[int], float]]:
    flat = chances.ravel()
    top = np.argpartition(-flat, min(count, len(flat)) - 1)[:count]
    top = top[np.argsort(-flat[top])]
    return [([int(i) for i in np.unravel_index(n, chances.shape)], float(flat[n])) for n in top if flat[n] > 0]
