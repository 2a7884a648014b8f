import numpy as np
import pytest

from pipeline.core import shortlists
from pipeline.matching.cells import sweep
from pipeline.matching.cells.outlines import flat_odds
from pipeline.matching.cells.signals import sweep_and_align
from pipeline.matching.patches import Patches
from pipeline.matching.picture import Picture
from pipeline.matching.settings import MATCHING
from pipeline.matching.settled import registration_of
from tests.made_up import change_settings


@pytest.fixture(scope="module")
def puzzle(make_true_puzzle):
    return make_true_puzzle((6, 7))


def signals_of(puzzle):
    given = Patches.of(puzzle.pieces), flat_odds(puzzle.pieces), np.zeros(len(puzzle.pieces))
    return sweep_and_align(
        *given, Picture.of(puzzle.picture), registration_of(puzzle), 3, MATCHING.reach, lambda *_: None
    )


def test_the_screen_lets_the_best_choices_pass_and_they_are_measured_exactly(puzzle, monkeypatch):
    change_settings(monkeypatch, sweep, sweep_px=MATCHING.coarse_sweep_px)
    whole = signals_of(puzzle)
    change_settings(monkeypatch, sweep, most_unscreened_pairs=0, screened_choices=20)
    for name, value in {"SCREEN_BLOCK": 32, "PLACES_AT_ONCE": 400}.items():
        monkeypatch.setattr(sweep, name, value)
    screened = signals_of(puzzle)
    assert (screened.shortlist[:, 0] == whole.shortlist[:, 0]).all()
    assert screened.broad.pattern[:, 0] == pytest.approx(whole.broad.pattern[:, 0], abs=1e-3)
    assert screened.aligned.slide[:, 0] == pytest.approx(whole.aligned.slide[:, 0], abs=1e-3)
    assert np.corrcoef(screened.odds.ravel(), whole.odds.ravel())[0, 1] > 0.95


def test_taking_a_few_pieces_at_a_time_changes_nothing(puzzle, monkeypatch):
    whole = signals_of(puzzle)
    monkeypatch.setattr(shortlists, "BATCH_ENTRIES", 5 * whole.odds.shape[1])
    assert signals_of(puzzle).odds == pytest.approx(whole.odds, abs=0.01)
