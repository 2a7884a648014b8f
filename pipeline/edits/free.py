"""Moving and turning the pieces of a free cut. They may lie at any angle, and snap to where they fit."""

import cmath
import math
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from pipeline import edits, lazy
from pipeline.board import Board, Place
from pipeline.core.free_layout import FreeLayout
from pipeline.core.layout import is_unmoved
from pipeline.puzzle import Puzzle

# Lengths are in board units, and are between centroids.
TOUCH = 1.6  # within which a piece is put down on another's island
BAN_REACH = 0.7  # within which putting a piece somewhere takes back "not here"
MOST_TRIED = 4  # of several pieces that move as one, for a fit


class Snap(NamedTuple):
    """How far a piece may shift and turn to fit."""

    reach: float
    degrees: float


DROPPED = Snap(0.6, 180)
TURNED = Snap(0.3, 15)
STEP_DEGREES = 15  # of a turn by key
STEP_SHIFT = 0.25  # of a move by key
STEPPED = Snap(0.2, 10)  # less than a step, or a piece that fits could never leave; and over half, so no fit is missed
TOGETHER_DEGREES = 25  # several pieces never swing further


def put(puzzle: Puzzle, targets: Mapping[int, Place]) -> Board:
    """Pin pieces at places. A piece in the way loses its pin and tick, and goes to the tray to be placed afresh."""
    board = puzzle.board
    lifted = edits.lift(board, displaced := in_the_way(puzzle, targets))
    bans = (ban for ban in board.place_bans if not _is_overruled(ban, targets))
    return replace(
        lifted,
        places={**lifted.places, **targets},
        confidence={**lifted.confidence, **dict.fromkeys(targets, 1.0)},
        pins=(board.pins - displaced).union(targets),
        laid=board.laid - displaced,
        place_bans=frozenset(bans),
    )


def in_the_way(puzzle: Puzzle, targets: Mapping[int, Place]) -> set[int]:
    """The pieces whose middles those would cover, or lie under."""
    layout = _layout(puzzle)
    staying = _staying(puzzle, targets)
    found = {layout.occupant(target) for target in targets.values()}
    for piece_id, target in targets.items():
        ring = layout.outline(puzzle.by_id[piece_id], target).astype(np.float32)
        near = (
            i for i, place in staying.items() if place.island == target.island and abs(place.at - target.at) < TOUCH
        )
        found.update(i for i in near if cv2.pointPolygonTest(ring, staying[i][:2], False) > 0)
    return staying.keys() & found


def carried_to(puzzle: Puzzle, piece_ids: Collection[int], held: int, x: float, y: float) -> dict[int, Place]:
    """With piece `held` at a point as shown: it, and those of `piece_ids` that share its island."""
    places = puzzle.board.places
    start = places.get(held)
    if start is None:
        return {held: Place(x, y, 0)}
    together = (i for i in (*piece_ids, held) if i in places and places[i].island == start.island)
    return {i: Place(places[i].x + x - start.x, places[i].y + y - start.y, places[i].rotation) for i in together}


def landed(puzzle: Puzzle, carried: Mapping[int, Place], snap: Snap) -> dict[int, Place] | None:
    """From places as shown to those on the picture, or on the island that they touch. None: they cannot go there."""
    layout = _layout(puzzle)
    staying = _staying(puzzle, carried)
    for island in (0, *layout.islands):
        left, top = layout.offset(island)
        targets = {i: Place(place.x - left, place.y - top, place.rotation, island) for i, place in carried.items()}
        if layout.picture and not island:
            has_room = is_on_picture(puzzle, targets)
        else:
            has_room = not layout.sites or min(_distances(targets, staying).values()) < TOUCH
        if has_room:
            return _snapped(puzzle, targets, snap)
    return None


def turned(puzzle: Puzzle, places: Mapping[int, Place], degrees: float, snap: Snap) -> dict[int, Place]:
    """Pieces of one island, turned clockwise about their middle."""
    middle = sum(place.at for place in places.values()) / len(places)
    return _snapped(puzzle, _moved(places, middle, middle, cmath.rect(1, math.radians(degrees))), snap)


def is_on_picture(puzzle: Puzzle, targets: Mapping[int, Place]) -> bool:
    """True too where there is no picture to leave."""
    layout = _layout(puzzle)
    edge = layout.edge.astype(np.float32)
    on_main = (place for place in targets.values() if layout.picture and not place.island)
    return all(cv2.pointPolygonTest(edge, place[:2], False) >= 0 for place in on_main)


def _snapped(puzzle: Puzzle, targets: dict[int, Place], snap: Snap) -> dict[int, Place]:
    """All move with the first of them that finds a fit."""
    staying = _staying(puzzle, {*targets, *in_the_way(puzzle, targets)})
    degrees = snap.degrees if len(targets) == 1 else min(snap.degrees, TOGETHER_DEGREES)
    distances = _distances(targets, staying)
    for piece_id in sorted(targets, key=distances.__getitem__)[:MOST_TRIED]:
        rough = targets[piece_id]
        if fit := lazy.snapped(puzzle, piece_id, rough, staying, snap.reach, degrees):
            targets = _moved(targets, rough.at, fit.at, fit.spin / rough.spin)
            break
    before = puzzle.board.places
    is_back = all(is_unmoved(before.get(i), place) for i, place in targets.items())
    return {i: before[i] for i in targets} if is_back else targets


def _moved(places: Mapping[int, Place], start: complex, end: complex, spin: complex) -> dict[int, Place]:
    return {
        i: Place.of(end + (place.at - start) * spin, place.spin * spin, place.island) for i, place in places.items()
    }


def _distances(targets: Mapping[int, Place], staying: Mapping[int, Place]) -> dict[int, float]:
    """From each target to the nearest piece of its island."""
    island = next(iter(targets.values())).island
    others = np.array([place.at for place in staying.values() if place.island == island], complex)
    return {i: float(np.abs(others - place.at).min(initial=np.inf)) for i, place in targets.items()}


def _is_overruled(ban: tuple[int, float, float], targets: Mapping[int, Place]) -> bool:
    piece_id, x, y = ban
    return piece_id in targets and abs(targets[piece_id].at - complex(x, y)) < BAN_REACH


def _staying(puzzle: Puzzle, leaving: Collection[int]) -> dict[int, Place]:
    return {i: place for i, place in puzzle.board.places.items() if i not in leaving}


def _layout(puzzle: Puzzle) -> FreeLayout:
    assert isinstance(puzzle.layout, FreeLayout)
    return puzzle.layout
