"""Random looks for batches of views, so that a piece and its picture never pass through the same camera.

Views are (B, V, 3, S, S) floats in [0, 1]. The V views of one example share their look.
"""

import torch
import torch.nn.functional as F
from torch import Tensor


class Dice:
    """Random numbers, one for each example, shaped to broadcast over its views."""

    def __init__(self, views: Tensor) -> None:
        self.count, self.device = len(views), views.device

    def between(self, low: float, high: float, channels: int = 1) -> Tensor:
        return torch.empty(self.count, 1, channels, 1, 1, device=self.device).uniform_(low, high)

    def normal(self, spread: float, channels: int = 1) -> Tensor:
        return torch.empty(self.count, 1, channels, 1, 1, device=self.device).normal_(0, spread)

    def chance(self, share: float) -> Tensor:
        return torch.empty(self.count, 1, 1, 1, 1, device=self.device).bernoulli_(share)


def stylise(views: Tensor) -> Tensor:
    """Artwork from photographs: other hues, and often a cartoon's flat colours and ink lines."""
    dice = Dice(views)
    views = views.lerp(views.roll(1, 2), dice.chance(0.25)).lerp(views.flip(2), dice.chance(0.25))
    grey = views.mean(2, keepdim=True)
    views = grey.lerp(views, 1 + dice.chance(0.5) * dice.between(0, 1.5)).clamp(0.001, 1) ** dice.normal(0.3).exp()
    levels, offset = dice.between(2, 6), dice.between(0, 1)
    tone = grey * levels + offset
    flat = grey.lerp((tone.round() - offset) / levels, dice.between(0.6, 1))
    slope = torch.hypot(tone - tone.roll(1, -1), tone - tone.roll(1, -2))
    ink = (dice.between(0.6, 2) - (tone.frac() - 0.5).abs() / (slope + 1e-4)).clamp(0, 1) * (slope > 0.015)
    cartoon = (views + flat - grey) * (1 - ink * dice.between(-0.3, 1).clamp(min=0))
    return views.lerp(cartoon.clamp(0, 1), dice.chance(0.3))


def photograph(views: Tensor, blur: float, glare: float) -> Tensor:
    """Colour cast, tone curve, uneven light, glare in a share of examples, blur of up to `blur` pixels, and noise."""
    dice = Dice(views)
    harsh = dice.between(0.1, 1.3)
    views = views + harsh * dice.normal(0.09, 3) * (views.roll(1, 2) - views)
    views = views.mean(2, keepdim=True).lerp(views, (harsh * dice.normal(0.25)).exp()).clamp(0.001, 1)
    views = views ** (harsh * (dice.normal(0.22) + dice.normal(0.06, 3))).exp()
    views = views.lerp(views * views * (3 - 2 * views), harsh * dice.normal(0.35))
    light = dice.normal(0.16) + dice.normal(0.07, 3) - 0.05 + 0.06 * _clouds(views, 2)
    haze = (dice.normal(0.06) + dice.normal(0.015, 3)).abs()
    shine = (0.22 * _clouds(views, 3) + dice.between(-0.1, 0.25)).clamp(0, 0.8) * dice.chance(glare)
    views = views * (harsh * light).exp()
    views = views + (harsh * haze + shine) * (1 - views)
    views = soften(views, 0.3 + blur * dice.between(0, 1) ** 2)
    speckle = dice.between(0, 0.17) ** 2 * _clouds(views, views.shape[-1] // 3)
    return (views + speckle + dice.between(0.04, 0.17) ** 2 * torch.randn_like(views)).clamp(0, 1)


def soften(views: Tensor, sigma: Tensor) -> Tensor:
    """A Gaussian blur with a width for each example."""
    steps = torch.arange(views.shape[-1], device=views.device)
    weights = (-0.5 * ((steps[:, None] - steps) / sigma) ** 2).softmax(-1)
    return weights @ views @ weights.mT


def _clouds(views: Tensor, knots: int) -> Tensor:
    """Smooth grey noise, different in every view."""
    noise = torch.randn(*views.shape[:2], knots, knots, device=views.device)
    return F.interpolate(noise, views.shape[-2:], mode="bilinear", align_corners=True)[:, :, None]
