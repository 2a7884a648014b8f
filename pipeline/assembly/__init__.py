"""From evidence and constraints to a board. Nothing here looks at a pixel."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from pipeline import lazy
from pipeline.assembly.cells import assemble_cells
from pipeline.assembly.clusters import assemble_clusters
from pipeline.assembly.free import assemble_free
from pipeline.assembly.parts import assemble_parts
from pipeline.assembly.rivals import alternatives, best_mates, best_pieces
from pipeline.board import Board
from pipeline.core.constraints import Constraints
from pipeline.core.evidence import Evidence
from pipeline.core.table import Group
from pipeline.system.job import Job

__all__ = ["alternatives", "assemble", "assemble_within", "best_mates", "best_pieces"]


def assemble(
    evidence: Evidence, board: Board | None = None, groups: Iterable[Group] = (), job: Job | None = None
) -> Board:
    """The best board that keeps the pins, bans and laid pieces of `board`, and leaves the groups their cells."""
    board = board or Board()
    return assemble_within(evidence, board, Constraints.of(board, groups), job or Job())


def assemble_within(evidence: Evidence, board: Board, constraints: Constraints, job: Job) -> Board:
    """The best board that obeys the constraints. The evidence picks the search."""
    if evidence.free:
        return assemble_free(evidence, board, constraints, job)
    if evidence.parts:
        return assemble_parts(evidence, board, constraints, partial(assemble_within, job=job))
    grid = evidence.grid
    matched = None
    if evidence.placement is not None and grid:
        constraints = constraints.within(grid)
        board = replace(board, pins=board.pins & constraints.held, parked={})
        board = matched = assemble_cells(evidence, board, constraints, job)
    elif grid and not any(map(constraints.fit, (grid, grid.transposed))):
        grid = None  # without a picture the person can make the board larger than the grid that was worked out

    if evidence.tokens is not None and grid:
        return lazy.assemble_sequence(evidence, board, constraints, matched=matched is not None)
    if matched or evidence.seams is None:
        return board
    return assemble_clusters(replace(evidence, grid=grid), board, constraints, job)
