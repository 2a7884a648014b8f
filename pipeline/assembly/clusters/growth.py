"""Grow clusters in rounds: weigh the likely merges against each other, make the surest, and weigh again."""

import numpy as np

from models.arrays import Array
from pipeline.assembly.clusters.layout import TURNS, CellIndex, Layout, Problem, are_opposite
from pipeline.assembly.clusters.merges import Merges, list_merges
from pipeline.assembly.clusters.odds import merge_odds

PAIRS_A_ROUND = 6000  # candidate pairs of sides weighed in a round
FEWEST_MATES, MOST_MATES = 5, 24  # of those, for each open side
RELIST_SHARE = 0.8  # candidates are listed afresh when the open sides fall to this share
SURE_ODDS = 4.0  # from these log-odds, merges are made many at a time
CAUTIOUS_SHARE = 0.12  # of the clusters, merged in a round when too few merges are safe
GUESSING_SHARE = 0.4  # and when none is even likely, so that care gains little
LEAST_ODDS = 0.0  # for interlocking pieces; below it a join would be invented


def grow(layout: Layout, problem: Problem) -> Layout:
    """Merge clusters in place until no likely merge is left, or until all plain tiles are in one."""
    _merge_in_rounds(layout, problem, np.ones(len(layout.cluster), bool))
    if problem.fills:
        # What fits nowhere as a cluster fills the gaps tile by tile.
        kept = _kept(layout)
        layout.cluster[~kept] = np.flatnonzero(~kept)
        _merge_in_rounds(layout, problem, kept)
    return layout


def _kept(layout: Layout) -> Array:
    """Which pieces are in the clusters that all the others must join."""
    return np.isin(layout.cluster, list(layout.anchored)) if layout.anchored else layout.largest()


def _merge_in_rounds(layout: Layout, problem: Problem, may_host: Array) -> None:
    pairs, listed_for = np.zeros((2, 0), int), np.inf
    while (clusters := int(np.count_nonzero(layout.sizes()))) > max(1, len(layout.anchored)):
        problem.job.check()
        mates = layout.mates(index := CellIndex(layout))
        open_sides = np.flatnonzero(mates < 0)
        if fresh := len(open_sides) < RELIST_SHARE * listed_for:
            pairs, listed_for = _shortlist(layout, problem, open_sides), len(open_sides)
        usable = (mates[pairs] < 0).all(axis=0) & may_host[layout.cluster[pairs // 4]].any(axis=0)
        merges = list_merges(layout, index, problem, pairs[:, usable], open_sides)
        if len(merges.score):
            odds = merge_odds(merges, mates, len(open_sides) / (4 if problem.upright else 1))
            if _merge_best(layout, index.reach, problem, merges, odds, clusters):
                continue
        if fresh:
            return
        listed_for = np.inf


def _shortlist(layout: Layout, problem: Problem, open_sides: Array) -> Array:
    """(2, pairs): each open side with its best few mates in other clusters."""
    count = int(np.clip(PAIRS_A_ROUND / len(open_sides), FEWEST_MATES, MOST_MATES))
    cluster = np.full(len(problem.seams) + 1, -1, np.int32)  # of the open sides; the last is for the end of a list
    cluster[open_sides] = layout.cluster[open_sides // 4]
    mates = problem.ranked[open_sides]
    usable = ((theirs := cluster[mates]) >= 0) & (theirs != cluster[open_sides, None])
    found = usable.cumsum(axis=1, dtype=np.int16)
    rows, ranks = np.nonzero(usable & (found <= count))
    pairs = np.stack([open_sides[rows], mates[rows, ranks]])
    if problem.fills:
        pairs = np.hstack([pairs, _any_mates(layout, problem, open_sides[found[:, -1] < count], open_sides, count)])
    low, high = np.sort(pairs, axis=0)
    return np.array(np.divmod(np.unique(low * len(problem.seams) + high), len(problem.seams)))


def _any_mates(layout: Layout, problem: Problem, sides: Array, open_sides: Array, count: int) -> Array:
    """(2, pairs): every tile must be placed, so `sides`, whose lists have run out, are dealt those of loose ones."""
    loose = open_sides[~_kept(layout)[open_sides // 4]]
    count = min(4 * count if problem.upright else count, len(loose))
    pairs = np.stack([sides.repeat(count), np.resize(loose, count * len(sides))])
    return pairs[:, are_opposite(*pairs)] if problem.upright else pairs


def _merge_best(layout: Layout, reach: Array, problem: Problem, merges: Merges, odds: Array, clusters: int) -> bool:
    """Make the best merges that do not get in each other's way. False if nothing changed."""
    wanted = np.ones(len(odds), bool) if problem.fills else (odds > LEAST_ODDS) & (merges.score > 0)
    order = np.flatnonzero(wanted)[np.argsort(-odds[wanted], kind="stable")]
    hosts, guests = layout.cluster[merges.host_side // 4], layout.cluster[merges.guest_side // 4]
    # Only a cluster's best merge is made. One that must wait is weighed again next round, and not passed over.
    order = order[np.sort(np.unique(guests[order], return_index=True)[1])]
    share = CAUTIOUS_SHARE if (odds[order] > LEAST_ODDS).any() else GUESSING_SHARE
    order = order[: max(np.count_nonzero(odds[order] > SURE_ODDS), int(np.ceil(share * (clusters - 1))))]
    reach, sizes = reach.copy(), layout.sizes()
    by_cluster, ends = np.argsort(layout.cluster, kind="stable"), sizes.cumsum()
    moved: set[int] = set()
    claimed: dict[int, set[complex]] = {}
    for merge, host, guest in zip(order.tolist(), hosts[order].tolist(), guests[order].tolist(), strict=True):
        if host in moved or guest in claimed:
            continue
        members = by_cluster[ends[guest] - sizes[guest] : ends[guest]]
        cells = layout.cell[members] * TURNS[merges.turn[merge]] + merges.shift[merge]
        joint, taken = np.maximum(reach[host], merges.reach[merge]), claimed.setdefault(host, set())
        if taken and not taken.isdisjoint(cells.tolist()):
            continue
        if taken and (joint > reach[host]).any() and not layout.has_room(np.array([host]), joint[None], problem):
            continue
        moved.add(guest)
        taken.update(cells.tolist())
        reach[host] = joint
        layout.cluster[members], layout.cell[members] = host, cells
        layout.turn[members] = (layout.turn[members] + merges.turn[merge]) % 4
    return len(order) > 0
