"""What the pieces lie on."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from models.arrays import Array, Pixels
from models.scenes.artwork import excerpt
from models.scenes.chance import Size, colour, filled, in_colour, log_uniform, noise, turning
from models.scenes.real import RealPhoto

SURFACES = {
    "plain": 0.17,
    "wood": 0.11,
    "cloth": 0.11,
    "felt": 0.07,
    "foam": 0.03,
    "carpet": 0.07,
    "woven": 0.21,
    "texture": 0.17,
    "print": 0.06,
}


@dataclass(frozen=True)
class Stock:
    """The photos that scenes are made from. Without `textures`, such as cloth and stone, the pictures stand in."""

    pictures: Sequence[Pixels]
    textures: Sequence[Pixels] = ()
    real: Sequence[RealPhoto] = ()


def random_ground(rng: Generator, size: Size, piece_px: float, stock: Stock) -> Array:
    """One surface, or a mat, tray or table on another, which may be a room."""
    if rng.random() < 0.06:  # paper, or a scanner's lid
        return filled(size, rng.uniform(205, 250) + rng.normal(0, 3, 3)) + in_colour(noise(rng, size, 3 * piece_px))
    ground = _surface(rng, size, piece_px, stock)
    if rng.random() < (0.5 if max(size) > 10 * piece_px else 0.25):
        room = rng.random() < 0.35
        around = excerpt(rng, stock.pictures, size).astype(np.float32) if room else _surface(rng, size, piece_px, stock)
        mat = _mat(rng, size)
        if rng.random() < 0.5:  # the rim of a tray, or the shadow of a board
            cv2.polylines(around, [mat], True, colour(rng).tolist(), 1 + int(piece_px * log_uniform(rng, 0.05, 0.8)))
        cv2.copyTo(ground, cv2.fillPoly(np.zeros(size[::-1], np.uint8), [mat], 1), around)
        return around
    return ground


def wood(rng: Generator, size: Size, piece_px: float, strength: float = 1) -> Array:
    grain = piece_px * log_uniform(rng, 0.02, 0.12) + 1
    rings = np.sin(np.arange(size[1], dtype=np.float32)[:, None] / grain + 4 * noise(rng, size, 90 * grain, 12 * grain))
    shade = 0.5 * rings + noise(rng, size, 25 * grain, 0.5 * grain) + noise(rng, size, 150 * grain, 7 * grain)
    tone = np.array([1, rng.uniform(0.6, 0.88), 0]) * rng.uniform(70, 225)
    tone[2] = tone[1] * rng.uniform(0.55, 0.85)
    return filled(size, tone) * in_colour(1 + strength * rng.uniform(0.03, 0.1) * shade)


def _mat(rng: Generator, size: Size) -> Array:
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * rng.uniform(0.28, 0.6, 2) + rng.normal(0, 0.025, (4, 2))
    corners = corners @ turning(rng.normal(0, 3) if rng.random() < 0.6 else rng.uniform(0, 90))
    return ((corners + rng.normal(0.5, 0.1, 2)) * size).astype(np.int32)


def _surface(rng: Generator, size: Size, piece_px: float, stock: Stock) -> Array:
    match rng.choice(list(SURFACES), p=list(SURFACES.values())):
        case "felt":
            return felt(rng, size, piece_px)
        case "foam":
            return foam(rng, size, piece_px)
        case "wood":
            planks = wood(rng, (max(size),) * 2, piece_px, rng.choice([1, 2.2]))
            return _askew(rng, planks, size)
        case "cloth":
            return _cloth(rng, size, piece_px)
        case "carpet":
            return _carpet(rng, size, piece_px)
        case "woven":
            return _woven(rng, size, piece_px)
        case "texture":
            return _photographed(rng, size, stock.textures or stock.pictures)
        case "print":
            return _photographed(rng, size, stock.pictures)
    return filled(size, colour(rng)) + in_colour(noise(rng, size, log_uniform(rng, 1, 4)) * rng.uniform(0, 3))


def _photographed(rng: Generator, size: Size, photos: Sequence[Pixels]) -> Array:
    photo = photos[int(rng.integers(len(photos)))]
    zoom = max(size) / min(photo.shape[:2]) * log_uniform(rng, 0.4, 2)
    if zoom < 0.7:
        photo = cv2.resize(photo, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        zoom = zoom * 2
    strength = np.float32(rng.choice([0.25, 0.5, 1], p=[0.2, 0.2, 0.6]))
    return filled(size, colour(rng) * (1 - strength)) + _askew(rng, photo, size, zoom).astype(np.float32) * strength


def _cloth(rng: Generator, size: Size, piece_px: float) -> Array:
    thread = 1 + piece_px * rng.uniform(0, 0.03)
    weave = noise(rng, size, thread, thread * rng.uniform(1, 6)) + noise(rng, size, thread * 5, thread)
    folds = np.abs(noise(rng, size, piece_px * rng.uniform(0.4, 3), piece_px * rng.uniform(0.4, 3))) ** 0.6
    shade = weave * log_uniform(rng, 1.5, 12) + (folds - 0.7) * rng.uniform(0, 28)
    return filled(size, colour(rng)) + in_colour(shade)


def felt(rng: Generator, size: Size, piece_px: float) -> Array:
    """Matted fibres, most often dark, with lint on them."""
    fibres = np.zeros(size[::-1], np.uint8)
    count = int(size[0] * size[1] * log_uniform(rng, 0.0003, 0.01)) + 1
    step = log_uniform(rng, 1, 5)
    headings = rng.uniform(0, 7, (count, 1)) + np.cumsum(rng.normal(0, 0.6, (count, 7)), axis=1)
    steps = np.stack([np.cos(headings), np.sin(headings)], -1) * step
    paths = rng.random((count, 1, 2)) * size + np.cumsum(steps, axis=1)
    cv2.polylines(fibres, list(paths.astype(np.int32)), False, 255)
    pile = noise(rng, size, log_uniform(rng, 1, 3)) + noise(rng, size, log_uniform(rng, 3, 15)) * rng.random()
    shade = (
        pile * log_uniform(rng, 1, 8) + noise(rng, size, 2 * piece_px) * 3 + fibres * np.float32(rng.uniform(0, 0.12))
    )
    return filled(size, colour(rng) * rng.choice([0.15, 0.6, 1])) + in_colour(shade)


def foam(rng: Generator, size: Size, piece_px: float) -> Array:
    """The embossed mats of a playroom, and the dovetailed joint between two."""
    side = int(1.5 * max(size))
    tooth = piece_px * log_uniform(rng, 0.15, 0.9)
    emboss = np.sin(np.arange(side, dtype=np.float32) * (2 * np.pi / max(tooth * rng.uniform(0.1, 0.5), 2.5)))
    tone = colour(rng)
    mat = filled((side, side), tone) * in_colour(1 + np.outer(emboss, emboss) * rng.uniform(0, 0.15))
    one = np.array([(0.1, 0), (-0.1, 0.7), (1.1, 0.7), (0.9, 0)])
    joint = np.concatenate([np.add(one, (2 * index, 0)) for index in range(int(side / tooth / 2) + 2)]) * tooth
    joint = np.add(joint, (0, side * rng.uniform(0.3, 0.7))).astype(np.int32)
    if rng.random() < 0.4:
        cv2.fillPoly(mat, [np.vstack([joint, (side, 0), (0, 0)])], colour(rng).tolist())
    cv2.polylines(mat, [joint], False, (tone * rng.uniform(0.2, 0.8)).tolist(), 1 + int(tooth * 0.05))
    return _askew(rng, mat, size)


def _carpet(rng: Generator, size: Size, piece_px: float) -> Array:
    tuft = 1 + piece_px * log_uniform(rng, 0.01, 0.1)
    pile = noise(rng, size, tuft, tuft * rng.uniform(1, 2)) + 0.5 * noise(rng, size, tuft * 2.5)
    mix = in_colour(np.clip(0.5 + noise(rng, size, tuft * rng.uniform(1, 3)) * rng.uniform(0, 0.5), 0, 1))
    first = colour(rng) * 0.7 + 30
    second = first * rng.uniform(0.4, 1.5) if rng.random() < 0.7 else colour(rng)
    return (filled(size, first) + mix * (second - first)) * in_colour(1 + pile * rng.uniform(0.05, 0.3))


def _woven(rng: Generator, size: Size, piece_px: float) -> Array:
    """Gingham, tartan, stripes, a cutting mat's grid, or dots: threads of a few colours, in a repeating sett."""
    side = int(1.5 * max(size))
    base = colour(rng) if rng.random() < 0.5 else np.full(3, rng.uniform(190, 250))
    style = rng.choice(["gingham", "tartan", "grid", "dots"], p=[0.35, 0.4, 0.15, 0.1])
    repeat = log_uniform(rng, 0.25, 3)
    dyes = np.array([base, *(colour(rng) for _ in range(3))], np.float32)
    along = np.arange(side) / max(repeat * piece_px, 3) % 1
    if style == "tartan":
        bands = np.searchsorted(np.sort(rng.random(rng.integers(2, 8))), np.abs(2 * along - 1))
        threads = dyes[rng.integers(4, size=9)[bands]]
    else:
        threads = dyes[(along < (0.08 if style == "grid" else 0.5)).astype(int)]
    warp = cv2.repeat(threads[None], side, 1)
    cloth = warp if rng.random() < 0.15 else cv2.addWeighted(warp, 0.5, cv2.transpose(warp), 0.5, 0)
    if style == "dots":
        cloth = dyes[(np.add.outer((along - 0.5) ** 2, (along - 0.5) ** 2) < rng.uniform(0.02, 0.15)).astype(int)]
    shade = noise(rng, size, 1.3) * rng.uniform(0, 0.06) + noise(rng, size, piece_px * 2) * rng.uniform(0, 0.08)
    return _askew(rng, cloth, size) * in_colour(1 + shade)


def _askew(rng: Generator, surface: Array, size: Size, zoom: float = 1) -> Array:
    """A part of the surface, as often square to the frame as not."""
    angle = 90 * rng.integers(4) + rng.choice([0, rng.normal(0, 4), rng.uniform(0, 90)])
    linear = turning(angle) * zoom
    shift = np.array(size) / 2 - linear @ (np.array(surface.shape[1::-1]) * rng.uniform(0.45, 0.55, 2))
    return cv2.warpAffine(surface, np.column_stack([linear, shift]), size, borderMode=cv2.BORDER_REFLECT)
