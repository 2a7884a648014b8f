import numpy as np

from pipeline import Grid, Hints, Job
from pipeline.geometry.warps import SQUARE
from pipeline.images import decode
from pipeline.matching.cells.outlines import flat_odds
from pipeline.matching.frame import Registration
from pipeline.matching.grid.lattice import fit_grid
from pipeline.matching.grid.rivals import Anchors, Rivals
from pipeline.matching.grid.search import Locations
from pipeline.matching.grid.verification import best_fitting
from pipeline.matching.patches import Patches
from pipeline.matching.picture import Picture


def test_an_earlier_fit_that_lost_columns_does_not_hand_on_its_error():
    whole = Grid(28, 36)
    short = Registration.of(SQUARE * (34 / 36, 1) + (2 / 36, 0), Grid(28, 34), 1).frame
    centres = np.random.default_rng(0).integers(3, 25, (9, 2)) + 0.5
    seen = Anchors(centres, np.ones((9, 2)), np.full((9, 4), -6.0), np.ones(9))
    grid, corners = fit_grid(Rivals.of(short, SQUARE, seen, Hints(piece_count=1000), 9), SQUARE, [])
    assert grid == whole
    assert np.abs(corners - SQUARE).max() < 0.005


def test_the_grid_whose_cells_the_pieces_fit_is_kept(make_true_puzzle):
    puzzle = make_true_puzzle((5, 6), cells=[(3, 1), (2, 4), (4, 3), (3, 5), (4, 0)])
    right, wrong = (Registration.of(SQUARE, grid, 1) for grid in (Grid(5, 6), Grid(6, 7)))
    given = Patches.of(puzzle.pieces), flat_odds(puzzle.pieces), Picture(decode(puzzle.picture)), Job()
    assert best_fitting([wrong, right], *given).grid == (5, 6)
    assert best_fitting([right, wrong], *given).grid == (5, 6)


def test_a_rough_count_of_built_work_does_not_cost_the_grid_a_plain_row():
    rng = np.random.default_rng(0)
    whole = Registration.of(SQUARE, Grid(31, 40), 1).frame
    centres = np.column_stack([rng.integers(0, 40, 70), rng.integers(5, 31, 70)]) + 0.5  # none in the sky
    x, y = centres.T
    flat = np.where(np.column_stack([y < 1, x > 39, y > 30, x < 1]), 2.0, -5.0)
    anchors = Anchors(centres, np.ones((70, 2)), flat, np.ones(70))
    exact, rough = (Rivals.of(whole, SQUARE, anchors, Hints(piece_count=1200), 1199, spread) for spread in (1, 40))
    assert (exact.best, rough.best) == ((30, 40), (31, 40))


def rivals_of(centres, hints, grid=(28, 36), flat=-6.0):
    frame, count = Registration.of(SQUARE, Grid(*grid), 1).frame, len(centres)
    seen = Anchors(np.add(centres, 0.5), np.ones((count, 2)), np.broadcast_to(flat, (count, 4)), np.ones(count))
    return Rivals.of(frame, SQUARE, seen, hints, count)


def test_the_numbers_grow_surer_with_more_pieces_and_with_the_grid():
    where, centres = Registration.of(SQUARE, Grid(28, 36), 1), np.random.default_rng(0).integers(3, 25, (30, 2))
    one, one_in_grid = (
        rivals_of(centres[:1], hints).chance_of_numbers(where) for hints in (Hints(), Hints(grid=(28, 36)))
    )
    assert one < 0.6
    assert one < one_in_grid
    assert rivals_of(centres, Hints()).chance_of_numbers(where) > 0.9


def test_a_count_that_boxes_really_have_settles_a_last_row():
    rivals = rivals_of(np.random.default_rng(0).integers(1, 24, (30, 2)), Hints(), grid=(25, 40))
    assert rivals.best == (25, 40)
    assert rivals.chance_of_grid(Grid(26, 40)) < 0.05


def test_many_pieces_overrule_the_grid_that_was_given():
    rivals = rivals_of(np.random.default_rng(0).integers(1, 27, (60, 2)), Hints(grid=(28, 33)))
    assert rivals.best == (28, 36)


def test_a_piece_that_fits_only_beyond_the_pictures_edge_is_not_found():
    frame = Registration.of(SQUARE, Grid(5, 6), 1).frame
    poses = np.array([np.column_stack([np.eye(2), centre]) for centre in [(0.5, 2.5), (-0.4, 2.5), (3.5, 5.3)]])
    assert Locations(frame, poses, np.zeros(3), np.ones(3), np.ones(3)).found.tolist() == [True, False, False]
