"""Ranked second opinions on a finished board: for a piece, for a cell, and for a side."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np
from scipy.special import logsumexp

from models.arrays import Array
from pipeline.assembly.cells import FORBIDDEN, Seating
from pipeline.assembly.free_rivals import other_places
from pipeline.assembly.settings import ASSEMBLY
from pipeline.board import Spot
from pipeline.core.evidence import side_number
from pipeline.core.layout import Site
from pipeline.core.shortlists import batches, sides_of
from pipeline.puzzle import Puzzle

PIECES_AT_ONCE = 16


def alternatives(puzzle: Puzzle, piece_id: int, count: int) -> Sequence[tuple[Site, float]]:
    """Spots or places on the main board for a piece, best first, each with its chance."""
    if not puzzle.layout.has_cells:
        return other_places(puzzle, piece_id, count)
    rivals = _rivals(puzzle)
    if rivals is None or piece_id not in puzzle.evidence.ids:
        return []
    chances = rivals.of_piece(puzzle.evidence.ids.index(piece_id)).reshape(*puzzle.board.grid, 4)
    return [(Spot(*place), chance) for place, chance in _top(chances, count)]


def best_pieces(puzzle: Puzzle, row: int, col: int, count: int) -> list[tuple[int, int, float]]:
    """Pieces for a cell of the main board, best first: id, turn, and the chance that it belongs there."""
    rivals = _rivals(puzzle)
    grid = puzzle.board.grid
    if rivals is None or not grid.holds(row, col):
        return []
    chances = rivals.of_cell(grid.number(row, col))
    ranked = _top(chances.max(axis=1), count)
    return [(puzzle.evidence.ids[index], int(chances[index].argmax()), chance) for (index,), chance in ranked]


def best_mates(puzzle: Puzzle, piece_id: int, side: int, count: int) -> list[tuple[int, int, float]]:
    """Sides that could meet this one, best first: the piece's id, its side, and the chance. A flat side has none."""
    evidence = puzzle.evidence
    if evidence.seams is None or piece_id not in evidence.ids:
        return []
    index = evidence.ids.index(piece_id)
    if evidence.flat is not None and evidence.flat[index, side] > ASSEMBLY.surely_flat_odds:
        return []
    odds = evidence.seams.at(side_number(index, side), sides_of(np.arange(len(evidence.ids)))).astype(float)
    odds[index] = FORBIDDEN
    chances = np.exp(odds - np.logaddexp(logsumexp(odds), 0))  # its mate may be missing
    return [(evidence.ids[mate], mate_side, chance) for (mate, mate_side), chance in _top(chances, count)]


class Rivals:
    """Chances of pieces (by index) at spots. A piece's own spot keeps its confidence; the rest is shared out."""

    def __init__(self, puzzle: Puzzle) -> None:
        evidence = puzzle.evidence
        board = puzzle.board
        self._seating = seating = Seating(evidence, board.grid, puzzle.constraints)
        seating.adopt(evidence.ids, board)
        self._pieces = np.arange(len(evidence.ids))
        self._cells = np.arange(len(seating.open))
        self._doubt = np.maximum(
            [1 - board.confidence.get(piece_id, 0) for piece_id in evidence.ids], ASSEMBLY.least_doubt
        )
        self._last_batch: tuple[int, Array] = 0, np.zeros((4, 0, 0))  # its first piece, and its chances
        seated = np.flatnonzero(seating.cell >= 0)
        self._vacancy = np.zeros(len(self._cells), np.float32)  # log-chance that a cell's piece is not its own
        self._vacancy[seating.cell[seated]] = np.log(1.01 - seating.chance[seated])
        filled = puzzle.constraints.within(board.grid).filled
        self._vacancy[[board.grid.number(row, col) for row, col in filled]] = FORBIDDEN

    def of_piece(self, index: int) -> Array:
        """(cells, turn)"""
        # An export asks for every piece in turn, and a few cost little more than one.
        first, chances = self._last_batch
        if not first <= index < first + chances.shape[1]:
            pieces = self._pieces[index : index + PIECES_AT_ONCE]
            odds = self._other_odds(pieces, self._cells)
            first, chances = self._last_batch = index, self._chances(pieces, self._cells, odds, _log_totals(odds))
        return chances[:, index - first].T

    def of_cell(self, number: int) -> Array:
        """(pieces, turn)"""
        cell = np.array([number])
        return self._chances(self._pieces, cell, self._other_odds(self._pieces, cell), self._totals)[..., 0].T

    @cached_property
    def _totals(self) -> Array:
        runs = batches(len(self._pieces), 16 * len(self._cells))
        return np.concatenate([_log_totals(self._other_odds(self._pieces[run], self._cells)) for run in runs])

    def _own(self, pieces: Array, cells: Array) -> tuple[Array, Array, Array]:
        piece, cell = np.nonzero(self._seating.cell[pieces, None] == cells)
        return self._seating.turn[pieces[piece]], piece, cell

    def _other_odds(self, pieces: Array, cells: Array) -> Array:
        odds = self._seating.odds(pieces, cells).dense() + self._vacancy[cells]
        odds[self._own(pieces, cells)] = FORBIDDEN
        return odds

    def _chances(self, pieces: Array, cells: Array, odds: Array, totals: Array) -> Array:
        chances = np.exp(odds - totals[:, None]) * self._doubt[pieces, None]
        turn, piece, cell = self._own(pieces, cells)
        chances[turn, piece, cell] = self._seating.chance[pieces[piece]]
        return chances


@lru_cache(maxsize=1)
def _rivals(puzzle: Puzzle) -> Rivals | None:
    evidence = puzzle.evidence
    board = puzzle.board
    if not evidence.ids or not all(board.grid) or (evidence.placement is None and evidence.seams is None):
        return None
    return Rivals(puzzle) if evidence.placement is None or evidence.grid == board.grid else None


def _log_totals(odds: Array) -> Array:
    """(turn, pieces, cells) -> (pieces,)"""
    top = odds.max(axis=(0, 2), initial=FORBIDDEN / 2)
    return top + np.log(np.exp(odds - top[:, None]).sum(axis=(0, 2)).clip(1))


def _top(chances: Array, count: int) -> list[tuple[list[int], float]]:
    flat = chances.ravel()
    top = np.argpartition(-flat, min(count, len(flat)) - 1)[:count]
    top = top[np.argsort(-flat[top])]
    return [([int(i) for i in np.unravel_index(n, chances.shape)], float(flat[n])) for n in top if flat[n] > 0]
