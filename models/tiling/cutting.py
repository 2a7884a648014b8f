"""Cut pictures into tiles as a sheet or a camera would show them."""

import math
import random
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from models.tiling.bank import Bank


class Cut(NamedTuple):
    tiles: Tensor  # (puzzles, cells, 3, pixels, pixels) in 0..1, in raster order
    gap: Tensor  # (puzzles,): what is lost between neighbours, in tiles
    photographed: Tensor  # (puzzles,) bool


def cut_puzzles(bank: Bank, size: int, angle: Tensor, *, recoloured: float, wide: float = 0.35) -> Cut:
    """One `size` x `size` puzzle for each `angle`, the radians by which its picture is turned clockwise.

    `recoloured` is the share of puzzles whose hues are changed beyond what nature shows, and `wide` the share whose
    gaps may reach half a tile.
    """
    count = len(angle)
    pixels = bank.tile
    sampler = Sampler(len(angle), angle.device)
    photographed = sampler.bernoulli(0.25)
    gap = torch.where(sampler.bernoulli(wide), 0.56 * sampler.uniform(0, 1).sqrt(), sampler.uniform(0.03, 0.21))
    gap = torch.where(photographed, 0.01 + 0.1 * sampler.uniform(0, 1) ** 2, gap)
    canvases, sizes = bank.draw(count, 1.1 * size * pixels)
    points = _place(_tile_points(size, pixels, gap, photographed, sampler), sizes, angle, photographed, sampler)
    sampled = functional.grid_sample(canvases, 2 * points / canvases.shape[-1] - 1, align_corners=False)
    tiles = (sampled / 255).unflatten(2, (size * size, pixels)).transpose(1, 2)
    tiles = _vary_sharpness(_vary_colour(tiles, recoloured, sampler), photographed, sampler)
    tiles = torch.where(photographed.view(-1, 1, 1, 1, 1), _light_unevenly(_show_rims(tiles, sampler), sampler), tiles)
    grain = sampler.uniform(0, 1, 1, 1, 1, 1) ** 4 * 0.015 * torch.randn_like(tiles)
    return Cut(((tiles + grain).clamp(0, 1) * 255).round() / 255, gap, photographed)


class Sampler:
    """Random numbers on the device, whose first axis is the puzzle."""

    def __init__(self, count: int, device: torch.device) -> None:
        self.count = count
        self.device = device

    def uniform(self, low: float, high: float, *shape: int) -> Tensor:
        return torch.empty(self.count, *shape, device=self.device).uniform_(low, high)

    def normal(self, std: float, *shape: int) -> Tensor:
        return torch.empty(self.count, *shape, device=self.device).normal_(0, std)

    def bernoulli(self, share: float, *shape: int) -> Tensor:
        return self.uniform(0, 1, *shape) < share


def _tile_points(size: int, samples: int, gap: Tensor, photographed: Tensor, sampler: Sampler) -> Tensor:
    """(puzzles, cells * samples, samples, 2): where to sample, within a square from -0.5 to 0.5."""
    cells = size * size
    index = torch.arange(cells, device=sampler.device)
    jitter = (gap / 2).clamp(max=0.085) * sampler.uniform(-0.3, 1.6).clamp(0, 1)
    jitter = torch.where(photographed, gap * sampler.uniform(0, 0.25), jitter).view(-1, 1, 1)
    pitch = (1 + gap).view(-1, 1, 1)
    origins = torch.stack([index % size, index // size], 1) * pitch + jitter * sampler.uniform(0, 2, cells, 2)
    unit = index.new_ones(2, 2).cumsum(1) - 1
    skew = (photographed * gap * sampler.uniform(0, 0.25)).view(-1, 1, 1, 1, 1) * sampler.normal(1, cells, 2, 2, 2)
    corners = origins[..., None, None] + torch.stack([unit, unit.T]) + skew
    extent = (size * pitch - gap.view(-1, 1, 1) + 2 * jitter)[..., None, None]
    along = (torch.arange(samples, device=sampler.device) + 0.5) / samples
    corners = (corners / extent - 0.5).permute(0, 1, 3, 4, 2)
    ends = torch.lerp(corners[:, :, :1], corners[:, :, 1:], along.view(-1, 1, 1))
    return torch.lerp(ends[:, :, :, :1], ends[:, :, :, 1:], along.view(-1, 1)).flatten(1, 2)


def _place(points: Tensor, sizes: Tensor, angle: Tensor, photographed: Tensor, sampler: Sampler) -> Tensor:
    """Lay the square on its picture, zoomed, stretched, mirrored and turned; the result is in pixels."""
    angle = angle + sampler.normal(0.08) * sampler.bernoulli(0.4)
    cos = angle.cos()
    sin = angle.sin()
    stretch = (sampler.normal(1) * torch.where(photographed, 0.2, 0.1)).exp()
    mirror = torch.where(sampler.bernoulli(0.5), -1, 1)
    across = torch.stack([cos * mirror, -sin], 1) * stretch[:, None]
    down = torch.stack([sin * mirror, cos], 1)
    reach = across.abs() + down.abs()
    scale = ((sizes - 1) / reach).amin(1, keepdim=True) * (1 - 0.45 * sampler.uniform(0, 1, 1) ** 2)
    centre = sizes / 2 + (sizes - 1 - scale * reach) * sampler.uniform(-0.5, 0.5, 2)
    across, down, centre = (vector.view(-1, 1, 1, 2) for vector in (scale * across, scale * down, centre))
    return centre.addcmul(points[..., :1], across).addcmul_(points[..., 1:], down)


def _vary_colour(tiles: Tensor, recoloured: float, sampler: Sampler) -> Tensor:
    eye = torch.eye(3, device=sampler.device)
    hue = torch.where(
        sampler.bernoulli(recoloured, 1, 1), sampler.uniform(0, 2 * math.pi, 1, 1), sampler.normal(0.2, 1, 1)
    )
    spin = (eye.roll(1, 0) - eye.roll(1, 1)) / math.sqrt(3)
    mix = 1 / 3 + sampler.normal(0.3, 1, 1).exp() * (hue.cos() * (eye - 1 / 3) + hue.sin() * spin)
    mix = mix * (sampler.normal(0.11, 1, 1) + sampler.normal(0.03, 3, 1) - 0.06).exp()
    mixed = torch.einsum("pij,pcjyx->pciyx", mix, tiles) + sampler.normal(0.02, 1, 1, 1, 1) + 0.01
    return mixed.clamp(0, 1) ** sampler.normal(0.2, 1, 1, 1, 1).exp()


def _vary_sharpness(tiles: Tensor, photographed: Tensor, sampler: Sampler) -> Tensor:
    """Sharpen most puzzles a little, since sampling has softened them, and show a few as small or blurred tiles."""
    flat = tiles.flatten(0, 1)
    pixels = tiles.shape[-1]
    soft = functional.avg_pool2d(flat, 3, 1, 1, count_include_pad=False).view_as(tiles)
    small = functional.interpolate(flat, round(pixels * random.uniform(0.25, 0.8)), mode="area")
    blurred = functional.interpolate(small, pixels, mode="bilinear").view_as(tiles)
    sharpened = tiles + sampler.uniform(-0.25, 0.7, 1, 1, 1, 1) * (tiles - soft)
    return torch.where((sampler.uniform(0, 1) < 0.05 + 0.15 * photographed).view(-1, 1, 1, 1, 1), blurred, sharpened)


def _show_rims(tiles: Tensor, sampler: Sampler) -> Tensor:
    """Let the cut edge, its shadow or the table show in the outermost pixels of some sides."""
    cells = tiles.shape[1]
    rimmed = tiles.clone()
    colour = (sampler.uniform(0, 1, 1, 1, 1) + sampler.normal(0.12, 1, 3, 1)).clamp(0, 1)
    strength = sampler.uniform(-0.3, 0.8, 1, 1, 1).clamp(min=0)
    ramp = torch.linspace(-1, 1, tiles.shape[-1], device=sampler.device)
    for rim in (rimmed[..., 0, :], rimmed[..., -1, :], rimmed[..., 0], rimmed[..., -1]):
        share = sampler.normal(0.6, cells, 1, 1) + sampler.normal(0.4, cells, 1, 1) * ramp
        rim.lerp_(colour, strength * share.clamp(0, 1))
    return rimmed


def _light_unevenly(tiles: Tensor, sampler: Sampler) -> Tensor:
    """Give each tile its own light, cast and sheen, each sloping across it."""
    cells = tiles.shape[1]
    strength = sampler.uniform(0, 1.3, 1, 1, 1, 1)
    ramp = torch.linspace(-1, 1, tiles.shape[-1], device=sampler.device)

    def sloping(level: float, slope: float) -> Tensor:
        flat, across, down = sampler.normal(1, 3, cells, 1, 1, 1).unbind(1)
        return strength * (level * flat + slope * (across * ramp + down * ramp[:, None]))

    lit = tiles * (sloping(0.16, 0.05) + strength * sampler.normal(0.03, cells, 3, 1, 1)).exp()
    return lit + sloping(0.05, 0.03).clamp(min=0) * (1 - lit)
