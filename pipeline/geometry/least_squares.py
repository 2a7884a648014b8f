"""Sparse linear least squares, for fitting all the pieces together."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array, diags_array
from scipy.sparse.linalg import LinearOperator, cg, splu

from models.arrays import Array

TOLERANCE = 1e-4  # of the gradient, against that at zero
MOST_STEPS = 300


class Equations(NamedTuple):
    """Groups of equations `terms[g] @ x[unknowns[g]] = targets[g]`."""

    unknowns: Array  # (groups, width)
    terms: Array  # (groups, equations, width)
    targets: Array  # (groups, equations)

    def weighted(self, weights: Array) -> "Equations":
        return Equations(self.unknowns, self.terms * weights[:, None, None], self.targets * weights[:, None])


def solve_sparse(count: int, *systems: Equations) -> Array:
    """The `count` unknowns that best meet all the equations, which must determine them."""
    # Imported here, because the window loads this module and must appear at once.
    values = []
    rows = []
    cols = []
    right = np.zeros(count)
    for unknowns, terms, targets in systems:
        width = unknowns.shape[1]
        values.append((terms.swapaxes(1, 2) @ terms).ravel())
        rows.append(np.repeat(unknowns, width, axis=1).ravel())
        cols.append(np.tile(unknowns, width).ravel())
        np.add.at(right, unknowns, np.einsum("gew,ge->gw", terms, targets))
    normal = coo_array((np.concatenate(values), (np.concatenate(rows), np.concatenate(cols))), (count, count))
    factors = splu(normal.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    return factors.solve(right)


def solve_iteratively(start: Array, *systems: Equations, on_step: Callable[[], None]) -> Array:
    """The same by conjugate gradients, for unknowns that are tied at random, whose factors would fill all memory."""
    count = len(start)
    places = np.concatenate([system.unknowns.ravel() for system in systems])
    normals = [(unknowns, terms.swapaxes(1, 2) @ terms) for unknowns, terms, _ in systems]

    def summed(parts: list[Array]) -> Array:
        return np.bincount(places, np.concatenate(parts, axis=None), count)

    def times(x: Array) -> Array:
        on_step()
        return summed([normal @ x[unknowns, None].astype(normal.dtype) for unknowns, normal in normals])

    right = summed([targets[:, None] @ terms for _, terms, targets in systems])
    scaling = diags_array(1 / summed([normal.diagonal(axis1=1, axis2=2) for _, normal in normals]))
    operator = LinearOperator((count, count), times, dtype=float)
    return cg(operator, right, start, rtol=TOLERANCE, maxiter=MOST_STEPS, M=scaling)[0]
