"""Seams from how alike two tiles' features are near the sides. Likeness holds for subjects that were never seen."""

from functools import cache

import torch
from torch import Tensor, nn
from torch.nn import functional

from models.puzlm.config import PATCHES

PARTS = PATCHES + 2  # of a tile as seen from one side: each patch along it, the row behind those, and the rest
HIDDEN = 32


class Likeness(nn.Module):
    def __init__(self, layers: int) -> None:
        super().__init__()
        self.compare = nn.ModuleList(nn.Linear(PARTS**2, HIDDEN, bias=False) for _ in range(layers))
        self.usual = nn.Linear(layers * PARTS**2, HIDDEN, bias=False)
        self.gap = nn.Linear(1, HIDDEN)
        self.verdict = nn.Sequential(nn.GELU(), nn.Linear(HIDDEN, 1))

    def forward(self, layers: list[Tensor], gap: Tensor) -> Tensor:
        """Symmetric (puzzles, sides, sides) scores from several (puzzles, pieces, patches, channels) features."""
        cosines = [_cosines(layer) for layer in layers]
        # A tile that is alike all over, as plain sky is, says little by being like another.
        own = torch.cat([layer.detach().diagonal(dim1=1, dim2=2) for layer in cosines], 1).mT
        hidden = (self.usual(own) + self.gap(4 * gap[:, None, None]))[:, :, None]
        for compare, layer in zip(self.compare, cosines, strict=True):
            hidden = hidden + compare(layer)
        scores = 3 * self.verdict(hidden)[..., 0].float()
        return (scores + scores.mT) / 2


def _cosines(features: Tensor) -> Tensor:
    """(puzzles, sides, sides, parts * parts), scaled to about unit size."""
    puzzles, count = features.shape[:2]
    patches = functional.normalize(features, dim=3).flatten(1, 2)
    parts = _parts(features.device).to(features.dtype)
    pooled = ((patches @ patches.mT).view(puzzles, count, PATCHES**2, -1, PATCHES**2) @ (4 * parts.T)).flatten(3)
    both = (parts @ pooled).view(puzzles, 4 * count, PARTS, 4 * count, PARTS)
    return both.transpose(2, 3).flatten(3)


@cache
def _parts(device: torch.device) -> Tensor:
    """(side * parts, patches): the weights that average each part."""
    with torch.inference_mode(False):  # the table outlives the call, and training may use it next
        top = torch.zeros(PARTS, PATCHES, PATCHES)
        top[:PATCHES, 0] = torch.eye(PATCHES)
        top[-2, 1] = 1
        top[-1, 2:] = 1
        weights = torch.cat([top.rot90(-side, (1, 2)) for side in range(4)]).flatten(1)
        return (weights / weights.sum(1, keepdim=True)).to(device)
