"""Training scenes, in which everything that differs between people's tables is drawn at random."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np
from numpy.random import Generator

from models.arrays import Array, Pixels
from models.card import Card
from models.scenes.artwork import card_back, draw_border, draw_stamps, random_artwork
from models.scenes.built import lay_joined, patch_cells, puzzle_cells
from models.scenes.camera import lit_harshly, photograph
from models.scenes.cards import Finish
from models.scenes.chance import Size, direction, log_uniform, turning
from models.scenes.clutter import lay_finger, lay_thing, scribble
from models.scenes.cutouts import Cutout
from models.scenes.cuts import Cut, CutStyle, bent, cut_puzzle
from models.scenes.free_cuts import FreeCut
from models.scenes.gloss import fill_mirror, shine_lamps, stand_mirror
from models.scenes.grounds import Stock, random_ground
from models.scenes.loose import MOST_PIECES, lay_loose
from models.scenes.table import Scene, Table

PALE = 190  # the level from which a ground counts as pale
LARGEST_ART_CELL = 200  # pixels
SHRUNKEN_BELOW = 60  # pixels: smaller pieces are mostly those of a shrunken photo, which is sharp
SLANTED = 0.38  # share of the scenes
# Shares of the scenes that have no built puzzle. The first two need real photos.
PHOTOGRAPHED = 0.14
PASTED = 0.14
FREELY_CUT = 0.3
TILED = 0.3


@dataclass(frozen=True)
class _Puzzle:
    cut: Cut
    art: Pixels
    finish: Finish
    cell_px: float  # the side of a piece in `art`

    @property
    def grid(self) -> tuple[int, int]:
        return len(self.cut.down), self.cut.across.shape[1]


def random_scene(
    rng: Generator, stock: Stock, size: Size, piece_px: float, *, fill: float, steepest: float = 50
) -> Scene:
    """Loose pieces among clutter and joined work. `fill` is 1 for a crowded table, and 0 for no loose piece.

    `steepest` is in degrees from straight above.
    """
    slant = _random_slant(rng, steepest)
    work = rng.choice(["none", "patches", "puzzle"], p=[0.45, 0.22, 0.33])
    if work != "puzzle" and fill and rng.random() < PHOTOGRAPHED and any(photo.is_whole for photo in stock.real):
        table = _photographed(rng, stock, size, piece_px, slant)
        return table.scene(photograph(rng, table.canvas, harshness=rng.uniform(0, 0.8), softness=0.3))
    table = Table(rng, random_ground(rng, size, piece_px, stock), piece_px, slant)
    if rng.random() < 0.25:
        scribble(rng, table.canvas, piece_px)
    if rng.random() < 0.08:
        shine_lamps(table)
    mirror = stand_mirror(table) if work != "puzzle" and rng.random() < 0.07 else 0
    if work != "none" and rng.random() < 0.25:  # with no loose piece to give the scale away
        fill = 0
    is_close_up = piece_px > max(size) / 5 and rng.random() < 0.5
    count = int(np.ceil(min(fill, 0.01 if is_close_up else fill) * size[0] * size[1] / (1.4 * piece_px) ** 2))
    _lay_card(table, stock, str(work), min(count, MOST_PIECES))
    if table.pieces and rng.random() < (0.25 if is_close_up else 0.04):
        lay_finger(table, table.pieces[0].outline)
    if mirror:
        fill_mirror(table, mirror)
    if rng.random() < 0.04:  # a scan, or a drawing
        return table.scene(photograph(rng, table.canvas, harshness=0))
    lit = lit_harshly(rng, table.canvas, table.card != Card.NONE)
    return table.scene(photograph(rng, lit, softness=min(1, piece_px / SHRUNKEN_BELOW) * rng.choice([0.1, 1])))


def _random_slant(rng: Generator, steepest: float) -> Array:
    degrees = steepest * rng.random() ** 0.7 * (rng.random() < SLANTED)
    axis = turning(rng.choice([rng.normal(0, 8), rng.uniform(0, 180)]))
    squash = np.cos(np.radians(degrees))
    return axis @ np.diag([1, squash]) @ axis.T / squash**0.5


def _photographed(rng: Generator, stock: Stock, size: Size, piece_px: float, slant: Array) -> Table:
    """Part of a real photo, with its own shadows and gloss."""
    whole = [photo for photo in stock.real if photo.is_whole]
    art_px = min(piece_px, LARGEST_ART_CELL)
    photo = whole[rng.integers(len(whole))].at_size(art_px)
    linear = slant @ turning(rng.choice([rng.normal(0, 3), rng.uniform(0, 360)])) * piece_px / art_px
    aim = photo.pieces[rng.integers(len(photo.pieces))].centre
    pose = np.column_stack([linear, size * rng.uniform(0.3, 0.7, 2) - linear @ aim])
    beyond = np.median(photo.pixels[::4, ::4], axis=(0, 1)).tolist()
    table = Table(rng, cv2.warpAffine(photo.pixels, pose, size, borderValue=beyond).astype(np.float32), piece_px, slant)
    for piece in photo.pieces:
        table.mark_piece(piece, pose)
    return table


def _lay_card(table: Table, stock: Stock, work: str, count: int) -> None:
    rng = table.rng
    shares = {"pasted": PASTED * bool(stock.real), "free": FREELY_CUT, "tiles": TILED}
    kind = "grid" if work == "puzzle" else rng.choice([*shares, "grid"], p=[*shares.values(), 1 - sum(shares.values())])
    puzzle = _random_puzzle(table, stock, built=work == "puzzle", tiles=kind == "tiles")
    view = table.slant * table.piece_px / puzzle.cell_px
    if work == "puzzle":
        lay_joined(table, puzzle.cut, puzzle_cells(rng, *puzzle.grid), puzzle.art, view, puzzle.finish, apart=False)
    for _ in range(rng.integers(1, 6) if rng.random() < (0.15 if kind == "free" else 0.45) else 0):
        lay_thing(table, stock.pictures)
    for _ in range(rng.integers(1, 5) if work == "patches" and kind == "grid" else 0):
        lay_joined(table, puzzle.cut, patch_cells(rng, *puzzle.grid), puzzle.art, view, puzzle.finish, apart=True)
    finish = puzzle.finish
    if kind == "pasted":  # they bring their own edges
        next_piece = _pasted_pieces(rng, stock, puzzle.cell_px)
        finish = replace(finish, relief=0, rim=0, blunt=0)
    else:
        next_piece = _some_face_down(
            rng, puzzle, _free_pieces(rng, puzzle) if kind == "free" else _grid_pieces(rng, puzzle)
        )
    lay_loose(table, next_piece, view, finish, count, may_touch=kind != "tiles")


def _grid_pieces(rng: Generator, puzzle: _Puzzle) -> Callable[[], Cutout]:
    rows, cols = puzzle.grid
    return lambda: Cutout.of_cell(puzzle.cut, (int(rng.integers(rows)), int(rng.integers(cols))), puzzle.art)


def _free_pieces(rng: Generator, puzzle: _Puzzle) -> Callable[[], Cutout]:
    cut = FreeCut.random(rng)

    def next_piece() -> Cutout:
        middle = rng.uniform(0.2, 0.8, 2) * puzzle.art.shape[1::-1]
        outline, corners = (points * puzzle.cell_px + middle for points in cut.piece(rng))
        return Cutout(puzzle.art, outline, corners)

    return next_piece


def _pasted_pieces(rng: Generator, stock: Stock, piece_px: float) -> Callable[[], Cutout]:
    pieces = stock.real[int(rng.integers(len(stock.real)))].at_size(piece_px).pieces
    return lambda: pieces[rng.integers(len(pieces))]


def _some_face_down(rng: Generator, puzzle: _Puzzle, next_piece: Callable[[], Cutout]) -> Callable[[], Cutout]:
    share = rng.choice([0, rng.uniform(0.1, 0.5), 1], p=[0.86, 0.12, 0.02])
    back = cache(lambda: card_back(rng, puzzle.art.shape[1::-1], puzzle.cell_px))
    return lambda: replace(next_piece(), art=back(), face_down=True) if rng.random() < share else next_piece()


def _random_puzzle(table: Table, stock: Stock, *, built: bool, tiles: bool) -> _Puzzle:
    rng = table.rng
    piece_px = table.piece_px
    style = CutStyle(height=0, hollow=0, wander=rng.uniform(0, 0.035)) if tiles else CutStyle.random(rng)
    across = table.size.max() / piece_px
    rows, cols = np.clip(across * rng.uniform(0.4, 1.4, 2), 3, 36).astype(int) if built else rng.integers(3, 7, 2)
    oblong = rng.choice([1, 1.5, 2.3], p=[0.42, 0.5, 0.08])
    aspect = log_uniform(rng, 1 / oblong, oblong)
    cut = cut_puzzle(rng, rows, cols, aspect, style)
    if not tiles and oblong < 2 and rng.random() < 0.15:
        cut = bent(rng, cut, roundness=rng.choice([0, rng.uniform(0.5, 0.9)]), waviness=rng.uniform(0, 0.13))
    cell_px = min(piece_px, LARGEST_ART_CELL) / aspect**0.5
    art_size = round(cols * cell_px * aspect), round(rows * cell_px)
    ground = table.canvas[::16, ::16].mean(axis=(0, 1))
    art = random_artwork(rng, stock.pictures, art_size, cell_px, ground)
    if not built and rng.random() < (0.55 if tiles else 0.06):
        draw_stamps(rng, art, cell_px)
    if rng.random() < (0.5 if ground.min() > PALE else 0.2 if built else 0.12) and not tiles:
        frame = np.concatenate([cut.across[0], cut.across[-1], cut.down[:, 0], cut.down[:, -1]])
        draw_border(rng, art, list(frame * cell_px), cell_px, ground)
    return _Puzzle(cut, art, _random_finish(table, built=built, tiles=tiles), cell_px * aspect**0.5)


def _random_finish(table: Table, *, built: bool, tiles: bool) -> Finish:
    rng = table.rng
    finish = Finish.random(rng)
    if tiles and rng.random() < 0.6:
        return replace(finish, wall=(0, 0), shadow_depth=finish.shadow_depth / 3, relief=0, blunt=0)
    if rng.random() < 0.22:  # one low lamp
        shadow_x, shadow_y = direction(rng) * rng.uniform(0.05, 0.2)
        softness = log_uniform(rng, 0.004, 0.02)
        depth = rng.uniform(0.5, 0.88)
        finish = replace(finish, shadow=(shadow_x, shadow_y), shadow_softness=softness, shadow_depth=depth)
    if built and rng.random() < 0.3:  # tight cuts, which show only as light and shade
        finish = replace(finish, seam=rng.uniform(0.03, 0.3), relief=rng.uniform(0.3, 0.8))
    elif built and table.piece_px > SHRUNKEN_BELOW and rng.random() < 0.5:  # the hairline cuts of large pieces
        finish = replace(finish, seam=rng.uniform(0.4, 0.9), seam_width=rng.uniform(0.003, 0.008))
    (short, long), axes = np.linalg.eigh(table.slant)
    if (showing := (1 - (short / long) ** 2) ** 0.5 * long) > 0.3:  # the wall that faces a low camera
        wall_x, wall_y = axes[:, 0] * rng.choice([-1, 1]) * showing * rng.uniform(0, 0.1)
        finish = replace(finish, wall=(wall_x, wall_y))
    return finish
