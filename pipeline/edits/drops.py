"""What it means to let go of pieces over a place on the board, or beside it."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pipeline import edits
from pipeline.board import STEPS, Board, Place, Spot
from pipeline.core.grid_layout import GridLayout
from pipeline.core.layout import Site
from pipeline.edits import free
from pipeline.puzzle import Puzzle


class Drop(NamedTuple):
    places: Mapping[int, Site]  # where the pieces land; spots are counted from the main board's corner as it is shown
    board: Board  # the result
    is_correction: bool  # False where an island is only put down elsewhere
    displaced: int = 0  # how many pieces were in the way


def put(puzzle: Puzzle, piece_id: int, site: Site) -> Board:
    """Pin a piece at a site, whatever the cut."""
    return (
        free.put(puzzle, {piece_id: site}) if isinstance(site, Place) else edits.place(puzzle.board, {piece_id: site})
    )


def drop_at(
    puzzle: Puzzle, piece_ids: Collection[int], held: int, x: float, y: float, snap: free.Snap = free.DROPPED
) -> Drop | None:
    """As `drop`, at a point in board units and for any cut."""
    if puzzle.layout.has_cells:
        return drop(puzzle, piece_ids, held, *puzzle.layout.cell_at(x, y))
    board = puzzle.board
    carried = free.carried_to(puzzle, piece_ids, held, x, y)
    if targets := free.landed(puzzle, carried, snap):
        return Drop(targets, free.put(puzzle, targets), True, len(free.in_the_way(puzzle, targets)))
    start = board.places.get(held)
    if start and start.island and set(carried) == edits.island_of(board, held):
        parked = edits.park(board, held, round(y), round(x))
        if replace(puzzle, board=parked).layout.offset(start.island) == (round(x) - start.x, round(y) - start.y):
            return Drop(free.carried_to(puzzle, piece_ids, held, round(x), round(y)), parked, is_correction=False)
    return None


def drop(puzzle: Puzzle, piece_ids: Collection[int], held: int, row: int, col: int) -> Drop | None:
    """Drop piece `held` at a row and column as shown, and with it those of `piece_ids` that share its island.

    They join the board or island that they touch. None: they cannot go there.
    """
    board = puzzle.board
    start = board.spots.get(held)
    places = {held: Spot(row, col, 0)}
    if start:
        places = {
            i: Spot(spot.row + row - start.row, spot.col + col - start.col, spot.turn)
            for i in {*piece_ids, held}
            if (spot := board.spots.get(i)) and spot.island == start.island
        }
    for island, (top, left) in puzzle.grid_layout.origins.items():
        targets = {i: Spot(spot.row - top, spot.col - left, spot.turn, island) for i, spot in places.items()}
        if can_hold(puzzle, targets):
            if not start:
                targets[held] = targets[held]._replace(turn=best_turn(puzzle, held, targets[held]))
                places[held] = places[held]._replace(turn=targets[held].turn)
            in_the_way = {puzzle.layout.occupant(spot) for spot in targets.values()} - {None, *targets}
            return Drop(places, edits.place(board, targets), True, len(in_the_way))
    if start and start.island and set(places) == edits.island_of(board, held):
        parked = edits.park(board, held, row, col)
        if GridLayout(parked).origins[start.island] == (row - start.row, col - start.col):
            return Drop(places, parked, is_correction=False)
    return None


def may_grow(puzzle: Puzzle) -> bool:
    """Whether the main board's grid is only a guess, which the person may overrule by adding to it."""
    is_guessed = puzzle.layout.has_cells and puzzle.evidence.placement is None
    return is_guessed and not puzzle.hints.grid and not puzzle.is_sheet


def can_hold(puzzle: Puzzle, targets: Mapping[int, Spot]) -> bool:
    """Whether spots of one island lie within the main board, clear of groups, or else touch an island that may grow."""
    board = puzzle.board
    island = next(iter(targets.values())).island
    if not island:
        cells = [spot.row_col for spot in targets.values()]
        filled = puzzle.constraints.filled
        # Growing at the top or left renumbers the cells, and a group's would not follow.
        if filled and any(cell in filled or min(cell) < 0 for cell in cells):
            return False
        inside = [board.grid.holds(*cell) for cell in cells]
        if all(inside) or not may_grow(puzzle):
            return all(inside)
    staying = {spot.cell for i, spot in board.spots.items() if i not in targets}
    near = ((0, 0), *STEPS)
    return any((island, s.row + down, s.col + right) in staying for s in targets.values() for down, right in near)


def best_turn(puzzle: Puzzle, piece_id: int, spot: Spot) -> int:
    """The turn at which a piece suits a cell best, by the picture and by the cell's neighbours."""
    evidence = puzzle.evidence
    board = puzzle.board
    if piece_id not in evidence.ids or evidence.upright:
        return 0
    scores = np.zeros(4)
    if evidence.placement is not None and not spot.island:
        scores += evidence.picture_odds(piece_id, spot.row_col)
    for direction, other in enumerate(puzzle.grid_layout.around(spot)):
        if evidence.seams is not None and other is not None and other in evidence.ids:
            scores += evidence.seam_odds(piece_id, direction, other, board.spots[other])
    return int(scores.argmax())
