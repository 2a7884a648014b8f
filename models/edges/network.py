"""Describe each side once, score all pairs by a dot product, then look closely at the likeliest."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from models.tiling.mates import IMPOSSIBLE, pair_scores
from models.weights import best_device, fill, read_weights

TILE = 64  # pixels along a tile, as the network sees it
NEAR = 16  # pixels next to the side that are kept whole; the rest of the tile is squeezed to as many
SHORTLIST = 6  # mates of each side that get the closer look
WIDTH = 160
DESCRIPTION = 64
CONDITIONS = 7


class EdgeNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = _layer(3, 48, (4, 4), (2, 2))
        self.conditions = nn.Sequential(nn.Linear(CONDITIONS, 64), nn.ReLU(), nn.Linear(64, 96 + WIDTH))
        self.fine = nn.Sequential(_Residual(48, (3, 3)), _layer(48, 96, (4, 4), (2, 2)))
        self.coarse = nn.Sequential(_Residual(96, (3, 3)), _layer(96, 128, (3, 4), (1, 2)), _Residual(128, (3, 3)))
        self.collapse = nn.Conv2d(128, WIDTH, (1, 4))
        self.context = nn.Linear(2 * WIDTH, WIDTH)
        self.along = nn.Sequential(_Residual(WIDTH, (5, 1)), _Residual(WIDTH, (3, 1)))
        self.description = nn.Conv2d(WIDTH, DESCRIPTION, 1)
        self.keys = nn.Linear(DESCRIPTION, 2 * 24)
        self.closer = nn.Sequential(
            _layer(3 * DESCRIPTION, 96, (3, 1), (1, 1)),
            _Residual(96, (3, 1)),
            _layer(96, 128, (4, 1), (2, 1)),
            _Residual(128, (3, 1)),
            nn.AdaptiveAvgPool2d(1),
            nn.Flatten(),
            nn.Linear(128, 1),
        )

    def describe(self, tiles: Tensor, gap: Tensor, photographed: Tensor, upright: Tensor) -> Tensor:
        """(puzzles, tiles * 4, 16, DESCRIPTION), clockwise along each side.

        `tiles` are (puzzles, tiles, 3, TILE, TILE) from `standardise`; the rest have one value for each puzzle.
        """
        puzzles, count = tiles.shape[:2]
        views = torch.stack([tiles.rot90(side - 1, (3, 4)) for side in range(4)], 2).flatten(0, 2)
        far = views[..., :-NEAR].unflatten(3, (NEAR, -1)).mean(4)
        views = torch.cat([far, views[..., -NEAR:]], 3).contiguous(memory_format=torch.channels_last)
        setting = torch.stack([4 * gap, 2 * gap.sqrt(), photographed.float()], 1)[:, None].expand(-1, 4, -1)
        direction = torch.eye(4, device=tiles.device) * upright.view(-1, 1, 1)
        told = self.conditions(torch.cat([setting, direction], 2))[:, None].expand(-1, count, -1, -1)
        early, late = told.flatten(0, 2)[..., None, None].split([96, WIDTH], 1)
        line = self.collapse(self.coarse(self.fine(self.stem(views)) + early)) + late
        whole = self.context(torch.cat([line.mean((2, 3)), line.amax((2, 3))], 1))
        return self.description(self.along(line + whole[..., None, None]))[..., 0].mT.unflatten(0, (puzzles, -1))

    def score(self, sides: Tensor, possible: Tensor) -> tuple[Tensor, Tensor]:
        """Rough and final log-odds that two sides are mates, each (puzzles, sides, sides) and symmetric."""
        own, wanted = self.keys(sides).chunk(2, 3)
        rough = pair_scores(own.flatten(2), wanted.flip(2).flatten(2))
        best = rough.masked_fill(~possible, IMPOSSIBLE).topk(min(SHORTLIST, rough.shape[2])).indices
        mates = sides.flip(2).flatten(2).gather(1, best.flatten(1)[..., None].expand(-1, -1, sides[0, 0].numel()))
        mates = mates.view(*best.shape, *sides.shape[2:])
        ours = sides[:, :, None].expand_as(mates)
        pairs = torch.cat([ours, mates, ours * mates], 4).flatten(0, 2)[:, :, None].permute(0, 3, 1, 2)
        change = torch.zeros_like(rough).scatter(2, best, 4 * self.closer(pairs).float().view_as(best))
        return rough, rough + (change + change.mT) / 2


def standardise(tiles: Tensor) -> Tensor:
    """Take each puzzle's mean colour and contrast out of its (puzzles, tiles, 3, TILE, TILE) pixels in 0..1."""
    centred = tiles - tiles.mean((1, 3, 4), keepdim=True)
    return centred / (centred.square().mean((1, 2, 3, 4), keepdim=True).sqrt() + 0.04)


def load_edges(path: Path) -> EdgeNetwork:
    network = EdgeNetwork()
    fill(network, read_weights(path)[0], path)
    return network.to(best_device()).eval()


def _layer(inputs: int, outputs: int, kernel: tuple[int, int], stride: tuple[int, int]) -> nn.Sequential:
    padding = (kernel[0] - 1) // 2, (kernel[1] - 1) // 2
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class _Residual(nn.Module):
    def __init__(self, width: int, kernel: tuple[int, int]) -> None:
        super().__init__()
        self.first = _layer(width, width, kernel, (1, 1))
        self.second = _layer(width, width, kernel, (1, 1))[:2]

    def forward(self, features: Tensor) -> Tensor:
        return functional.relu(features + self.second(self.first(features)))
