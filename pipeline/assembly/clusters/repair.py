"""Mend a grown layout, whose early mistakes may have shut out better merges."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from models.arrays import Array
from pipeline.assembly.clusters.blocks import Blocks
from pipeline.assembly.clusters.fits import all_fits, fit_in
from pipeline.assembly.clusters.growth import grow
from pipeline.assembly.clusters.layout import Layout, Problem

CUT_LEVELS = (4.0, 8.0)  # log-odds below which joins are undone, in each attempt
SWAP_PASSES = 2  # over both colours of the chessboard
MOST_SWAPPED = 500  # tiles of one colour: those that fit worst


def repair(layout: Layout, problem: Problem) -> Layout:
    """Undo the weak joins and grow again, keeping whichever layout scores best."""
    best = _swap(layout, problem)
    tried: list[Array] = []
    for level in CUT_LEVELS:
        labels = Blocks(best, problem).at(level)
        if len(np.unique(labels)) == 1:
            break
        if any(np.array_equal(labels, earlier) for earlier in tried):
            continue
        tried.append(labels)
        attempt = _swap(grow(best.regrouped(labels), problem), problem)
        best = max(best, attempt, key=lambda candidate: candidate.score(problem))
    return best


def _swap(layout: Layout, problem: Problem) -> Layout:
    """Deal out again the tiles on the black cells of a chessboard, then on the white: they share no seam."""
    for _ in range(SWAP_PASSES if problem.fills else 0):
        cells, turns = layout.cell.copy(), layout.turn.copy()
        for colour in (0, 1):
            problem.job.check()
            pieces = np.flatnonzero((layout.cell.real + layout.cell.imag) % 2 == colour)
            around = layout.facing_mates()
            own = fit_in(problem, around[pieces], pieces, layout.turn[pieces])
            pieces = pieces[np.sort(np.argsort(own)[:MOST_SWAPPED])]
            fits = all_fits(problem, around[pieces], pieces)
            places, chosen = linear_sum_assignment(fits.max(axis=0), maximize=True)
            layout.cluster[pieces[chosen]], layout.cell[pieces[chosen]] = layout.cluster[pieces], layout.cell[pieces]
            layout.turn[pieces[chosen]] = fits[:, places, chosen].argmax(axis=0)
        if np.array_equal(cells, layout.cell) and np.array_equal(turns, layout.turn):
            break
    return layout.regrouped(layout.cluster)
