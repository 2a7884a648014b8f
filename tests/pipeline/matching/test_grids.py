import numpy as np

from pipeline import Grid, Job
from pipeline.images import decode
from pipeline.matching.frame import SQUARE, Registration
from pipeline.matching.lattice import Seen, fit_grid
from pipeline.matching.outlines import flat_odds
from pipeline.matching.patches import Patches
from pipeline.matching.picture import Picture
from pipeline.matching.verification import best_fitting


def test_an_earlier_fit_that_lost_columns_does_not_hand_on_its_error():
    whole = Grid(28, 36)
    short = Registration.of(SQUARE * (34 / 36, 1) + (2 / 36, 0), Grid(28, 34), 1).frame
    centres = np.random.default_rng(0).integers(3, 25, (9, 2)) + 0.5
    seen = Seen(centres, np.ones((9, 2)), np.full((9, 4), -6.0), np.ones(9))
    grid, corners = fit_grid(short, SQUARE, seen, [], 1000, 9)
    assert grid == whole
    assert np.abs(corners - SQUARE).max() < 0.005


def test_the_grid_whose_cells_the_pieces_fit_is_kept(make_true_puzzle):
    puzzle = make_true_puzzle((5, 6), cells=[(3, 1), (2, 4), (4, 3), (3, 5), (4, 0)])
    right, wrong = (Registration.of(SQUARE, grid, 1) for grid in (Grid(5, 6), Grid(6, 7)))
    given = Patches.of(puzzle.pieces), flat_odds(puzzle.pieces), Picture(decode(puzzle.picture)), Job()
    assert best_fitting([wrong, right], *given).grid == (5, 6)
    assert best_fitting([right, wrong], *given).grid == (5, 6)
