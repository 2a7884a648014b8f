"""A head start for learning seams: colours tend to carry on across them."""

from typing import NamedTuple

import torch
from torch import Tensor, nn


class Forecasts(NamedTuple):
    """At each sample, `ours` of one side times `theirs` of another is how far the second is from the forecast."""

    ours: Tensor  # (..., sides, samples, 7)
    theirs: Tensor
    weight: Tensor  # (..., sides, samples)
    bonus: Tensor  # (..., sides), for a narrow forecast


class Continuity(nn.Module):
    """Each side forecasts the colours beyond it, and how far off it may be; others score by how well they fit."""

    def __init__(self, features: int, weight: float) -> None:
        super().__init__()
        self.weight = weight
        self.forecast = nn.Linear(features, 7)
        nn.init.zeros_(self.forecast.weight)
        nn.init.zeros_(self.forecast.bias)

    def forward(self, colours: Tensor, features: Tensor) -> Tensor:
        """Symmetric (puzzles, sides, sides) scores from (puzzles, sides, samples, ...), clockwise along each side."""
        ours, theirs, weight, bonus = self.forecasts(colours, features)
        with torch.autocast(colours.device.type, enabled=False):
            misses = (ours.transpose(1, 2) @ theirs.permute(0, 2, 3, 1)).clamp(min=1).log()
        scores = bonus[..., None] - (misses * weight.mT[..., None]).sum(1)
        return (scores + scores.mT) / 2

    def forecasts(self, colours: Tensor, features: Tensor) -> Forecasts:
        shift, log_precision, gate = self.forecast(features).float().clamp(max=5).split([3, 3, 1], -1)
        seen = colours.flip(-2)
        expected = colours + 0.3 * shift
        precision = (log_precision + 1.5).exp()
        # The weighted squared distance expands into one product. Its logarithm forgives a few bad samples.
        constant = (precision * expected**2).sum(-1, keepdim=True) + 1
        ours = torch.cat([precision, -2 * precision * expected, constant], -1)
        theirs = torch.cat([seen**2, seen, torch.ones_like(gate)], -1)
        weight = self.weight * gate.sigmoid()[..., 0]
        return Forecasts(ours, theirs, weight, (weight * (1.2 + log_precision.sum(-1) / 4)).sum(-1))


def opponent(rgb: Tensor, axis: int) -> Tensor:
    """Lightness and two chroma channels, the latter enlarged because they vary less and say more."""
    red, green, blue = rgb.unbind(axis)
    return torch.stack([(red + green + blue) / 3, 2 * (red - blue), 3 * green - 1.5 * (red + blue)], axis)
