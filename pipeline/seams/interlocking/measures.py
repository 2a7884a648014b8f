"""What is measured along a possible seam, and how the measures add up to log-odds."""

import cv2
import numpy as np

from models.arrays import Array
from pipeline.piece import SIDE_POINTS
from pipeline.seams.interlocking.alignment import PROBES, align, opposite
from pipeline.seams.interlocking.sides import Sides, unit
from pipeline.seams.settings import SEAMS

# Log-odds per unit of each measure; `python -m tests.benchmarks.seams --fit` prints them.
WEIGHTS = {
    "gap": -8.5,
    "roughness": -2.0,
    "corners": -5.5,
    "overlap": -0.6,
    "kink": -1.7,
    "colour": -8.7,
    "light contrast": 1.6,
    "chroma pattern": -2.7,
    "chroma contrast": 4.0,
    "chroma level": -0.3,
    "grain": 0.3,
    "shared edges": 0.2,
    "crossing lines": 4.5,
}


def measure(sides: Sides, first: Array, second: Array) -> Array:
    """(pairs, measures), in the order of WEIGHTS. They are logs, so that no one flaw can veto a seam."""
    fit = align(sides, first, second)
    ends = sides.points[first][:, [0, -1]] * fit.factor[:, None] + fit.shift[:, None]
    chords = unit(ends[:, 1:] - ends[:, :1])
    overhangs = ((ends - sides.points[second][:, [-1, 0]]) * chords.conj()).real
    # A cut usually runs straight on through the corner where four pieces meet.
    kinks = np.angle(-sides.departures[first] * unit(fit.factor)[:, None] / (sides.departures[second, ::-1] + 1e-9))
    measures = {
        "gap": _log(np.abs(fit.gaps).mean(axis=1), 0.002),
        "roughness": _log(np.abs(np.diff(fit.gaps)).mean(axis=1), 0.002),
        "corners": _log(np.abs(overhangs), 0.02).mean(axis=1),
        "overlap": _log(np.abs(fit.overlap), 0.005),
        "kink": _log(np.abs(kinks), 0.1).mean(axis=1),
    }
    mine = first[:, None] * SIDE_POINTS + PROBES
    theirs = second[:, None] * SIDE_POINTS + opposite(fit.across)
    measures |= _colour_measures(sides.colours.take(mine, axis=2), sides.colours.take(theirs, axis=2))
    return np.stack([measures[name] for name in WEIGHTS], axis=1, dtype=np.float32)


def _colour_measures(mine: Array, theirs: Array) -> dict[str, Array]:
    """Both are (inset, channel, pairs, probes). Much contrast makes a good match worth more."""
    # Shadow, glare or the card's wall may spoil the outer samples, so each probe takes the depths that agree best.
    steps = [np.abs(a - b) for a in mine for b in theirs]
    nearest = np.minimum.reduce([SEAMS.lightness_weight * step[0] + step[1] + step[2] for step in steps])
    light, *chroma = mine[1] + theirs[1]
    chroma_step = mine[1, 1:] - theirs[1, 1:]
    near_sum = mine[0] + theirs[0]
    near_step = mine[0] - theirs[0]
    return {
        "colour": _log(nearest, 3).mean(axis=1),
        "light contrast": _log(_spread(light), 4),
        "chroma pattern": _log(np.add(*map(_spread, chroma_step)), 1.3),
        "chroma contrast": _log(np.add(*map(_spread, chroma)), 2.6),
        "chroma level": _log(np.abs(np.mean(chroma_step, axis=2)).sum(axis=0), 2),
        "grain": _log((np.abs(mine[0] - mine[1]) + np.abs(theirs[0] - theirs[1])).mean(axis=(0, 2)), 1.5),
        "shared edges": _log(_variation(near_sum), 0.7) - _log(_variation(near_step), 0.7),
        "crossing lines": np.minimum(_edges(mine[0]), _edges(theirs[0])).mean(axis=1),
    }


def _log(values: Array, noise: float) -> Array:
    return np.log1p(values / noise)


def _spread(values: Array) -> Array:
    return np.abs(values - values.mean(axis=1, keepdims=True)).mean(axis=1)


def _variation(colours: Array) -> Array:
    return np.abs(np.diff(colours)).mean(axis=(0, 2))


def _edges(colours: Array) -> Array:
    """(pairs, probes - 1): where the print changes. It is spread a little, since a line may cross at a slant."""
    light, *chroma = np.abs(np.diff(colours))
    edges = _log(SEAMS.lightness_weight * light + sum(chroma), 2)
    return cv2.GaussianBlur(edges, (5, 1), 1, borderType=cv2.BORDER_REFLECT)
