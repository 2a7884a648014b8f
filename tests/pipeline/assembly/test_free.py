"""What the joins of a free cut say: of its kind, and of how firmly each piece is held."""

import numpy as np

from pipeline.assembly.free.joins import Steps, squareness
from pipeline.assembly.free.settings import FREE
from pipeline.assembly.free.tightening import sways
from pipeline.geometry.contact import Rims, poses_on
from tests.free_cuts import solved_honeycomb


def island_of(*steps):
    both_ways = np.tile([*steps, *(-step for step in steps)], 12) * np.exp(0.3j)
    ids = np.zeros(len(both_ways), int)
    return Steps(ids, ids, both_ways, np.ones(len(both_ways)))


def test_only_joins_at_right_angles_make_a_grid():
    assert squareness([island_of(1, 1.4j)]) > FREE.grid_squareness
    assert squareness([island_of(1, 0.5 + 1j, -0.5 + 1j)]) < FREE.grid_squareness
    assert squareness([island_of(1)]) < FREE.grid_squareness


def test_a_piece_far_from_the_only_anchor_may_be_far_out():
    puzzle = solved_honeycomb()
    rims = Rims(puzzle.evidence.free)
    placed = poses_on(0, puzzle.board.places, puzzle.evidence.ids)
    joins, _ = rims.near(placed, placed)
    distances = np.abs(placed.at - placed.at[0])
    hanging = sways(rims, placed, joins, distances == 0)
    anchored = sways(rims, placed, joins, distances >= 0)
    assert hanging[0] < FREE.most_sway < hanging[distances.argmax()]
    assert anchored.max() < FREE.most_sway / 4
