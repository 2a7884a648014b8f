"""The ways that people lay loose pieces out: apart, close, in rows, overlapping or heaped."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from models.arrays import Array, Points
from models.scenes.cards import Finish
from models.scenes.chance import turning
from models.scenes.cutouts import Cutout
from models.scenes.table import Table

MOST_PIECES = 110
SMALLEST_CROWDED = 14  # pixels along a piece
LAYOUTS = {"apart": 0.3, "close": 0.14, "touching": 0.24, "rows": 0.19, "overlapping": 0.07, "heaped": 0.06}


def lay_loose(
    table: Table, next_piece: Callable[[], Cutout], view: Array, finish: Finish, count: int, *, may_touch: bool
) -> None:
    """`view` leads from the pixels of the pieces' art to the photo's."""
    rng = table.rng
    layout = rng.choice(list(LAYOUTS), p=list(LAYOUTS.values()))
    if table.piece_px < SMALLEST_CROWDED and layout != "rows":
        layout = "apart"  # so few as are laid would huddle in a blot, which is how a patterned tile looks
    elif not may_touch and layout != "apart":
        layout = "close"
    gap = {"apart": 0.1, "close": rng.uniform(0.06, 0.4), "overlapping": rng.uniform(-0.3, -0.1)}.get(layout, -0.02)
    middle = table.size * rng.uniform(0.25, 0.75, 2)
    tidy = rng.random() < 0.3
    heap = int(rng.integers(count + 1)) if layout == "heaped" else 0
    failures = 0
    slots, gap = (_rows(table), -0.35) if layout == "rows" and count > 3 else (None, gap)
    for number in range(count if slots is None else min(len(slots), MOST_PIECES)):
        piece = next_piece()
        angle = 90 * rng.integers(4) + rng.normal(0, 4) if tidy else rng.uniform(0, 360)
        linear = view @ turning(angle) * rng.uniform(0.94, 1.06)
        shape = (piece.outline - piece.centre) @ linear.T
        if slots is not None:
            if not table.has_room(shape, slots[number], gap):
                continue
            place = slots[number]
        elif number < heap:
            place = middle + rng.normal(0, 0.25 * heap**0.5 * table.piece_px, 2)
        elif number == 0 and count <= 3:  # a close-up is aimed at its piece
            place = table.free_place(shape, 0, table.size * rng.uniform(0.42, 0.58, 2))
        else:
            place = table.free_place(shape, gap, None if layout == "apart" else middle)
        if place is None:
            if (failures := failures + 1) > 4:
                return
            continue
        wall_x, wall_y = np.array(finish.wall) * rng.uniform(0.3, 1.2)
        own = replace(finish, wall=(wall_x, wall_y), relief=0 if piece.face_down else finish.relief)
        table.lay_piece(piece, linear, place, own, on_top=number < heap or gap < -0.05)


def _rows(table: Table) -> Points:
    """Places in rows so close that tabs meet, and shut in patches of table that look like pieces."""
    rng = table.rng
    pitch = table.piece_px * (rng.uniform(1.25, 1.65) + rng.normal(0, 0.04, 2))
    steps = np.arange(-(reach := int(table.size.max() / pitch.min() * 1.2) + 1), reach + 1)
    lattice = (np.stack(np.meshgrid(steps, steps), -1).reshape(-1, 2) + rng.uniform(-0.5, 0.5, 2)) * pitch
    places = lattice @ turning(rng.normal(0, 8)) @ table.slant.T + table.size / 2
    places += rng.normal(0, 0.05 * table.piece_px, lattice.shape)
    return places[(np.abs(places - table.size / 2) < table.size / 2 + 0.3 * table.piece_px).all(axis=1)]
