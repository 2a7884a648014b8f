"""Training scenes, in which everything that differs between people's photos is drawn at random."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from models.arrays import Array, Pixels
from models.scenes.artwork import random_artwork
from models.scenes.camera import photograph
from models.scenes.cards import Finish
from models.scenes.chance import Size, log_uniform
from models.scenes.clutter import random_thing, scribble
from models.scenes.cuts import Cut, CutStyle, cut_puzzle
from models.scenes.grounds import random_ground
from models.scenes.table import Scene, Table, turning

MOST_PIECES = 70


def random_scene(rng: Generator, pictures: Sequence[Pixels], size: Size, piece_px: float, *, fill: float) -> Scene:
    """Loose pieces among clutter and joined groups, which have no answers. `fill` is 1 for a crowded table."""
    ground = random_ground(rng, size, piece_px, pictures)
    if rng.random() < 0.3:
        scribble(rng, ground, piece_px)
    table, tiles = Table(rng, ground, piece_px), rng.random() < 0.13
    style = CutStyle(height=0, hollow=0, wander=rng.uniform(0, 0.035)) if tiles else CutStyle.random(rng)
    finish = Finish.random(rng)
    if tiles and rng.random() < 0.6:
        finish = replace(finish, wall=(0, 0), shadow_depth=finish.shadow_depth / 3, relief=0, blunt=0)

    cells = int(np.clip(1.5 * max(size) / piece_px, 2, 5))
    oblong = rng.choice([1, 1.5, 2], p=[0.32, 0.5, 0.18])
    aspect = log_uniform(rng, 1 / oblong, oblong)
    cut = cut_puzzle(rng, cells + 1, cells + 1, aspect, style)
    cell_px = min(piece_px, 160) / aspect**0.5
    art_size = round((cells + 1) * cell_px * aspect), round((cells + 1) * cell_px)
    art = random_artwork(rng, pictures, art_size, cell_px, ground[::16, ::16].mean(axis=(0, 1)))
    axis = turning(rng.uniform(0, 180))
    slant = axis @ np.diag([1, rng.uniform(0.68, 1) if rng.random() < 0.25 else 1]) @ axis.T
    view = slant * piece_px / (cell_px * aspect**0.5)

    if rng.random() < 0.15 and not tiles:
        _lay_group(table, cut, art, view, finish)
    for _ in range(rng.integers(1, 7) if rng.random() < 0.4 else 0):
        _lay_thing(table, pictures)
    count = min(MOST_PIECES, int(np.ceil(fill * size[0] * size[1] / (1.4 * piece_px) ** 2)))
    _lay_pieces(table, count, cut, art, view, finish)
    harshness = 0 if rng.random() < 0.04 else 1  # a scan, or a drawing
    return Scene(photograph(rng, table.canvas, harshness), table.pieces, table.clutter)


def _lay_pieces(table: Table, count: int, cut: Cut, art: Pixels, view: Array, finish: Finish) -> None:
    rng, cells = table.rng, len(cut.down)
    touching, tidy = rng.choice([0, 0.2, 0.8], p=[0.45, 0.25, 0.3]), rng.random() < 0.25
    for number in range(count):
        cell = int(rng.integers(cells)), int(rng.integers(cells))
        angle = 90 * rng.integers(4) + rng.normal(0, 4) if tidy else rng.uniform(0, 360)
        linear = view @ turning(angle) * rng.uniform(0.94, 1.06)
        shape = (cut.outline(*cell) - cut.corners(*cell).mean(axis=0)) * art.shape[0] / cells @ linear.T
        place = table.free_place(shape, touch=rng.random() < touching, gap=0 if touching else 0.12)
        if number == 0 and count <= 3:  # a close-up is aimed at its piece
            place = table.size * rng.uniform(0.42, 0.58, 2)
        if place is not None:
            wall_x, wall_y = np.array(finish.wall) * rng.uniform(0.3, 1.2)
            table.lay_piece(cut, cell, art, linear, place, replace(finish, wall=(wall_x, wall_y)))


def _lay_group(table: Table, cut: Cut, art: Pixels, view: Array, finish: Finish) -> None:
    """A stretch of finished frame, or a patch of pieces already joined."""
    rng, cells = table.rng, len(cut.down)
    if rng.random() < 0.5:
        group = {(0, col) for col in range(cells)} | {(row, 0) for row in range(rng.integers(cells + 1))}
    else:
        group, wanted = {(1, 1)}, rng.integers(2, cells * cells)
        while len(group) < wanted:
            grown = np.array(sorted(group)[rng.integers(len(group))])
            grown[rng.integers(2)] += rng.choice([-1, 1])
            row, col = np.clip(grown, 0, cells - 1).tolist()
            group.add((row, col))
    outlines = [cut.outline(*cell) * art.shape[0] / cells for cell in sorted(group)]
    linear = view @ turning(rng.choice([rng.uniform(0, 360), 90 * rng.integers(4) + rng.normal(0, 3)]))
    place = rng.random(2) * table.size - linear @ outlines[rng.integers(len(outlines))].mean(axis=0)
    table.lay(outlines, art, np.column_stack([linear, place]), finish)


def _lay_thing(table: Table, pictures: Sequence[Pixels]) -> None:
    rng = table.rng
    outline, surface = random_thing(rng, pictures)
    zoom = len(surface) / (2 * np.abs(outline).max())
    linear = turning(rng.uniform(0, 360)) * table.piece_px / zoom
    place = table.free_place(outline * zoom @ linear.T, touch=False)
    if place is not None:
        middle = np.full(2, len(surface) / 2)
        pose = np.column_stack([linear, place - linear @ middle])
        table.lay([outline * zoom + middle], surface, pose, Finish.random(rng))
        table.clutter.append(outline * zoom @ linear.T + place)
