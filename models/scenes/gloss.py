"""What a glossy table, or a glossy thing at its side, mirrors."""

import cv2
import numpy as np

from models.arrays import Array
from models.scenes.chance import colour, in_colour, log_uniform
from models.scenes.table import Table

LAMPLIGHT: Array = np.array([255, 250, 235], np.float32)


def shine_lamps(table: Table) -> None:
    """The bulbs of a ceiling lamp, each about as large as a piece."""
    rng = table.rng
    light = np.zeros(table.size[::-1], np.float32)
    middle = rng.random(2) * table.size
    radius = table.piece_px * log_uniform(rng, 0.15, 0.8)
    for _ in range(rng.integers(1, 9)):
        centre = middle + rng.normal(0, 2.5 * radius, 2)
        axes = radius * rng.uniform(0.6, 1.3, 2)
        cv2.ellipse(light, centre.astype(int).tolist(), axes.astype(int).tolist(), rng.uniform(0, 180), 0, 360, 1, -1)
    light = cv2.GaussianBlur(light, (0, 0), min(0.5 + radius * log_uniform(rng, 0.05, 0.6), 12))
    table.canvas += in_colour(light * rng.uniform(0.4, 1)) * (LAMPLIGHT - table.canvas)


def stand_mirror(table: Table) -> int:
    """Keep the top of the table clear for a tiled wall, a screen or a box, and return its height."""
    height = int(table.size[1] * table.rng.uniform(0.2, 0.5))
    table.keep_clear(np.s_[:height])
    return height


def fill_mirror(table: Table, height: int) -> None:
    """Show the table in it, fainter and softer."""
    rng = table.rng
    seen: Array = table.canvas[height : 2 * height][::-1]
    seen = cv2.GaussianBlur(seen, (0, 0), min(0.5 + table.piece_px * log_uniform(rng, 0.01, 0.07), 8))
    own = colour(rng) if rng.random() < 0.6 else seen.mean(axis=(0, 1)) * rng.uniform(0.5, 1.1)
    table.canvas[:height] = own + (seen - own) * rng.uniform(0.12, 0.6)
