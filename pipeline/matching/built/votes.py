"""The turn and the place on the board that a group's members agree on."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import logsumexp

from models.arrays import Array, Points
from pipeline.core.table import Group
from pipeline.matching.settings import MATCHING


class Votes(NamedTuple):
    centres: Points  # of a group's members, in their photo
    odds: Array  # (members, rows, cols, turn)


def voted(group: Group, votes: Votes, free: Array) -> Group:
    """`free` is (rows, cols) log-chances that nothing else fills each cell."""
    own = group.lattice.moved((0, 0))
    centres, odds = votes
    room = 1.0
    free = np.pad(free, MATCHING.group_overhang, constant_values=MATCHING.off_board_odds)
    odds = MATCHING.member_weight * np.pad(
        odds, [(0, 0), (MATCHING.group_overhang,) * 2, (MATCHING.group_overhang,) * 2, (0, 0)], constant_values=-np.inf
    )
    scores = np.full((4, *free.shape), -np.inf)
    for turn in range(4):
        lattice = own.moved((0, 0), turn)
        rows, cols = np.subtract(free.shape, lattice.extent) + 1
        if min(rows, cols) < 1:
            continue
        shape = np.zeros(lattice.extent)
        shape[tuple(np.transpose(lattice.cells))] = 1
        cells = np.floor(lattice.in_cells(centres)).astype(int)
        cast = [
            odds[member, row : row + rows, col : col + cols, turn].clip(MATCHING.least_vote)
            for member, (col, row) in enumerate(cells)
            if 0 <= row < shape.shape[0] and 0 <= col < shape.shape[1]
        ]
        fitting = np.einsum("yxij,ij->yx", sliding_window_view(free, shape.shape), shape)
        scores[turn, :rows, :cols] = fitting + sum(cast)
        room += np.exp(fitting).sum()
    turn, top, left = map(int, np.unravel_index(scores.argmax(), scores.shape))
    chances = np.exp(scores[:, top, left] - np.logaddexp(logsumexp(scores), MATCHING.nowhere_odds + np.log(room)))
    confidence = float(chances[turn])
    cells_at = [own.moved((0, 0), each).cells for each in range(4)]
    # A plain pair fills the same cells either way up.
    if chances[[cells == cells_at[turn] for cells in cells_at]].sum() < MATCHING.likely_place:
        return replace(group, lattice=own, placed=False, confidence=0.0)
    return replace(
        group,
        lattice=own.moved((top - MATCHING.group_overhang, left - MATCHING.group_overhang), turn),
        placed=True,
        confidence=confidence,
    )
