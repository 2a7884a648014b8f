"""All the pieces of an island nudged together, so that they meet along their shared outlines."""

import numpy as np

from models.arrays import Array
from pipeline.assembly.free.settings import FREE
from pipeline.core.free_cut import Poses
from pipeline.geometry.contact import Contacts, Rims, gap_slopes, gap_weights, nudged
from pipeline.geometry.least_squares import Equations, solve_sparse
from pipeline.geometry.settings import CONTACT

FIRM = 1e3  # times as stiff as the others: a piece that the person has fixed
SHAKES = 20


def tightened(rims: Rims, placed: Poses, held: Array, anchors: Poses) -> Poses:
    """`anchors` are where the picture has some of them."""
    contacts, _ = rims.near(placed, placed)
    if not len(contacts.mover):
        return placed
    is_held = np.isin(placed.piece, held)
    error = FREE.join_spread * rims.tracing
    staying = _staying(error / FREE.nudge_spread * np.where(is_held, FIRM, 1))
    rows = rows_of(placed, anchors.piece)
    for slack in CONTACT.slacks[1:]:
        shifts = anchors.at - placed.at[rows]
        moves = np.column_stack([shifts.real, shifts.imag, np.angle(anchors.spin / placed.spin[rows])])
        drawn = Equations(staying.unknowns[rows], np.tile(np.eye(3), (len(rows), 1, 1)), moves)
        drawn = drawn.weighted(np.full(len(rows), error / FREE.anchor_spread))
        meeting = _meeting(rims, placed, contacts, slack)
        moves = solve_sparse(staying.unknowns.size, staying, drawn, meeting).reshape(-1, 3)
        placed = nudged(placed, moves * ~is_held[:, None])
    return placed


def sways(rims: Rims, placed: Poses, joins: Contacts, is_anchored: Array) -> Array:
    """How far each piece may be out. A small error in a join or an anchor grows along all that hangs from it."""
    staying = _staying(np.where(is_anchored, 1 / FREE.anchor_spread, 1 / FIRM))
    meeting = _meeting(rims, placed, joins, CONTACT.slacks[-1])
    meeting = meeting.weighted(np.full(len(joins.mover), 1 / (FREE.join_spread * rims.tracing)))
    rng = np.random.default_rng(0)
    squares = np.zeros(len(placed.piece))
    for _ in range(SHAKES):
        shaken = (each._replace(targets=rng.normal(size=each.targets.shape)) for each in (staying, meeting))
        moves = solve_sparse(staying.unknowns.size, *shaken).reshape(-1, 3)
        squares += np.square(moves[:, :2]).sum(axis=1)
    return np.sqrt(squares / SHAKES)


def rows_of(placed: Poses, pieces: Array) -> Array:
    order = np.argsort(placed.piece)
    return order[placed.piece.searchsorted(pieces, sorter=order)]


def _staying(stiffness: Array) -> Equations:
    unknowns = np.arange(3 * len(stiffness)).reshape(-1, 3)
    return Equations(unknowns, stiffness[:, None, None] * np.eye(3), np.zeros(unknowns.shape))


def _meeting(rims: Rims, placed: Poses, contacts: Contacts, slack: float) -> Equations:
    other = rows_of(placed, contacts.others.piece)
    gaps = rims.gaps(placed, contacts._replace(others=placed.take(other)), stride=4)
    from_other = gaps._replace(arms=gaps.arms + (placed.at[contacts.mover] - placed.at[other])[:, None])
    weights = np.sqrt(gap_weights(gaps, slack))
    terms = np.concatenate([gap_slopes(gaps), -gap_slopes(from_other)], axis=1).swapaxes(1, 2) * weights[..., None]
    unknowns = np.hstack([3 * rows[:, None] + np.arange(3) for rows in (contacts.mover, other)])
    return Equations(unknowns, terms, -gaps.widths * weights)
