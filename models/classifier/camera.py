"""Random augmentation for batches of views, so that a piece and its picture never pass through the same camera.

Views are (B, V, 3, S, S) floats in [0, 1]. The V views of one example share their parameters.
"""

import torch
import torch.nn.functional as F
from torch import Tensor

from models.arrays import Array


class Sampler:
    """Random numbers, one for each example, shaped to broadcast over its views."""

    def __init__(self, views: Tensor) -> None:
        self.count = len(views)
        self.device = views.device

    def uniform(self, low: float, high: float, channels: int = 1) -> Tensor:
        return torch.empty(self.count, 1, channels, 1, 1, device=self.device).uniform_(low, high)

    def normal(self, std: float, channels: int = 1) -> Tensor:
        return torch.empty(self.count, 1, channels, 1, 1, device=self.device).normal_(0, std)

    def bernoulli(self, share: float) -> Tensor:
        return torch.empty(self.count, 1, 1, 1, 1, device=self.device).bernoulli_(share)


def stylise(views: Tensor) -> Tensor:
    """Artwork from photographs: other hues, and often a cartoon's flat colours and ink lines."""
    sampler = Sampler(views)
    views = views.lerp(views.roll(1, 2), sampler.bernoulli(0.25)).lerp(views.flip(2), sampler.bernoulli(0.25))
    grey = views.mean(2, keepdim=True)
    views = (
        grey.lerp(views, 1 + sampler.bernoulli(0.5) * sampler.uniform(0, 1.5)).clamp(0.001, 1)
        ** sampler.normal(0.3).exp()
    )
    levels = sampler.uniform(2, 6)
    offset = sampler.uniform(0, 1)
    tone = grey * levels + offset
    flat = grey.lerp((tone.round() - offset) / levels, sampler.uniform(0.6, 1))
    slope = torch.hypot(tone - tone.roll(1, -1), tone - tone.roll(1, -2))
    ink = (sampler.uniform(0.6, 2) - (tone.frac() - 0.5).abs() / (slope + 1e-4)).clamp(0, 1) * (slope > 0.015)
    cartoon = (views + flat - grey) * (1 - ink * sampler.uniform(-0.3, 1).clamp(min=0))
    return views.lerp(cartoon.clamp(0, 1), sampler.bernoulli(0.3))


def photograph(views: Tensor, blur: float, glare: float) -> Tensor:
    """Colour cast, tone curve, uneven light, glare in a share of examples, blur of up to `blur` pixels, and noise."""
    sampler = Sampler(views)
    strength = sampler.uniform(0.1, 1.3)
    views = views + strength * sampler.normal(0.09, 3) * (views.roll(1, 2) - views)
    views = views.mean(2, keepdim=True).lerp(views, (strength * sampler.normal(0.25)).exp()).clamp(0.001, 1)
    views = views ** (strength * (sampler.normal(0.22) + sampler.normal(0.06, 3))).exp()
    views = views.lerp(views * views * (3 - 2 * views), strength * sampler.normal(0.35))
    light = sampler.normal(0.16) + sampler.normal(0.07, 3) - 0.05 + 0.06 * _smooth_noise(views, 2)
    haze = (sampler.normal(0.06) + sampler.normal(0.015, 3)).abs()
    shine = (0.22 * _smooth_noise(views, 3) + sampler.uniform(-0.1, 0.25)).clamp(0, 0.8) * sampler.bernoulli(glare)
    views = views * (strength * light).exp()
    views = views + (strength * haze + shine) * (1 - views)
    views = soften(views, 0.3 + blur * sampler.uniform(0, 1) ** 2)
    speckle = sampler.uniform(0, 0.17) ** 2 * _smooth_noise(views, views.shape[-1] // 3)
    return (views + speckle + sampler.uniform(0.04, 0.17) ** 2 * torch.randn_like(views)).clamp(0, 1)


def soften(views: Tensor, sigma: Tensor) -> Tensor:
    """A Gaussian blur with a width for each example."""
    steps = torch.arange(views.shape[-1], device=views.device)
    exponents = -0.5 * ((steps[:, None] - steps) / sigma) ** 2
    weights = exponents.masked_fill(exponents < -12, -torch.inf).softmax(-1)  # denormal tails would be very slow
    return weights @ views @ weights.mT


def as_pixels(views: Tensor) -> Array:
    """(..., channels, S, S) floats -> (..., S, S, channels) uint8."""
    return (255 * views).round().byte().movedim(-3, -1).contiguous().numpy()


def _smooth_noise(views: Tensor, knots: int) -> Tensor:
    """Smooth grey noise, different in every view."""
    noise = torch.randn(*views.shape[:2], knots, knots, device=views.device)
    return F.interpolate(noise, views.shape[-2:], mode="bilinear", align_corners=True)[:, :, None]
