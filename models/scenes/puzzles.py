"""A whole puzzle, cut from a given picture and scattered in good light."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from models.arrays import Pixels, Points
from models.scenes.camera import photograph
from models.scenes.cards import Finish
from models.scenes.chance import turning
from models.scenes.cutouts import NO_CORNERS, Cutout
from models.scenes.cuts import CutStyle, cut_puzzle
from models.scenes.grounds import wood
from models.scenes.honeycomb import cut_honeycomb
from models.scenes.table import Scene, Table

PLAIN_TILES = CutStyle(height=0, hollow=0, wander=0)


def render_scene(
    picture: Pixels,
    grid: tuple[int, int],
    seed: int,
    *,
    piece_px: float = 80,
    cells: Sequence[tuple[int, int]] | None = None,
    tiles: bool = False,
    harshness: float = 0.3,
) -> Scene:
    """Scatter the pieces of `cells` (all by default), each about `piece_px` high.

    The seed alone decides the cut, so scenes of different cells are photos of one puzzle.
    """
    rng = np.random.default_rng(seed)
    rows, cols = grid
    aspect = picture.shape[1] / cols / (picture.shape[0] / rows)
    cut = cut_puzzle(rng, rows, cols, aspect, PLAIN_TILES if tiles else CutStyle(variety=0.9))
    cells = list(np.ndindex(rows, cols)) if cells is None else cells  # type: ignore[arg-type]
    rng = np.random.default_rng([seed, *np.ravel(cells).tolist()])
    art = cv2.resize(picture, (round(cols * aspect * piece_px), round(rows * piece_px)), interpolation=cv2.INTER_AREA)

    pieces = [Cutout.of_cell(cut, cell, art) for cell in cells]
    return _scattered(rng, pieces, piece_px, max(aspect, 1) + 0.85, harshness)


def render_honeycomb(
    picture: Pixels,
    courses: tuple[int, int],
    seed: int,
    *,
    piece_px: float = 110,
    zigzag: float = 0.17,
    chosen: Sequence[int] | None = None,
) -> tuple[Scene, Points]:
    """The `chosen` pieces of a honeycomb cut, all by default; and where each one's centroid lies in the picture.

    With no `zigzag` they are bricks. A piece's `row` is its course, and its `col` its number in the whole cut.
    """
    rows, cols = courses
    height = round(rows * piece_px)
    art = cv2.resize(
        picture, (round(height * picture.shape[1] / picture.shape[0]), height), interpolation=cv2.INTER_AREA
    )
    outlines = cut_honeycomb(np.random.default_rng(seed), rows, cols, art.shape[1] / height * rows, zigzag)
    chosen = range(len(outlines)) if chosen is None else chosen
    pieces = [Cutout(art, outlines[i] * piece_px - 0.5, NO_CORNERS, cell=(i // cols, i)) for i in chosen]
    scene = _scattered(np.random.default_rng([seed, *chosen]), pieces, piece_px, 2.15, harshness=0.3)
    return scene, (np.array([_centroid(piece.outline) for piece in pieces]) + 0.5) * picture.shape[0] / height


def _centroid(outline: Points) -> Points:
    moments = cv2.moments(outline.astype(np.float32))
    return np.array([moments["m10"], moments["m01"]]) / moments["m00"]


def _scattered(rng: Generator, pieces: Sequence[Cutout], piece_px: float, apart: float, harshness: float) -> Scene:
    """`apart` is the distance between neighbours, in pieces."""
    pitch = piece_px * apart
    across = int(np.ceil(np.sqrt(len(pieces) * 1.3)))
    down = int(np.ceil(max(len(pieces), 1) / max(across, 1)))
    size = int((across + 0.9) * pitch), int((down * 0.92 + 0.5) * pitch)
    table = Table(rng, wood(rng, size, piece_px), piece_px)
    for piece, slot in zip(pieces, rng.permutation(across * down), strict=False):
        y, x = divmod(slot, across)
        place = (np.array([x + 0.7 + y % 2 / 2, y * 0.92 + 0.72]) + rng.uniform(-0.06, 0.06, 2)) * pitch
        table.lay_piece(piece, turning(rng.uniform(0, 360)), place, Finish())
    return table.scene(photograph(rng, table.canvas, harshness))
