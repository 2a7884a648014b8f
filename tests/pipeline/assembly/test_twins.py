"""Blocks that one die has cut alike."""

from dataclasses import replace

import numpy as np
import pytest

from pipeline.assembly import assemble
from pipeline.board import Board, Grid, side_facing
from pipeline.core.evidence import sparse_seams
from tests.made_up import joins, made_up

GRID = Grid(7, 10)
BLOCK = [(row, col) for row in (1, 2) for col in (1, 2, 3)]
TWINS = {
    "repeated": (0, [(row + 3, col + 5) for row, col in BLOCK]),
    "upside down": (2, [GRID.cell_turned(cell, 2) for cell in BLOCK]),
    "its own twin": (2, BLOCK[::-1]),
}


def with_twin(name, handicap):
    """Evidence in which each block fits the other's place worse by `handicap` a seam; the truth; and their ids."""
    evidence, truth = made_up(GRID, noise=0.3)
    turn, cells = TWINS[name]
    at = {spot.row_col: (i - 1, spot.turn) for i, spot in truth.spots.items()}
    twin_of = np.arange(4 * GRID.cell_count)
    for cell, other in zip(BLOCK, cells, strict=True):
        for way in range(4):
            first = 4 * at[cell][0] + side_facing(way, at[cell][1])
            second = 4 * at[other][0] + side_facing(way + turn, at[other][1])
            twin_of[[first, second]] = second, first
    seams = evidence.seams.by_piece().reshape(len(twin_of), -1)
    stays = twin_of == np.arange(len(twin_of))
    crossed = np.where(stays[:, None] != stays, seams[twin_of][:, twin_of] - handicap, -np.inf)
    seams = np.maximum(seams, crossed).reshape(GRID.cell_count, 4, -1, 4).astype(np.float32)
    return replace(evidence, seams=sparse_seams(seams)), truth, {at[cell][0] + 1 for cell in (*BLOCK, *cells)}


@pytest.mark.parametrize("name", TWINS)
def test_blocks_that_fit_each_others_places_are_doubtful_and_the_rest_is_sure(name):
    evidence, truth, twins = with_twin(name, 0)
    board = assemble(evidence, Board())
    assert set(filter(board.is_sure, evidence.ids)) == truth.spots.keys() - twins


@pytest.mark.parametrize("name", TWINS)
def test_twins_are_sure_where_the_print_tells_them_apart(name):
    evidence, truth, _ = with_twin(name, 2)
    board = assemble(evidence, Board())
    assert joins(board) == joins(truth)
    assert all(map(board.is_sure, evidence.ids))
