"""Tiles of several pictures, mixed: each picture is assembled alone, on an island of its own."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace

from models.puzlm.config import SIZES
from pipeline.board import Board, Grid, Spot
from pipeline.core.constraints import Constraints
from pipeline.core.evidence import Evidence


def puzlm_grid(grid: Grid | None, count: int) -> Grid | None:
    """The grid on which PuzLM would lay `count` pieces, if any. With none given, they must fill a square."""
    grid = grid or Grid(math.isqrt(count), math.isqrt(count))
    return grid if grid.rows == grid.cols and grid.rows in SIZES and 0 < count <= grid.rows**2 else None


def assemble_parts(
    evidence: Evidence,
    board: Board,
    constraints: Constraints,
    assemble: Callable[[Evidence, Board, Constraints], Board],
) -> Board:
    """The first part has the main board."""
    held = constraints.fixed
    spots = dict(held)
    confidence = dict.fromkeys(held, 1.0)
    grid = board.grid
    for island, part in enumerate(evidence.parts):
        # A tile that the person has put with another picture is that picture's concern.
        here = {i: spot._replace(island=0) for i, spot in board.spots.items() if spot.island == island}
        alone = evidence.without({i for i in evidence.ids if i not in part or (i in held and i not in here)})
        square = puzlm_grid(None, len(part))
        alone = replace(alone, parts=(), grid=square, tokens=alone.tokens if square else None)
        before = replace(board, spots=here) if not island else _island_board(board, here)
        fixed = {i: spot for i, spot in here.items() if i in held}
        solved = assemble(alone, before, Constraints.of(before).also(Constraints(fixed)))
        placed = {i: spot for i, spot in solved.spots.items() if not spot.island}
        spots |= {i: spot._replace(island=island) for i, spot in placed.items()}
        confidence |= {i: solved.confidence[i] for i in placed}
        grid = grid if island else solved.grid
    return replace(board, grid=grid, spots=spots, confidence=confidence)


def _island_board(board: Board, spots: Mapping[int, Spot]) -> Board:
    """Bans and marks are of the main board only."""
    grid = Grid.holding(spot.row_col for spot in spots.values())
    return replace(board, grid=grid, spots=spots, bans=frozenset(), marks={})
