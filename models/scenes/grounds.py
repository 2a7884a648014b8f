"""What the pieces lie on."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from models.arrays import Array, Pixels
from models.scenes.artwork import excerpt
from models.scenes.chance import Size, colour, direction, filled, in_colour, log_uniform, noise


def random_ground(rng: Generator, size: Size, piece_px: float, pictures: Sequence[Pixels]) -> Array:
    """One surface, or two that meet at a straight edge, as a mat on a table does."""
    ground = _surface(rng, size, piece_px, pictures)
    if rng.random() < 0.2:
        normal = direction(rng) if rng.random() < 0.4 else np.array([(1, 0), (0, 1), (-1, 0), (0, -1)][rng.integers(4)])
        x, y = np.meshgrid(np.linspace(-1, 1, size[0]), np.linspace(-1, 1, size[1]), sparse=True)
        beyond = x * normal[0] + y * normal[1] > rng.uniform(0.4, 0.95)
        ground[beyond] = _surface(rng, size, piece_px, pictures)[beyond]
    return ground


def wood(rng: Generator, size: Size, piece_px: float) -> Array:
    grain = piece_px * log_uniform(rng, 0.02, 0.12) + 1
    rings = np.sin(np.arange(size[1], dtype=np.float32)[:, None] / grain + 4 * noise(rng, size, 90 * grain, 12 * grain))
    shade = 0.5 * rings + noise(rng, size, 25 * grain, 0.5 * grain) + noise(rng, size, 150 * grain, 7 * grain)
    tone = np.array([1, rng.uniform(0.6, 0.88), 0]) * rng.uniform(70, 225)
    tone[2] = tone[1] * rng.uniform(0.55, 0.85)
    return filled(size, tone) * in_colour(1 + rng.uniform(0.03, 0.1) * shade)


def _surface(rng: Generator, size: Size, piece_px: float, pictures: Sequence[Pixels]) -> Array:
    kind = rng.choice(["plain", "wood", "cloth", "checks", "printed"], p=[0.4, 0.17, 0.25, 0.06, 0.12])
    if kind == "wood":
        if rng.random() < 0.5:
            return wood(rng, size, piece_px)
        return np.ascontiguousarray(wood(rng, size[::-1], piece_px).transpose(1, 0, 2))
    ground = filled(size, colour(rng))
    if kind == "printed":
        strength = rng.choice([0.15, 0.3, 0.5, 1], p=[0.4, 0.3, 0.2, 0.1])
        return ground * np.float32(1 - strength) + excerpt(rng, pictures, size).astype(np.float32) * np.float32(
            strength
        )
    shade = noise(rng, size, log_uniform(rng, 1, 4)) * rng.uniform(0, 3)
    if kind == "cloth":
        thread = 1 + piece_px * rng.uniform(0, 0.03)
        weave = noise(rng, size, thread, thread * rng.uniform(1, 6)) + noise(rng, size, thread * 5, thread)
        folds = np.abs(noise(rng, size, piece_px * rng.uniform(0.4, 3), piece_px * rng.uniform(0.4, 3))) ** 0.6
        shade += weave * log_uniform(rng, 1.5, 12) + (folds - 0.7) * rng.uniform(0, 28)
    if kind == "checks":
        pitch, duty = piece_px * log_uniform(rng, 0.2, 3), rng.choice([0.04, 0.1, 0.5])
        stripes = [(np.arange(n) / pitch + rng.random()) % 1 < duty for n in size]
        shade += cv2.blur(np.add.outer(stripes[1] * 1.0, stripes[0]).astype(np.float32), (2, 2)) * rng.uniform(-45, 45)
    return ground + in_colour(shade)
