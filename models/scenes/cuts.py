"""The die that cuts a picture into pieces."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from models.arrays import Array, Points

CONTROL_POINTS = 13


@dataclass(frozen=True)
class CutStyle:
    """Lengths are shares of a cell's shorter side."""

    height: float = 0.27  # of a tab; 0 cuts plain tiles
    head: float = 0.15  # half its width
    neck: float = 0.6  # share of the head's width
    hollow: float = 0.05  # how far a side sinks before its tab rises
    point: float = 0.03  # how pointed the head is
    wander: float = 0.025  # of the corners, from the lattice
    variety: float = 0.5  # how much one side differs from the next
    alternate: float = 0.6  # chance that a side follows the classic pattern of two tabs and two blanks
    tabless: float = 0  # chance that a side is only a wave

    @staticmethod
    def random(rng: Generator) -> "CutStyle":
        height = rng.uniform(0.17, 0.37)
        return CutStyle(
            height=height,
            head=height * rng.uniform(0.4, 0.68),
            neck=rng.uniform(0.4, 0.92),
            hollow=height * rng.choice([rng.uniform(-0.08, 0.1), rng.uniform(0, 0.3), rng.uniform(0.2, 0.55)]),
            point=rng.choice([0.03, rng.uniform(-0.05, 0.25)]),
            wander=rng.choice([0.005, 0.025, 0.05, 0.085]),
            variety=rng.uniform(0.2, 1.3),
            alternate=rng.choice([0, 0.6, 0.9]),
            tabless=rng.choice([0, 0, 0, 0, 0.15]),
        )


@dataclass(frozen=True)
class Cut:
    """In board units: a cell is `aspect` wide and 1 high."""

    across: Array  # (rows + 1, cols, points, 2): the lines that run left to right
    down: Array  # (rows, cols + 1, points, 2): those that run top to bottom

    def outline(self, row: int, col: int) -> Points:
        """Clockwise from the top-left corner, with as many points on each side."""
        top = self.across[row, col]
        right = self.down[row, col + 1]
        bottom = self.across[row + 1, col, ::-1]
        left = self.down[row, col, ::-1]
        return np.concatenate([top[:-1], right[:-1], bottom[:-1], left[:-1]])

    def corners(self, row: int, col: int) -> Points:
        outline = self.outline(row, col)
        return outline[:: len(outline) // 4]


def cut_puzzle(rng: Generator, rows: int, cols: int, aspect: float = 1, style: CutStyle | None = None) -> Cut:
    style = style or CutStyle()
    unit = min(aspect, 1)
    shift = np.clip(rng.standard_normal((2, rows + 1, cols + 1)), -1.8, 1.8) * style.wander * unit
    shift[0, :, [0, -1]] = shift[1, [0, -1]] = 0
    lattice = np.arange(cols + 1) * aspect + shift[0] + 1j * (np.arange(rows + 1)[:, None] + shift[1])
    across = _lines(rng, lattice, style, unit)
    down = _lines(rng, lattice.T, style, unit).transpose(1, 0, 2)
    return Cut(np.stack([across.real, across.imag], -1), np.stack([down.real, down.imag], -1))


def bent(rng: Generator, cut: Cut, roundness: float, waviness: float) -> Cut:
    """The cut with its frame drawn in towards an ellipse (wholly at a `roundness` of 1), and its lines made to wave."""
    half = cut.across[-1, -1, -1] / 2
    pitch = rng.uniform(1, 2.4, 2)
    phase = rng.uniform(0, 7, 2)

    def moved(points: Array) -> Array:
        unit = points / half - 1
        inside = np.clip(3 * (1 - np.abs(unit)), 0, 1)
        unit = unit * (1 - roundness + roundness * np.sqrt(1 - unit[..., ::-1] ** 2 / 2))
        return (unit + 1) * half + waviness * inside * np.sin(points[..., ::-1] * pitch + phase)

    return Cut(moved(cut.across), moved(cut.down))


def _lines(rng: Generator, lattice: Array, style: CutStyle, unit: float) -> Array:
    """The cuts along each row of a lattice of complex points; the first and last row are the frame."""
    lines = tabbed_lines(rng, lattice, style, unit)
    along = _SMOOTHING @ np.linspace(0, 1, CONTROL_POINTS)
    lines[[0, -1]] = lattice[[0, -1], :-1, None] + np.diff(lattice[[0, -1]], axis=1)[..., None] * along
    return lines


def tabbed_lines(rng: Generator, lattice: Array, style: CutStyle, unit: float) -> Array:
    """(rows, cols - 1, points): a side with a tab from each complex point of `lattice` to the next in its row."""
    start = lattice[:, :-1]
    chord = np.diff(lattice, axis=1)
    shape = chord.shape
    length = np.abs(chord)

    def varied(spread: float) -> Array:
        return rng.uniform(-spread, spread, shape) * style.variety

    scale = unit * (1 + varied(0.1))
    height = style.height * scale * (rng.random(shape) >= style.tabless)
    head = max(style.head, 0.05) * scale * (1 + varied(0.1))
    neck = head * style.neck
    base = -style.hollow * scale * (1 + varied(0.4))
    middle = length * (0.5 + varied(0.09))
    lean = varied(0.2)
    halves = []
    for sign in (-1, 1):
        foot = base + varied(0.03) * unit
        reach = length * (sign > 0) - middle
        shoulder = foot * rng.uniform(0.2, 0.9, shape) + varied(0.035) * unit
        knob = [(neck * 0.75, 0.14), (head * 1.08, 0.5), (head * 1.0, 0.86), (0, 1.04 + style.point)]
        half = [middle + reach + 0j, middle + reach * 0.66 + 1j * shoulder]
        half.append(middle + sign * np.minimum(neck * 1.25, 0.55 * abs(reach)) + 1j * (foot - 0.06 * height))
        half += [middle + sign * x + lean * y * height + 1j * (base + y * height) for x, y in knob]
        halves.append(half)
    control = np.stack(halves[0] + halves[1][-2::-1], axis=-1)
    straight = length[..., None] * np.linspace(0, 1, CONTROL_POINTS)
    wave = straight + 1j * unit * rng.uniform(0.05, 0.14, shape)[..., None] * np.sin(
        np.pi * rng.integers(1, 3, shape)[..., None] * np.linspace(0, 1, CONTROL_POINTS)
    )
    control = np.where(height[..., None] > 0, control, wave if style.height else straight)
    classic = (np.add.outer(np.arange(shape[0]), np.arange(shape[1])) % 2).astype(bool)
    flipped = np.where(rng.random(shape) < style.alternate, classic, rng.random(shape) < 0.5)
    control = np.where(flipped[..., None], control.conj(), control)
    return start[..., None] + (control @ _SMOOTHING.T) * (chord / length)[..., None]


def _chaikin(points: Array, rounds: int) -> Array:
    for _ in range(rounds):
        cut = np.stack([0.75 * points[:-1] + 0.25 * points[1:], 0.25 * points[:-1] + 0.75 * points[1:]], axis=1)
        points = np.vstack([points[:1], cut.reshape(-1, points.shape[1])[1:-1], points[-1:]])
    return points


_SMOOTHING = _chaikin(np.eye(CONTROL_POINTS), 3)  # control points -> curve
