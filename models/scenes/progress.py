"""A puzzle in progress, cut from a given picture: the built work, and loose pieces beside it."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from models.arrays import Array, Pixels
from models.card import Card
from models.scenes.camera import photograph
from models.scenes.cards import Finish
from models.scenes.chance import turning
from models.scenes.cutouts import Cutout
from models.scenes.cuts import CutStyle, cut_puzzle
from models.scenes.grounds import wood
from models.scenes.table import Scene, Table

Cells = Sequence[tuple[int, int]]


@dataclass(frozen=True, eq=False)
class Progress:
    scene: Scene
    to_photo: list[Array]  # (3, 3) for each run of built work: from x and y in cells to the photo's pixels


def render_progress(
    picture: Pixels, grid: tuple[int, int], seed: int, built: Sequence[Cells], loose: Cells, *, piece_px: float = 60
) -> Progress:
    """The first run of `built` lies nearly square on the left, with room for the whole puzzle. The rest lie any way.

    The cut is that of `render_scene` with the same seed.
    """
    rng = np.random.default_rng(seed)
    rows, cols = grid
    aspect = picture.shape[1] / cols / (picture.shape[0] / rows)
    cut = cut_puzzle(rng, rows, cols, aspect, CutStyle(variety=0.9))
    rng = np.random.default_rng([seed, len(loose), *np.ravel(loose).astype(int).tolist()])
    art = cv2.resize(picture, (round(cols * aspect * piece_px), round(rows * piece_px)), interpolation=cv2.INTER_AREA)
    art_size = np.array(art.shape[1::-1])
    pitch = piece_px * (max(aspect, 1) + 0.95)

    room = art_size * 1.1 + 1.5 * piece_px
    spans = [np.hypot(*(np.ptp(cells, axis=0) + 1.6)) * piece_px * max(aspect, 1) for cells in built[1:]]
    height = max([room[1], *spans, 0.75 * pitch * len(loose) ** 0.5])
    down = int(height / pitch - 0.3)
    start = room[0] + sum(spans)
    table = Table(
        rng, wood(rng, (int(start + (-(-len(loose) // down) + 0.3) * pitch), int(height)), piece_px), piece_px
    )

    warps = []
    for index, cells in enumerate(built):
        linear = turning(rng.uniform(0, 360) if index else rng.uniform(-4, 4))
        outlines = [cut.outline(*cell) * piece_px - 0.5 for cell in cells]
        points = np.concatenate(outlines)
        middle = (points.min(axis=0) + points.max(axis=0)) / 2 if index else art_size / 2
        x = room[0] + sum(spans[: index - 1]) + spans[index - 1] / 2 if index else room[0] / 2
        pose = np.column_stack([linear, (x, height / 2) - linear @ middle])
        table.lay(outlines, art, pose, Finish(), Card.JOINED)
        to_art = np.array([[aspect * piece_px, 0, -0.5], [0, piece_px, -0.5], [0, 0, 1]])
        warps.append(np.vstack([pose, (0, 0, 1)]) @ to_art)
    for (row, col), slot in zip(loose, rng.permutation(len(loose)), strict=True):
        place = (np.array(divmod(slot, down)) + 0.65 + rng.uniform(-0.06, 0.06, 2)) * pitch + (start, 0)
        table.lay_piece(Cutout.of_cell(cut, (row, col), art), turning(rng.uniform(0, 360)), place, Finish())
    return Progress(table.scene(photograph(rng, table.canvas, 0.3)), warps)
