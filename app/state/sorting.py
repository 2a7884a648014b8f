"""Help with sorting: which loose pieces to pick out of the photo."""

from enum import StrEnum
from typing import NamedTuple

import numpy as np

from pipeline.board import Cell, Grid
from pipeline.piece import FLAT, Piece
from pipeline.puzzle import Puzzle


class Kind(StrEnum):
    EDGES = "edge piece"
    CORNERS = "corner piece"


class Part(NamedTuple):
    """A rectangle of the main board's cells."""

    top_left: Cell
    rows: int
    cols: int

    @classmethod
    def between(cls, first: Cell, last: Cell, grid: Grid) -> "Part | None":
        """From two opposite corners, cut to the board."""
        top, left = np.maximum(np.minimum(first, last), 0).tolist()
        bottom, right = np.minimum(np.maximum(first, last) + 1, grid).tolist()
        return cls((top, left), bottom - top, right - left) if top < bottom and left < right else None

    @classmethod
    def around(cls, cell: Cell, grid: Grid) -> "Part":
        """The ninth of the board that holds a cell, or the quarter of a small one."""
        spans = []
        for index, length in zip(cell, grid, strict=True):
            parts = 3 if length >= 6 else 2 if length >= 4 else 1
            ends = [length * part // parts for part in range(parts + 1)]
            spans.append((max(end for end in ends if end <= index), min(end for end in ends if end > index)))
        (top, bottom), (left, right) = spans
        return cls((top, left), bottom - top, right - left)

    def holds(self, row: int, col: int) -> bool:
        return 0 <= row - self.top_left[0] < self.rows and 0 <= col - self.top_left[1] < self.cols


Pile = Kind | Part


def pieces_of(puzzle: Puzzle, pile: Pile) -> set[int]:
    """Every sighting of those that are still loose on the table."""

    def belongs(piece: Piece) -> bool:
        piece_id = puzzle.same_as(piece.id) or piece.id
        if piece_id in puzzle.board.laid:
            return False
        if isinstance(pile, Part):
            spot = puzzle.board.spots.get(piece_id)
            return spot is not None and not spot.island and pile.holds(*spot.row_col)
        flat = piece.kinds[:, FLAT] > 0.5
        return bool((flat if pile is Kind.EDGES else flat & np.roll(flat, 1)).any())

    return {piece.id for piece in puzzle.on_table if belongs(piece)}
