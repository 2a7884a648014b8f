"""Evidence made up from a known board, and checks on the boards that come of it."""

from dataclasses import replace

import numpy as np

from pipeline.board import STEPS, Board, Spot
from pipeline.core.evidence import sparse_evidence
from pipeline.core.grid_layout import GridLayout
from pipeline.core.lattice import Lattice
from pipeline.core.table import Group
from pipeline.notes import Kind, Note


def change_settings(monkeypatch, module, **changes):
    """Of its stage, as one module sees them."""
    stage = module.__name__.split(".")[1].upper()
    monkeypatch.setattr(module, stage, replace(getattr(module, stage), **changes))


def said(sentence, photo=None, verb=None, **remedy):
    """A note in any words."""
    values = {"sentence": sentence} | ({"verb": verb} if verb else {})
    return Note(Kind.SENTENCE, values, photo and photo.id, **remedy)


def made_up(grid, seed=0, *, picture=False, tiles=False, upright=False, absent=(), strays=0, signal=5.0, noise=1.0):
    """Evidence and the true board. Strays have the highest ids."""
    rng = np.random.default_rng(seed)
    cells = [cell for cell in np.ndindex(grid) if cell not in absent]
    turns = rng.integers(0, 1 if upright else 4, len(cells)).tolist()
    truth = Board(grid, {i + 1: Spot(*cells[k], turns[i]) for i, k in enumerate(rng.permutation(len(cells)))})
    count = len(cells) + strays
    seams = rng.normal(-4, noise, (count, 4, count, 4))
    a, side_a, b, side_b = GridLayout(truth).seams.T
    seams[a, side_a, b, side_b] = seams[b, side_b, a, side_a] = rng.normal(signal, noise, len(a))
    flat = np.full((count, 4), -7.0)
    for i, (row, col, turn, _) in enumerate(truth.spots.values()):
        for direction, (down, across) in enumerate(STEPS):
            if not (0 <= row + down < grid.rows and 0 <= col + across < grid.cols):
                flat[i, (direction - turn) % 4] = 7
    seams = ((seams + seams.transpose(2, 3, 0, 1)) / 2).astype(np.float32)
    ids = tuple(range(1, count + 1))
    placement = rng.normal(-6, noise, (count, *grid, 4)) if picture else None
    for i, (row, col, turn, _) in enumerate(truth.spots.values()) if picture else ():
        placement[i, row, col, turn] = signal
    grid, flat = grid if tiles or picture else None, None if tiles else flat
    return sparse_evidence(ids, grid, placement, seams, flat=flat, upright=upright), truth


def group_of(cells, photo_id="photo", outlines=(), center=(0, 0), *, number=1, **said):
    """`cells` may be a count, for a row of so many."""
    cells = tuple((0, col) for col in range(cells)) if isinstance(cells, int) else tuple(cells)
    return Group(number, photo_id, outlines, center, Lattice(cells, np.diag([10.0, 10, 1])), **said)


def joins(board):
    ids = list(board.spots)
    return {frozenset([(ids[a], side_a), (ids[b], side_b)]) for a, side_a, b, side_b in GridLayout(board).seams}


def assert_valid(board):
    assert len(board.occupants()) == len(board.spots)
    assert board.confidence.keys() == board.spots.keys()
    assert all(0 <= chance <= 1 for chance in board.confidence.values())
    for spot in board.spots.values():
        assert min(spot) >= 0
        assert spot.island or (spot.row < board.grid.rows and spot.col < board.grid.cols)
