"""Digital sheets of shuffled square tiles."""

from dataclasses import replace

import numpy as np

from pipeline import lazy
from pipeline.board import Grid
from pipeline.core.limits import MAX_PIECES
from pipeline.core.table import Photo
from pipeline.errors import InputError
from pipeline.geometry.tile_size import SMALLEST_TILE, tile_size
from pipeline.hints import Hints
from pipeline.images import decode
from pipeline.inputs.checks import check_hints
from pipeline.piece import FLAT, SIDE_POINTS, Piece
from pipeline.puzzle import Puzzle
from pipeline.system.job import Job


def solve_sheet(photo: Photo, hints: Hints | None = None, job: Job | None = None, solver: str = "best") -> Puzzle:
    """Solve a sheet into its own rows and columns. The solver "puzlm" uses PuzLM's tokens and nothing else."""
    job = job or Job()
    hints = hints or Hints()
    check_hints(replace(hints, corners=None), None)
    tile = tile_size(decode(photo)) if hints.tile is None else hints.tile
    if tile is None:
        raise InputError(f"The size of the tiles in {photo.name} could not be worked out. Give it, in pixels.")
    grid, pieces = cut_sheet(photo, tile)
    hints = replace(hints, grid=grid, tile=tile)
    check_hints(replace(hints, corners=None), None)  # the gap, now that the tile's size is known

    return lazy.solve_tiles(Puzzle(photos=(photo,), hints=hints, pieces=pieces), solver == "puzlm", job)


def cut_sheet(photo: Photo, tile: int) -> tuple[Grid, tuple[Piece, ...]]:
    """The sheet's grid and its tiles in raster order, without the fully transparent ones."""
    width, height = photo.size
    if tile < SMALLEST_TILE:
        raise InputError(f"{photo.name} cannot be cut into tiles of {tile} px. Give a size of {SMALLEST_TILE} or more.")
    if width % tile or height % tile:
        raise InputError(
            f"{photo.name} is {width}x{height} px, which tiles of {tile} px do not divide. Check the tile size."
        )
    grid = Grid(height // tile, width // tile)
    if grid.cell_count > MAX_PIECES:
        raise InputError(f"{photo.name} would make more than {MAX_PIECES} tiles of {tile} px. Check the tile size.")
    pixels = decode(photo, alpha=True)
    corners = tile * np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) - 0.5
    sides = np.linspace(corners, np.roll(corners, -1, axis=0), SIDE_POINTS, axis=1)
    kinds = np.eye(3, dtype=np.float32)[[FLAT] * 4]
    pieces: list[Piece] = []
    for row, col in np.ndindex(grid):
        x = col * tile
        y = row * tile
        crop = pixels[y : y + tile, x : x + tile].copy()
        if crop[..., 3].any():
            pieces.append(Piece(len(pieces) + 1, 0, np.add(sides, (x, y), dtype=np.float32), kinds, crop, (x, y)))
    if not pieces:
        raise InputError(f"{photo.name} is fully transparent, so it has no tiles. Choose another sheet.")
    return grid, tuple(pieces)
