from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from pipeline import Board, Grid, Spot
from pipeline.assembly import alternatives, assemble, best_pieces
from pipeline.assembly.matchings import cell_chances
from pipeline.core.evidence import sparse_evidence, sparse_seams
from pipeline.core.shortlists import Shortlists


def noise(seed, count=10, grid=(3, 4), seams=False):
    rng = np.random.default_rng(seed)
    mates = rng.normal(0, 2, (count, 4, count, 4)).astype(np.float32)
    placement = rng.normal(0, 3, (count, *grid, 4)).astype(np.float32)
    return sparse_evidence(
        tuple(range(1, count + 1)), Grid(*grid), placement, mates + mates.transpose(2, 3, 0, 1) if seams else None
    )


@pytest.mark.parametrize("seed", range(20))
def test_any_evidence_gives_one_piece_to_a_cell_and_keeps_pins_and_bans(seed):
    count = 6 + seed % 10
    evidence = noise(seed, count, seams=seed % 2)
    free = assemble(evidence)
    banned = next(i for i in free.spots if i > 2)
    ban = (banned, *free.spots[banned][:2])
    board = assemble(evidence, Board(free.grid, {1: Spot(2, 3, 1)}, pins=frozenset({1, 2}), bans=frozenset({ban})))
    assert len(board.occupants()) == len(board.spots) == min(count - 1, 12)
    assert board.spots[1] == Spot(2, 3, 1)
    assert 2 not in board.spots
    assert board.spots.get(banned, ())[:2] != ban[1:]
    assert all(0 <= chance <= 1 for chance in board.confidence.values())


@pytest.mark.parametrize("seed", range(5))
def test_chances_are_close_to_those_from_trying_every_arrangement(seed):
    odds, exact = np.random.default_rng(seed).normal(0, 2, (4, 6)), np.zeros((4, 6))
    for cells in permutations(range(6), 4):
        exact[range(4), cells] += np.exp(odds[range(4), cells].sum())
    chances, _ = cell_chances(*np.indices(odds.shape).reshape(2, -1), odds.ravel(), np.full(4, -np.inf), -30)
    assert chances.reshape(4, 6) == pytest.approx(exact / exact.sum(axis=1, keepdims=True), abs=0.15)


def test_twins_are_doubtful_until_a_seam_tells_them_apart():
    placement = np.full((3, 1, 3, 4), -20, np.float32)
    placement[0, 0, 0, 0] = placement[1:, 0, 1:, 0] = 5
    evidence = sparse_evidence((1, 2, 3), Grid(1, 3), placement)
    assert [assemble(evidence).is_sure(i) for i in (1, 2, 3)] == [True, False, False]
    seams = np.full((3, 4, 3, 4), -3, np.float32)
    seams[0, 1, 2, 3] = seams[2, 3, 0, 1] = 5
    board = assemble(replace(evidence, seams=sparse_seams(seams)))
    assert board.spots[3] == Spot(0, 1, 0)
    assert board.is_sure(3)


def test_alternatives_and_best_pieces_are_ranked(true_puzzle):
    spot = true_puzzle.board.spots[5]
    spots, chances = zip(*alternatives(true_puzzle, 5, 4), strict=True)
    assert spots[0] == spot
    assert list(chances) == sorted(chances, reverse=True)
    assert sum(chances) <= 1
    rest = {i: other for i, other in true_puzzle.board.spots.items() if i != 5}
    lifted = replace(true_puzzle, board=Board(true_puzzle.board.grid, rest, dict.fromkeys(rest, 0.99)))
    assert best_pieces(lifted, spot.row, spot.col, 3)[0][:2] == (5, spot.turn)


@pytest.mark.parametrize(("lead", "is_sure"), [(0.5, False), (8, True)])
def test_two_mates_are_no_surer_of_their_place_than_the_picture_is(lead, is_sure):
    placement, seams = np.full((2, 5, 6, 4), -8, np.float32), np.full((2, 4, 2, 4), -5, np.float32)
    placement[0, :, 2, 0] = placement[1, :, 3, 0] = 2  # as on a stripe that runs down the picture
    placement[0, 1, 2, 0] += lead
    seams[0, 1, 1, 3] = seams[1, 3, 0, 1] = 7
    board = assemble(sparse_evidence((1, 2), Grid(5, 6), placement, seams))
    assert board.spots == {1: Spot(1, 2, 0), 2: Spot(1, 3, 0)}
    assert [board.is_sure(i) for i in (1, 2)] == [is_sure] * 2


@pytest.mark.parametrize("swapped", [(5, 6), (1, 10)])
def test_seams_undo_a_swap_that_the_picture_is_sure_of(swapped):
    cells, (first, second) = np.arange(16), swapped
    placement, seams = np.full((16, 16, 4), -8, np.float32), np.full((16, 4, 16, 4), -5, np.float32)
    placement[cells, cells, 0] = 6
    placement[first, first, 0] = placement[second, second, 0] = 0
    placement[first, second, 0] = placement[second, first, 0] = 8
    for own, side, step in ((cells[cells % 4 < 3], 1, 1), (cells[:12], 2, 4)):
        seams[own, side, own + step, (side + 2) % 4] = seams[own + step, (side + 2) % 4, own, side] = 7
    board = assemble(sparse_evidence(tuple(range(1, 17)), Grid(4, 4), placement.reshape(16, 4, 4, 4), seams))
    assert board.spots == {cell + 1: Spot(*divmod(cell, 4), 0) for cell in range(16)}


def test_twin_blocks_go_where_their_seams_fit_though_the_print_prefers_the_other_place():
    rows, cols = 7, 12
    numbers = np.arange(rows * cols).reshape(rows, cols)
    placement = np.full((numbers.size, numbers.size, 4), -8, np.float32)
    placement[numbers, numbers, 0] = 5
    left, right = numbers[2:5, 1:4], numbers[2:5, 7:10]
    placement[left, right, 0] = placement[right, left, 0] = 9
    seams = np.full((numbers.size, 4, numbers.size, 4), -6, np.float32)
    seams[numbers[:, :-1], 1, numbers[:, 1:], 3] = seams[numbers[:-1], 2, numbers[1:], 0] = 9
    seams[numbers[3, 0], 1, right[1, 0], 3] = 9  # by chance
    seams = np.maximum(seams, seams.transpose(2, 3, 0, 1))
    ids = tuple(range(1, numbers.size + 1))
    board = assemble(sparse_evidence(ids, Grid(rows, cols), placement.reshape(-1, rows, cols, 4), seams))
    assert board.spots == {i: Spot(*divmod(i - 1, cols), 0) for i in ids}


@pytest.mark.parametrize("seed", range(4))
def test_a_pieces_chances_add_up_and_agree_with_each_cells_where_few_spots_are_listed(seed, true_puzzle):
    ids, grid = true_puzzle.evidence.ids, true_puzzle.board.grid
    odds = np.random.default_rng(seed).normal(-6, 2, (len(ids), 4 * grid.cell_count))
    evidence = replace(true_puzzle.evidence, placement=Shortlists.of_dense(odds, 5))
    puzzle = replace(true_puzzle, evidence=evidence, board=assemble(evidence))
    for piece_id in ids[:3]:
        ranked = alternatives(puzzle, piece_id, 4 * grid.cell_count)
        assert sum(chance for _, chance in ranked) == pytest.approx(1, abs=1e-3)
        first = alternatives(puzzle, piece_id, 8)
        assert [chance for _, chance in first] == pytest.approx([chance for _, chance in ranked[:8]])
        for cell in {spot.row_col for spot, _ in first}:
            in_cell = {i: chance for i, _, chance in best_pieces(puzzle, *cell, len(ids))}
            best = max(chance for spot, chance in ranked if spot.row_col == cell)
            assert in_cell[piece_id] == pytest.approx(best, rel=1e-3)
