"""What shape alone says of cell and turn: flat sides lie on the frame, and long sides lie the long way."""

from collections.abc import Sequence

import numpy as np

from models.arrays import Array
from pipeline.board import Grid
from pipeline.geometry.shape import are_tiles, flat_evidence
from pipeline.matching.settings import MATCHING
from pipeline.piece import Piece


def flat_odds(pieces: Sequence[Piece]) -> Array:
    """(pieces, side) log-odds that a side lies on the frame; plain tiles give nothing away."""
    return flat_evidence(pieces) * (not are_tiles(pieces))


def shape_odds(flat: Array, bodies: Array, grid: Grid, aspect: float) -> Array:
    """(pieces, choices) log-odds."""
    row, col = np.divmod(np.arange(grid.cell_count), grid.cols)
    on_frame = np.stack([row == 0, col == grid.cols - 1, row == grid.rows - 1, col == 0]).astype(np.float32)
    facing = np.stack([np.roll(flat, turn, axis=1) for turn in range(4)], axis=1)
    lengthwise = np.log(bodies[:, :1] / bodies[:, 1:]) * [1, -1, 1, -1]
    misfit = -2 * np.log1p(((lengthwise - np.log(aspect)) / MATCHING.aspect_spread) ** 2 / 3)
    odds = facing.reshape(-1, 4) @ on_frame + misfit.reshape(-1, 1).astype(np.float32)
    return odds.reshape(len(flat), -1)
