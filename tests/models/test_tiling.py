import math

import numpy as np
import pytest
import torch

from models.tiling import bank as bank_module
from models.tiling.bank import Bank, banks
from models.tiling.cutting import cut_puzzles
from models.tiling.mates import mate_loss, possible_mates, true_mates
from models.tiling.shortlist import best_columns, shortlist

CPU = torch.device("cpu")


def test_tiles_come_in_raster_order_and_turn_clockwise():
    torch.manual_seed(0)
    darker_at_the_top = np.linspace(40, 200, 90, dtype=np.uint8)[:, None, None].repeat(120, 1).repeat(3, 2)
    bank = Bank([darker_at_the_top], 8, CPU)
    upright, turned = (
        cut_puzzles(bank, 3, torch.full((20,), angle), recoloured=0).tiles.mean((0, 2, 3, 4)).view(3, 3)
        for angle in (0, math.pi / 2)
    )
    assert (upright.diff(dim=0) > 0.05).all()
    assert (turned.diff(dim=1) < -0.05).all()


def test_tiles_stay_inside_a_picture_of_any_shape():
    torch.manual_seed(0)
    bank = Bank([np.full(shape, 200, np.uint8) for shape in [(40, 900, 3), (700, 100, 3)]], 8, CPU)
    cut = cut_puzzles(bank, 3, 6 * torch.rand(30), recoloured=0)
    assert cut.tiles[~cut.photographed].min() > 0.3


def test_a_folder_larger_than_a_bank_is_sampled_afresh(monkeypatch):
    monkeypatch.setattr(bank_module, "CAPACITY", 2)
    monkeypatch.setattr(bank_module, "STEPS_PER_BANK", 1)
    stream = banks([np.full((8, 8, 3), shade, np.uint8) for shade in range(4)], 8, CPU, 0)
    assert {shade for _ in range(10) for shade in next(stream).canvases[:, 0, 0, 0].tolist()} == {0, 1, 2, 3}


def test_drawings_are_added_to_the_pictures():
    bank = next(banks([np.full((64, 64, 3), 7, np.uint8)] * 4, 8, CPU, 0, drawn=2))
    is_plain = (bank.canvases == 7).flatten(1).all(1)
    assert is_plain.tolist() == [True] * 4 + [False] * 8


def test_mates_follow_cells_and_turns():
    cells, turns = torch.tensor([[1, 0, 2, 3]]), torch.tensor([[0, 1, 0, 0]])
    mates = true_mates(cells, turns).view(4, 4)
    assert mates[0].tolist() == [16, 16, 4 * 3 + 0, 4 * 1 + 2]
    assert mates[1].tolist() == [16, 16, 4 * 0 + 3, 4 * 2 + 0]


def test_sides_that_face_a_missing_tile_cost_nothing():
    cells = torch.arange(9)[None]
    mates = true_mates(cells, torch.zeros_like(cells))
    perfect = 60.0 * torch.nn.functional.one_hot(mates, 37)[..., :36] - 30
    assert mate_loss(perfect, possible_mates(cells != 4, torch.tensor([True])), mates) < 1e-3


@pytest.mark.parametrize(("width", "count"), [(7, 7), (50, 9), (1003, 4)])
def test_the_best_columns_are_those_that_sorting_finds(width, count):
    table = np.random.default_rng(0).normal(size=(40, width))
    table[0, -1] = 9  # beyond the last whole group
    assert np.array_equal(np.sort(best_columns(table, count)), np.sort(table.argsort()[:, -count:]))


@pytest.mark.parametrize("upright", [True, False])
def test_a_shortlist_made_in_blocks_is_that_of_the_whole_table(upright, monkeypatch):
    monkeypatch.setattr("models.tiling.shortlist.ROWS", 4)
    monkeypatch.setattr("models.tiling.shortlist.COLUMNS", 7)
    table = np.random.default_rng(0).normal(size=(40, 40))
    listed = shortlist(lambda sides, others: table[sides, others], 10, upright, 3, print)
    possible = possible_mates(torch.ones(1, 10, dtype=torch.bool), torch.tensor([upright]))[0].numpy()
    ranked = np.sort(table[possible].reshape(40, -1))
    assert np.allclose(np.sort(np.take_along_axis(table, listed.mates, 1)), ranked[:, -3:])
    assert np.allclose(np.exp(listed.rest), np.exp(ranked[:, :-3]).mean(axis=1))
