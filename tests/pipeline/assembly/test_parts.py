"""Tiles of several pictures, on made-up seams."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from pipeline.assembly import assemble
from pipeline.assembly.mixtures import separate_pictures
from pipeline.board import STEPS, Board, Spot
from pipeline.core.evidence import sparse_evidence
from pipeline.system.job import Job
from tests.made_up import joins


def mixed(*grids, across=-8):
    """Evidence, and the true spots with an island for each picture. Strangers of one picture score about -3."""
    spots = [Spot(*cell, 0, island) for island, grid in enumerate(grids) for cell in np.ndindex(grid)]
    rng = np.random.default_rng(0)
    seams = rng.normal(across, 1, (len(spots), 4, len(spots), 4))
    for (i, ours), (j, theirs) in permutations(enumerate(spots), 2):
        if ours.island == theirs.island:
            seams[i, :, j] = rng.normal(-3, 1, (4, 4))
            if (step := (theirs.row - ours.row, theirs.col - ours.col)) in STEPS:
                seams[i, STEPS.index(step), j, (STEPS.index(step) + 2) % 4] = 6
    answer = dict(enumerate(spots, 1))
    return sparse_evidence(tuple(answer), seams=(seams + seams.transpose(2, 3, 0, 1)) / 2), answer


@pytest.fixture
def two_pictures():
    evidence, answer = mixed((3, 3), (2, 4))
    tokens = np.random.default_rng(0).integers(4096, size=(17, 8, 12))
    evidence = replace(evidence, tokens=tokens, parts=(evidence.ids[:9], evidence.ids[9:]))
    return evidence, answer, assemble(evidence)


@pytest.mark.parametrize(
    ("grids", "sizes"),
    [
        ([(3, 3), (3, 3), (3, 3), (1, 1)], [9, 9, 9, 1]),
        ([(2, 3), (3, 4)], [12, 6]),
        ([(4, 4), (1, 1)], [16, 1]),
        ([(4, 7)], [28]),
        ([(2, 2)], [4]),
    ],
)
def test_pictures_and_strays_are_told_apart(grids, sizes):
    evidence, answer = mixed(*grids)
    parts = separate_pictures(evidence, Job())
    assert list(map(len, parts)) == sizes
    assert all(len({answer[evidence.ids[index]].island for index in part}) == 1 for part in parts)


def test_seams_that_say_nothing_make_one_picture():
    evidence, _ = mixed((3, 4))
    assert len(separate_pictures(replace(evidence, seams=evidence.seams.mapped(np.zeros_like)), Job())) == 1


def test_each_picture_has_its_own_island(two_pictures):
    _, answer, board = two_pictures
    assert joins(board) == joins(Board(spots=answer))
    assert {i: spot.island for i, spot in board.spots.items()} == {i: spot.island for i, spot in answer.items()}
    assert board.grid == (3, 3)


def test_corrections_hold_on_every_island(two_pictures):
    evidence, _, board = two_pictures
    swapped = {1: board.spots[10], 10: board.spots[1]}
    spots = {i: spot for i, spot in board.spots.items() if i != 17} | swapped
    solved = assemble(evidence, replace(board, spots=spots, pins=frozenset({1, 10, 17})))
    assert {i: solved.spots.get(i) for i in (1, 10, 17)} == {**swapped, 17: None}
    assert len(solved.occupants()) == len(solved.spots) == 16
