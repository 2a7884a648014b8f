"""All the islands of a free cut: each is grown, rid of its doubtful pieces, grown again and merged."""

import math
from collections.abc import Callable

import cv2
import numpy as np

from models.arrays import Array
from pipeline.assembly.free.confidence import are_embedded, chances
from pipeline.assembly.free.growth import Allowed, Growth
from pipeline.assembly.free.merging import merged
from pipeline.assembly.free.odds import Judge, are_same
from pipeline.assembly.free.settings import FREE
from pipeline.core.free_cut import Poses
from pipeline.geometry.stretches import MateFinder


class Builder:
    """The `odds` of the islands that it gives are chances."""

    def __init__(self, judge: Judge, held: Array, allowed: Allowed, report: Callable[[int], None]) -> None:
        self._judge = judge
        self._finder = MateFinder(judge.rims)
        self._held = held
        self._allowed = allowed
        self._report = report

    def islands(self, starts: dict[int, Poses], movable: Array) -> dict[int, Poses]:
        """Those of `starts` keep their numbers and origins. With no picture, new ones follow them, largest first."""
        islands = dict(starts)
        for number, start in starts.items():
            islands[number] = self._firm(start, self._free_for(number, islands, movable))
        if not self._judge.picture:
            self._add_islands(islands, movable)
        if not islands:
            return {}
        # Guesses come last, and only the largest island gets them: round a small one, they are mostly wrong.
        largest = max(islands, key=lambda number: len(islands[number].piece))
        loose = self._free_for(largest, islands, movable)
        if self._judge.picture or len(islands[largest].piece) > len(loose) / 2:
            growth = Growth(self._judge, self._finder, self._allowed, self._report)
            islands[largest] = growth.grown(islands[largest], loose, self._held, math.inf)
        new = sorted((islands.pop(number) for number in islands.keys() - starts), key=lambda island: -len(island.piece))
        islands |= dict(enumerate(map(self._squared, new), max(starts, default=-1) + 1))
        return {number: self._judged(island) for number, island in islands.items()}

    def _add_islands(self, islands: dict[int, Poses], movable: Array) -> None:
        colourful = np.argsort(-self._judge.rims.colours[movable].std(axis=1).sum(axis=1))
        failures = 0
        for seed in movable[colourful].tolist():
            number = max(islands, default=-1) + 1
            loose = self._free_for(number, islands, movable)
            if seed not in loose or failures >= FREE.seeds:
                continue
            island = self._firm(Poses.at_origin(seed), loose)
            if len(island.piece) < FREE.least_island:
                failures += 1
                continue
            islands[number] = island
            self._merge(islands, number, movable)

    def _merge(self, islands: dict[int, Poses], number: int, movable: Array) -> None:
        """The lower number stays."""
        for other in sorted(islands.keys() - {number}):
            staying, moving = sorted((number, other))
            if np.isin(islands[moving].piece, self._held).any():
                continue
            if both := merged(self._judge, self._finder, islands[staying], islands[moving], self._held):
                del islands[moving]
                islands[staying] = self._firm(both, self._free_for(staying, islands, movable))
                return self._merge(islands, staying, movable)
        return None

    def _firm(self, start: Poses, loose: Array) -> Poses:
        """Grown for as long as it gains sure pieces, and of those alone. A guess that failed is not made again."""
        failed = Poses.none()

        def allowed(poses: Poses) -> Array:
            return self._allowed(poses) & (
                (poses.odds > 2 * self._judge.by_chance) | ~are_same(poses, failed).any(axis=1)
            )

        growth = Growth(self._judge, self._finder, allowed, self._report)
        for kept_chance in (FREE.kept_chance,) if self._judge.picture else (FREE.first_kept_chance, FREE.kept_chance):
            for _ in range(FREE.passes):
                grown = self._judged(growth.grown(start, loose, self._held, FREE.patience))
                is_firm = (grown.odds >= kept_chance) & are_embedded(self._judge, grown)
                is_firm |= np.isin(grown.piece, self._held)
                failed = Poses.joined(failed, grown.take(~is_firm))
                has_gained = is_firm.sum() > len(start.piece)
                start = grown.take(is_firm)
                if not has_gained or np.isin(loose, start.piece).all():
                    break
        return start

    def _judged(self, island: Poses) -> Poses:
        return island._replace(odds=chances(self._judge, island, self._held)) if len(island.piece) else island

    def _free_for(self, number: int, islands: dict[int, Poses], movable: Array) -> Array:
        return np.setdiff1d(movable, Poses.joined(*(each for other, each in islands.items() if other != number)).piece)

    def _squared(self, island: Poses) -> Poses:
        """Turned so that the smallest box round it stands square, with that box's corner at the origin."""
        points = (island.at[:, None] + island.spin[:, None] * self._judge.rims.outlines[island.piece]).ravel()
        degrees = cv2.minAreaRect(np.column_stack([points.real, points.imag]))[2]
        turn = np.complex64(np.exp(-1j * np.radians(degrees)))
        corner = complex((points * turn).real.min(), (points * turn).imag.min())
        return island._replace(at=island.at * turn - corner, spin=island.spin * turn)
