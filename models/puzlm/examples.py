"""Training puzzles. Tokens are cheap and cut afresh; DINOv2's features are not, so those puzzles are kept on disk."""

import math
import random
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from models.tiling.bank import Bank
from models.tiling.cutting import Sampler, cut_puzzles

SIZES = (3, 3, 3, 3, 4, 5, 5)  # pieces along a training puzzle, taken in turn or drawn evenly
PIECES_PER_FILE = 450
WIDE = 0.7  # of the puzzles with features, which matter most where the seams say least


class Puzzles(NamedTuple):
    """Pieces are in raster order."""

    tiles: Tensor  # (puzzles, pieces, 3, pixels, pixels) uint8, as shown
    turns: Tensor  # (puzzles, pieces): of each piece against its puzzle
    lying: Tensor  # (puzzles,): turns of the whole puzzle from upright
    gap: Tensor  # (puzzles,): in tiles
    features: Tensor  # (puzzles, pieces, patches, channels) int8; or (puzzles, pieces, 0) for none

    def some(self, pieces: int) -> "Puzzles":
        chosen = torch.randperm(len(self.gap))[: max(1, pieces // self.turns.shape[1])]
        return Puzzles(*(part[chosen] for part in self))

    def to(self, device: torch.device) -> "Puzzles":
        return Puzzles(*(part.to(device) for part in self))


def cut(bank: Bank, size: int, puzzles: int, *, any_way: bool, wide: float = 0.35) -> Puzzles:
    """Most puzzles are upright. With `any_way`, some lie on their side or have turned pieces."""
    sampler = Sampler(puzzles, bank.sizes.device)
    lying = sampler.uniform(0, 4).long() * sampler.bernoulli(0.25 * any_way)
    turns = sampler.uniform(0, 4, size * size).long() * sampler.bernoulli(0.08 * any_way, 1)
    tiles, gap, _ = cut_puzzles(bank, size, lying * math.pi / 2, recoloured=0.15, wide=wide)
    shown = tiles = (255 * tiles).round().byte()
    for turn in range(1, 4):
        shown = torch.where((turns == turn)[..., None, None, None], tiles.rot90(-turn, (3, 4)), shown)
    return Puzzles(shown, turns, lying, gap, tiles.new_zeros(*turns.shape, 0))


def kept_puzzles(
    folder: Path, pieces: int, banks: Iterator[Bank], describe: Callable[[Tensor], Tensor]
) -> list[Puzzles]:
    """Puzzles with features, `pieces` pieces in all. Those that `folder` already holds are not made again."""
    folder.mkdir(parents=True, exist_ok=True)
    files = [folder / f"{number}.safetensors" for number in range(math.ceil(pieces / PIECES_PER_FILE))]
    for number, file in enumerate(files):
        if file.exists():
            continue
        bank = next(banks)
        size = SIZES[number % len(SIZES)]
        random.seed(number)
        torch.manual_seed(number)
        puzzles = cut(bank, size, max(1, min(pieces, PIECES_PER_FILE) // size**2), any_way=True, wide=WIDE)
        features = torch.cat([describe(tiles / 255) for tiles in puzzles.tiles.split(8)])
        save_file(
            {name: part.contiguous() for name, part in puzzles._replace(features=features)._asdict().items()}, file
        )
        if number % 10 == 0:
            print(f"features: {number / len(files):.0%}", file=sys.stderr, flush=True)
    return [Puzzles(**load_file(file)) for file in files]
