"""Joins to learn from: those that are probably true, and their rivals."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from models.arrays import Array
from pipeline.core.free_cut import POSES_PER_PLACE, RIM_POINTS, Poses
from pipeline.geometry.contact import Contacts, Rims
from pipeline.geometry.settings import CONTACT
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


def best_joins(rims: Rims, asking: Array, report: Callable[[], None]) -> Joins:
    """The best mates at some sides of these pieces: those of them that lead their rivals by most."""
    finder = MateFinder(rims)
    found = []
    leads = []
    for index in asking:
        report()
        poses = _mates(rims, finder, index)
        for _ in range(RIMS.sides_asked):
            is_here = np.abs(poses.at - poses.at[:1]) < RIMS.same_side
            rivals = poses.take(is_here & (poses.piece != poses.piece[:1]))
            if len(rivals.piece) and poses.odds[0] > 0:
                found.append(Joins(poses.take(slice(1)), Poses.at_origin(index)))
                leads.append(poses.odds[0] - rivals.odds[0])
            poses = poses.take(~is_here)
    joins = Joins(Poses.joined(*(each.poses for each in found)), Poses.joined(*(each.others for each in found)))
    return joins.take(np.argsort(leads)[::-1][: round(RIMS.trusted_share * len(leads))])


def chance_odds(rims: Rims, report: Callable[[], None]) -> Array:
    """As in `FreeCut`. At each point of a rim, the runner-up shows how well a wrong mate can fit."""
    finder = MateFinder(rims)
    count = len(rims.outlines)
    usual = np.log(POSES_PER_PLACE * count) + RIMS.runner_up_odds
    odds = np.zeros((count, RIM_POINTS), np.float32)
    for index in range(count):
        report()
        poses = _mates(rims, finder, index)
        poses = poses.take(poses.odds > usual)
        if len(poses.piece) < 2:
            continue
        gaps = rims.gaps(Poses.at_origin(index), Contacts(np.zeros_like(poses.piece), poses), stride=1)
        touching = gaps.facing & (np.abs(gaps.widths) < CONTACT.touching * rims.tracing)
        lengths = np.maximum(touching.mean(axis=1) * rims.lengths[index], RIMS.shortest_join)
        is_rival = touching & (poses.piece[:, None] != poses.piece[touching.argmax(axis=0)])
        odds[index] = (is_rival * ((poses.odds - usual) / lengths)[:, None]).max(axis=0)
    return odds


def _mates(rims: Rims, finder: MateFinder, index: int) -> Poses:
    """Round a piece at the origin, best first."""
    everyone = np.arange(len(rims.outlines))
    poses, contacts = finder.mates(Poses.at_origin(index), np.ones((1, RIM_POINTS), bool), everyone, RIMS.mates_kept)
    poses = rims.settled(poses, contacts)
    poses = poses._replace(odds=rims.odds(poses, contacts))
    return poses.take(np.argsort(-poses.odds))
