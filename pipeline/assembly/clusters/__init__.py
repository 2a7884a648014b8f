"""Assembly from seams alone, for tiles and interlocking pieces alike: grow clusters, mend them, and seat them."""

from collections.abc import Sequence
from dataclasses import replace
from operator import itemgetter

import numpy as np

from models.arrays import Array
from pipeline.assembly.clusters.blocks import Blocks
from pipeline.assembly.clusters.confidence import confidence
from pipeline.assembly.clusters.growth import grow
from pipeline.assembly.clusters.repair import repair
from pipeline.assembly.clusters.seating import seat, to_board
from pipeline.assembly.clusters.state import NEVER, RULED_OUT, Clusters, Problem, joined, ranked_mates
from pipeline.assembly.settings import ASSEMBLY
from pipeline.board import STEPS, Board, Grid, Spot, side_facing
from pipeline.core.constraints import Constraints
from pipeline.core.evidence import Evidence, side_number
from pipeline.system.job import Job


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
        clusters, problem = _solve_best_grid(problem, _likely_grids(cells, problem.upright))
    else:
        clusters = _solve(problem, _nearly_whole(board, problem) if corrected else None)
    if corrected:
        if problem.grid:
            is_turned = board.grid == problem.grid.transposed or not constraints.fit(problem.grid)
            grid = problem.grid.transposed if is_turned and not problem.upright else problem.grid
            problem = replace(problem, grid=_holding(grid if constraints.fit(grid) else problem.grid, constraints))
        clusters = grow(seat(clusters, problem, evidence.ids, board, constraints), problem)
    solved = to_board(clusters, problem, evidence.ids, confidence(clusters, problem), board)
    return constraints.completed(replace(solved, grid=_holding(solved.grid, constraints)))


def likely_seams(evidence: Evidence, job: Job) -> tuple[Array, Array]:
    """(2, seams): the sides that assembly joins, by `side_number`; and which lie in a block that holds together."""
    problem = _clues(evidence, [], job)
    clusters = _solve(problem)
    labels = Blocks(clusters, problem).at(ASSEMBLY.sure_block_odds)
    first, second = clusters.seams()
    return np.stack([first, second]), labels[first // 4] == labels[second // 4]


def best_score(evidence: Evidence, job: Job) -> float:
    """Log-odds of the best board that these tiles make, on the grid that suits them."""
    grids = _likely_grids(len(evidence.ids), evidence.upright)
    clusters, problem = _solve_best_grid(_clues(evidence, [], Job(stop=job.stop)), grids)
    assert problem.grid is not None
    return clusters.score(problem) + ASSEMBLY.empty_cell_odds * (problem.grid.cell_count - len(evidence.ids))


def _holding(grid: Grid, constraints: Constraints) -> Grid:
    return Grid(*map(max, grid, constraints.extent()))


def _solve(problem: Problem, start: Clusters | None = None) -> Clusters:
    clusters = grow(start or Clusters.loose(len(problem.ids)), problem)
    if problem.job.on_board:
        problem.job.on_board(to_board(clusters, problem, problem.ids, confidence(clusters, problem), Board()))
    return repair(clusters, problem)


def _nearly_whole(board: Board, problem: Problem) -> Clusters | None:
    """After a correction such a board needs only mending, which is quicker than a fresh start and moves less."""
    ids = problem.ids
    if sum(i in board.spots for i in ids) < ASSEMBLY.nearly_whole * len(ids):
        return None
    row, col, turn, island = np.array([board.spots.get(i, Spot(0, 0, 0, island=-1 - n)) for n, i in enumerate(ids)]).T
    clusters = Clusters(np.arange(len(ids)), col + 1j * row, turn).regrouped(island)
    first, second = clusters.seams()
    clusters = clusters.regrouped(joined(len(ids), first // 4, second // 4))
    numbers = np.unique(clusters.cluster)
    return clusters if clusters.has_room(numbers, clusters.reach()[numbers], problem).all() else None


def _solve_best_grid(problem: Problem, grids: list[Grid]) -> tuple[Clusters, Problem]:
    def attempt(grid: Grid) -> tuple[float, Clusters, Problem]:
        clusters = _solve(guess := replace(problem, grid=grid))
        return clusters.score(guess) + ASSEMBLY.empty_cell_odds * grid.cell_count, clusters, guess

    _, clusters, guess = max(map(attempt, grids), key=itemgetter(0))
    return clusters, guess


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
    index = {piece_id: i for i, piece_id in enumerate(ids)}
    occupants = board.occupants()
    banned = []
    for piece_id, row, col in constraints.bans:
        for direction, (down, across) in enumerate(STEPS):
            other = occupants.get((0, row + down, col + across))
            if piece_id in index and other in index:
                facing = side_number(index[other], side_facing(direction + 2, board.spots[other].turn))
                banned += [(side_number(index[piece_id], side), facing) for side in range(4)]
    return banned


def _likely_grids(count: int, upright: bool) -> list[Grid]:
    """The few grids that so many tiles would most nearly fill."""
    grids = [Grid(rows, -(-count // rows)) for rows in range(1, count + 1)]
    grids = [grid for grid in grids if upright or grid.rows <= grid.cols]
    grids = [grid for grid in grids if max(grid) <= ASSEMBLY.most_oblong * min(grid)]
    return sorted(grids, key=lambda grid: (grid.cell_count, max(grid)))[: ASSEMBLY.grids_tried]
