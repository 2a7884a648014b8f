"""Which known piece each new sighting shows, though all of them may have been moved and turned since."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import linear_sum_assignment

from models.arrays import Array
from pipeline.identity.likeness import UNLIKE, Looks, Pairs, likely_pairs, likeness
from pipeline.puzzle import SecondShot

OTHER_SHAPE = 0.015  # the distance in sides to the most alike of other outlines, where no two are cut the same
TRACING = 0.002  # sides: the least error in that
SHAPE_ODDS, SHAPE_RANGE = 7.0, (-4, 7)  # log-odds for each e-fold nearer than that
CHANCE_PRINT, PRINT_ODDS, PRINT_RANGE = 0.6, 8.0, (-4, 14)  # a strength, and log-odds for each unit beyond it
TEXTURES = (1.0, 4.0)  # from a piece whose print says nothing, to one whose print must be found again
COLOUR_SPREAD = 25.0  # Lab units, from one day's light to another's
PRIOR = -1.5  # log-odds of a pair among the few that look most alike


def recognise(new: Looks, known: Looks, report: Callable[[], None]) -> dict[int, SecondShot]:
    """By the new sighting's id. No known piece is given twice."""
    found: dict[int, SecondShot] = {}
    allowed, prior, level = np.ones((len(new.pieces), len(known.pieces)), bool), PRIOR, None
    for _ in range(2):
        if not allowed.any():
            break
        pairs = likely_pairs(new, known, allowed, report)
        odds, level = _odds(new, known, pairs, level, report)
        for own, other, turn in _best_matching(pairs, odds + prior, allowed.shape):
            found[new.pieces[own].id] = SecondShot(known.pieces[other].id, -turn % 4)
            allowed[own], allowed[:, other] = False, False
        # Where nearly all were known, the last few are known by elimination, however badly they show.
        prior = np.log((len(found) + 1) / (allowed.sum() + 1)).clip(PRIOR, 4)
    return found


def _odds(
    new: Looks, known: Looks, pairs: Pairs, level: float | None, report: Callable[[], None]
) -> tuple[Array, float]:
    """With the distance at which an outline says nothing: it is less where a die cuts many pieces alike."""
    alike = likeness(new, known, pairs, report)
    if level is None:
        rows, measured = pairs.new[alike.distance < UNLIKE], alike.distance[alike.distance < UNLIKE]
        rivals = [np.sort(own)[1] for row in set(rows) if len(own := measured[rows == row]) > 1]
        level = min(OTHER_SHAPE, 0.8 * float(np.median(rivals))) if rivals else OTHER_SHAPE
    shape = (SHAPE_ODDS * np.log((level + TRACING) / (alike.distance + TRACING))).clip(*SHAPE_RANGE)
    texture = np.maximum(new.patches.texture[pairs.new], known.patches.texture[pairs.known])
    printed = (PRINT_ODDS * (alike.strength - CHANCE_PRINT)).clip(*PRINT_RANGE)
    printed = np.where(printed > 0, printed, printed * np.interp(texture, TEXTURES, (0, 1)))
    change = new.patches.colours[pairs.new] - known.patches.colours[pairs.known]
    colour = np.square(change).sum(axis=1) / COLOUR_SPREAD**2
    return shape + printed - np.log1p(colour), level


def _best_matching(pairs: Pairs, odds: Array, shape: tuple[int, ...]) -> list[tuple[int, int, int]]:
    table, turns, rising = np.zeros(shape, np.float32), np.zeros(shape, np.int8), np.argsort(odds)
    at = pairs.new[rising], pairs.known[rising]  # so that the best turn of a pair is written last
    table[at], turns[at] = odds[rising].clip(0), pairs.turn[rising]
    rows, cols = linear_sum_assignment(table, maximize=True)
    return [(row, col, int(turns[row, col])) for row, col in zip(rows, cols, strict=True) if table[row, col] > 0]
