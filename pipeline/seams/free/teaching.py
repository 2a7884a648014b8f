"""Joins that are probably true, to learn from."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from models.arrays import Array
from pipeline.core.free_cut import RIM_POINTS, Poses
from pipeline.geometry.contact import Contacts, Rims
from pipeline.geometry.stretches import MateFinder
from pipeline.seams.free.settings import RIMS


class Joins(NamedTuple):
    """Row by row, two pieces that lie side by side."""

    poses: Poses
    others: Poses

    @property
    def contacts(self) -> Contacts:
        return Contacts(np.arange(len(self.poses.piece)), self.others)

    def take(self, chosen: Array) -> "Joins":
        return Joins(self.poses.take(chosen), self.others.take(chosen))


def joins_among(rims: Rims, placed: Poses) -> Joins:
    """Pieces that touch, where the picture has them."""
    near, _ = rims.near(placed, placed)
    joins = Joins(placed.take(near.mover), near.others)
    joins = joins.take(joins.poses.piece < joins.others.piece)
    lengths = rims.measures(rims.settled(joins.poses, joins.contacts), joins.contacts)[:, 4]
    return joins.take(lengths > RIMS.shortest_join)


def best_joins(rims: Rims, asking: Array, report: Callable[[], None]) -> tuple[Joins, Joins]:
    """At some sides of these pieces, the best mate and the runner-up. Those that lead by most come first."""
    finder = MateFinder(rims)
    everyone = np.arange(len(rims.outlines))
    best = []
    second = []
    askers = []
    for index in asking:
        report()
        asker = Poses.at_origin(index)
        poses, contacts = finder.mates(asker, np.ones((1, RIM_POINTS), bool), everyone, RIMS.mates_kept)
        poses = rims.settled(poses, contacts)
        poses = poses._replace(odds=rims.odds(poses, contacts))
        poses = poses.take(np.argsort(-poses.odds))
        for _ in range(RIMS.sides_asked):
            is_here = np.abs(poses.at - poses.at[:1]) < RIMS.same_side
            rivals = poses.take(is_here & (poses.piece != poses.piece[:1]))
            if len(rivals.piece) and poses.odds[0] > 0:
                best.append(poses.take(slice(1)))
                second.append(rivals.take(slice(1)))
                askers.append(asker)
            poses = poses.take(~is_here)
    first, runners_up, others = (Poses.joined(*each) for each in (best, second, askers))
    order = np.argsort(runners_up.odds - first.odds)
    return Joins(first, others).take(order), Joins(runners_up, others).take(order)
