"""Chances for every piece and cell, given that no two pieces share a cell."""

import numpy as np

from models.arrays import Array

ROUNDS = 25
SETTLED = 0.003


def cell_chances(odds: Array, tray: float) -> Array:
    """(pieces, cells) log-odds -> chances; a row falls short of 1 by the chance that the piece has no cell.

    Belief propagation on the matching (Williams and Lau, 2014). Unlike Sinkhorn scaling, it lets a piece that
    needs a cell take it whole.
    """
    top = np.maximum(odds.max(axis=1, keepdims=True, initial=-np.inf), tray)
    liking, spare = np.exp(np.maximum(odds - top, -200), dtype=float), np.exp(np.maximum(tray - top, -25), dtype=float)
    wanted, (claim, chances, before) = liking.copy(), np.zeros((3, *liking.shape))
    for _ in range(ROUNDS):  # in place, since a thousand pieces make each of these arrays 8 MB
        _against_the_rest(liking, wanted, 1, spare, out=claim)
        _against_the_rest(liking, claim, 0, 1, out=wanted)
        before, chances = chances, np.divide(wanted, wanted.sum(axis=1, keepdims=True) + spare, out=before)
        before -= chances
        if max(before.max(initial=0), -before.min(initial=0)) < SETTLED:
            break
    return chances


def _against_the_rest(liking: Array, bids: Array, axis: int, spare: Array | float, out: Array) -> None:
    np.subtract(bids.sum(axis=axis, keepdims=True), bids, out=out)
    out += spare
    np.divide(liking, out, out=out)
