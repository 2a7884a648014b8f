"""Grow clusters in rounds: weigh the likely merges against each other, make the surest, and weigh again."""

import numpy as np

from models.arrays import Array
from pipeline.assembly.clusters.merges import Merges, list_merges
from pipeline.assembly.clusters.odds import merge_odds
from pipeline.assembly.clusters.state import TURNS, CellIndex, Clusters, Problem, are_opposite
from pipeline.assembly.settings import ASSEMBLY


def grow(clusters: Clusters, problem: Problem) -> Clusters:
    """Merge clusters in place until no likely merge is left, or until all plain tiles are in one."""
    _merge_in_rounds(clusters, problem, np.ones(len(clusters.cluster), bool))
    if problem.fills:
        # What fits nowhere as a cluster fills the gaps tile by tile.
        kept = _kept(clusters)
        clusters.cluster[~kept] = np.flatnonzero(~kept)
        _merge_in_rounds(clusters, problem, kept)
    return clusters


def _kept(clusters: Clusters) -> Array:
    """Which pieces are in the clusters that all the others must join."""
    return np.isin(clusters.cluster, list(clusters.anchored)) if clusters.anchored else clusters.largest()


def _merge_in_rounds(clusters: Clusters, problem: Problem, may_host: Array) -> None:
    pairs = np.zeros((2, 0), int)
    listed_for = np.inf
    while (cluster_count := int(np.count_nonzero(clusters.sizes()))) > max(1, len(clusters.anchored)):
        problem.job.check()
        mates = clusters.mates(index := CellIndex(clusters))
        open_sides = np.flatnonzero(mates < 0)
        if fresh := len(open_sides) < ASSEMBLY.relist_share * listed_for:
            pairs = _shortlist(clusters, problem, open_sides)
            listed_for = len(open_sides)
        usable = (mates[pairs] < 0).all(axis=0) & may_host[clusters.cluster[pairs // 4]].any(axis=0)
        merges = list_merges(clusters, index, problem, pairs[:, usable], open_sides)
        if len(merges.score):
            odds = merge_odds(merges, mates, len(open_sides) / (4 if problem.upright else 1))
            if _merge_best(clusters, index.reach, problem, merges, odds, cluster_count):
                continue
        if fresh:
            return
        listed_for = np.inf


def _shortlist(clusters: Clusters, problem: Problem, open_sides: Array) -> Array:
    """(2, pairs): each open side with its best few mates in other clusters."""
    count = int(np.clip(ASSEMBLY.pairs_a_round / len(open_sides), ASSEMBLY.fewest_mates, ASSEMBLY.most_mates))
    cluster = np.full(len(problem.seams) + 1, -1, np.int32)  # of the open sides; the last is for the end of a list
    cluster[open_sides] = clusters.cluster[open_sides // 4]
    mates = problem.ranked[open_sides]
    usable = ((theirs := cluster[mates]) >= 0) & (theirs != cluster[open_sides, None])
    found = usable.cumsum(axis=1, dtype=np.int16)
    rows, ranks = np.nonzero(usable & (found <= count))
    pairs = np.stack([open_sides[rows], mates[rows, ranks]])
    if problem.fills:
        pairs = np.hstack([pairs, _any_mates(clusters, problem, open_sides[found[:, -1] < count], open_sides, count)])
    low, high = np.sort(pairs, axis=0)
    return np.array(np.divmod(np.unique(low * len(problem.seams) + high), len(problem.seams)))


def _any_mates(clusters: Clusters, problem: Problem, sides: Array, open_sides: Array, count: int) -> Array:
    """(2, pairs): every tile must be placed, so `sides`, whose lists have run out, are dealt those of loose ones."""
    loose = open_sides[~_kept(clusters)[open_sides // 4]]
    count = min(4 * count if problem.upright else count, len(loose))
    pairs = np.stack([sides.repeat(count), np.resize(loose, count * len(sides))])
    return pairs[:, are_opposite(*pairs)] if problem.upright else pairs


def _merge_best(
    clusters: Clusters, reach: Array, problem: Problem, merges: Merges, odds: Array, cluster_count: int
) -> bool:
    """Make the best merges that do not get in each other's way. False if nothing changed."""
    wanted = np.ones(len(odds), bool) if problem.fills else (odds > ASSEMBLY.least_merge_odds) & (merges.score > 0)
    order = np.flatnonzero(wanted)[np.argsort(-odds[wanted], kind="stable")]
    hosts = clusters.cluster[merges.host_side // 4]
    guests = clusters.cluster[merges.guest_side // 4]
    # Only a cluster's best merge is made. One that must wait is weighed again next round, and not passed over.
    order = order[np.sort(np.unique(guests[order], return_index=True)[1])]
    share = ASSEMBLY.cautious_share if (odds[order] > ASSEMBLY.least_merge_odds).any() else ASSEMBLY.guessing_share
    order = order[
        : max(np.count_nonzero(odds[order] > ASSEMBLY.sure_merge_odds), int(np.ceil(share * (cluster_count - 1))))
    ]
    reach = reach.copy()
    sizes = clusters.sizes()
    by_cluster = np.argsort(clusters.cluster, kind="stable")
    ends = sizes.cumsum()
    moved: set[int] = set()
    claimed: dict[int, set[complex]] = {}
    for merge, host, guest in zip(order.tolist(), hosts[order].tolist(), guests[order].tolist(), strict=True):
        if host in moved or guest in claimed:
            continue
        members = by_cluster[ends[guest] - sizes[guest] : ends[guest]]
        cells = clusters.cell[members] * TURNS[merges.turn[merge]] + merges.shift[merge]
        joint = np.maximum(reach[host], merges.reach[merge])
        taken = claimed.setdefault(host, set())
        if taken and not taken.isdisjoint(cells.tolist()):
            continue
        if taken and (joint > reach[host]).any() and not clusters.has_room(np.array([host]), joint[None], problem):
            continue
        moved.add(guest)
        taken.update(cells.tolist())
        reach[host] = joint
        clusters.cluster[members] = host
        clusters.cell[members] = cells
        clusters.turn[members] = (clusters.turn[members] + merges.turn[merge]) % 4
    return len(order) > 0
