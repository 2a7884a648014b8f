"""Mend a grown layout, whose early mistakes may have shut out better merges."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from models.arrays import Array
from pipeline.assembly.clusters.blocks import Blocks, all_fits, fit_in
from pipeline.assembly.clusters.growth import grow
from pipeline.assembly.clusters.state import Clusters, Problem
from pipeline.assembly.settings import ASSEMBLY


def repair(clusters: Clusters, problem: Problem) -> Clusters:
    """Undo the weak joins and grow again, keeping whichever layout scores best."""
    best = _swap(clusters, problem)
    tried: list[Array] = []
    for level in ASSEMBLY.cut_levels:
        labels = Blocks(best, problem).at(level)
        if len(np.unique(labels)) == 1:
            break
        if any(np.array_equal(labels, earlier) for earlier in tried):
            continue
        tried.append(labels)
        attempt = _swap(grow(best.regrouped(labels), problem), problem)
        best = max(best, attempt, key=lambda candidate: candidate.score(problem))
    return best


def _swap(clusters: Clusters, problem: Problem) -> Clusters:
    """Deal out again the tiles on the black cells of a chessboard, then on the white: they share no seam."""
    for _ in range(ASSEMBLY.swap_passes if problem.fills else 0):
        cells = clusters.cell.copy()
        turns = clusters.turn.copy()
        for colour in (0, 1):
            problem.job.check()
            pieces = np.flatnonzero((clusters.cell.real + clusters.cell.imag) % 2 == colour)
            around = clusters.facing_mates()
            own = fit_in(problem, around[pieces], pieces, clusters.turn[pieces])
            pieces = pieces[np.sort(np.argsort(own)[: ASSEMBLY.most_swapped])]
            fits = all_fits(problem, around[pieces], pieces)
            places, chosen = linear_sum_assignment(fits.max(axis=0), maximize=True)
            clusters.cluster[pieces[chosen]] = clusters.cluster[pieces]
            clusters.cell[pieces[chosen]] = clusters.cell[pieces]
            clusters.turn[pieces[chosen]] = fits[:, places, chosen].argmax(axis=0)
        if np.array_equal(cells, clusters.cell) and np.array_equal(turns, clusters.turn):
            break
    return clusters.regrouped(clusters.cluster)
