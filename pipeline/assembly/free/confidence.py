"""How sure each place is: as sure as the weakest cut that would part it from what holds its island."""

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import maximum_flow
from scipy.special import expit, logsumexp

from models.arrays import Array
from pipeline.assembly.free.odds import Judge, are_same
from pipeline.assembly.free.settings import FREE
from pipeline.assembly.free.tightening import rows_of, sways
from pipeline.core.free_cut import Poses

STEPS = 16  # to a unit of log-odds: flows are whole numbers
SUREST = 100  # log-odds


def chances(judge: Judge, placed: Poses, held: Array) -> Array:
    """(placed,). What holds the island is the picture, or else its largest firm part."""
    count = len(placed.piece)
    contacts, _ = judge.rims.near(placed, placed)
    others = rows_of(placed, contacts.others.piece)
    odds = judge.by_contact(placed, contacts)
    odds -= odds.clip(0, FREE.toll_odds)
    joins = coo_array((odds / 2, (contacts.mover, others)), (count + 1, count + 1))
    joins = (joins + joins.T).tocsr()
    alone = judge.by_picture(placed) - _rival_odds(judge, placed)
    support = alone + joins.sum(axis=1)[:count]

    needed = judge.by_chance + FREE.doubt_odds
    is_held = np.isin(placed.piece, held)
    if judge.picture:
        flows = _flows(joins, np.where(is_held, SUREST, (alone + needed) * (alone > 0)))
        sway = sways(judge.rims, placed, contacts.take(odds > 0), is_held | (alone > 0))
        support = np.minimum(support, (FREE.most_sway / sway) ** 2)
    else:
        flows = _flows_within(joins, support, needed)
    return np.where(is_held, 1.0, expit(np.minimum(flows - needed, support)))


def are_embedded(judge: Judge, placed: Poses) -> Array:
    """Whether each meets its neighbours nearly as well as most do. One that the picture misled lies in their way."""
    contacts, _ = judge.rims.near(placed, placed)
    odds = np.bincount(contacts.mover, judge.by_contact(placed, contacts), len(placed.piece))
    return odds >= FREE.embedded_share * max(np.median(odds), 0) if len(odds) else odds > 0


def _flows(joins: csr_array, holds: Array) -> Array:
    """The strength of the weakest cut between each piece and a last node, which holds each one so firmly."""
    count = len(holds)
    source = coo_array((holds, (np.full(count, count), np.arange(count))), joins.shape)
    capacities = ((joins.maximum(0) + source) * STEPS).astype(np.int32).tocsr()
    return np.array([maximum_flow(capacities, count, row).flow_value / STEPS for row in range(count)])


def _flows_within(joins: csr_array, support: Array, needed: float) -> Array:
    """From a well-supported piece of the largest part that holds together."""
    best = np.zeros(len(support))
    untried = support > 0
    while untried.sum() > np.count_nonzero(best > needed):
        root = np.where(untried, support, -np.inf).argmax()
        flows = _flows(joins, SUREST * (np.arange(len(support)) == root))
        flows[root] = np.delete(flows, root).max(initial=0)  # it is only as sure as another that it holds
        best = max(best, flows, key=lambda each: expit(each - needed).sum())
        untried &= flows < min(needed, flows[root])
    return best


def _rival_odds(judge: Judge, placed: Poses) -> Array:
    """Of each piece's other poses in the picture, and of its being no part of the puzzle."""
    odds = judge.unlisted[placed.piece]
    if judge.picture is None:
        return odds
    for row, piece in enumerate(placed.piece):
        own = placed.take(slice(row, row + 1))
        listed = judge.picture.poses.take(judge.picture.poses.piece == piece)
        others = listed.take(~are_same(listed, own)[:, 0])
        odds[row] = logsumexp([odds[row], *others.odds])
    return odds
