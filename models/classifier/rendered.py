"""A training puzzle from any picture: one print, seen once as the box shows it and once as loose pieces."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from models.arrays import Array, Pixels
from models.classifier.camera import Sampler, as_pixels, photograph, soften, stylise
from models.classifier.config import SPAN
from models.classifier.examples import LabelledPuzzle
from models.classifier.network import as_tensor
from models.scenes import Cut, CutStyle, cut_puzzle
from models.scenes.chance import log_uniform

SIDES = (7, 13)  # cells along a side
PIECES = 24  # taken from a puzzle
PLAIN_BIAS = 1.0  # the power of a cell's plainness by which its piece is likelier to be taken
MAX_DRIFT = 0.28  # cells by which the box's picture is out of register
LINED_SHARE = 0.3  # of pictures that show cut lines
CROPPED_SHARE = 0.4  # of pictures that stop short of the puzzle's frame
CPU = torch.device("cpu")


def render_puzzle(pictures: Sequence[Pixels], index: int, view: int, rng: Generator) -> LabelledPuzzle:
    side = int(rng.integers(*SIDES))
    cell = round(view / SPAN)
    cut = cut_puzzle(rng, side, side, style=CutStyle.random(rng) if rng.random() < 0.95 else CutStyle(height=0))
    printed = _printed(rng, pictures[index], side * cell)
    answers = _mostly_plain(rng, printed, side)
    scales = np.exp(rng.normal(0, rng.choice([0.02, 0.02, 0.07]), PIECES))  # a lone piece is a poor ruler
    views = [_piece(rng, printed, cut, each, scale, view) for each, scale in zip(answers, scales, strict=True)]
    pieces = _photographed(np.stack(views))
    if rng.random() < LINED_SHARE:  # a photo of the finished puzzle, or lines of any die printed on the box
        lines = cut if rng.random() < 0.85 else cut_puzzle(rng, side, side, style=CutStyle.random(rng))
        printed = _with_cut_lines(rng, printed, lines, cell)
    return LabelledPuzzle(pieces, _on_the_box(rng, printed, cell), (side, side), answers)


def _printed(rng: Generator, picture: Pixels, size: int) -> Array:
    """(size, size, 3) floats. Most prints have some mottling, which a small picture loses when it is enlarged."""
    height, width = np.maximum(np.array(picture.shape[:2]) * log_uniform(rng, 0.35, 1), 1).astype(int)
    top = rng.integers(picture.shape[0] - height + 1)
    left = rng.integers(picture.shape[1] - width + 1)
    part = picture[top : top + height, left : left + width]
    square = cv2.resize(part, (size, size), interpolation=cv2.INTER_AREA if height > size else cv2.INTER_CUBIC)
    art = stylise(as_tensor(square[None, None], CPU))[0, 0].movedim(0, -1).numpy()
    for _ in range(rng.integers(3)):
        knots = [max(2, round(size / log_uniform(rng, 3, 24)))] * 2
        noise = cv2.resize(rng.standard_normal(knots, np.float32), (size, size), interpolation=cv2.INTER_CUBIC)
        noise = noise if rng.random() < 0.7 else 8 * (noise - 2.3).clip(min=0)  # clouds, or specks
        art = art + noise[..., None] * (log_uniform(rng, 0.003, 0.025) * rng.normal(1, 0.3, 3)).astype(np.float32)
    return np.ascontiguousarray(art.clip(0, 1))


def _mostly_plain(rng: Generator, printed: Array, side: int) -> Array:
    """Correlation settles a busy piece by itself."""
    spread = cv2.resize(printed, (4 * side,) * 2, interpolation=cv2.INTER_AREA).reshape(side, 4, side, 4, 3).std((1, 3))
    weights = (spread.mean(-1).ravel().astype(float) + 0.015) ** -PLAIN_BIAS
    return rng.choice(side * side, PIECES, replace=False, p=weights / weights.sum())


def _piece(rng: Generator, printed: Array, cut: Cut, answer: int, scale: float, view: int) -> Array:
    """(S, S, 4) floats, a little turned, scaled and sheared."""
    cell = len(printed) / len(cut.down)
    row, col = divmod(answer, len(cut.down))
    steps = (np.eye(2) + rng.normal(0, 0.022, (2, 2))) * scale * SPAN / view  # cells to a pixel
    first = cut.corners(row, col).mean(axis=0) - steps.sum(axis=1) * (view - 1) / 2
    warp = np.column_stack([steps * cell, first * cell - 0.5])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    face = cv2.warpAffine(printed, warp, (view, view), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    mask = np.zeros((view, view), np.uint8)
    outline = np.linalg.solve(steps, (cut.outline(row, col) - first).T).T
    cv2.fillPoly(mask, [np.round(16 * outline).astype(np.int32)], 255, cv2.LINE_8, shift=4)
    # Pieces are cut a hair narrower than their lines.
    return np.dstack([face, (2 * cv2.GaussianBlur(mask.astype(np.float32), (3, 3), 0.8) / 255 - 1).clip(0, 1)])


def _photographed(pieces: Array) -> Array:
    """The cut edge of a real piece is shaded or frayed, and its outline takes in some of the table."""
    faces, masks = torch.from_numpy(pieces).movedim(-1, 1)[None].split([3, 1], 2)
    sampler = Sampler(faces)
    soft = soften(masks, sampler.uniform(0.5, 2))
    colour = sampler.uniform(0, 0.9) ** 2 + sampler.normal(0.05, 3)
    worn = faces.lerp(colour, 4 * soft * (1 - soft) * sampler.uniform(0, 1))
    return as_pixels(torch.cat([photograph(_with_glints(worn, soft), blur=1.3, glare=0.2), masks], 2)[0])


def _with_glints(faces: Tensor, soft: Tensor) -> Tensor:
    """The rounded edge catches the light on one side, and is dark on the other."""
    sampler = Sampler(faces)
    down, across = torch.gradient(soft, dim=(-2, -1))
    return (faces + down * sampler.normal(0.5) + across * sampler.normal(0.5)).clamp(0, 1)


def _with_cut_lines(rng: Generator, printed: Array, cut: Cut, cell: int) -> Array:
    drawn = np.zeros(printed.shape[:2], np.uint8)
    paths = [
        np.round(16 * (path * cell - 0.5)).astype(np.int32) for way in (cut.across, cut.down) for path in _sides(way)
    ]
    cv2.polylines(drawn, paths, False, 255, int(rng.integers(1, 3)), cv2.LINE_AA, shift=4)
    lines = drawn[..., None] * np.float32(log_uniform(rng, 0.12, 0.9) / 255)
    lit = np.roll(lines, rng.integers(-2, 3, 2), (0, 1)) * np.float32(rng.uniform(-0.4, 0.5)).clip(min=0)
    printed = printed + lit * (1 - printed)
    return printed + lines * (np.float32(rng.random() < 0.12) - printed)


def _sides(lines: Array) -> Array:
    return lines.reshape(-1, *lines.shape[2:])


def _cropped(rng: Generator, picture: Array, cell: int) -> Array:
    """What is cut off is filled in as matching would, or shows the box."""
    for _ in range(4):
        lost = round(rng.uniform(0, 0.35) * cell)
        picture[:lost] = picture[lost] if rng.random() < 0.6 else rng.random() * rng.uniform(0.8, 1, 3)
        picture = np.rot90(picture)
    return picture


def _on_the_box(rng: Generator, printed: Array, cell: int) -> Pixels:
    """Out of register by a smooth drift, through a camera of its own, and often a small JPEG."""
    size = len(printed)
    drift = (rng.normal(0, rng.uniform(0.02, 0.16), (3, 3, 2)).clip(-MAX_DRIFT, MAX_DRIFT) * cell).astype(np.float32)
    places = cv2.resize(drift, (size, size)) + np.indices((size, size), np.float32)[::-1].transpose(1, 2, 0)
    moved = cv2.remap(printed, places[..., 0], places[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    moved = _cropped(rng, moved, cell) if rng.random() < CROPPED_SHARE else moved
    small = round(size * rng.uniform(0.45, 1))
    seen = torch.from_numpy(cv2.resize(moved, (small, small), interpolation=cv2.INTER_AREA)).movedim(-1, 0)
    pixels = as_pixels(photograph(seen[None, None], blur=1.0, glare=0.1)[0, 0])
    if rng.random() < 0.5:
        file = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(55, 96))])[1]
        pixels = np.asarray(cv2.imdecode(file, cv2.IMREAD_COLOR))
    return cv2.resize(pixels, (size, size), interpolation=cv2.INTER_CUBIC)
