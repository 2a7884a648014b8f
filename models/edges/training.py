"""Teach the edge network to pick each side's mate from the other sides of its puzzle."""

import math
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from models.arrays import Pixels
from models.devices import training_device
from models.edges.network import LARGE, SMALL, TILE, EdgeNetwork, load_edges, save_edges, standardise
from models.tiling.bank import Bank, banks
from models.tiling.cutting import Cut, Sampler, cut_puzzles
from models.tiling.mates import mate_loss, possible_mates, true_mates
from models.training import Budget, fit

SIZES = (3, 3, 3, 4, 5, 5, 6, 7)  # tiles along a training puzzle, drawn evenly
DRAWINGS = 0.2  # for each picture


class Batch(NamedTuple):
    cut: Cut
    upright: Tensor  # (puzzles,) bool: whether the network is told which way each side faces


def train(
    pictures: Sequence[Pixels], out: Path, budget: Budget, *, start: Path | None = None, rate: float = 3e-3
) -> None:
    """Write out/edges.safetensors. `start` names weights to go on from; `budget.batch` counts tiles."""
    device = training_device()
    torch.manual_seed(0)
    network = load_edges(start) if start else EdgeNetwork(LARGE if device.type == "cuda" else SMALL)
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    tiles = budget.batch or (600 if device.type == "cuda" else 36)

    def batches(seed: int) -> Iterator[Batch]:
        random.seed(seed)
        for bank in banks(pictures, TILE, device, seed, DRAWINGS):
            size = random.choice(SIZES)
            yield make_batch(bank, size, max(1, tiles // size**2))

    fit(network, batches, lambda batch: loss(network, batch), budget, out / "edges.checkpoint", rate=rate, decay=0.1)
    save_edges(network, out / "edges.safetensors")


def make_batch(bank: Bank, size: int, puzzles: int) -> Batch:
    sampler = Sampler(puzzles, bank.sizes.device)
    upright = sampler.bernoulli(0.55)
    turns = torch.where(sampler.bernoulli(0.4), sampler.uniform(0, 4), sampler.uniform(0, 4).floor())
    cut = cut_puzzles(bank, size, turns * ~upright * math.pi / 2, recoloured=0.4)
    return Batch(cut, upright)


def loss(network: EdgeNetwork, batch: Batch) -> Tensor:
    (tiles, gap, photographed), upright = batch
    cells = torch.arange(tiles.shape[1], device=tiles.device).expand(len(tiles), -1)
    possible = possible_mates(torch.ones_like(cells, dtype=torch.bool), upright)
    mates = true_mates(cells, torch.zeros_like(cells))
    rough, final = network.score(network.describe(standardise(tiles), gap, photographed, upright), possible)
    return (mate_loss(rough, possible, mates) + mate_loss(final, possible, mates)) / 2
