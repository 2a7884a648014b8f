"""Which of the picture's frames holds the puzzle, at what scale, and whether it is mirrored."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from models.arrays import Points
from pipeline.matching.frame import Frame
from pipeline.matching.grid.search import Locations
from pipeline.matching.settings import MATCHING

Locate = Callable[[Frame], Locations]


class Quad(NamedTuple):
    """Four corners that may frame the puzzle."""

    corners: Points  # as shares of the picture's width and height
    aspect: float  # the true width over the height

    def frame(self, cells: float) -> Frame:
        return Frame(self.corners, ((cells * self.aspect) ** 0.5, (cells / self.aspect) ** 0.5))


def best_frame(locate: Locate, quads: list[Quad], count: int | None, seen: int) -> Locations:
    """`locate` seeks a few pieces. `count` is the person's, and `seen` counts the pieces on the table."""
    if seen < MATCHING.fewest_to_object:  # some guess would suit so few by luck, so they overrule nothing
        if count:
            return _best_of(locate, iter(quad.frame(count) for quad in quads))
        return _rescaled(
            locate, _best_of(locate, (each for each in _guesses(quads, None, seen) if not each.is_mirrored))
        )
    best = None
    if (
        count and count > MATCHING.count_step * seen and seen >= MATCHING.fewest_for_whole
    ):  # a count far too high is slow to rule out
        best = locate(quads[0].frame(seen))
    if best is None or not _is_convincing(best):
        best = _best_of(locate, _guesses(quads, count, seen))
    # A picture that is nearly symmetrical convinces either way round.
    if best.frame.is_mirrored or not (_is_convincing(best) and np.median(best.fits) > MATCHING.unmirrored_strength):
        other = locate(best.frame.mirrored())
        plain, mirrored = (other, best) if best.frame.is_mirrored else (best, other)
        best = mirrored if _score(mirrored) > MATCHING.better_guess_ratio * _score(plain) else plain
    return _rescaled(locate, best)


def _best_of(locate: Locate, guesses: Iterator[Frame]) -> Locations:
    best = locate(next(guesses))
    for guess in guesses:
        if _is_convincing(best):
            break
        # Guesses come likeliest first, and a wrong one can fit a little better by luck.
        if _score(rival := locate(guess)) > MATCHING.better_guess_ratio * _score(best):
            best = rival
    return best


def _rescaled(locate: Locate, best: Locations) -> Locations:
    """Pieces match at a scale that is a quarter out, by stretching; and how they stretch says which way to go."""
    for _ in range(MATCHING.rescales):
        stretch = best.stretch
        if np.abs(np.log(stretch)).max() < MATCHING.scale_tolerance:
            break
        width, height = best.frame.size / stretch**1.3
        closer = locate(Frame(best.frame.corners, (width, height)))
        if _score(closer) <= _score(best):
            break
        best = closer
    return best


def _score(locations: Locations) -> float:
    return float(locations.fits.mean() + locations.margins.mean())


def _is_convincing(locations: Locations) -> bool:
    return bool(locations.quality > MATCHING.convincing_quality and locations.found.mean() > 0.6)


def _guesses(quads: list[Quad], count: int | None, seen: int) -> Iterator[Frame]:
    """The frame may hold more or less than the puzzle; and with no count, most pieces may be missing."""
    least = max(seen, 4)
    yield from (quad.frame(count or least) for quad in quads)
    yield from (quad.frame(count or least).mirrored() for quad in quads[:2])
    if count:
        yield from (quad.frame(count * MATCHING.count_step**step) for step in (1, -1, 2) for quad in quads[:2])
        yield from (quads[0].frame(count * MATCHING.count_step**step) for step in (-2, -3))
        return
    steps = -1, *range(1, int(np.log(max(MATCHING.most_cells_tried / least, 2)) / np.log(MATCHING.count_step)) + 1)
    for quad in quads[:3]:
        yield from (quad.frame(least * MATCHING.count_step**step) for step in steps)
    yield from (quads[0].frame(least * MATCHING.count_step**step).mirrored() for step in steps)
