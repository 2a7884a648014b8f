"""The ways in which two clusters could be joined, and the evidence for each."""

from typing import NamedTuple

import numpy as np

from models.arrays import Array
from pipeline.assembly.clusters.state import NEVER, OUTWARD, TURNS, CellIndex, Clusters, Problem, along, frame_score

SPAN = 2**16  # cells: more than any shift


class Merges(NamedTuple):
    """Each joins a side of the host cluster to a side of the guest, whose cells go to `cell * TURNS[turn] + shift`."""

    host_side: Array
    guest_side: Array
    turn: Array
    shift: Array
    reach: Array  # (merges, direction): of the guest, once moved
    score: Array  # log-odds from every seam that the two would share, and from the frame


def list_merges(clusters: Clusters, index: CellIndex, problem: Problem, pairs: Array, open_sides: Array) -> Merges:
    """The merge that each of (2, count) pairs of open sides implies, less those that are impossible."""
    rank = clusters.sizes()
    rank[list(clusters.anchored)] = len(rank) + 1
    first, second = clusters.cluster[pairs // 4]
    swap = (rank[first] < rank[second]) | ((rank[first] == rank[second]) & (first > second))
    pairs = np.where(swap, pairs[::-1], pairs)[:, (first != second) & (rank[[first, second]].min(axis=0) <= len(rank))]
    host, guest = clusters.cluster[pairs // 4]
    facing = clusters.facing()
    turn = (facing[pairs[0]] + 2 - facing[pairs[1]]) % 4
    shift = clusters.cell[pairs[0] // 4] + OUTWARD[facing[pairs[0]]] - clusters.cell[pairs[1] // 4] * TURNS[turn]

    unturned = (np.arange(4) - turn[:, None]) % 4
    reach = index.reach[guest[:, None], unturned] + along(shift)
    joint = np.maximum(reach, index.reach[host])
    possible = np.flatnonzero(clusters.has_room(host, joint, problem))
    score = np.full(len(turn), NEVER)
    # Two long rims propose the same merge many times over.
    move = ((host * len(rank) + guest) * 4 + turn) * SPAN**2 + shift.real.astype(int) * SPAN + shift.imag.astype(int)
    _, once, same = np.unique(move[possible], return_index=True, return_inverse=True)
    moves = (values[possible[once]] for values in (host, guest, turn, shift))
    score[possible] = _contact(clusters, index, problem, open_sides, *moves)[same]
    if problem.flat is not None:
        framed = clusters.framed(problem.flat)
        both = framed[host] * (index.reach[host] == joint) + framed[guest[:, None], unturned] * (reach == joint)
        apart = frame_score(framed)
        score += frame_score(both) - apart[host] - apart[guest]
    for cluster in clusters.anchored:
        joining = np.flatnonzero((host == cluster) & (score > NEVER / 2))
        score[joining[_are_barred(clusters, cluster, guest[joining], turn[joining], shift[joining])]] = NEVER
    kept = score > NEVER / 2
    return Merges(*(values[kept] for values in (*pairs, turn, shift, reach, score)))


def _contact(
    clusters: Clusters,
    index: CellIndex,
    problem: Problem,
    open_sides: Array,
    host: Array,
    guest: Array,
    turn: Array,
    shift: Array,
) -> Array:
    """Summed log-odds of the seams that each merge would close; NEVER where two pieces would share a cell."""
    rim = open_sides[np.argsort(clusters.cluster[open_sides // 4], kind="stable")]
    lengths = np.bincount(clusters.cluster[rim // 4], minlength=len(clusters.cluster))
    counts = lengths[guest]
    merge = np.arange(len(guest)).repeat(counts)
    side = rim[np.arange(len(merge)) + (np.cumsum(lengths)[guest] - np.cumsum(counts)).repeat(counts)]
    cell = clusters.cell[side // 4] * TURNS[turn[merge]] + shift[merge]
    clashes = np.bincount(merge[index.find(host[merge], cell) >= 0], minlength=len(guest)) > 0

    clear = ~clashes[merge]
    merge = merge[clear]
    side = side[clear]
    cell = cell[clear]
    facing = (clusters.facing()[side] + turn[merge]) % 4
    other = index.find(host[merge], cell + OUTWARD[facing])
    touch = other >= 0
    mate = 4 * other[touch] + (facing[touch] + 2 - clusters.turn[other[touch]]) % 4
    return np.where(clashes, NEVER, np.bincount(merge[touch], problem.odds(side[touch], mate), len(guest)))


def _are_barred(clusters: Clusters, host: int, guest: Array, turn: Array, shift: Array) -> Array:
    """Which merges into an anchored cluster would put a piece in a cell that is taken, closed or banned to it.

    Such a cluster may be in parts, so a guest can cover one without its rim showing it.
    """
    sizes = clusters.sizes()
    island = clusters.anchored[host]
    merge = np.arange(len(guest)).repeat(sizes[guest])
    place = np.arange(len(merge)) + (np.cumsum(sizes)[guest] - np.cumsum(sizes[guest]))[merge]
    piece = np.argsort(clusters.cluster, kind="stable")[place]
    cell = clusters.cell[piece] * TURNS[turn[merge]] + shift[merge]
    closed = [closed_cell for its_island, closed_cell in clusters.closed if its_island == island]
    barred = np.isin(cell, np.r_[clusters.cell[clusters.cluster == host], closed])
    for banned_piece, banned_cell in clusters.bans if island == 0 else ():
        barred |= (piece == banned_piece) & (cell == banned_cell)
    return np.bincount(merge[barred], minlength=len(guest)) > 0
