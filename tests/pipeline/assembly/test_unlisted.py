"""Assembly where the truth, or the person's choice, is not on a shortlist."""

from dataclasses import replace

import numpy as np
import pytest

from pipeline import Board, Grid, Puzzle, edits
from pipeline.assembly import assemble, best_mates, best_pieces
from pipeline.core import shortlists
from pipeline.core.grid_layout import GridLayout
from tests.made_up import joins, made_up

GRID = Grid(6, 7)


@pytest.fixture(autouse=True)
def short_lists(monkeypatch):
    for name, entries in (("TABLE_ENTRIES", 0), ("SHORTEST_LIST", 3), ("LONGEST_LIST", 3), ("BATCH_ENTRIES", 3000)):
        monkeypatch.setattr(shortlists, name, entries)


def forgetting(seams, pair):
    kept = ~(np.isin(seams.rows(), pair) & np.isin(seams.columns, pair))
    return seams.of_entries(seams.rows()[kept], seams.columns[kept], seams.odds[kept], seams.rest, seams.width)


@pytest.mark.parametrize("picture", [True, False])
def test_a_pin_outside_the_shortlists_holds_and_the_rest_stay_right(picture):
    evidence, truth = made_up(GRID, picture=picture)
    a, b = truth.occupants()[0, 1, 1], truth.occupants()[0, 4, 5]
    pinned = edits.place(assemble(evidence, truth), {a: truth.spots[b]})
    if picture:
        assert evidence.placement.at(a - 1, 4 * (4 * 7 + 5) + truth.spots[b].turn) == evidence.placement.rest[a - 1]
    spots = assemble(evidence, pinned).spots
    assert spots[a] == truth.spots[b]
    assert all(spots[i] == spot for i, spot in truth.spots.items() if i not in (a, b))


def test_seams_bring_a_piece_to_a_cell_that_it_does_not_list():
    evidence, truth = made_up(GRID, picture=True)
    hidden = [truth.occupants()[0, row, 3] for row in (1, 4)]
    whole = evidence.placement.dense()
    whole[np.subtract(hidden, 1)] = np.where(np.arange(168) < 3, 1, -3)
    evidence = replace(evidence, placement=shortlists.Shortlists.of_dense(whole))
    board = assemble(evidence)
    assert board.spots == truth.spots
    assert all(map(board.is_sure, hidden))
    lifted = Puzzle(evidence=evidence, board=edits.to_tray(board, hidden))
    assert best_pieces(lifted, 4, 3, 1)[0][:2] == (hidden[1], truth.spots[hidden[1]].turn)


@pytest.mark.parametrize("tiles", [True, False])
def test_mates_that_do_not_list_each_other_are_still_joined_and_ranked(tiles):
    evidence, truth = made_up(GRID, tiles=tiles)
    a, side_a, b, side_b = next(
        seam for seam in GridLayout(truth).seams.tolist() if truth.spots[seam[0] + 1][:2] == (2, 2)
    )
    evidence = replace(evidence, seams=forgetting(evidence.seams, (4 * a + side_a, 4 * b + side_b)))
    assert joins(assemble(evidence)) == joins(truth)
    assert (b + 1, side_b) in [mate[:2] for mate in best_mates(Puzzle(evidence=evidence), a + 1, side_a, 200)]


@pytest.mark.parametrize("upright", [True, False])
def test_blank_tiles_list_nothing_and_still_fill_their_sheet(upright):
    evidence, _ = made_up(GRID, tiles=True, upright=upright, signal=-4, noise=0)
    assert not len(evidence.seams.odds)
    board = assemble(evidence, Board())
    assert not board.empty_cells()
    assert not any(map(board.is_sure, evidence.ids))
