"""All the pieces of an island nudged together, so that they meet along their shared outlines."""

import numpy as np

from models.arrays import Array
from pipeline.core.free_cut import Poses
from pipeline.geometry.contact import Rims, gap_slopes, gap_weights, nudged
from pipeline.geometry.least_squares import Equations, solve_sparse
from pipeline.geometry.settings import CONTACT

FIRM = 1e3  # times as stiff as the others: a piece that the person has fixed


def tightened(rims: Rims, placed: Poses, held: Array) -> Poses:
    contacts, _ = rims.near(placed, placed)
    if not len(contacts.mover):
        return placed
    row_of = np.zeros(len(rims.outlines), int)
    row_of[placed.piece] = np.arange(len(placed.piece))
    other = row_of[contacts.others.piece]
    unknowns = np.arange(3 * len(placed.piece)).reshape(-1, 3)
    is_held = np.isin(placed.piece, held)
    stiffness = 2 * rims.tracing / CONTACT.shift_spread * np.where(is_held, FIRM, 1)
    staying = Equations(unknowns, stiffness[:, None, None] * np.eye(3), np.zeros(unknowns.shape))
    for slack in CONTACT.slacks[1:]:
        gaps = rims.gaps(placed, contacts._replace(others=placed.take(other)), stride=4)
        from_other = gaps._replace(arms=gaps.arms + (placed.at[contacts.mover] - placed.at[other])[:, None])
        weights = np.sqrt(gap_weights(gaps, slack))
        terms = np.concatenate([gap_slopes(gaps), -gap_slopes(from_other)], axis=1).swapaxes(1, 2) * weights[..., None]
        meeting = Equations(np.hstack([unknowns[contacts.mover], unknowns[other]]), terms, -gaps.widths * weights)
        moves = solve_sparse(unknowns.size, staying, meeting).reshape(-1, 3)
        placed = nudged(placed, moves * ~is_held[:, None])
    return placed
