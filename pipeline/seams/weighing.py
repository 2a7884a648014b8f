"""Fit the measures' weights to one puzzle: a white one goes by shape, and one with repeated cuts by colour."""

import numpy as np
from scipy.special import expit

from models.arrays import Array

STEPS = 12


def fit_weights(measures: Array, are_mates: Array, start: Array, stiffness: float, offset: Array | float) -> Array:
    """Logistic regression, with `offset` added to every logit and the weights drawn towards `start`."""
    weights, pull = start.copy(), stiffness * np.diag(np.r_[np.ones(len(start) - 1), 0.02])  # the constant is free
    for _ in range(STEPS):
        chances = expit(measures @ weights + offset)
        slope = measures.T @ (are_mates - chances) - pull @ (weights - start)
        step = np.linalg.solve((measures.T * (chances * (1 - chances))) @ measures + pull, slope)
        weights += step / max(1, np.abs(measures @ step).mean() / 2)
    return weights
