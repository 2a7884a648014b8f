"""Run the edge network on one puzzle of any size: it scores as in training, but only each side's likeliest mates."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from models.arrays import Array
from models.devices import run_on_device
from models.edges.network import SIDE_SAMPLES, EdgeNetwork, standardise, tone_of
from models.tiling.shortlist import shortlist

TILES_PER_BATCH = 16
PAIRS_PER_BATCH = 12_000
GLANCE_STRIDE = 4  # of the samples by which mates are shortlisted: nearly as good as all of them
TONE_TILES = 256  # enough to show a puzzle's mean colour and contrast
MAX_GAP_TILES = 0.55  # the most that it was trained on
RULED_OUT = -30.0  # log-odds


class EdgeScores(NamedTuple):
    """Log-odds that two sides are mates, where side `s` of tile `t` is number `4 * t + s`."""

    pairs: Array  # (2, count) sides, each pair once
    odds: Array  # (count,)
    rest: Array  # (sides,): for all its other pairs


def edge_scores(
    network: EdgeNetwork,
    faces: Array,
    gap: float,
    *,
    photographed: bool,
    upright: bool,
    length: int,
    on_progress: Callable[[float], None],
) -> EdgeScores:
    """For (tiles, TILE, TILE, 3) faces `gap` tiles apart. Each side lists `length` mates; progress is a share of 1."""

    @torch.inference_mode()
    def scores(device: torch.device) -> EdgeScores:
        settings = float(min(gap, MAX_GAP_TILES)), photographed, upright
        conditions = [torch.tensor([value] * 2, device=device) for value in settings]
        views = [
            _View(network, sides)
            for sides in _described(network, faces, conditions, lambda share: on_progress(share / 3))
        ]
        return _paired(views, upright, length, lambda share: on_progress((1 + 2 * share) / 3))

    return run_on_device(network, scores)


class _View:
    """The puzzle as it is, or in a mirror."""

    def __init__(self, network: EdgeNetwork, sides: Tensor) -> None:
        self._network = network
        self._sides = sides
        self.count = len(sides)
        own, wanted = network.keys_of(sides)
        self._keys = torch.cat([own, wanted], 1) / (4 * own.shape[1] ** 0.5), torch.cat([wanted, own], 1)
        ours, theirs, weight, self._bonus = network.continuity.forecasts(sides[..., :3], sides)
        self._ours, self._theirs, self._weight = (each.transpose(0, 1).contiguous() for each in (ours, theirs, weight))

    def rough(self, first: Array, second: Array | slice, stride: int = 1) -> Tensor:
        """(..., first, second), as in `EdgeNetwork.score`, or estimated from every `stride`th sample of the colours."""
        scores = self._keys[0][first] @ self._keys[1][second].mT
        return scores + (self._continuity(first, second, stride) + self._continuity(second, first, stride).mT) / 2

    def refined(self, sides: Array, mates: Array) -> tuple[Array, Array]:
        """Both (sides, length): the rough scores of their `mates`, and the changes that a closer look makes."""
        rough = self.rough(sides[:, None], mates)[:, 0]
        best = rough.topk(min(self._network.size.shortlist, mates.shape[1])).indices
        closest = self._sides[torch.as_tensor(mates, device=best.device).gather(1, best)]
        change = torch.zeros_like(rough).scatter(1, best, self._network.look_closer(self._sides[sides], closest))
        return rough.cpu().numpy(), change.cpu().numpy()

    def _continuity(self, first: Array | slice, second: Array | slice, stride: int) -> Tensor:
        scores = self._bonus[first][..., None]
        for sample in range(stride // 2, SIDE_SAMPLES, stride):
            misses = (self._ours[sample][first] @ self._theirs[sample][second].mT).clamp_(min=1).log_()
            scores = scores.addcmul(misses, self._weight[sample][first][..., None], value=-stride)
        return scores


def _described(
    network: EdgeNetwork, faces: Array, conditions: list[Tensor], on_progress: Callable[[float], None]
) -> tuple[Tensor, Tensor]:
    """(sides, samples, features) of the puzzle and of its mirror image, whose sides keep their numbers."""

    def tiles_of(some: Array) -> Tensor:
        return torch.from_numpy(some).to(conditions[0].device).permute(0, 3, 1, 2)[None] / 255

    tone = tone_of(tiles_of(faces[:: -(-len(faces) // TONE_TILES)]))
    described = []
    for first in range(0, len(faces), TILES_PER_BATCH):
        on_progress(first / len(faces))
        tiles = standardise(tiles_of(faces[first : first + TILES_PER_BATCH]), tone)
        described.append(network.describe(torch.cat([tiles, tiles.flip(4)]), *conditions))
    plain, mirrored = torch.cat(described, 1)
    return plain, mirrored.unflatten(0, (-1, 4))[:, [0, 3, 2, 1]].flatten(0, 1)


def _paired(views: list[_View], upright: bool, length: int, on_progress: Callable[[float], None]) -> EdgeScores:
    """The first view chooses the mates, and the scores are the mean of all the views'."""
    count = views[0].count
    listed = shortlist(
        lambda sides, others: views[0].rough(sides, others, GLANCE_STRIDE).cpu().numpy(),
        count // 4,
        upright,
        length,
        lambda tiles: on_progress(3 * tiles / count),
    )
    pairs, pair = listed.pairs()
    rough, change = np.zeros((2, *pair.shape), np.float32)
    step = max(1, PAIRS_PER_BATCH // max(pair.shape[1], 1))
    for start in range(0, count if pair.size else 0, step):
        on_progress((3 + start / count) / 4)
        sides = np.arange(start, min(start + step, count))
        rough[sides], change[sides] = np.mean([view.refined(sides, listed.mates[sides]) for view in views], axis=0)
    odds = np.zeros(pairs.shape[1])
    odds[pair] = rough
    np.add.at(odds, pair, change / 2)
    return EdgeScores(pairs, odds.clip(RULED_OUT), listed.rest.clip(RULED_OUT))
