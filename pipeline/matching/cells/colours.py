"""How well a piece's colours suit each cell, once the two cameras' colours are reconciled."""

import numpy as np

from models.arrays import Array

IDENTITY_PRIOR = 250.0  # squared Lab units of evidence that the cameras agree
PHOTO_PRIOR = 3.0  # pieces' worth of evidence that one photo is lit like the rest
LEAST_SPREAD = np.array([3.5, 2.5, 2.5])  # Lab units
PRIOR_SPREAD = np.array([12.0, 9.0, 9.0])  # Lab units, until there are matches to measure
STUDENT_DEGREES = 3  # degrees of freedom: glare and logos make large differences common
VARIANCE_FLOOR = 6  # squared Lab units, below which a patch is simply plain
CONTRAST_SPREAD = 0.5  # of the log of the ratio of two contrasts


def reconcile(own: Array, matched: Array, chances: Array, photos: Array) -> tuple[Array, Array]:
    """The pieces' mean colours as the picture would show them, and the spread that remains in each channel.

    `matched` is the colour of each piece's best cell, and `chances` the chance that it is the right one.
    """
    centre = own.mean(axis=0)
    design = np.column_stack([own - centre, np.ones(len(own))])
    ridge = np.diag([IDENTITY_PRIOR] * 3 + [0.3])
    weights, fitted, spread = chances, own, PRIOR_SPREAD
    for _ in range(3):
        weighted = design * weights[:, None]
        fitted = own + design @ np.linalg.solve(weighted.T @ design + ridge, weighted.T @ (matched - own))
        for photo in np.unique(photos):
            here = photos == photo
            fitted[here] += weights[here] @ (matched - fitted)[here] / (weights[here].sum() + PHOTO_PRIOR)
        squares = (matched - fitted) ** 2
        spread = np.sqrt((weights @ squares + PRIOR_SPREAD**2) / (weights.sum() + 1) + LEAST_SPREAD**2)
        weights = chances * np.minimum(1, (STUDENT_DEGREES + 3) / (STUDENT_DEGREES + (squares / spread**2).sum(axis=1)))
    return fitted, spread


def colour_odds(own: Array, cells: list[Array], spread: Array) -> Array:
    """Log-likelihood for (templates, 3) colours against three (templates, cells) channels."""
    own, spread = own.astype(np.float32), spread.astype(np.float32)
    distance = sum(((cells[c] - own[:, c, None]) / spread[c]) ** 2 for c in range(3))
    return -(STUDENT_DEGREES + 3) / 2 * np.log(1 + distance / STUDENT_DEGREES)


def contrast_ratio(own: Array, cells: Array) -> Array:
    """The log of a cell's contrast over a piece's, from their variances."""
    return np.log((cells + VARIANCE_FLOOR) / (own + VARIANCE_FLOOR)) / 2


def contrast_odds(ratio: Array, usual: float) -> Array:
    """A plain piece belongs in a plain cell. `usual` is the ratio of true matches."""
    return -2 * np.log(1 + ((ratio - usual) / CONTRAST_SPREAD) ** 2)
