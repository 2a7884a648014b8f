"""Without the picture, built work goes where its open sides fit those of the main board."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from models.arrays import Array
from pipeline.assembly.clusters.state import TURNS
from pipeline.board import SURE, Cell, Grid, beside, moved, side_facing
from pipeline.core.table import Group
from pipeline.matching.built.rims import Rim
from pipeline.piece import FLAT
from pipeline.puzzle import Puzzle
from pipeline.review.settings import REVIEW


class Join(NamedTuple):
    odds: float
    turn: int
    top_left: Cell  # of the group, once it is turned
    cells: set[Cell]  # that it would fill, less those that are taken
    grid: Grid  # of the board then
    step: Cell  # by which everything must move to lie in that
    trust: float  # the confidence of the surest piece that it would meet


def with_groups_joined(puzzle: Puzzle, rims: Mapping[int, Rim]) -> Puzzle:
    """`rims` are by group. The largest goes first, as it is the surest."""
    for group in sorted(puzzle.groups, key=lambda group: -group.count):
        if group.id not in rims:
            continue
        joins, ways = _joins(puzzle, group, rims[group.id])
        if not joins:
            continue
        best, *others = sorted(joins, key=lambda join: -join.odds)
        # Of many ways, one fits somewhat by luck. The runner-up shows how much more a plain picture allows.
        luck = max([np.log(ways), *(REVIEW.join_lead * join.odds for join in others)])
        chance = float(expit(best.odds - luck))
        if chance >= SURE:
            puzzle = _joined(puzzle, group, best, min(chance, best.trust))
    return puzzle


def with_joins_undone(puzzle: Puzzle) -> Puzzle:
    """For a fresh look at the table, whose board may be another. A group with a pin or a laid piece stays."""
    if puzzle.evidence.placement is not None:
        return puzzle
    board = puzzle.board
    laid = {spot.row_col for i, spot in board.spots.items() if i in board.laid and not spot.island}

    def undone(group: Group) -> Group:
        if group.pinned or not group.placed or laid.intersection(group.lattice.cells):
            return group
        return replace(group, lattice=group.lattice.moved((0, 0)), placed=False, confidence=0.0)

    return replace(puzzle, groups=tuple(map(undone, puzzle.groups)))


def _joins(puzzle: Puzzle, group: Group, rim: Rim) -> tuple[list[Join], int]:
    """The likeliest ways in which the group could meet the main board, and how many there are in all."""
    board = puzzle.board
    taken = {spot.row_col for spot in board.spots.values() if not spot.island} | puzzle.constraints.filled
    if not (open_sides := list(_open_sides(puzzle, taken))):
        return [], 0
    ids, directions, sides = np.transpose(open_sides)
    outermost, piece = np.unique(ids, return_inverse=True)
    odds = rim.odds([puzzle.by_id[i] for i in outermost.tolist()])[piece, sides]
    odds = np.logaddexp(odds, REVIEW.misread_odds) + REVIEW.contact_odds
    odds[[puzzle.by_id[i].kinds[side, FLAT] > 0.5 for i, _, side in open_sides]] = REVIEW.clash_odds

    # Each side of the board, with each of the group's, implies one turn and one shift.
    turns = (directions[:, None] - [direction for _, direction in rim.gaps]) % 4
    holes = _as_numbers([hole for hole, _ in rim.gaps])
    shifts = _as_numbers([board.spots[i].row_col for i in ids.tolist()])[:, None] - holes * TURNS[turns]
    _, firsts, way = np.unique(shifts + turns / 4, return_index=True, return_inverse=True)
    way = way.reshape(odds.shape)
    by_way = np.bincount(way.ravel(), odds.ravel())

    own = _as_numbers(list(group.lattice.cells))
    confidence = np.array([board.confidence.get(i, 0) for i in ids.tolist()])
    joins = []
    for number in np.argsort(-by_way)[: REVIEW.joins_weighed]:
        turn = int(turns.flat[firsts[number]])
        cells = [(round(cell.imag), round(cell.real)) for cell in own * TURNS[turn] + shifts.flat[firsts[number]]]
        if room := _room_for(cells, taken, puzzle):
            total = by_way[number] + REVIEW.clash_odds * len(taken.intersection(cells))
            rows, cols = zip(*cells, strict=True)
            trust = float(confidence[(way == number).any(axis=1)].max())
            joins.append(Join(total, turn, (min(rows), min(cols)), set(cells) - taken, *room, trust))
    return joins, len(by_way)


def _open_sides(puzzle: Puzzle, taken: set[Cell]) -> Iterator[tuple[int, int, int]]:
    """The piece, the direction and the side of each that has no neighbour on the main board."""
    for piece_id, spot in puzzle.board.spots.items():
        for direction in range(4):
            if not spot.island and beside(spot.row_col, direction) not in taken:
                yield piece_id, direction, side_facing(direction, spot.turn)


def _as_numbers(cells: list[Cell]) -> Array:
    """So that a clockwise turn multiplies them by i."""
    return np.array(cells) @ np.array([1j, 1])


def _room_for(cells: list[Cell], taken: set[Cell], puzzle: Puzzle) -> tuple[Grid, Cell] | None:
    """The grid that would hold these cells too, and the step that all must take to lie in it."""
    board = puzzle.board
    low = np.minimum(np.min(cells, axis=0), 0)
    if puzzle.evidence.grid:
        both = np.array([*cells, *taken])
        if (np.ptp(both, axis=0) >= board.grid).any():
            return None
        grid = board.grid
        step = -low - np.maximum(both.max(axis=0) + 1 - grid, 0)
    else:
        grid = Grid(*(np.maximum(np.max(cells, axis=0) + 1, board.grid) - low).tolist())
        step = -low
    is_held = board.pins or board.laid or board.bans or board.marks or any(group.pinned for group in puzzle.groups)
    return None if is_held and step.any() else (grid, (int(step[0]), int(step[1])))


def _joined(puzzle: Puzzle, group: Group, join: Join, confidence: float) -> Puzzle:
    board = puzzle.board
    step = join.step
    group = replace(group, lattice=group.lattice.moved(join.top_left, join.turn))
    group = replace(group.with_cells(join.cells), placed=True, confidence=confidence)

    def shifted(each: Group) -> Group:
        return replace(each, lattice=each.lattice.moved(moved(each.lattice.top_left, step))) if each.placed else each

    groups = tuple(shifted(group if each.id == group.id else each) for each in puzzle.groups)
    spots = {
        i: spot if spot.island else spot._replace(row=spot.row + step[0], col=spot.col + step[1])
        for i, spot in board.spots.items()
    }
    return replace(puzzle, groups=groups, board=replace(board, grid=join.grid, spots=spots))
