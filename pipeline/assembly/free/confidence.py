"""How sure each place is. A piece is as sure as the weakest link of its best chain to what holds the island."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree
from scipy.special import expit, logsumexp

from models.arrays import Array
from pipeline.assembly.free.odds import Judge, are_same
from pipeline.assembly.free.settings import FREE
from pipeline.core.free_cut import Poses

SUREST = 1e3  # log-odds


def chances(judge: Judge, placed: Poses, held: Array) -> Array:
    """(placed,). What holds the island is the picture, or else its firmest piece."""
    count = len(placed.piece)
    contacts, _ = judge.rims.near(placed, placed)
    row_of = dict(zip(placed.piece.tolist(), range(count), strict=True))
    joins: list[dict[int, float]] = [{} for _ in range(count)]
    for own, piece, odds in zip(contacts.mover, contacts.others.piece, judge.by_contact(placed, contacts), strict=True):
        for a, b in ((own, row_of[piece]), (row_of[piece], own)):
            joins[a][b] = joins[a].get(b, 0) + odds / 2
    by_picture = judge.by_picture(placed)
    needed = _rival_odds(judge, placed)
    support = np.array([sum(own.values()) for own in joins]) + by_picture - needed

    # A join is as strong as itself and the loops that it closes.
    links = {}
    for a, own in enumerate(joins):
        for b, odds in own.items():
            if a < b and odds > 0:
                links[a, b] = odds + _loops(joins, a, b) - judge.by_chance - FREE.doubt_odds
                links[a, b] += max(min(by_picture[a], by_picture[b]), 0)
    roots = by_picture - needed if judge.picture else np.where(support == support.max(), support, -SUREST)
    roots[np.isin(placed.piece, held) & bool(judge.picture)] = SUREST
    links |= {(a, count): odds for a, odds in enumerate(roots.tolist())}
    return np.where(np.isin(placed.piece, held), 1.0, expit(np.minimum(_weakest_links(links, count), support)))


def are_embedded(judge: Judge, placed: Poses) -> Array:
    """Whether each meets its neighbours nearly as well as most do. One that the picture misled lies in their way."""
    contacts, _ = judge.rims.near(placed, placed)
    odds = np.bincount(contacts.mover, judge.by_contact(placed, contacts), len(placed.piece))
    return odds >= FREE.embedded_share * max(np.median(odds), 0) if len(odds) else odds > 0


def _loops(joins: list[dict[int, float]], a: int, b: int) -> float:
    """The weakest join of each of the best two other ways from a to b, through one piece or two."""
    ways = []
    for c, first in joins[a].items():
        if c != b:
            onward = (min(odds, joins[d].get(b, 0)) for d, odds in joins[c].items() if d not in (a, b))
            ways.append(min(first, max([joins[c].get(b, 0), *onward])))
    return sum(sorted([0, 0, *ways])[-2:])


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


def _weakest_links(links: dict[tuple[int, int], float], root: int) -> Array:
    """For each node but the root, which is the last, the weakest link on its strongest path there."""
    costs = 2 * SUREST - np.clip(list(links.values()), -SUREST, SUREST)
    tree = minimum_spanning_tree(coo_array((costs, np.transpose(list(links))), (root + 1, root + 1)))
    order, parents = breadth_first_order(tree, root, directed=False)
    weakest = np.full(root + 1, SUREST)
    for node in order[1:].tolist():
        parent = int(parents[node])
        weakest[node] = min(weakest[parent], links[min(node, parent), max(node, parent)])
    return weakest[:root]
