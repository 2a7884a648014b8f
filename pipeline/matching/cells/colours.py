"""How well a piece's colours suit each cell, once the two cameras' colours are reconciled."""

import numpy as np

from models.arrays import Array
from pipeline.matching.settings import MATCHING

LEAST_SPREAD = np.array([3.5, 2.5, 2.5])  # Lab units
PRIOR_SPREAD = np.array([12.0, 9.0, 9.0])  # Lab units, until there are matches to measure


def reconcile(own: Array, matched: Array, chances: Array, photos: Array) -> tuple[Array, Array]:
    """The pieces' mean colours as the picture would show them, and the spread that remains in each channel.

    `matched` is the colour of each piece's best cell, and `chances` the chance that it is the right one.
    """
    centre = own.mean(axis=0)
    design = np.column_stack([own - centre, np.ones(len(own))])
    ridge = np.diag([MATCHING.same_camera_prior] * 3 + [0.3])
    weights = chances
    fitted = own
    spread = PRIOR_SPREAD
    for _ in range(3):
        weighted = design * weights[:, None]
        fitted = own + design @ np.linalg.solve(weighted.T @ design + ridge, weighted.T @ (matched - own))
        for photo in np.unique(photos):
            here = photos == photo
            fitted[here] += weights[here] @ (matched - fitted)[here] / (weights[here].sum() + MATCHING.same_light_prior)
        squares = (matched - fitted) ** 2
        spread = np.sqrt((weights @ squares + PRIOR_SPREAD**2) / (weights.sum() + 1) + LEAST_SPREAD**2)
        weights = chances * np.minimum(
            1, (MATCHING.colour_degrees + 3) / (MATCHING.colour_degrees + (squares / spread**2).sum(axis=1))
        )
    return fitted, spread


def colour_odds(own: Array, cells: list[Array], spread: Array) -> Array:
    """Log-likelihood for (templates, 3) colours against three (templates, cells) channels."""
    own = own.astype(np.float32)
    spread = spread.astype(np.float32)
    distance = sum(((cells[c] - own[:, c, None]) / spread[c]) ** 2 for c in range(3))
    return -(MATCHING.colour_degrees + 3) / 2 * np.log(1 + distance / MATCHING.colour_degrees)


def contrast_ratio(own: Array, cells: Array) -> Array:
    """The log of a cell's contrast over a piece's, from their variances."""
    return np.log((cells + MATCHING.plain_variance) / (own + MATCHING.plain_variance)) / 2


def contrast_odds(ratio: Array, usual: float) -> Array:
    """A plain piece belongs in a plain cell. `usual` is the ratio of true matches."""
    return -2 * np.log(1 + ((ratio - usual) / MATCHING.contrast_spread) ** 2)
