"""Which placed pieces are neighbours."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from models.arrays import Array
from pipeline.assembly.free.settings import FREE
from pipeline.board import Board, Place
from pipeline.core.evidence import Evidence
from pipeline.geometry.contact import Rims, poses_on


class Steps(NamedTuple):
    """The joins of one island. All are (joins,), and each join is there both ways round."""

    own: Array  # ids
    other: Array
    step: Array  # from the one's centroid to the other's
    length: Array  # along which they touch

    def harmonic(self, ways: int) -> complex:
        """Of a length near 1 if the steps go so many evenly spread ways, and then at that many times their angle."""
        return complex(np.average(np.exp(1j * ways * np.angle(self.step)), weights=self.length))

    @property
    def squareness(self) -> float:
        """A single row goes only two of the four ways, and could be one of bricks."""
        return abs(self.harmonic(4)) - abs(self.harmonic(2)) ** 2


def neighbours_of(evidence: Evidence, board: Board) -> dict[int, set[int]]:
    """By id, for each placed piece: those that share a stretch of outline with it."""
    neighbours: dict[int, set[int]] = {piece_id: set() for piece_id in board.places}
    for steps in _steps(evidence, board.places):
        for own, other in zip(steps.own.tolist(), steps.other.tolist(), strict=True):
            neighbours[own].add(other)
            neighbours[other].add(own)
    return neighbours


def sure_steps(evidence: Evidence, board: Board) -> list[Steps]:
    return list(_steps(evidence, {i: place for i, place in board.places.items() if board.is_sure(i)}))


def squareness(islands: Sequence[Steps]) -> float | None:
    """Near 1 for rows and columns, and near 0 for most other cuts. None where too few pieces lie together to tell."""
    counts = [len(steps.step) / 2 for steps in islands]
    if sum(counts) < FREE.fewest_joins:
        return None
    return float(np.average([steps.squareness for steps in islands], weights=counts))


def _steps(evidence: Evidence, places: Mapping[int, Place]) -> Iterator[Steps]:
    assert evidence.free is not None
    rims = Rims(evidence.free)
    ids = np.array(evidence.ids)
    for island in sorted({place.island for place in places.values()}):
        placed = poses_on(island, places, evidence.ids)
        contacts, _ = rims.near(placed, placed)
        lengths = rims.measures(placed, contacts)[:, 4]
        is_join = lengths > FREE.shortest_join
        if is_join.any():
            own = placed.take(contacts.mover[is_join])
            others = contacts.others.take(is_join)
            yield Steps(ids[own.piece], ids[others.piece], others.at - own.at, lengths[is_join])
