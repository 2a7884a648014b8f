"""A whole puzzle, cut from a given picture and scattered in good light."""

from collections.abc import Sequence

import cv2
import numpy as np

from models.arrays import Pixels
from models.scenes.camera import photograph
from models.scenes.cards import Finish
from models.scenes.chance import turning
from models.scenes.cutouts import Cutout
from models.scenes.cuts import CutStyle, cut_puzzle
from models.scenes.grounds import wood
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

    pitch = piece_px * (max(aspect, 1) + 0.85)
    across = int(np.ceil(np.sqrt(len(cells) * 1.3)))
    down = int(np.ceil(max(len(cells), 1) / max(across, 1)))
    size = int((across + 0.9) * pitch), int((down * 0.92 + 0.5) * pitch)
    table = Table(rng, wood(rng, size, piece_px), piece_px)
    for (row, col), slot in zip(cells, rng.permutation(across * down), strict=False):
        y, x = divmod(slot, across)
        place = (np.array([x + 0.7 + y % 2 / 2, y * 0.92 + 0.72]) + rng.uniform(-0.06, 0.06, 2)) * pitch
        table.lay_piece(Cutout.of_cell(cut, (row, col), art), turning(rng.uniform(0, 360)), place, Finish())
    return table.scene(photograph(rng, table.canvas, harshness))
