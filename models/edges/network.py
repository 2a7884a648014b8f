"""Describe each side once, score all pairs cheaply, then look closely at the likeliest."""

import json
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from models.devices import placed
from models.tiling.continuity import Continuity, opponent
from models.tiling.mates import IMPOSSIBLE, pair_scores
from models.weights import load_described, save_weights

TILE = 64  # pixels along a tile, as the network sees it
SIDE_SAMPLES = 16  # places along a side that are described
CONDITIONS = 7  # inputs beside the pixels: two for the gap, whether photographed, and four directions


class Size(NamedTuple):
    near: int  # pixels next to the side that are kept whole; the rest of the tile is squeezed to as many
    width: int  # channels of the first layer, from which the others follow
    deep: bool
    shortlist: int  # mates of each side that get the closer look


SMALL = Size(near=8, width=16, deep=False, shortlist=3)  # learns most in an hour on a CPU
LARGE = Size(near=16, width=40, deep=True, shortlist=5)


class EdgeNetwork(nn.Module):
    def __init__(self, size: Size) -> None:
        super().__init__()
        self.size = size
        one, two, three, four = (size.width * times for times in (1, 2, 3, 4))
        described = two + 3  # learnt features, after the colour at the edge
        self.conditions = nn.Sequential(nn.Linear(CONDITIONS, 64), nn.ReLU(), nn.Linear(64, two + four))
        self.fine = nn.Sequential(_layer(3, one, (4, 4), (2, 2)), _layer(one, two, (4, 4), (2, 2)))
        self.coarse = nn.Sequential(_Residual(two, (3, 3)))
        if size.deep:
            self.fine.insert(1, _Residual(one, (3, 3)))
            self.coarse.extend([_layer(two, three, (3, 4), (1, 2)), _Residual(three, (3, 3))])
        self.collapse = nn.Conv2d(three if size.deep else two, four, (1, size.near // (4 if size.deep else 2)))
        self.context = nn.Linear(2 * four, four)
        self.along = nn.Sequential(_Residual(four, (3, 1)), _Residual(four, (3, 1)), nn.Conv2d(four, two, 1))
        self.keys = nn.Linear(described, 32)
        self.continuity = Continuity(described, weight=0.6)
        self.closer = nn.Sequential(
            _layer(3 * described, two, (3, 1), (1, 1)),
            _layer(two, three, (4, 1), (2, 1)),
            _Residual(three, (3, 1)) if size.deep else nn.Identity(),
            nn.AdaptiveAvgPool2d(1),
            nn.Flatten(),
            nn.Linear(three, 1),
        )

    def describe(self, tiles: Tensor, gap: Tensor, photographed: Tensor, upright: Tensor) -> Tensor:
        """(puzzles, tiles * 4, SIDE_SAMPLES, features), clockwise along each side.

        `tiles` are (puzzles, tiles, 3, TILE, TILE) from `standardise`; the rest have one value for each puzzle.
        """
        puzzles, count = tiles.shape[:2]
        near = self.size.near
        views = torch.stack([self._view(tiles, side) for side in range(4)], 2).flatten(0, 2)
        colours = views[..., 2 * near - 2 :].unflatten(2, (SIDE_SAMPLES, -1)).mean((3, 4))
        setting = torch.stack([4 * gap, 2 * gap.sqrt(), photographed.float()], 1)[:, None].expand(-1, 4, -1)
        direction = torch.eye(4, device=tiles.device) * upright.view(-1, 1, 1)
        conditions = self.conditions(torch.cat([setting, direction], 2))[:, None].expand(-1, count, -1, -1)
        early, late = conditions.flatten(0, 2)[..., None, None].tensor_split([2 * self.size.width], 1)
        line = self.collapse(self.coarse(self.fine(views.contiguous(memory_format=torch.channels_last)) + early)) + late
        whole = self.context(torch.cat([line.mean((2, 3)), line.amax((2, 3))], 1))
        features = self.along(line + whole[..., None, None])[..., 0].float()
        return torch.cat([colours, features], 1).mT.unflatten(0, (puzzles, -1))

    def score(self, sides: Tensor, possible: Tensor) -> tuple[Tensor, Tensor]:
        """Rough and final log-odds that two sides are mates, each (puzzles, sides, sides) and symmetric."""
        rough = pair_scores(*self.keys_of(sides)) / 2 + self.continuity(sides[..., :3], sides)
        best = rough.masked_fill(~possible, IMPOSSIBLE).topk(min(self.size.shortlist, rough.shape[2])).indices
        mates = sides.flatten(2).gather(1, best.flatten(1)[..., None].expand(-1, -1, sides[0, 0].numel()))
        change = torch.zeros_like(rough).scatter(
            2, best, self.look_closer(sides, mates.view(*best.shape, *sides.shape[2:]))
        )
        return rough, rough + (change + change.mT) / 2

    def keys_of(self, sides: Tensor) -> tuple[Tensor, Tensor]:
        """What each side is, and what it wants of a mate: both (..., sides, width)."""
        own, wanted = self.keys(sides).chunk(2, -1)
        return own.flatten(-2), wanted.flip(-2).flatten(-2)

    def look_closer(self, sides: Tensor, mates: Tensor) -> Tensor:
        """(..., mates): changes to the rough log-odds of (..., mates, SIDE_SAMPLES, features) for each of `sides`."""
        ours = sides.unsqueeze(-3).expand_as(mates)
        mates = mates.flip(-2)
        pairs = torch.cat([ours, mates, (ours - mates).abs()], -1).flatten(0, -3)[:, :, None].permute(0, 3, 1, 2)
        return 4 * self.closer(pairs).float().view(mates.shape[:-2])

    def _view(self, tiles: Tensor, side: int) -> Tensor:
        """The tiles with `side` facing right, and their far part squeezed."""
        near = self.size.near
        turned = tiles.rot90(side - 1, (3, 4))
        return torch.cat([turned[..., :-near].unflatten(4, (near, -1)).mean(5), turned[..., -near:]], 4)


def standardise(tiles: Tensor, tone: tuple[Tensor, Tensor] | None = None) -> Tensor:
    """(puzzles, tiles, 3, TILE, TILE) RGB in 0..1 as lightness and chroma, without each puzzle's mean and contrast.

    Where `tiles` are only a part of each puzzle, `tone` is that of the whole.
    """
    mean, contrast = tone or tone_of(tiles)
    return opponent((tiles - mean) / (contrast + 0.04), 2)


def tone_of(tiles: Tensor) -> tuple[Tensor, Tensor]:
    """Each puzzle's mean colour and contrast."""
    mean = tiles.mean((1, 3, 4), keepdim=True)
    return mean, (tiles - mean).square().mean((1, 2, 3, 4), keepdim=True).sqrt()


def save_edges(network: EdgeNetwork, path: Path) -> None:
    save_weights(network.state_dict(), path, {"size": json.dumps(network.size._asdict())})


def load_edges(path: Path) -> EdgeNetwork:
    return placed(load_described(path, "size", lambda size: EdgeNetwork(Size(**size)), "an edge network"))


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
