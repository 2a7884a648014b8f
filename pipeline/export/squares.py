"""Squares ruled over a photo as on a street map, so that the guide can say where a piece lies."""

import math
from typing import NamedTuple

import numpy as np

from pipeline.puzzle import Puzzle

PIECES_ACROSS = 4  # a square
CLOSE_UP_PIECES = 3  # at most, in a photo that is printed small and needs no squares


class Squares(NamedTuple):
    rows: int
    cols: int
    width: float  # of one, in the photo's pixels
    height: float
    piece_px: float  # a usual piece's size

    def at(self, x: float, y: float) -> tuple[int, int]:
        return min(max(int(y / self.height), 0), self.rows - 1), min(max(int(x / self.width), 0), self.cols - 1)


def squares_by_photo(puzzle: Puzzle) -> dict[int, Squares | None]:
    """For each photo of the table as it is now that shows a piece; None for a close-up."""
    sizes: dict[int, list[float]] = {}
    for piece in sorted(puzzle.on_table, key=lambda piece: piece.photo):
        sizes.setdefault(piece.photo, []).append(piece.size)
    ruled: dict[int, Squares | None] = dict.fromkeys(sizes)
    for index, own in sizes.items():
        if len(own) > CLOSE_UP_PIECES or len(sizes) <= 2:
            width, height = puzzle.photos[index].size
            size = float(np.median(own))
            rows, cols = (math.ceil(length / (PIECES_ACROSS * size)) for length in (height, width))
            ruled[index] = Squares(rows, cols, width / cols, height / rows, size)
    return ruled


def column_name(col: int) -> str:
    """A to Z, and then AA."""
    return (column_name(col // 26 - 1) if col >= 26 else "") + chr(ord("A") + col % 26)


def square_name(row: int, col: int) -> str:
    return f"{column_name(col)}{row + 1}"
