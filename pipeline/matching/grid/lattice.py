"""From the places where pieces were seen to the puzzle's true grid and corners."""

import numpy as np
from scipy.optimize import least_squares

from models.arrays import Array, Points
from pipeline.board import Grid
from pipeline.core.lattice import warped
from pipeline.geometry.warps import SQUARE
from pipeline.matching.grid.rivals import Rivals, edge_cost, side_cost
from pipeline.matching.settings import MATCHING


def fit_grid(rivals: Rivals, border: Points, grids: list[Grid]) -> tuple[Grid, Points]:
    """The likeliest lattice, straightened: its grid (one of `grids`, if any are given) and its corners in the picture.

    `border` is where the picture itself seems to end. An earlier fit's frame would hand on that fit's errors.
    """
    frame = rivals.frame
    anchors = rivals.anchors
    pitch, phase = rivals.lattice()
    lattice = (anchors.centres - phase) / pitch
    edges = (SQUARE * frame.size - phase) / pitch
    warp = _straighten(lattice, anchors.weights, edges)
    cells = np.floor(warped(warp, lattice))
    ends = warped(warp, (frame.in_units(border) - phase) / pitch)
    (left, top), (right, bottom) = np.sort(ends, axis=0).reshape(2, 2, 2).mean(axis=1)
    across, across_cost = _spans(
        cells[:, 0], anchors.flat[:, [3, 1]], anchors.weights, left, right, [g.cols for g in grids]
    )
    down, down_cost = _spans(
        cells[:, 1], anchors.flat[:, [0, 2]], anchors.weights, top, bottom, [g.rows for g in grids]
    )
    rows = np.diff(down)
    cols = np.diff(across).T
    cost = down_cost[:, None] + across_cost + rivals.grid_cost(rows, cols)
    if grids:
        cost += np.where(np.any([(rows == grid.rows) & (cols == grid.cols) for grid in grids], axis=0), 0, 1e6)
    row, col = np.unravel_index(cost.argmin(), cost.shape)
    x0, x1 = across[col]
    y0, y1 = down[row]
    corners = warped(np.linalg.inv(warp), SQUARE * (x1 - x0, y1 - y0) + (x0, y0)) * pitch + phase
    return Grid(int(y1 - y0), int(x1 - x0)), frame.in_picture(corners)


def _straighten(lattice: Points, weights: Array, edges: Points) -> Array:
    """The perspective that brings centres onto whole cells, grown outwards from the middle, where it is least."""
    warp = np.eye(3)
    away = np.linalg.norm(lattice - np.median(lattice, axis=0), axis=1)
    for share in (0.4, 0.7, 1, 1):
        near = away <= np.quantile(away, share)
        warp = _fit_warp(lattice[near], np.floor(warped(warp, lattice[near])) + 0.5, weights[near], edges)
    return warp


def _fit_warp(source: Points, target: Points, weights: Array, corners: Points) -> Array:
    """A robust homography that moves `corners` no more than the points ask for."""
    spread = MATCHING.edge_spread + MATCHING.edge_spread_per_cell * np.ptp(corners, axis=0).max()

    def warp_of(moves: Array) -> Array:
        # Solved at double precision, which OpenCV's four-point function does not take.
        x, y = corners.T
        u, v = (corners + moves.reshape(4, 2)).T
        zero = np.zeros(4)
        rows = [[x, y, zero + 1, zero, zero, zero, -u * x, -u * y], [zero, zero, zero, x, y, zero + 1, -v * x, -v * y]]
        return np.append(np.linalg.solve(np.hstack(rows).T, np.concatenate([u, v])), 1).reshape(3, 3)

    def residuals(moves: Array) -> Array:
        misses = (warped(warp_of(moves), source) - target) * np.sqrt(weights)[:, None] / MATCHING.centre_scatter
        return np.concatenate([misses.ravel(), moves / spread])

    return warp_of(least_squares(residuals, np.zeros(8), loss="cauchy", f_scale=1.5, max_nfev=25).x)


def _spans(
    cells: Array, flat: Array, weights: Array, low: float, high: float, lengths: list[int]
) -> tuple[Array, Array]:
    """Candidate (first, one past the last) cells along an axis, and what speaks against each."""
    starts = {*range(round(low) - 2, round(low) + 4), *cells[flat[:, 0] > 0], cells.min()}
    ends = {*range(round(high) - 3, round(high) + 3), *(cells[flat[:, 1] > 0] + 1), cells.max() + 1}
    pairs = {(a, b) for a in starts for b in ends if b > a}
    pairs |= {pair for n in lengths for pair in [*((a, a + n) for a in starts), *((b - n, b) for b in ends)]}
    spans = np.array(sorted(pairs), int)
    first = spans[:, :1]
    last = spans[:, 1:] - 1
    against = side_cost(cells, first, flat[:, 0]) + side_cost(-cells, -last, flat[:, 1])
    return spans, edge_cost(spans[:, 0] - low, spans[:, 1] - high, high - low) + against @ weights
