"""Assembly of a puzzle that is not cut in rows and columns, with its picture or from its outlines alone."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from models.arrays import Array
from pipeline.assembly.free.islands import Builder
from pipeline.assembly.free.odds import Judge
from pipeline.assembly.free.settings import FREE
from pipeline.board import Board, Grid, Place
from pipeline.core.constraints import Constraints
from pipeline.core.evidence import Evidence
from pipeline.core.free_cut import Poses
from pipeline.geometry.contact import poses_on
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

    builder = Builder(judge, held, allowed, lambda done: job.report(STAGE, done, len(ids)))
    sure = {i: place for i, place in board.places.items() if board.is_sure(i) and i not in constraints.held}
    starts = _starts(judge, constraints.fixed_places, sure, ids)
    islands = builder.islands({0: Poses.none()} | starts if judge.picture else starts, movable)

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
