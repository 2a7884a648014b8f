"""Random draws that the renderer shares."""

import colorsys

import cv2
import numpy as np
from numpy.random import Generator

from models.arrays import Array

Size = tuple[int, int]  # width, height


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def direction(rng: Generator) -> Array:
    angle = rng.uniform(0, 2 * np.pi)
    return np.array([np.cos(angle), np.sin(angle)])


def colour(rng: Generator) -> Array:
    """RGB from 0 to 255, as often near black, near white or dull as vivid."""
    saturation, value = [((0, 0.4), (0.01, 0.2)), ((0, 0.12), (0.7, 1)), ((0, 0.5), (0.2, 0.9)), ((0.4, 1), (0.3, 1))][
        rng.choice(4, p=[0.2, 0.2, 0.25, 0.35])
    ]
    return 255 * np.array(colorsys.hsv_to_rgb(rng.random(), rng.uniform(*saturation), rng.uniform(*value)), np.float32)


def noise(rng: Generator, size: Size, grain_x: float, grain_y: float | None = None) -> Array:
    """A smooth field of about unit spread whose features are `grain` pixels across."""
    shape = int(size[1] / (grain_y or grain_x)) + 2, int(size[0] / grain_x) + 2
    return cv2.resize(rng.standard_normal(shape, np.float32), size, interpolation=cv2.INTER_CUBIC)


def in_colour(grey: Array) -> Array:
    """Three equal channels: several times faster to compute with than a broadcast."""
    return cv2.cvtColor(grey.astype(np.float32, copy=False), cv2.COLOR_GRAY2RGB)


def filled(size: Size, rgb: Array) -> Array:
    return cv2.repeat(np.tile(rgb.astype(np.float32), (1, size[0], 1)), size[1], 1)


def turning(degrees: float) -> Array:
    """The matrix that turns clockwise, with y down."""
    cos = np.cos(np.radians(degrees))
    sin = np.sin(np.radians(degrees))
    return np.array([[cos, -sin], [sin, cos]])
