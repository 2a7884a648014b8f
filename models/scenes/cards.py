"""Drawing a piece of printed card that lies on a table: its shadow, its wall, its face and the shine on its edge."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from models.arrays import Array, Pixels, Points
from models.scenes.chance import direction, in_colour, log_uniform

SUPERSAMPLING = 4
LONG_SHADOW = 0.06  # piece sides: beyond this, the shadow of the wall shows between the card and that of its face


@dataclass(frozen=True)
class Finish:
    """The card and the light on it. Lengths are shares of a piece's side."""

    shadow: tuple[float, float] = (0.025, 0.035)
    shadow_softness: float = 0.02
    shadow_depth: float = 0.45
    wall: tuple[float, float] = (0.004, 0.014)  # how much of the cut edge the camera sees
    wall_colour: tuple[float, ...] = (135, 120, 100)
    bevel: float = 0.012  # the die presses the edge round
    relief: float = 0.25  # light and shade on the bevel
    rim: float = 0  # a pale worn edge, or a dark one where negative
    blunt: float = 0  # rounding of the corners
    seam: float = 0.5  # how dark the cut between joined pieces is; pale where negative
    seam_width: float = 0.015

    @staticmethod
    def random(rng: Generator) -> "Finish":
        card = np.array([(150, 125, 95), (140, 140, 140), (70, 95, 130), (225, 220, 210), (110, 125, 110)])
        shadow_x, shadow_y = direction(rng) * rng.uniform(0, rng.choice([0.04, 0.1, 0.22], p=[0.35, 0.45, 0.2]))
        wall_x, wall_y = direction(rng) * rng.choice([0, rng.uniform(0, 0.03), log_uniform(rng, 0.02, 0.14)])
        return Finish(
            shadow=(shadow_x, shadow_y),
            shadow_softness=log_uniform(rng, 0.005, 0.06),
            shadow_depth=rng.choice([0.05, rng.uniform(0.1, 0.5), rng.uniform(0.3, 0.85)], p=[0.15, 0.45, 0.4]),
            wall=(wall_x, wall_y),
            wall_colour=tuple(card[rng.integers(len(card))] * rng.uniform(0.25, 1.1)),
            bevel=log_uniform(rng, 0.005, 0.045),
            relief=rng.uniform(0, 0.7) * (rng.random() < 0.8),
            rim=rng.choice([0, rng.uniform(0, 0.45), rng.uniform(-0.7, 0)]),
            blunt=rng.choice([0, rng.uniform(0.005, 0.02), rng.uniform(0.01, 0.04)]),
            seam=log_uniform(rng, 0.14, 0.9) * (1 if rng.random() < 0.88 else -0.6),
            seam_width=log_uniform(rng, 0.007, 0.035),
        )


def coverage(outlines: list[Points], size: tuple[int, int], blunt_px: float = 0) -> Array:
    """The share of each pixel that lies inside the outlines. OpenCV's own antialiasing would fatten them."""
    factor = SUPERSAMPLING if max(size) < 200 else 2
    fine: Array = np.zeros((size[1] * factor, size[0] * factor), np.uint8)
    for outline in outlines:
        cv2.fillPoly(fine, [np.round(((outline + 0.5) * factor - 0.5) * 8).astype(np.int32)], 255, shift=3)
    if (width := int(blunt_px * factor * 1.7) * 2 + 1) > 1:
        fine = cv2.threshold(cv2.blur(fine, (width, width)), 127, 255, cv2.THRESH_BINARY)[1]
    return cv2.resize(fine, size, interpolation=cv2.INTER_AREA).astype(np.float32) / 255


def draw_card(
    canvas: Array,
    outlines: list[Points],
    art: Pixels,
    pose: Array,
    finish: Finish,
    piece_px: float,
    level: Array | None,
) -> tuple[Array, tuple[int, int]]:
    """Draw one piece, or several joined. `pose` maps `art` to the canvas, where the outlines already are.

    `level` is not zero where other card lies at the same height, and so takes no shadow. Returns the face's
    coverage and where that patch lies.
    """
    points = np.concatenate(outlines)
    margin = 2 + piece_px * (np.abs(finish.shadow).max() + np.abs(finish.wall).max() + 2.5 * finish.shadow_softness)
    x0, y0 = np.maximum(points.min(axis=0) - margin, 0).astype(int).tolist()
    x1, y1 = np.minimum(points.max(axis=0) + margin, canvas.shape[1::-1]).astype(int).tolist()
    if x1 - x0 < 3 or y1 - y0 < 3:
        return np.zeros((0, 0), np.float32), (0, 0)
    size = x1 - x0, y1 - y0
    patch = canvas[y0:y1, x0:x1]
    local = [outline - (x0, y0) for outline in outlines]
    face = coverage(local, size, finish.blunt * piece_px)
    wall = np.array(finish.wall) * piece_px
    body = np.maximum(np.maximum(face, _shifted(face, wall / 2)), _shifted(face, wall))
    shadow = _shifted(body, np.array(finish.shadow) * piece_px)
    if np.hypot(*finish.shadow) > LONG_SHADOW:
        shadow = np.maximum(shadow, _shifted(body, np.array(finish.shadow) * piece_px / 2))
    shadow = _soft(shadow, finish.shadow_softness * piece_px)
    if level is not None:
        clear = level[y0:y1, x0:x1] == 0
        shadow = shadow * clear
        body = np.maximum(body * clear, face)
    patch *= in_colour((1 - np.float32(finish.shadow_depth) * shadow) * (1 - body))
    patch += cv2.merge([(body - face) * np.float32(channel) for channel in finish.wall_colour])

    printed = cv2.warpAffine(art, pose - [[0, 0, x0], [0, 0, y0]], size, borderMode=cv2.BORDER_REFLECT)
    dome = _soft(face, finish.bevel * piece_px)
    light = np.array(finish.shadow) / (np.hypot(*finish.shadow) + 1e-6) * max(1, finish.bevel * piece_px * 1.5)
    shine = np.float32(finish.relief) * (dome - _shifted(dome, light)) + np.float32(2 * finish.rim) * (1 - dome)
    if len(local) > 1:
        shine += _seams(local, size, finish, piece_px)
    patch += printed * in_colour(face * (1 - np.minimum(np.abs(shine), 1)))
    patch += in_colour(face * np.clip(shine, 0, 1) * 255)
    return face, (x0, y0)


def _seams(outlines: list[Points], size: tuple[int, int], finish: Finish, piece_px: float) -> Array:
    """The shade in the cuts between joined pieces, and the glint along one bank of each."""
    width = finish.seam_width * piece_px * 2
    fine = np.zeros((size[1] * 2, size[0] * 2), np.uint8)
    lines = [np.round((outline * 2 + 0.5) * 8).astype(np.int32) for outline in outlines]
    cv2.polylines(fine, lines, True, 255, max(1, round(width)), shift=3)
    cuts = cv2.resize(fine, size, interpolation=cv2.INTER_AREA).astype(np.float32) * min(width + 0.3, 1) / 255
    towards = np.array(finish.shadow) / (np.hypot(*finish.shadow) + 1e-6) * max(0.8, width / 2)
    return np.float32(0.6 * finish.relief) * (_shifted(cuts, towards) - cuts) - np.float32(finish.seam) * cuts


def _shifted(field: Array, by: Array) -> Array:
    return cv2.warpAffine(field, np.array([[1, 0, by[0]], [0, 1, by[1]]], float), field.shape[::-1])


def _soft(field: Array, sigma: float) -> Array:
    return cv2.GaussianBlur(field, (0, 0), max(sigma, 0.4))
