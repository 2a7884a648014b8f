"""Assembly from seams alone, for tiles and interlocking pieces alike: grow clusters, mend them, and seat them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from operator import itemgetter

import numpy as np

from models.arrays import Array
from pipeline.assembly.clusters.confidence import blocks, confidence
from pipeline.assembly.clusters.growth import grow
from pipeline.assembly.clusters.layout import NEVER, RULED_OUT, Layout, Problem, ranked_mates
from pipeline.assembly.clusters.repair import repair
from pipeline.assembly.clusters.seating import seat, to_board
from pipeline.board import STEPS, Board, Grid
from pipeline.core.constraints import Constraints
from pipeline.core.evidence import Evidence
from pipeline.system.job import Job

MOST_OBLONG = 2.5  # the longer side over the shorter, of a grid of tiles that has to be guessed
GRIDS_TRIED = 4
SURE_BLOCK = 2.0  # log-odds
EMPTY_CELL = -2.0  # log-odds for each tile that a guessed grid lacks


def assemble_clusters(evidence: Evidence, board: Board, constraints: Constraints, job: Job) -> Board:
    """The result stays the way round that `board` is."""
    evidence = evidence.without(constraints.withheld)
    if not evidence.ids:
        grid = _holding(evidence.grid or Grid(0, 0), constraints)
        return constraints.completed(replace(board, grid=grid, spots={}, confidence={}))
    problem = _clues(evidence, _banned_seams(evidence.ids, board, constraints), job.check)
    if problem.fills and problem.grid is None:
        cells = len(evidence.ids) + len(constraints.closed_cells(ignoring=set(evidence.ids)))
        keeps_grid = constraints.held and board.grid.rows * board.grid.cols >= cells
        layout, problem = _solve_best_grid(
            problem, [board.grid] if keeps_grid else _likely_grids(cells, problem.upright)
        )
    else:
        layout = _solve(problem)
    if constraints.fixed or constraints.bans or constraints.filled or (constraints.withheld and board.spots):
        if problem.grid:
            is_turned = board.grid == problem.grid.transposed or not constraints.fit(problem.grid)
            grid = problem.grid.transposed if is_turned and not problem.upright else problem.grid
            problem = replace(problem, grid=_holding(grid if constraints.fit(grid) else problem.grid, constraints))
        layout = grow(seat(layout, problem, evidence.ids, board, constraints), problem)
    solved = to_board(layout, problem, evidence.ids, confidence(layout, problem), board)
    return constraints.completed(replace(solved, grid=_holding(solved.grid, constraints)))


def sure_seams(evidence: Evidence, on_round: Callable[[], None]) -> tuple[Array, Array]:
    """The two sides, numbered `4 * piece + side`, of each seam within a block that holds together."""
    problem = _clues(evidence, [], on_round)
    layout = _solve(problem)
    labels, (first, second) = blocks(layout, problem, SURE_BLOCK), layout.seams()
    within = labels[first // 4] == labels[second // 4]
    return first[within], second[within]


def _holding(grid: Grid, constraints: Constraints) -> Grid:
    return Grid(*map(max, grid, constraints.extent()))


def _solve(problem: Problem) -> Layout:
    return repair(grow(Layout.loose(len(problem.seams) // 4), problem), problem)


def _solve_best_grid(problem: Problem, grids: list[Grid]) -> tuple[Layout, Problem]:
    def attempt(grid: Grid) -> tuple[float, Layout, Problem]:
        layout = _solve(guess := replace(problem, grid=grid))
        return layout.score(guess) + EMPTY_CELL * grid.rows * grid.cols, layout, guess

    _, layout, guess = max(map(attempt, grids), key=itemgetter(0))
    return layout, guess


def _clues(evidence: Evidence, banned: list[tuple[int, int]], on_round: Callable[[], None]) -> Problem:
    if evidence.seams is None:
        raise ValueError("Assembly by clusters needs seam evidence")
    seams = evidence.seams.with_odds(np.array(banned).T, RULED_OUT) if banned else evidence.seams
    flat = None if evidence.flat is None else evidence.flat.ravel()
    seams = seams.mapped(lambda odds: odds.clip(NEVER, -NEVER / 2))
    return Problem(seams, ranked_mates(seams, evidence.upright), flat, evidence.grid, evidence.upright, on_round)


def _banned_seams(ids: Sequence[int], board: Board, constraints: Constraints) -> list[tuple[int, int]]:
    """Pairs of sides. "Not here" means "not beside these", wherever the cluster ends up."""
    index, occupants, banned = {piece_id: i for i, piece_id in enumerate(ids)}, board.occupants(), []
    for piece_id, row, col in constraints.bans:
        for direction, (down, across) in enumerate(STEPS):
            other = occupants.get((0, row + down, col + across))
            if piece_id in index and other in index:
                facing = 4 * index[other] + (direction + 2 - board.spots[other].turn) % 4
                banned += [(4 * index[piece_id] + side, facing) for side in range(4)]
    return banned


def _likely_grids(count: int, upright: bool) -> list[Grid]:
    """The few grids that so many tiles would most nearly fill."""
    grids = [Grid(rows, -(-count // rows)) for rows in range(1, count + 1)]
    grids = [grid for grid in grids if upright or grid.rows <= grid.cols]
    grids = [grid for grid in grids if max(grid) <= MOST_OBLONG * min(grid)]
    return sorted(grids, key=lambda grid: (grid.rows * grid.cols, max(grid)))[:GRIDS_TRIED]
