"""The person's pins and ticks, carried from one solve's board to the next, whose layout may be another."""

from dataclasses import replace

import cv2
import numpy as np

from models.arrays import Array
from pipeline.board import Board, Grid, Place, Spot
from pipeline.core.grid_layout import GridLayout
from pipeline.core.lattice import warped
from pipeline.geometry.warps import SQUARE
from pipeline.puzzle import Puzzle


def carried_over(before: Puzzle, after: Puzzle, start: Board) -> Board:
    """The board to assemble `after` from. `start` has the places of a free cut that are known already.

    With a picture, a fixed piece keeps its point there. Without one, it cannot pass between a grid and a free cut,
    and so keeps only its tick.
    """
    board = after.board
    is_free = after.evidence.free is not None
    if not (is_free or board.places):
        return board
    held = Board(spots=after.constraints.fixed, places=after.constraints.fixed_places)
    places = {i: place for i, place in held.places.items() if is_free}
    spots = {}
    bans = board.place_bans if is_free else frozenset()
    if (move := _move(before, after)) is not None:
        places = {i: _moved(place, move) for i, place in _as_places(held, before).items()}
        bans = frozenset((i, *_moved(Place(x, y, 0), move)[:2]) for i, x, y in bans)
        if not is_free:
            cells = GridLayout(Board(), after.cell_aspect)
            turns = {i: round((place.rotation + after.by_id[i].tilt) / 90) % 4 for i, place in places.items()}
            spots = {i: Spot(*cells.cell_at(place.x, place.y), turns[i]) for i, place in places.items()}
            places = {}
    elif before.corners or after.corners:
        places = {}
        bans = frozenset()
    lost = held.placed - spots.keys() - places.keys()
    if places:  # the start's islands would lie in no known way to the fixed pieces
        start = start if after.corners else Board()
    return Board(
        Grid(0, 0),
        spots,
        {**start.confidence, **dict.fromkeys([*spots, *places], 1.0)},
        pins=board.pins - lost,
        laid=board.laid,
        turn=board.turn,
        places={**start.places, **places},
        place_bans=bans,
    )


def _as_places(held: Board, before: Puzzle) -> dict[int, Place]:
    cells = GridLayout(held, before.cell_aspect)
    poses = {i: cells.pose(before.by_id[i], spot) for i, spot in held.spots.items() if not spot.island}
    return {i: Place(pose.x, pose.y, pose.rotation % 360) for i, pose in poses.items()} | dict(held.places)


def _moved(place: Place, move: Array) -> Place:
    x, y = warped(move, np.array([place.x, place.y])).tolist()
    return place._replace(x=x, y=y)


def _move(before: Puzzle, after: Puzzle) -> Array | None:
    """(3, 3) from the old board's units to the new one's, through the picture."""
    old, new = map(_to_picture, (before, after))
    return None if old is None or new is None else np.linalg.inv(new) @ old


def _to_picture(puzzle: Puzzle) -> Array | None:
    evidence = puzzle.evidence
    if evidence.free and evidence.free.picture:
        size = evidence.free.picture.size
    else:
        size = GridLayout(replace(puzzle.board, grid=evidence.grid or puzzle.board.grid), puzzle.cell_aspect).size
    if not (puzzle.corners and all(size)):
        return None
    return cv2.getPerspectiveTransform(SQUARE * np.array(size, np.float32), np.array(puzzle.corners, np.float32))
