"""What is measured along a possible seam, and how the measures add up to log-odds."""

import numpy as np

from models.arrays import Array
from pipeline.seams.alignment import PROBES, align, opposite
from pipeline.seams.sides import Sides, unit

# Log-odds per unit of each measure; `python -m tests.benchmarks.seams --fit` prints them.
WEIGHTS = {
    "gap": -4.0,
    "roughness": -1.0,
    "corners": -1.5,
    "scale": -0.5,
    "swell": -0.5,
    "kink": -0.7,
    "light pattern": -2.0,
    "light level": -0.7,
    "light contrast": 1.5,
    "chroma pattern": -2.0,
    "chroma level": -1.2,
    "chroma contrast": 1.5,
    "deep light": 0.0,
    "deep chroma": 0.0,
    "texture": -1.0,
    "constant": 14.0,
}


def measure(sides: Sides, first: Array, second: Array) -> Array:
    """(pairs, measures), in the order of WEIGHTS. Most are logs, so that no one flaw can veto a seam."""
    fit = align(sides, first, second)
    ends = sides.points[first][:, [0, -1]] * fit.factor[:, None] + fit.shift[:, None]
    # A cut usually runs straight on through the corner where four pieces meet.
    kinks = np.angle(-sides.departures[first] * unit(fit.factor)[:, None] / (sides.departures[second, ::-1] + 1e-9))
    mine, theirs = sides.colours[first[:, None], PROBES], sides.colours[second[:, None], opposite(fit.across)]
    step = mine - theirs
    level = step[:, :, 0].mean(axis=1)
    pattern, deep = (_strength(_centred(step[:, :, depth])) for depth in (0, 1))
    contrast = _strength(_centred(mine[:, :, 0] + theirs[:, :, 0]))
    grain = [_strength(colours[:, :, 0] - colours[:, :, 1]).sum(axis=1) for colours in (mine, theirs)]
    measures = {
        "gap": _log(np.abs(fit.gaps).mean(axis=1), 0.002),
        "roughness": _log(np.abs(np.diff(fit.gaps, axis=1)).mean(axis=1), 0.002),
        "corners": _log(np.abs(ends - sides.points[second][:, [-1, 0]]), 0.02).mean(axis=1),
        "scale": _log(np.abs(np.log(np.abs(fit.factor) + 1e-9)), 0.015),
        "swell": _log(np.abs(fit.swell), 0.005),
        "kink": _log(np.abs(kinks), 0.1).mean(axis=1),
        "light pattern": _log(pattern[:, 0], 2),
        "light level": _log(np.abs(level[:, 0]), 4),
        "light contrast": _log(contrast[:, 0], 4),
        "chroma pattern": _log(pattern[:, 1], 1),
        "chroma level": _log(np.linalg.norm(level[:, 1:], axis=1), 1.5),
        "chroma contrast": _log(contrast[:, 1], 2),
        "deep light": _log(deep[:, 0], 2),
        "deep chroma": _log(deep[:, 1], 1),
        "texture": np.abs(_log(grain[0], 2) - _log(grain[1], 2)),
        "constant": np.ones(len(first)),
    }
    return np.stack([measures[name] for name in WEIGHTS], axis=1, dtype=np.float32)


def _log(values: Array, noise: float) -> Array:
    return np.log1p(values / noise)


def _centred(colours: Array) -> Array:
    return colours - colours.mean(axis=1, keepdims=True)


def _strength(colours: Array) -> Array:
    """(pairs, 2): the mean size of the lightness and of the chroma along a seam."""
    chroma = np.sqrt(colours[..., 1] ** 2 + colours[..., 2] ** 2)
    return np.stack([np.abs(colours[..., 0]).mean(axis=1), chroma.mean(axis=1)], axis=1)
