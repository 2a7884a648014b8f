"""Printed patterns and cartoons, which puzzles show far more often than photographs do."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from models.arrays import Pixels
from models.scenes.artwork import draw_stamps, random_artwork
from models.scenes.chance import colour, log_uniform

SIDE = 448  # pixels along a drawing


def drawing(rng: Generator, pictures: Sequence[Pixels]) -> Pixels:
    piece_px = SIDE / rng.uniform(3, 5)
    art = random_artwork(rng, pictures, (SIDE, SIDE), piece_px, colour(rng))
    if rng.random() < 0.3:
        draw_stamps(rng, art, piece_px)
    elif rng.random() < 0.5 or art.std(axis=(0, 1)).max() < 15:
        _draw_ornaments(rng, art, piece_px)
    return art


def _draw_ornaments(rng: Generator, art: Pixels, piece_px: float) -> None:
    """Rosettes of fine curls and rays, some of them faint, mostly on a plain ground."""
    ground = colour(rng)
    if rng.random() < 0.75:
        art[:] = ground
    inks = [np.full(3, 245.0 if ground.mean() < 170 else 20.0), colour(rng)]
    for _ in range(rng.integers(20, 70)):
        centre = complex(*rng.uniform(0, SIDE, 2))
        radius = piece_px * log_uniform(rng, 0.08, 0.6)
        ink = ground + (inks[int(rng.random() < 0.2)] - ground) * min(1, rng.uniform(0.15, 2))
        copies = rng.integers(2, 12)
        width = 1 + int(rng.random() < 0.3)
        for _ in range(rng.integers(1, 4)):
            headings = rng.normal(0, 1) + np.cumsum(rng.normal(0, 0.3) * np.linspace(0, 2, 24))
            path = radius * (rng.random() + np.cumsum(np.exp(1j * headings)) * rng.uniform(0.01, 0.06))
            paths = centre + path * np.exp(2j * np.pi * np.arange(copies) / copies)[:, None]
            lines = list((8 * np.stack([paths.real, paths.imag], 2)).astype(np.int32))
            cv2.polylines(art, lines, False, ink.tolist(), width, cv2.LINE_AA, shift=3)
