from dataclasses import replace

import numpy as np
import pytest

from pipeline.board import Board, Grid, Spot
from pipeline.core.grid_layout import GridLayout
from pipeline.geometry.poses import board_aspect, fit_poses


def seam_gaps(puzzle, poses):
    """Cells between the two sides of each seam."""
    sides = np.array([puzzle.by_id[i].sides @ poses[i][:, :2].T + poses[i][:, 2] for i in puzzle.board.spots])
    a, side_a, b, side_b = puzzle.layout.seams.T
    return np.linalg.norm(sides[a, side_a] - sides[b, side_b, ::-1], axis=2).mean(axis=1)


@pytest.mark.parametrize("seed", range(3))
def test_cuts_close_whatever_the_scale_and_slant_of_each_photo(true_puzzle, seed):
    rng = np.random.default_rng(seed)
    warps = [rng.uniform(0.5, 2) * (np.eye(2) + rng.normal(0, 0.03, (2, 2))) for _ in true_puzzle.pieces]
    pieces = tuple(replace(p, sides=p.sides @ warp) for p, warp in zip(true_puzzle.pieces, warps, strict=True))
    puzzle = replace(true_puzzle, pieces=pieces)
    alone = {p.id: GridLayout(puzzle.board).pose(p, puzzle.board.spots[p.id]).affine(p) for p in pieces}
    fitted = seam_gaps(puzzle, fit_poses(puzzle))
    assert fitted.max() < 0.02
    assert fitted.mean() < seam_gaps(puzzle, alone).mean() / 2


def test_a_wrong_piece_does_not_bend_its_neighbours(true_puzzle):
    board = true_puzzle.board
    wrong = board.occupants()[0, 1, 1]
    spots = {**board.spots, wrong: Spot(1, 1, (board.spots[wrong].turn + 1) % 4)}
    before, after = fit_poses(true_puzzle), fit_poses(replace(true_puzzle, board=replace(board, spots=spots)))
    for piece in true_puzzle.pieces:
        if piece.id != wrong:
            assert np.abs(np.c_[piece.corners, np.ones(4)] @ (after[piece.id] - before[piece.id]).T).max() < 0.05


def test_oblong_cells_are_measured(make_true_puzzle):
    puzzle = make_true_puzzle(aspect=1.25)
    assert board_aspect(puzzle.board, puzzle.by_id) == pytest.approx(1.25, abs=0.04)


@pytest.mark.parametrize("seed", range(10))
def test_islands_never_overlap_wherever_they_are_parked(seed):
    rng = np.random.default_rng(seed)
    cells = [(*cell, 0, island) for island in range(6) for cell in np.ndindex(*rng.integers(1, 4, 2))]
    spots = {i: Spot(*cell) for i, cell in enumerate(cells)}
    parked = {int(i): tuple(rng.integers(-4, 9, 2).tolist()) for i in rng.choice(len(spots), 3)}
    origins = GridLayout(Board(Grid(3, 3), spots, parked=parked)).origins
    assert len({(origins[s.island][0] + s.row, origins[s.island][1] + s.col) for s in spots.values()}) == len(spots)


def test_a_parked_island_stays_where_it_was_put():
    board = Board(Grid(3, 3), {1: Spot(0, 0, 0, 1), 2: Spot(0, 1, 0, 1)}, parked={2: (-3, 1)})
    assert GridLayout(board).origins == {0: (0, 0), 1: (-3, 0)}
