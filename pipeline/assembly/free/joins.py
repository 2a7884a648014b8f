"""Which placed pieces are neighbours."""

import numpy as np

from pipeline.assembly.free.settings import FREE
from pipeline.board import Board
from pipeline.core.evidence import Evidence
from pipeline.geometry.contact import Rims, poses_on


def neighbours_of(evidence: Evidence, board: Board) -> dict[int, set[int]]:
    """By id, for each placed piece: those that share a stretch of outline with it."""
    cut = evidence.free
    assert cut is not None
    rims = Rims(cut)
    neighbours: dict[int, set[int]] = {piece_id: set() for piece_id in board.places}
    for island in {place.island for place in board.places.values()}:
        placed = poses_on(island, board.places, evidence.ids)
        contacts, _ = rims.near(placed, placed)
        joined = contacts.take(rims.measures(placed, contacts)[:, 4] > FREE.shortest_join)
        for own, other in zip(placed.piece[joined.mover].tolist(), joined.others.piece.tolist(), strict=True):
            neighbours[evidence.ids[own]].add(evidence.ids[other])
            neighbours[evidence.ids[other]].add(evidence.ids[own])
    return neighbours


def three_way_share(evidence: Evidence, board: Board) -> float | None:
    """The share of the sure joins that two pieces have a common neighbour at. In a grid they never do.

    None where too few pieces lie together to tell.
    """
    sure = set(filter(board.is_sure, board.places))
    neighbours = {i: others & sure for i, others in neighbours_of(evidence, board).items() if i in sure}
    are_three_way = [bool(neighbours[a] & neighbours[b]) for a, others in neighbours.items() for b in others if a < b]
    return float(np.mean(are_three_way)) if len(are_three_way) >= FREE.fewest_joins else None
