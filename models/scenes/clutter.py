"""Things on a table that are not loose pieces: tools, coins, crumbs, writing, and the box."""

import string
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from models.arrays import Array, Pixels, Points
from models.scenes.artwork import excerpt
from models.scenes.chance import colour, direction, filled, in_colour, log_uniform, noise


def random_thing(rng: Generator, pictures: Sequence[Pixels]) -> tuple[Points, Pixels]:
    """An outline about the origin, in piece sides, and a surface to stretch over it."""
    kind = rng.choice(["rod", "disc", "lump", "bent", "slab", "spiky"], p=[0.2, 0.17, 0.28, 0.12, 0.13, 0.1])
    angles = np.linspace(0, 2 * np.pi, 64, endpoint=False)
    if kind == "slab":
        # Seen by itself, a slab shaped like a piece is a tile, so these are far larger or far longer.
        half = rng.uniform(1.9, 4, 2) if rng.random() < 0.6 else rng.uniform([0.15, 0.8], [0.3, 1.3])
        outline = half * [(-1, -1), (1, -1), (1, 1), (-1, 1)]
    elif kind in ("rod", "bent"):
        length, width = log_uniform(rng, 0.25, 2.5), log_uniform(rng, 0.02, 0.2)
        end, thick = (width * rng.uniform(1, 2.5), width) if kind == "rod" else (rng.uniform(0.3, 1), width * 2)
        stem = [(-length, -width), (length, -width), (length, end), (length - thick, end), (length - thick, width)]
        outline = np.array([*stem, (-length, width)])
    else:
        ripples = {"disc": [], "lump": [1, 2, 3, 4, 7, 11], "spiky": [int(rng.integers(5, 14))]}[str(kind)]
        radius = 1 + sum(rng.uniform(0, 0.4) / k**0.5 * np.sin(k * angles + rng.uniform(0, 7)) for k in ripples)
        outline = np.stack([np.cos(angles) * radius, np.sin(angles) * radius * rng.uniform(0.55, 1)], axis=1)
        outline *= log_uniform(rng, 0.12, 1.4) * (1 + (rng.random() < 0.4) * rng.normal(0, 0.07, (len(angles), 1)))
    if rng.random() < 0.4:
        return outline, excerpt(rng, pictures, (96, 96))
    surface = filled((96, 96), colour(rng)) + in_colour(
        noise(rng, (96, 96), log_uniform(rng, 1, 40)) * rng.uniform(0, 45)
    )
    return outline, np.clip(surface, 0, 255).astype(np.uint8)


def scribble(rng: Generator, ground: Array, piece_px: float) -> None:
    """Writing, scratches and dust."""
    height, width = ground.shape[:2]
    marks = np.zeros((height, width), np.uint8)
    for _ in range(rng.integers(1, 5)):
        at = rng.random(2) * (width, height)
        if rng.random() < 0.4:
            text = "".join(rng.choice(list(string.ascii_letters + string.digits), rng.integers(1, 9)))
            scale = piece_px * log_uniform(rng, 0.008, 0.06)
            cv2.putText(marks, text, at.astype(int).tolist(), int(rng.integers(5)), scale, 255, int(rng.integers(1, 4)))
        else:
            path = at + np.cumsum(rng.normal(direction(rng), 0.3, (12, 2)), axis=0) * piece_px * rng.uniform(0.02, 0.5)
            cv2.polylines(marks, [path.astype(np.int32)], False, 255, int(rng.integers(1, 3)), cv2.LINE_AA)
    marks[rng.integers(height, size=25), rng.integers(width, size=25)] = 255
    ground += in_colour(marks * np.float32(rng.uniform(0.2, 1) / 255)) * (colour(rng) - ground)
