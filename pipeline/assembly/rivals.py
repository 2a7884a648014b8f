"""Ranked second opinions on a finished board: for a piece, for a cell, and for a side."""

import math
from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np
from scipy.sparse import csr_array
from scipy.special import logsumexp

from models.arrays import Array
from pipeline.assembly.cells import FORBIDDEN, Seating
from pipeline.assembly.free_rivals import other_places
from pipeline.assembly.settings import ASSEMBLY
from pipeline.board import Spot
from pipeline.core.evidence import choice_number, side_number
from pipeline.core.layout import Site
from pipeline.core.shortlists import sides_of
from pipeline.puzzle import Puzzle

PIECES_AT_ONCE = 128


def alternatives(puzzle: Puzzle, piece_id: int, count: int) -> Sequence[tuple[Site, float]]:
    """Spots or places on the main board for a piece, best first, each with its chance."""
    if not puzzle.layout.has_cells:
        return other_places(puzzle, piece_id, count)
    rivals = _rivals(puzzle)
    return rivals.best_spots(piece_id, count) if rivals else []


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
    """Chances of pieces at spots. A piece's own spot keeps its confidence; the rest is shared out.

    A spot weighs the same for every piece that does not list it, so the work for a piece does not grow with the grid.
    """

    def __init__(self, puzzle: Puzzle) -> None:
        evidence = puzzle.evidence
        board = puzzle.board
        self._seating = seating = Seating(evidence, board.grid, puzzle.constraints)
        seating.adopt(evidence.ids, board)
        self._index_of = {piece_id: index for index, piece_id in enumerate(evidence.ids)}
        self._pieces = np.arange(len(evidence.ids))
        self._cells = np.arange(len(seating.open))
        self._own = np.where(seating.cell >= 0, choice_number(seating.cell, seating.turn), -1)
        confidence = np.array([board.confidence.get(piece_id, 0) for piece_id in evidence.ids])
        self._doubt = np.maximum(1 - confidence, ASSEMBLY.least_doubt)

        seated = np.flatnonzero(seating.cell >= 0)
        self._vacancy = np.ones(len(self._cells))  # the chance that a cell's piece is not its own
        self._vacancy[seating.cell[seated]] = 1.01 - seating.chance[seated]
        filled = puzzle.constraints.within(board.grid).filled
        self._vacancy[[board.grid.number(row, col) for row, col in filled]] = 0
        of_cell = seating.odds(self._pieces[:0], self._cells).of_cell
        self._unlisted = (self._vacancy * np.exp(of_cell, dtype=float)).repeat(4)  # the weight of each spot
        self._heaviest = np.argsort(-self._unlisted, kind="stable")
        self._batch = lru_cache(maxsize=1)(self._weighed)  # an export asks for every piece in turn

    def best_spots(self, piece_id: int, count: int) -> list[tuple[Spot, float]]:
        if (index := self._index_of.get(piece_id)) is None:
            return []
        number, row = divmod(index, PIECES_AT_ONCE)
        table, totals = self._batch(number)
        entries = slice(*table.indptr[row : row + 2])
        listed = table.indices[entries]
        unlisted = np.setdiff1d(self._heaviest[: len(listed) + count], listed, assume_unique=True)[:count]
        spots = np.r_[listed, unlisted]
        chances = np.r_[table.data[entries], self._unlisted[unlisted]] * self._doubt[index] / totals[row]
        chances[spots == self._own[index]] = self._seating.chance[index]
        shape = (*self._seating.grid, 4)
        return [(Spot(*_indices(spots[rank], shape)), chance) for (rank,), chance in _top(chances, count)]

    def of_cell(self, number: int) -> Array:
        """(pieces, turn)"""
        odds = self._seating.odds(self._pieces, np.array([number]))
        weights = self._vacancy[number] * np.exp(odds.dense()[..., 0] - odds.of_piece, dtype=float)
        chances = (weights * self._doubt / self._totals).T
        seated = np.flatnonzero(self._seating.cell == number)
        chances[seated, self._seating.turn[seated]] = self._seating.chance[seated]
        return chances

    @cached_property
    def _totals(self) -> Array:
        numbers = range(math.ceil(len(self._pieces) / PIECES_AT_ONCE))
        return np.concatenate([self._weighed(number)[1] for number in numbers])

    def _weighed(self, number: int) -> tuple[csr_array, Array]:
        """For a batch of pieces: the weights of the spots that each lists, and the total of all but its own."""
        pieces = self._pieces[number * PIECES_AT_ONCE :][:PIECES_AT_ONCE]
        seated = np.flatnonzero(self._own[pieces] >= 0)
        own = seated, self._own[pieces[seated]], np.full(len(seated), FORBIDDEN)
        entries = self._seating.odds(pieces, self._cells).entries
        rows, spots, odds = map(np.concatenate, zip(own, *entries, strict=True))
        table = csr_array((odds, (rows, spots)), (len(pieces), len(self._unlisted)))  # adds those that coincide
        rows = np.arange(len(pieces)).repeat(np.diff(table.indptr))
        replaced = self._unlisted[table.indices]
        table.data = replaced * np.exp(table.data)
        rest = (self._unlisted.sum() - np.bincount(rows, replaced, len(pieces))).clip(0)
        return table, rest + np.bincount(rows, table.data, len(pieces)) + np.finfo(float).tiny


@lru_cache(maxsize=1)
def _rivals(puzzle: Puzzle) -> Rivals | None:
    evidence = puzzle.evidence
    board = puzzle.board
    if not evidence.ids or not all(board.grid) or (evidence.placement is None and evidence.seams is None):
        return None
    return Rivals(puzzle) if evidence.placement is None or evidence.grid == board.grid else None


def _top(chances: Array, count: int) -> list[tuple[list[int], float]]:
    flat = chances.ravel()
    top = np.argpartition(-flat, min(count, len(flat)) - 1)[:count]
    top = top[np.argsort(-flat[top])]
    return [(_indices(n, chances.shape), float(flat[n])) for n in top if flat[n] > 0]


def _indices(number: int, shape: tuple[int, ...]) -> list[int]:
    return [int(index) for index in np.unravel_index(number, shape)]
