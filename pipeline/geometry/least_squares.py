"""Sparse linear least squares, for fitting all the pieces together."""

from typing import NamedTuple

import numpy as np

from models.arrays import Array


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
    from scipy.sparse import coo_array
    from scipy.sparse.linalg import splu

    values, rows, cols, right = [], [], [], np.zeros(count)
    for unknowns, terms, targets in systems:
        width = unknowns.shape[1]
        values.append((terms.swapaxes(1, 2) @ terms).ravel())
        rows.append(np.repeat(unknowns, width, axis=1).ravel())
        cols.append(np.tile(unknowns, width).ravel())
        np.add.at(right, unknowns, np.einsum("gew,ge->gw", terms, targets))
    normal = coo_array(
        (np.concatenate(values, dtype=float), (np.concatenate(rows), np.concatenate(cols))), (count, count)
    )
    if count**2 < normal.nnz:  # few unknowns, each in many equations
        return np.linalg.solve(normal.toarray(), right)
    factors = splu(normal.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    return factors.solve(right)
