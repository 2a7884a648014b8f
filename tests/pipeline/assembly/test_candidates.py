import numpy as np
import pytest
from scipy.special import logsumexp

import pipeline.assembly.candidates
from pipeline.assembly.candidates import Odds, candidates
from tests.made_up import change_settings


@pytest.mark.parametrize("blind_choices", [0, 10_000])
def test_the_choices_and_the_rest_add_up_to_the_whole_table(blind_choices, monkeypatch):
    change_settings(monkeypatch, pipeline.assembly.candidates, blind_choices=blind_choices)
    rng = np.random.default_rng(0)
    entries = [(rng.integers(20, size=300), rng.integers(120, size=300), rng.normal(2, 6, 300)) for _ in range(2)]
    odds = Odds(rng.normal(-6, 1, 20), rng.normal(0, 2, 30), entries)
    whole, listed = odds.dense(), candidates(odds, least=-14)
    assert 20 < len(listed.pieces) < 600
    assert np.allclose(whole[listed.turns, listed.pieces, listed.cells], listed.best_odds, atol=1e-4)
    assert np.allclose(whole.max(axis=0)[listed.pieces, listed.cells], listed.best_odds, atol=1e-4)
    whole[:, listed.pieces, listed.cells] = -np.inf
    assert np.allclose(logsumexp(whole, axis=(0, 2)), listed.unlisted, atol=1e-3)
