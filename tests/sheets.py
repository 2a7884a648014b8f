"""Shuffled sheets of tiles with their answers, for tests and benchmarks."""

from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps

from pipeline.board import Grid, Spot
from pipeline.core.table import Photo
from pipeline.hints import Hints
from pipeline.images import photo_from_pixels


class Sheet(NamedTuple):
    photo: Photo
    hints: Hints
    answer: dict[int, Spot]  # by piece id


def make_sheet(picture, grid=(3, 3), tile=64, gap=11, jitter=0, *, missing=0, turned=False, seed=0):
    rng, (rows, cols), pitch = np.random.default_rng(seed), grid, tile + gap
    size = [count * pitch - gap + 2 * jitter for count in (cols, rows)]
    pixels = np.asarray(ImageOps.fit(Image.fromarray(picture), size).convert("RGBA"))
    sheet, answer = np.zeros((rows, tile, cols, tile, 4), np.uint8), {}
    slots = np.sort(rng.permutation(rows * cols)[missing:])
    for slot, cell in zip(slots, rng.permutation(rows * cols).tolist(), strict=False):
        spot = Spot(*divmod(cell, cols), int(rng.integers(4)) if turned else 0)
        y, x = pitch * np.array(spot[:2]) + rng.integers(2 * jitter + 1, size=2)
        sheet[slot // cols, :, slot % cols] = np.rot90(pixels[y : y + tile, x : x + tile], spot.turn)
        answer[len(answer) + 1] = spot
    photo = photo_from_pixels(sheet.reshape(rows * tile, cols * tile, 4), "sheet.png")
    return Sheet(photo, Hints(grid=Grid(*grid), tile=tile, gap=gap, turned=turned), answer)


def ways_up(spots, grid):
    """The same board turned by none, one, two and three quarters."""
    rows, cols = grid
    for _ in range(4):
        yield spots
        spots = {i: Spot(spot.col, rows - 1 - spot.row, (spot.turn + 1) % 4) for i, spot in spots.items()}
        rows, cols = cols, rows
