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
    wanted, chances = liking, np.zeros_like(liking)
    for _ in range(ROUNDS):
        claim = liking / (np.maximum(wanted.sum(axis=1, keepdims=True) - wanted, 0) + spare)
        wanted = liking / (np.maximum(claim.sum(axis=0) - claim, 0) + 1)
        before, chances = chances, wanted / (wanted.sum(axis=1, keepdims=True) + spare)
        if np.abs(chances - before).max(initial=0) < SETTLED:
            break
    return chances
