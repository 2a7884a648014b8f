"""What is printed on the pieces. Real puzzles are often cartoons, or plain for many cells together."""

import colorsys
from collections.abc import Sequence
from itertools import product

import cv2
import numpy as np
from numpy.random import Generator

from models.arrays import Array, Pixels, Points
from models.scenes.chance import Size, colour, filled, in_colour, log_uniform, noise, turning

MOST_STAMPS = 1200
BACKS = (
    (165, 160, 150),
    (170, 135, 95),
    (150, 115, 80),
    (70, 105, 160),
    (110, 135, 165),
    (110, 140, 120),
    (215, 212, 205),
)


def excerpt(rng: Generator, pictures: Sequence[Pixels], size: Size) -> Pixels:
    """A random part of a random picture."""
    picture = pictures[int(rng.integers(len(pictures)))]
    height, width = picture.shape[:2]
    zoom = min(width / size[0], height / size[1], 1.6) * min(1, log_uniform(rng, 0.35, 1.6))
    w = max(1, int(size[0] * zoom))
    h = max(1, int(size[1] * zoom))
    x = rng.integers(width - w + 1)
    y = rng.integers(height - h + 1)
    return cv2.resize(picture[y : y + h, x : x + w], size)


def random_artwork(rng: Generator, pictures: Sequence[Pixels], size: Size, piece_px: float, ground: Array) -> Pixels:
    """Some of it takes the `ground` colour, so that pale on pale and dark on dark are learnt."""
    kind = rng.choice(["photo", "vivid", "cartoon", "inked", "plain", "bare"], p=[0.25, 0.19, 0.15, 0.27, 0.08, 0.06])
    if kind == "inked":
        art = inked(rng, pictures, size, piece_px)
    elif kind == "bare":  # wood or white card, with or without a drawing in black
        art = card_back(rng, size, piece_px)
        if rng.random() < 0.6:
            _draw_strokes(rng, art, piece_px)
    elif kind == "plain" or (kind == "cartoon" and rng.random() < 0.5):
        art = filled(size, colour(rng)) + in_colour(noise(rng, size, log_uniform(rng, 1, 60)) * rng.uniform(0, 7))
        art = np.clip(art, 0, 255).astype(np.uint8)
    else:
        art = excerpt(rng, pictures, size)
        if rng.random() < 0.2:  # finer detail than a small picture has
            part = excerpt(rng, pictures, (size[0] // 2 + 1, size[1] // 2 + 1))
            art = cv2.copyMakeBorder(part, 0, size[1] - len(part), 0, size[0] - part.shape[1], cv2.BORDER_REFLECT)
        if kind != "photo":
            mix = np.eye(3)[rng.permutation(3)] * (boost := rng.uniform(1, 2.5)) - (boost - 1) / 3
            art = cv2.transform(art, np.column_stack([mix * rng.uniform(0.7, 1.5), np.full(3, rng.uniform(-40, 50))]))
    if kind == "cartoon":
        _draw_shapes(rng, art, piece_px)
    if kind != "plain" and rng.random() < 0.15:
        _draw_strokes(rng, art, piece_px)
    if kind not in ("plain", "bare") and rng.random() < 0.14:
        _draw_motifs(rng, art, piece_px)
    if kind != "bare" and rng.random() < 0.08:  # a black and white picture
        art = cv2.cvtColor(cv2.cvtColor(art, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    if rng.random() < 0.15:  # fur, grass, or a city by night
        grain = noise(rng, size, *(1 + piece_px * rng.uniform(0, 0.05, 2))) * rng.uniform(8, 45)
        art = cv2.add(art, in_colour(grain), dtype=cv2.CV_8U)
    if rng.random() < 0.25:
        cover = np.clip((noise(rng, size, piece_px * rng.uniform(0.4, 2)) - rng.uniform(-0.3, 0.8)) * 6, 0, 1)
        tone = np.clip(ground + rng.choice([-1, 1]) * rng.uniform(5, 25) + rng.normal(0, 6, 3), 0, 255)
        art = cv2.blendLinear(filled(size, tone).astype(np.uint8), art, cover, 1 - cover)
    return art


def draw_border(rng: Generator, art: Pixels, frame: Sequence[Points], piece_px: float, ground: Array) -> None:
    """A band along the lines of the `frame`, most often of the ground's own colour, as white is on a scanner."""
    tone = np.clip(ground + rng.normal(4, 6), 0, 255) if rng.random() < 0.65 else colour(rng)
    lines = [line.astype(np.int32) for line in frame]
    cv2.polylines(art, lines, False, tone.tolist(), 1 + int(piece_px * log_uniform(rng, 0.15, 0.8)), cv2.LINE_AA)


def draw_stamps(rng: Generator, art: Pixels, piece_px: float) -> None:
    """Flowers, stars and spots, as on wrapping paper. Each could pass for a tiny piece."""
    if rng.random() < 0.8:
        art[:] = colour(rng)
    radius = piece_px * log_uniform(rng, 0.06, 0.22)
    palette = [(245, 245, 245), *(colour(rng).tolist() for _ in range(rng.choice([0, 0, 1, 2])))]
    if rng.random() < 0.6:  # smaller ones between them
        _stamp_all_over(rng, art, radius * rng.uniform(0.3, 0.6), palette)
    _stamp_all_over(rng, art, radius, palette)


def _stamp_all_over(rng: Generator, art: Pixels, radius: float, palette: list[tuple[int, ...]]) -> None:
    height, width = art.shape[:2]
    angles = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    petals = rng.integers(4, 9)
    depth = rng.uniform(0, 0.48)
    step = max(radius * rng.uniform(2, 3.2), np.sqrt(width * height / MOST_STAMPS))
    for x, y in product(np.arange(0, width, step), np.arange(0, height, step)):
        reach = radius * rng.uniform(0.4, 1.1) * (1 - depth + depth * np.cos(petals * angles + rng.uniform(0, 7)))
        centre = np.array([x, y]) + rng.normal(0, step / 6, 2)
        shape = centre + reach[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
        cv2.fillPoly(art, [(shape * 8).astype(np.int32)], palette[rng.integers(len(palette))], cv2.LINE_AA, shift=3)
        cv2.circle(art, centre.astype(int).tolist(), int(radius / 4), palette[-1], -1, cv2.LINE_AA)


def card_back(rng: Generator, size: Size, piece_px: float) -> Pixels:
    """Bare card: grey, brown, white, or dyed blue or green, and flecked with fibres."""
    tone = np.array(BACKS[rng.integers(len(BACKS))]) * rng.uniform(0.75, 1.15) + rng.normal(0, 5, 3)
    fibres = noise(rng, size, 1 + piece_px * 0.01) * rng.uniform(1, 6) + noise(rng, size, piece_px) * rng.uniform(0, 4)
    return np.clip(filled(size, tone) + in_colour(fibres), 0, 255).astype(np.uint8)


def inked(rng: Generator, pictures: Sequence[Pixels], size: Size, piece_px: float) -> Pixels:
    """A picture redrawn as for children: flat bright colours, with a black line round each."""
    fine = (2 * size[0], 2 * size[1]) if max(size) < 500 else size
    detail = max(piece_px * fine[0] / size[0] * log_uniform(rng, 0.02, 0.09), 2)
    coarse = excerpt(rng, pictures, (int(fine[0] / detail) + 2, int(fine[1] / detail) + 2))
    inks = coarse.reshape(-1, 3)[rng.integers(coarse.size // 3, size=rng.integers(3, 8))].astype(np.float32)
    distances = np.linalg.norm(coarse[..., None, :] - inks, axis=-1).transpose(2, 0, 1)
    smooth = [
        cv2.resize(cv2.GaussianBlur(each, (0, 0), 0.7), fine, interpolation=cv2.INTER_CUBIC) for each in distances
    ]
    areas = np.argmin(smooth, axis=0).astype(np.uint8)
    art = np.array([_bright(rng) for _ in inks], np.uint8)[areas]
    pen = np.ones((2 + int(piece_px * fine[0] / size[0] * rng.uniform(0, 0.014)),) * 2, np.uint8)
    art[cv2.morphologyEx(areas, cv2.MORPH_GRADIENT, pen) > 0] = rng.uniform(10, 50)
    _draw_figures(rng, art, piece_px * fine[0] / size[0], len(pen))
    return cv2.resize(art, size, interpolation=cv2.INTER_AREA)


def _draw_figures(rng: Generator, art: Pixels, piece_px: float, pen: int) -> None:
    """Outlined shapes with smaller ones in them, as of a face with its eyes, or a tree with its fruit."""
    angles = np.linspace(0, 2 * np.pi, 32, endpoint=False)
    for _ in range(min(70, int(rng.uniform(0.5, 4) * art.size / 3 / piece_px**2))):
        middle = rng.random(2) * art.shape[1::-1]
        radius = piece_px * log_uniform(rng, 0.12, 0.45)
        figure = _bright(rng)
        markings = _bright(rng)
        for part in range(rng.integers(1, 7)):
            reach = 1 + rng.uniform(0, 0.35) * np.sin(rng.integers(2, 8) * angles)
            shape = reach[:, None] * np.column_stack([np.cos(angles), np.sin(angles) * rng.uniform(0.3, 1)])
            shape = shape @ turning(rng.uniform(0, 360)) * radius * (rng.uniform(0.12, 0.4) if part else 1)
            points = [(shape + middle + rng.normal(0, 0.4 * radius * bool(part), 2)).astype(np.int32)]
            cv2.fillPoly(art, points, markings if part else figure)
            cv2.polylines(art, points, True, (25, 22, 22), max(pen - 1, 1), cv2.LINE_AA)


def _bright(rng: Generator) -> list[float]:
    saturation = rng.choice([rng.uniform(0, 0.4), rng.uniform(0.5, 1)], p=[0.35, 0.65])
    value = rng.uniform(0.5, 1)
    return [255 * channel for channel in colorsys.hsv_to_rgb(rng.random(), saturation, value)]


def _draw_motifs(rng: Generator, art: Pixels, piece_px: float) -> None:
    """Small bold shapes all over, as of flowers, windows or wrapping paper."""
    for _ in range(rng.integers(1, 4)):
        spots = noise(rng, art.shape[1::-1], 1 + piece_px * log_uniform(rng, 0.03, 0.16))
        cover = np.clip((spots - rng.uniform(0.4, 1.2)) * 5, 0, 1)
        art[:] = cv2.blendLinear(filled(art.shape[1::-1], colour(rng)).astype(np.uint8), art, cover, 1 - cover)


def _draw_strokes(rng: Generator, art: Pixels, piece_px: float) -> None:
    """Line drawings, maps and lettering, which can be mistaken for cuts."""
    height, width = art.shape[:2]
    ink = (20, 18, 16) if rng.random() < 0.7 else colour(rng).tolist()
    count = min(150, int(rng.uniform(0.5, 4) * width * height / piece_px**2) + 1)
    headings = rng.uniform(0, 7, (count, 1)) + np.cumsum(rng.normal(0, rng.uniform(0, 0.6), (count, 10)), axis=1)
    steps = np.stack([np.cos(headings), np.sin(headings)], -1) * piece_px * rng.uniform(0.03, 0.25, (count, 1, 1))
    for path in rng.random((count, 1, 2)) * (width, height) + np.cumsum(steps, axis=1):
        thickness = 1 + int(piece_px * 0.2 * rng.random() ** 4)
        cv2.polylines(art, [path.astype(np.int32)], False, ink, thickness, cv2.LINE_AA)


def _draw_shapes(rng: Generator, art: Pixels, piece_px: float) -> None:
    height, width = art.shape[:2]
    ink = (15, 15, 15) if rng.random() < 0.8 else (245, 245, 245)
    line = int(piece_px * rng.choice([0, 0.02, 0.03, 0.06]))
    palette = [colour(rng).tolist() for _ in range(6)]
    for _ in range(min(90, int(rng.uniform(0.7, 4) * width * height / piece_px**2))):
        centre = rng.random(2) * (width, height)
        radius = piece_px * log_uniform(rng, 0.12, 1.1)
        if rng.random() < 0.6:
            axes = int(radius), int(radius * rng.uniform(0.1, 1))
            shape = np.array(cv2.ellipse2Poly(centre.astype(int).tolist(), axes, int(rng.integers(180)), 0, 360, 12))
        else:
            shape = (centre + rng.normal(0, radius, (rng.integers(3, 6), 2))).astype(np.int32)
        cv2.fillPoly(art, [shape], palette[rng.integers(6)], cv2.LINE_AA)
        if line > 0:
            cv2.polylines(art, [shape], True, ink, line, cv2.LINE_AA)
