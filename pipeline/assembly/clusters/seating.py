"""From free-floating clusters to a board: which way round, where in the grid, and what the person has fixed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np

from models.arrays import Array
from pipeline.assembly.clusters.state import TURNS, Clusters, Problem, along, fits_grid
from pipeline.assembly.settings import ASSEMBLY
from pipeline.board import Board, Grid, Spot
from pipeline.core.constraints import Constraints

ISLAND_LIMIT = np.array([0, np.inf, np.inf, 0])  # its cells count from 0


class Move(NamedTuple):
    """A cluster's cells go to `cell * TURNS[turn] + shift` on an island."""

    island: int
    turn: int
    shift: complex


def seat(clusters: Clusters, problem: Problem, ids: Sequence[int], board: Board, constraints: Constraints) -> Clusters:
    """Anchor the clusters to the board as the person has it. Fixed pieces win, and what they displace comes loose."""
    index = {piece_id: i for i, piece_id in enumerate(ids)}
    before = {index[piece_id]: spot for piece_id, spot in board.spots.items() if piece_id in index}
    fixed = {index[piece_id]: spot for piece_id, spot in constraints.fixed.items() if piece_id in index}
    bans = frozenset((index[i], complex(col, row)) for i, row, col in constraints.bans if i in index)
    closed = frozenset((island, complex(col, row)) for island, row, col in constraints.closed_cells(ignoring=index))
    limit = _board_limit(problem, before, fixed, may_shift=all(island for island, _ in closed))
    largest = np.flatnonzero(clusters.largest()).tolist()
    if all(spot.island for spot in fixed.values()) and all(before[i].island for i in largest if i in before):
        before |= _fresh_spots(clusters, problem)

    spots = dict(fixed)
    taken = constraints.closed_cells()
    labels = clusters.cluster.copy()
    sizes = clusters.sizes()
    for cluster in sorted({int(sizes.argmax()), *clusters.cluster[list(fixed)]}, key=lambda cluster: -sizes[cluster]):
        members = np.flatnonzero(clusters.cluster == cluster)
        labels[members] = members
        for i, spot in _best_seats(clusters, problem, members, before, fixed, board.grid).items():
            banned = not spot.island and (i, complex(spot.col, spot.row)) in bans
            up, right, down, left = (ISLAND_LIMIT if spot.island else limit).tolist()
            inside = -up <= spot.row <= down and -left <= spot.col <= right
            if inside and i not in fixed and spot.cell not in taken and not banned:
                spots[i] = spot
                taken.add(spot.cell)

    labels[list(spots)] = [-1 - spot.island for spot in spots.values()]
    seated = clusters.regrouped(labels)
    for i, spot in spots.items():
        seated.cell[i] = complex(spot.col, spot.row)
        seated.turn[i] = spot.turn
        seated.anchored[int(seated.cluster[i])] = spot.island
    seated.limits = {cluster: ISLAND_LIMIT if island else limit for cluster, island in seated.anchored.items()}
    seated.bans = bans
    seated.closed = closed
    return seated


def _fresh_spots(clusters: Clusters, problem: Problem) -> dict[int, Spot]:
    """Where the largest cluster would lie on an empty board."""
    ids = range(len(clusters.cluster))
    spots = to_board(clusters, problem, ids, np.zeros(len(ids)), Board()).spots
    return {i: spot for i, spot in spots.items() if not spot.island}


def _board_limit(problem: Problem, before: dict[int, Spot], fixed: dict[int, Spot], may_shift: bool) -> Array:
    """How far the main board may reach. Without a grid it can outgrow its top or left, but not a frame or pin there."""
    if problem.grid:
        return np.array([0, problem.grid.cols - 1, problem.grid.rows - 1, 0])
    limit = np.full(4, np.inf)
    for direction, axis in ((0, 0), (3, 1)):
        sides = [4 * i + (direction - spot.turn) % 4 for i, spot in before.items() if spot.island == spot[axis] == 0]
        if not may_shift or problem.flat is None or any(problem.flat[side] > 0 or side // 4 in fixed for side in sides):
            limit[direction] = 0
    return limit


def _best_seats(
    clusters: Clusters, problem: Problem, members: Array, before: dict[int, Spot], fixed: dict[int, Spot], shown: Grid
) -> dict[int, Spot]:
    """A cluster's spots: where most of it was, or where a pin puts it, whichever keeps the better seams."""

    def move_to(i: int, spot: Spot) -> Move:
        turn = (spot.turn - clusters.turn.item(i)) % 4
        return Move(spot.island, turn, complex(spot.col, spot.row) - clusters.cell.item(i) * TURNS.item(turn))

    def seats(move: Move) -> dict[int, Spot]:
        cells = clusters.cell[members] * TURNS[move.turn] + move.shift
        turns = (clusters.turn[members] + move.turn) % 4
        return dict(zip(members.tolist(), _spots(cells, turns, move.island), strict=True))

    votes = Counter(move_to(i, before[i]) for i in members.tolist() if i in before and not before[i].island)
    pinned = Counter(move_to(i, fixed[i]) for i in members.tolist() if i in fixed)
    options = [option for option, _ in votes.most_common(1) + pinned.most_common(ASSEMBLY.pins_tried)]
    sides, mates = clusters.seams()

    def score(spots: dict[int, Spot]) -> float:
        kept = np.zeros(len(clusters.cluster), bool)
        kept[
            [i for i, spot in spots.items() if _within(spot, problem.grid or shown) and fixed.get(i, spot) == spot]
        ] = 1
        seams = problem.odds(sides, mates)[kept[sides // 4] & kept[mates // 4]]
        return np.maximum(seams, 0).sum() + ASSEMBLY.pin_odds * sum(spots.get(i) == spot for i, spot in fixed.items())

    return max(map(seats, options), key=score, default={})


def _within(spot: Spot, grid: Grid) -> bool:
    return min(spot) >= 0 and (spot.island > 0 or (spot.row < grid.rows and spot.col < grid.cols))


def _spots(cells: Array, turns: Array, island: int) -> list[Spot]:
    return [
        Spot(row, col, turn, island) for row, col, turn in np.c_[cells.imag, cells.real, turns].astype(int).tolist()
    ]


def to_board(clusters: Clusters, problem: Problem, ids: Sequence[int], chances: Array, before: Board) -> Board:
    """The largest or anchored cluster as the main board, the others as islands, and single pieces in the tray."""
    islands = dict(clusters.anchored)
    sizes = clusters.sizes()
    # A cluster that floats knows nothing of closed cells and bans, so it may not take an island that has any.
    in_use = {*islands.values(), *(island for island, _ in clusters.closed), *([0] if clusters.bans else [])}
    free = (number for number in count() if number not in in_use)
    for cluster in np.argsort(-sizes, kind="stable")[: max(np.count_nonzero(sizes > 1), problem.fills and not islands)]:
        if cluster not in islands:
            islands[int(cluster)] = next(free)
    framed = np.ones((len(ids), 4)) if problem.flat is None else clusters.framed(problem.flat + ASSEMBLY.ragged_odds)

    spots: dict[int, Spot] = {}
    grid = problem.grid or (before.grid if 0 in in_use else Grid(0, 0))
    bans = before.bans
    for cluster, island in islands.items():
        members = np.flatnonzero(clusters.cluster == cluster)
        anchored = cluster in clusters.anchored
        turn = 0 if anchored else _way_up(clusters, problem, members, [before.spots.get(ids[int(i)]) for i in members])
        cells = clusters.cell[members] * TURNS[turn]
        reach = along(cells).max(axis=0)
        frame = np.roll(framed[cluster], turn)
        if not island:
            grid, shift = _frame_cluster(reach, frame, problem.grid, before.grid if anchored else None)
            bans = frozenset((i, row + int(shift.imag), col + int(shift.real)) for i, row, col in bans if anchored)
        else:
            up, _, _, left = reach
            shift = 0 if anchored else complex(left, up)
        placed = _spots(cells + shift, (clusters.turn[members] + turn) % 4, island)
        spots.update(zip((ids[i] for i in members.tolist()), placed, strict=True))
    confidence = {i: float(p) for i, p in zip(ids, chances, strict=True) if i in spots}
    return replace(before, grid=grid, spots=spots, confidence=confidence, bans=bans or before.bans)


def _way_up(clusters: Clusters, problem: Problem, members: Array, before: list[Spot | None]) -> int:
    """The turn that fits the grid and leaves most pieces as they were, or else as they lie in the photo."""
    turns = np.array([spot.turn if spot else 0 for spot in before])
    weights = [1.0 if spot else 1e-4 for spot in before]
    votes = np.bincount((turns - clusters.turn[members]) % 4, weights, 4)
    if problem.grid:
        votes[~fits_grid(along(clusters.cell[members] * TURNS[:, None]).max(axis=1), problem.grid)] = -1
    return int(votes.argmax())


def _frame_cluster(reach: Array, framed: Array, grid: Grid | None, anchored_in: Grid | None) -> tuple[Grid, complex]:
    """The grid, and the shift that puts the main cluster in it."""
    up, right, down, left = reach.astype(int).tolist()
    if anchored_in is not None:
        # The board moves only if it has outgrown its top or left edge.
        up, left = (0, 0) if grid else (max(up, 0), max(left, 0))
        rows = max(anchored_in.rows, down + 1)
        cols = max(anchored_in.cols, right + 1)
        return grid or Grid(up + rows, left + cols), complex(left, up)
    # Where the cluster does not end at the frame, there is at least one more line of cells.
    above, after, below, before = (framed < 0).astype(int).tolist()
    height = up + down + 1
    width = left + right + 1
    grid = grid or Grid(height + above + below, width + before + after)

    def margin(spare: int, first: int, last: int) -> int:
        return 0 if not first else spare // 2 if last else spare

    top = margin(grid.rows - height, above, below)
    side = margin(grid.cols - width, before, after)
    return grid, complex(left + side, up + top)
