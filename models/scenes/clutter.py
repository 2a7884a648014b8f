"""Things on a table that are not loose pieces: tools, coins, crumbs, writing, markers, paper, hands and the box."""

import string
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from models.arrays import Array, Pixels, Points
from models.card import Card
from models.scenes.artwork import excerpt
from models.scenes.cards import Finish
from models.scenes.chance import colour, direction, filled, in_colour, log_uniform, noise, turning
from models.scenes.table import Table

SURFACE = 96  # pixels along the square that is stretched over a thing
PIECE_LIKE = ("lump", "spiky", "shard")  # flat or with a print, these would be pieces of a wavy cut
SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])


def lay_thing(table: Table, pictures: Sequence[Pixels]) -> None:
    rng = table.rng
    outline, surface = _random_thing(rng, pictures)
    zoom = len(surface) / (2 * np.abs(outline).max())
    turn = turning(rng.uniform(0, 360) if rng.random() < 0.7 else rng.normal(0, 3))
    linear = table.slant @ turn * table.piece_px / zoom
    place = table.free_place(outline * zoom @ linear.T)
    if place is not None:
        if (reach := np.abs(outline).max() * table.piece_px) > table.size.max() / 3:  # leave room for pieces
            place = table.size / 2 + direction(rng) * (reach + table.size.max() * rng.uniform(-0.2, 0.3))
        middle = np.full(2, len(surface) / 2)
        pose = np.column_stack([linear, place - linear @ middle])
        table.lay([outline * zoom + middle], surface, pose, Finish.random(rng), Card.NONE)
        table.decoys.append(outline * zoom @ linear.T + place)


def lay_finger(table: Table, outline: Points) -> None:
    """A finger that holds the piece with this outline by its edge."""
    rng = table.rng
    middle = outline.mean(axis=0)
    edge = outline[rng.integers(len(outline))]
    width = table.piece_px * rng.uniform(0.3, 0.75)
    linear = turning(np.degrees(np.arctan2(*(edge - middle)[::-1])) + rng.normal(0, 20)) * width / SURFACE
    half_circle = np.linspace(np.pi / 2, 3 * np.pi / 2, 16)
    tip = np.column_stack([1 + np.cos(half_circle), 1 + np.sin(half_circle)]) * SURFACE / 2
    finger = np.vstack([tip, (7 * SURFACE, -SURFACE / 8), (7 * SURFACE, SURFACE * 9 / 8)])
    roundness = np.sin(np.linspace(0.3, np.pi - 0.3, SURFACE, dtype=np.float32))[:, None] ** 0.4
    skin = in_colour(roundness + 0.03 * noise(rng, (7 * SURFACE, SURFACE), 9)) * _skin(rng)
    cv2.ellipse(skin, (SURFACE // 2, SURFACE // 2), (36, 28), 0, 0, 360, (skin.max(axis=(0, 1)) + 15).tolist(), -1)
    pose = np.column_stack([linear, edge - linear @ (rng.uniform(0, 0.35) * SURFACE, SURFACE / 2)])
    finish = Finish(shadow_softness=0.06, wall=(0, 0), relief=0)
    table.lay([finger], np.clip(skin, 0, 255).astype(np.uint8), pose, finish, Card.NONE, on_top=True)


def _skin(rng: Generator) -> Array:
    return np.array([1, rng.uniform(0.68, 0.82), rng.uniform(0.55, 0.7)], np.float32) * rng.uniform(90, 245)


def _random_thing(rng: Generator, pictures: Sequence[Pixels]) -> tuple[Points, Pixels]:
    """An outline about the origin, in piece sides, and a surface to stretch over it."""
    match rng.choice(["odd", "marker", "paper", "lid", "hand"], p=[0.68, 0.09, 0.07, 0.08, 0.08]):
        case "marker":
            return SQUARE * log_uniform(rng, 0.25, 1.1), _marker(rng)
        case "paper":
            sheet = filled((2 * SURFACE,) * 2, colour(rng) * 0.3 + 175)
            for _ in range(rng.integers(5)):
                scribble(rng, sheet, SURFACE / 3)
            return SQUARE * log_uniform(rng, 1.2, 5) * [1, rng.uniform(0.5, 1)], sheet.astype(np.uint8)
        case "lid":
            lid = excerpt(rng, pictures, (2 * SURFACE,) * 2).astype(np.float32)
            cv2.rectangle(lid, (0, 0), lid.shape[:2], colour(rng).tolist(), int(rng.integers(1, SURFACE // 2)))
            scribble(rng, lid, SURFACE / 2)
            return SQUARE * log_uniform(rng, 1.9, 8) * [1, rng.uniform(0.6, 1)], lid.astype(np.uint8)
        case "hand":
            return _hand(rng)
    return _oddment(rng, pictures)


def _marker(rng: Generator) -> Pixels:
    """A black and white code, as a robot's camera or a label has."""
    bits = np.pad(rng.integers(2, size=(rng.choice([4, 5, 6, 7, 21]),) * 2), 1)
    bits = np.pad(bits, rng.integers(2), constant_values=1) * rng.uniform(150, 220) + rng.uniform(5, 35)
    return in_colour(cv2.resize(bits, (SURFACE, SURFACE), interpolation=cv2.INTER_NEAREST)).astype(np.uint8)


def _hand(rng: Generator) -> tuple[Points, Pixels]:
    mask = np.zeros((2 * SURFACE,) * 2, np.uint8)
    palm = np.array([96, 110])
    cv2.ellipse(mask, palm.tolist(), (30, 36), 0, 0, 360, 1, -1)
    cv2.line(mask, palm.tolist(), (96, 190), 1, 42)
    spread = rng.uniform(0.05, 0.3)
    for finger in (-3.3, -1.5, -0.5, 0.5, 1.5):
        root = palm + np.array([max(finger, -1.6) * 15, -20 if finger > -2 else 15])
        angle = finger * spread
        tip = root + rng.uniform(30, 72) * np.array([np.sin(angle), -np.cos(angle)])
        cv2.line(mask, root.astype(int).tolist(), tip.astype(int).tolist(), 1, 13)
    outline = max(cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0], key=len)[:, 0] - SURFACE
    outline = outline * SURFACE / np.abs(outline).max()
    shade = 0.5 + 0.5 * cv2.GaussianBlur(mask.astype(np.float32), (0, 0), 4) + noise(rng, mask.shape, 12) * 0.04
    skin = np.clip(in_colour(shade) * _skin(rng), 0, 255).astype(np.uint8)
    return outline * log_uniform(rng, 1.5, 6) / SURFACE, skin


def _oddment(rng: Generator, pictures: Sequence[Pixels]) -> tuple[Points, Pixels]:
    kind = rng.choice(
        ["rod", "disc", "lump", "bent", "slab", "spiky", "shard"], p=[0.14, 0.1, 0.2, 0.1, 0.08, 0.08, 0.3]
    )
    angles = np.linspace(0, 2 * np.pi, 64, endpoint=False)
    if kind == "slab":
        # Seen by itself, a slab shaped like a piece is a tile, so these are far larger or far longer.
        half = rng.uniform(1.9, 4, 2) if rng.random() < 0.6 else rng.uniform([0.15, 0.8], [0.3, 1.3])
        outline = half * SQUARE
    elif kind == "shard":  # a stone, a crumpled wrapper or a scrap of plastic, of a piece's size
        corners = np.sort(rng.choice(angles, rng.integers(7, 22), replace=False))
        reach = rng.uniform(0.5, 1.1) * np.clip(rng.normal(1, rng.uniform(0.08, 0.25), len(corners)), 0.4, 1.5)
        outline = np.stack([np.cos(corners) * reach, np.sin(corners) * reach * rng.uniform(0.5, 1)], axis=1)
    elif kind in ("rod", "bent"):
        length = log_uniform(rng, 0.25, 2.5)
        width = log_uniform(rng, 0.02, 0.2)
        end, thick = (width * rng.uniform(1, 2.5), width) if kind == "rod" else (rng.uniform(0.3, 1), width * 2)
        stem = [(-length, -width), (length, -width), (length, end), (length - thick, end), (length - thick, width)]
        outline = np.array([*stem, (-length, width)])
    else:
        ripples = {"disc": [], "lump": [1, 2, 3, 4, 7, 11], "spiky": [int(rng.integers(5, 14))]}[str(kind)]
        radius = 1 + sum(rng.uniform(0, 0.4) / k**0.5 * np.sin(k * angles + rng.uniform(0, 7)) for k in ripples)
        outline = np.stack([np.cos(angles) * radius, np.sin(angles) * radius * rng.uniform(0.55, 1)], axis=1)
        outline *= log_uniform(rng, 0.12, 1.4) * (1 + (rng.random() < 0.4) * rng.normal(0, 0.07, (len(angles), 1)))
    if kind not in PIECE_LIKE and rng.random() < 0.4:
        return outline, excerpt(rng, pictures, (SURFACE, SURFACE))
    grain = noise(rng, (SURFACE, SURFACE), log_uniform(rng, 1, 40)) * rng.uniform(0, 45)
    surface = filled((SURFACE, SURFACE), colour(rng)) + in_colour(grain)
    if kind in PIECE_LIKE:
        surface = _domed(rng, surface, outline)
    return outline, np.clip(surface, 0, 255).astype(np.uint8)


def _domed(rng: Generator, surface: Array, outline: Points) -> Array:
    """Lit from one side as a body is, which alone tells a pebble from a plain piece of a wavy cut."""
    polygon = (outline / np.abs(outline).max() + 1) * SURFACE / 2
    inside = cv2.fillPoly(np.zeros((SURFACE, SURFACE), np.uint8), [polygon.astype(np.int32)], 1)
    depth = cv2.GaussianBlur(cv2.distanceTransform(np.pad(inside, 1), cv2.DIST_L2, 3)[1:-1, 1:-1], (0, 0), 2)
    creases = np.abs(noise(rng, (SURFACE, SURFACE), rng.uniform(8, 25))) * rng.uniform(0, 5)
    down, across = np.gradient(np.sqrt(depth * depth.max()) + creases)
    light_x, light_y = direction(rng) * rng.uniform(0.35, 0.8)
    lit = (1 + light_x * across + light_y * down) / np.sqrt(1 + across**2 + down**2)
    return surface * in_colour(np.clip(0.25 + 0.85 * lit, 0.1, 1.4).astype(np.float32))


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
