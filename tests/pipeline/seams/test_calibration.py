from dataclasses import replace

import numpy as np
import pytest

from pipeline.assembly import assemble
from pipeline.core.evidence import sparse_seams
from pipeline.core.shortlists import Shortlists
from pipeline.seams.calibration import calibrated


@pytest.fixture(scope="module")
def puzzle(make_true_puzzle):
    return make_true_puzzle((6, 8), cells=[(row, col) for row in range(6) for col in range(5)])


def scored(puzzle, level):
    """Its evidence, with true seams about `level` and the rest about -6."""
    rng, count = np.random.default_rng(0), len(puzzle.pieces)
    seams = rng.normal(-6, 0.5, (count, 4, count, 4)).astype(np.float32)
    a, side_a, b, side_b = puzzle.layout.seams.T
    seams[a, side_a, b, side_b] = seams[b, side_b, a, side_a] = rng.normal(level, 0.5, len(a))
    return replace(puzzle.evidence, seams=sparse_seams(seams))


def test_faint_seams_come_to_draw_a_plain_piece_to_its_neighbours(puzzle):
    evidence = scored(puzzle, -2.5)
    index, plain = next((n, i) for n, (i, spot) in enumerate(puzzle.board.spots.items()) if spot[:2] == (2, 2))
    evidence = replace(
        evidence, placement=Shortlists.of_dense(evidence.placement.dense() * (np.arange(30) != index)[:, None])
    )
    assert assemble(evidence).spots[plain] != puzzle.board.spots[plain]
    board = assemble(calibrated(evidence))
    assert board.spots == puzzle.board.spots
    assert board.is_sure(plain)


def test_seams_that_say_nothing_come_to_count_for_nothing(puzzle):
    assert np.abs(calibrated(scored(puzzle, -6)).seams.dense()).mean() < 0.5


def test_clear_seams_are_left_alone(puzzle):
    evidence = scored(puzzle, 5)
    assert calibrated(evidence) is evidence
