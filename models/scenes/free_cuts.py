"""Pieces of cuts that follow no grid, or whose sides have teeth or waves in place of one tab."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from models.arrays import Array, Points
from models.scenes.chance import log_uniform
from models.scenes.cutouts import NO_CORNERS
from models.scenes.cuts import CutStyle, tabbed_lines

SIDE_POINTS = 48
ALONG = np.linspace(0, 1, SIDE_POINTS)
SIDES = (["tab"], ["wave"], ["tab", "tabs", "teeth", "wave"], ["teeth", "tabs"])
SIDES_SHARES = (0.38, 0.42, 0.13, 0.07)


@dataclass(frozen=True)
class FreeCut:
    """What the pieces of one puzzle have in common."""

    corners: tuple[int, ...]  # how many a piece may have
    sides: list[str]  # the kinds of side that it may have
    tabs: CutStyle
    tab_size: float  # per that of a grid cut
    waviness: float  # in piece sides
    disorder: float  # 0 for regular polygons
    stretch: float  # the most that a piece is longer than wide

    @staticmethod
    def random(rng: Generator) -> "FreeCut":
        sides = SIDES[rng.choice(len(SIDES), p=SIDES_SHARES)]
        is_four_sided = rng.random() < (0.7 if len(sides) > 1 else 0.25)
        return FreeCut(
            corners=(4,) if is_four_sided else [(6,), (3, 4, 5, 5, 6, 6, 7, 8)][int(rng.random() < 0.8)],
            sides=sides,
            tabs=CutStyle.random(rng),
            tab_size=log_uniform(rng, 0.3, 1),
            waviness=log_uniform(rng, 0.02, 0.13),
            disorder=rng.uniform(0, 0.1 if is_four_sided else 0.35),
            stretch=rng.choice([1.15, 1.6, 3], p=[0.45, 0.4, 0.15]),
        )

    def piece(self, rng: Generator) -> tuple[Points, Points]:
        """An outline about the origin whose body has an area near 1, and its corners if it has four."""
        corners = self._polygon(rng)
        chords = np.roll(corners, -1) - corners
        sides = [start + chord * self._side(rng, abs(chord))[:-1] for start, chord in zip(corners, chords, strict=True)]
        return _as_points(np.concatenate(sides)), _as_points(corners) if len(corners) == 4 else NO_CORNERS

    def _polygon(self, rng: Generator) -> Array:
        count = rng.choice(self.corners)
        turns = (np.arange(count) + 0.5 + rng.uniform(-1.3, 1.3, count) * self.disorder) / count
        ring = np.exp(2j * np.pi * turns) * (1 + rng.uniform(-0.5, 0.5, count) * self.disorder)
        ring = ring.real * log_uniform(rng, 1, self.stretch) + 1j * ring.imag
        area = (ring.conj() * np.roll(ring, -1)).imag.sum() / 2
        return ring / area**0.5 * np.exp(rng.uniform(-1.6, 1.1) * self.disorder)

    def _side(self, rng: Generator, length: float) -> Array:
        """From 0 to 1, in units of its own length."""
        kind = rng.choice(self.sides)
        if rng.random() < 0.1 or length < 0.25:  # on the frame, or too short for a tab
            return ALONG + 0j
        if kind == "wave":
            ripples = np.arange(1, 2 + int(rng.uniform(3, 8) * length))
            heights = rng.normal(0, self.waviness / length, len(ripples)) * min(1, length) / len(ripples) ** 0.5
            return ALONG + 1j * heights @ np.sin(np.pi * np.outer(ripples, ALONG))
        if kind == "teeth":
            count = int(rng.integers(2, 6))
            heights = np.resize([0, rng.choice([-1, 1]) * rng.uniform(0.1, 0.33)], 2 * count + 1)
            return np.linspace(0, 1, 2 * count + 1) + 1j * heights / max(length, 1)
        count = int(rng.integers(2, 4)) if kind == "tabs" else int(1 + (length > 1.1 and rng.random() < 0.5))
        unit = min(self.tab_size / length, 1.1 / count)
        return tabbed_lines(rng, np.linspace(0, 1, count + 1)[None] + 0j, self.tabs, unit).ravel()


def _as_points(numbers: Array) -> Points:
    return np.column_stack([numbers.real, numbers.imag])
