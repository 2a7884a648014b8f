"""Assembly of a puzzle that is not cut in rows and columns, with its picture or from its outlines alone."""

from collections.abc import Mapping
from dataclasses import replace

import cv2
import numpy as np

from models.arrays import Array
from pipeline.assembly.free.confidence import chances
from pipeline.assembly.free.growth import Growth
from pipeline.assembly.free.odds import Judge
from pipeline.assembly.free.settings import FREE
from pipeline.board import Board, Grid, Place
from pipeline.core.constraints import Constraints
from pipeline.core.evidence import Evidence
from pipeline.core.free_cut import Poses
from pipeline.geometry.contact import poses_on
from pipeline.geometry.stretches import MateFinder
from pipeline.system.job import Job

STAGE = "Assembling"


def assemble_free(evidence: Evidence, board: Board, constraints: Constraints, job: Job) -> Board:
    """It goes on from the board's sure places, which must be of this evidence."""
    assert evidence.free is not None
    ids = evidence.ids
    index_of = {piece_id: index for index, piece_id in enumerate(ids)}
    judge = Judge(evidence.free)
    held = np.flatnonzero(np.isin(ids, list(constraints.fixed_places)))
    movable = np.flatnonzero(~np.isin(ids, list(constraints.held)))

    def allowed(poses: Poses) -> Array:
        is_banned = np.zeros(len(poses.piece), bool)
        for piece_id, x, y in board.place_bans:
            is_banned |= (poses.piece == index_of.get(piece_id)) & (
                np.abs(poses.at - complex(x, y)) < FREE.rivals_shift
            )
        return ~is_banned

    growth = Growth(judge, MateFinder(judge.rims), allowed, lambda done: job.report(STAGE, done, len(ids)))

    def island_from(start: Poses, loose: Array) -> Poses:
        """Its `odds` are the chances."""
        for _ in range(FREE.passes):
            grown = growth.grown(start, loose, held)
            grown = grown._replace(odds=chances(judge, grown, held)) if len(grown.piece) else grown
            kept = grown.take(grown.odds >= FREE.kept_chance)
            if set(kept.piece) in (set(start.piece), set(grown.piece), set()):
                break
            start = kept
        return grown

    sure = {i: place for i, place in board.places.items() if board.is_sure(i) and i not in constraints.held}
    starts = _starts(judge, constraints.fixed_places, sure, ids)
    islands: dict[int, Poses] = {}
    for number, start in (({0: Poses.none()} if judge.picture else {}) | starts).items():
        elsewhere = Poses.joined(*(each for other, each in (starts | islands).items() if other != number))
        islands[number] = island_from(start, np.setdiff1d(movable, elsewhere.piece))

    new = []
    loose = np.setdiff1d(movable, Poses.joined(*islands.values()).piece)
    seeds = [] if judge.picture else loose[np.argsort(-evidence.free.colours[loose].std(axis=1).sum(axis=1))].tolist()
    failures = 0
    while seeds and failures < FREE.seeds:
        island = island_from(Poses.at_origin(seeds[0]), loose)
        is_sure = island.odds >= FREE.kept_chance
        seeds = [seed for seed in seeds[1:] if seed not in island.piece[is_sure]]
        if is_sure.sum() < FREE.least_island:
            failures += 1
            continue
        island = island.take(is_sure) if len(loose) > 1.5 * is_sure.sum() else island  # the rest may be others'
        new.append(_squared(judge, island))
        loose = np.setdiff1d(loose, island.piece)
        seeds = [seed for seed in seeds if seed in loose]
    new.sort(key=lambda island: -len(island.piece))
    islands |= dict(enumerate(new, max(islands, default=-1) + 1))

    places = {}
    confidence = {}
    for number, island in islands.items():
        for index, at, spin, chance in zip(*island, strict=True):
            places[ids[index]] = Place.of(at, spin, number)
            confidence[ids[index]] = float(chance)
    places.update(constraints.fixed_places)
    confidence.update(dict.fromkeys(constraints.fixed_places, 1.0))
    return replace(board, grid=Grid(0, 0), spots={}, places=places, confidence=confidence)


def _starts(
    judge: Judge, fixed: Mapping[int, Place], sure: Mapping[int, Place], ids: tuple[int, ...]
) -> dict[int, Poses]:
    """Of each island: the fixed pieces, and the sure ones that they leave room for."""
    starts = {}
    for island in sorted({place.island for place in (*fixed.values(), *sure.values())}):
        firm, others = (poses_on(island, places, ids) for places in (fixed, sure))
        _, depths = judge.rims.near(others, firm)
        starts[island] = Poses.joined(firm, others.take(depths < FREE.deep))
    return starts


def _squared(judge: Judge, island: Poses) -> Poses:
    """Turned so that the smallest box round it stands square, with that box's corner at the origin."""
    points = (island.at[:, None] + island.spin[:, None] * judge.rims.outlines[island.piece]).ravel()
    degrees = cv2.minAreaRect(np.column_stack([points.real, points.imag]))[2]
    turn = np.complex64(np.exp(-1j * np.radians(degrees)))
    corner = complex((points * turn).real.min(), (points * turn).imag.min())
    return island._replace(at=island.at * turn - corner, spin=island.spin * turn)
