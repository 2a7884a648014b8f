"""Assembly from seams alone, for tiles and interlocking pieces alike: grow clusters, mend them, and seat them."""

from collections.abc import Sequence
from dataclasses import replace
from operator import itemgetter

import numpy as np

from models.arrays import Array
from pipeline.assembly.clusters.blocks import Blocks
from pipeline.assembly.clusters.confidence import confidence
from pipeline.assembly.clusters.growth import grow
from pipeline.assembly.clusters.layout import NEVER, RULED_OUT, Layout, Problem, joined, ranked_mates
from pipeline.assembly.clusters.repair import repair
from pipeline.assembly.clusters.seating import seat, to_board
from pipeline.board import STEPS, Board, Grid, Spot
from pipeline.core.constraints import Constraints
from pipeline.core.evidence import Evidence
from pipeline.system.job import Job

MOST_OBLONG = 2.5  # the longer side over the shorter, of a grid of tiles that has to be guessed
GRIDS_TRIED = 4
SURE_BLOCK = 2.0  # log-odds
NEARLY_WHOLE = 0.8  # the share of the pieces that have a spot
EMPTY_CELL = -2.0  # log-odds for each tile that a guessed grid lacks


def assemble_clusters(evidence: Evidence, board: Board, constraints: Constraints, job: Job) -> Board:
    """The result stays the way round that `board` is."""
    evidence = evidence.without(constraints.withheld)
    if not evidence.ids:
        grid = _holding(evidence.grid or Grid(0, 0), constraints)
        return constraints.completed(replace(board, grid=grid, spots={}, confidence={}))
    problem = _clues(evidence, _banned_seams(evidence.ids, board, constraints), job)
    corrected = constraints.fixed or constraints.bans or constraints.filled or (constraints.withheld and board.spots)
    cells = len(evidence.ids) + len(constraints.closed_cells(ignoring=set(evidence.ids)))
    if problem.fills and problem.grid is None and constraints.held and board.grid.cell_count >= cells:
        problem = replace(problem, grid=board.grid)
    if problem.fills and problem.grid is None:
        layout, problem = _solve_best_grid(problem, _likely_grids(cells, problem.upright))
    else:
        layout = _solve(problem, _nearly_whole(board, problem) if corrected else None)
    if corrected:
        if problem.grid:
            is_turned = board.grid == problem.grid.transposed or not constraints.fit(problem.grid)
            grid = problem.grid.transposed if is_turned and not problem.upright else problem.grid
            problem = replace(problem, grid=_holding(grid if constraints.fit(grid) else problem.grid, constraints))
        layout = grow(seat(layout, problem, evidence.ids, board, constraints), problem)
    solved = to_board(layout, problem, evidence.ids, confidence(layout, problem), board)
    return constraints.completed(replace(solved, grid=_holding(solved.grid, constraints)))


def sure_seams(evidence: Evidence, job: Job) -> tuple[Array, Array]:
    """The two sides, numbered `4 * piece + side`, of each seam within a block that holds together."""
    problem = _clues(evidence, [], job)
    layout = _solve(problem)
    labels, (first, second) = Blocks(layout, problem).at(SURE_BLOCK), layout.seams()
    within = labels[first // 4] == labels[second // 4]
    return first[within], second[within]


def best_score(evidence: Evidence, job: Job) -> float:
    """Log-odds of the best board that these tiles make, on the grid that suits them."""
    grids = _likely_grids(len(evidence.ids), evidence.upright)
    layout, problem = _solve_best_grid(_clues(evidence, [], Job(stop=job.stop)), grids)
    assert problem.grid is not None
    return layout.score(problem) + EMPTY_CELL * (problem.grid.cell_count - len(evidence.ids))


def _holding(grid: Grid, constraints: Constraints) -> Grid:
    return Grid(*map(max, grid, constraints.extent()))


def _solve(problem: Problem, start: Layout | None = None) -> Layout:
    layout = grow(start or Layout.loose(len(problem.ids)), problem)
    if problem.job.on_board:
        problem.job.on_board(to_board(layout, problem, problem.ids, confidence(layout, problem), Board()))
    return repair(layout, problem)


def _nearly_whole(board: Board, problem: Problem) -> Layout | None:
    """After a correction such a board needs only mending, which is quicker than a fresh start and moves less."""
    ids = problem.ids
    if sum(i in board.spots for i in ids) < NEARLY_WHOLE * len(ids):
        return None
    row, col, turn, island = np.array([board.spots.get(i, Spot(0, 0, 0, island=-1 - n)) for n, i in enumerate(ids)]).T
    layout = Layout(np.arange(len(ids)), col + 1j * row, turn).regrouped(island)
    first, second = layout.seams()
    layout = layout.regrouped(joined(len(ids), first // 4, second // 4))
    clusters = np.unique(layout.cluster)
    return layout if layout.has_room(clusters, layout.reach()[clusters], problem).all() else None


def _solve_best_grid(problem: Problem, grids: list[Grid]) -> tuple[Layout, Problem]:
    def attempt(grid: Grid) -> tuple[float, Layout, Problem]:
        layout = _solve(guess := replace(problem, grid=grid))
        return layout.score(guess) + EMPTY_CELL * grid.cell_count, layout, guess

    _, layout, guess = max(map(attempt, grids), key=itemgetter(0))
    return layout, guess


def _clues(evidence: Evidence, banned: list[tuple[int, int]], job: Job) -> Problem:
    if evidence.seams is None:
        raise ValueError("Assembly by clusters needs seam evidence")
    seams = evidence.seams.with_odds(np.array(banned).T, RULED_OUT) if banned else evidence.seams
    flat = None if evidence.flat is None else evidence.flat.ravel()
    seams = seams.mapped(lambda odds: odds.clip(NEVER, -NEVER / 2))
    return Problem(
        evidence.ids, seams, ranked_mates(seams, evidence.upright), flat, evidence.grid, evidence.upright, job
    )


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
    return sorted(grids, key=lambda grid: (grid.cell_count, max(grid)))[:GRIDS_TRIED]
