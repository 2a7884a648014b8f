"""Fitting the perspective under which cells lie in a photo."""

import numpy as np

from models.arrays import Array, Points
from pipeline.core.lattice import warped

SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)
SCATTER = 0.1  # cells: of a piece's centre about its cell's
STRETCH_SPREAD = 0.06  # of the change in scale and shear
LEAN_SPREAD = 0.008  # of the change in scale for each cell further


def refitted(to_photo: Array, cells: Points, seen: Points) -> Array:
    """`to_photo`, changed no more than it takes to bring points in cells to where they are seen in the photo.

    So two points, or a single row of them, are enough. Points that lie far out count less.
    """
    middle = cells.mean(axis=0)
    x, y = (cells - middle).T
    u, v = (warped(np.linalg.inv(to_photo), seen) - middle).T
    zero = np.zeros_like(x)
    one = np.ones_like(x)
    design = np.hstack([[x, y, one, zero, zero, zero, -u * x, -u * y], [zero, zero, zero, x, y, one, -v * x, -v * y]]).T
    misses = np.concatenate([u - x, v - y])
    ridge = np.diag(SCATTER / np.array([STRETCH_SPREAD, STRETCH_SPREAD, 10] * 2 + [LEAN_SPREAD] * 2)) ** 2
    weights = np.ones(len(misses))
    for _ in range(3):
        change = np.linalg.solve(design.T * weights @ design + ridge, design.T * weights @ misses)
        weights = np.tile(
            1 / (1 + ((design @ change - misses) ** 2).reshape(2, -1).sum(axis=0) / (2 * SCATTER) ** 2), 2
        )
    to_middle = np.array([[1, 0, -middle[0]], [0, 1, -middle[1]], [0, 0, 1]])
    return to_photo @ np.linalg.inv(to_middle) @ (np.eye(3) + np.append(change, 0).reshape(3, 3)) @ to_middle
