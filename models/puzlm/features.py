"""From pixels to DINOv2's patch features, as bytes that a project or a training run can keep."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from models.classifier.backbone import Backbone
from models.puzlm.config import FEATURES, PATCHES

VIEW = 14 * PATCHES  # pixels along a tile
STEPS_PER_DEVIATION = 24


class Features(NamedTuple):
    patches: Tensor  # (puzzles, pieces, patches, channels) int8
    gap: Tensor  # (puzzles,): what is lost between neighbours, in tiles


class Describer(nn.Module):
    """Standardises each patch's features. Much of them only says which patch it is, so each has its own mean."""

    mean: Tensor
    deviation: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(FEATURES))
        self.register_buffer("deviation", torch.ones(FEATURES[1]))

    def fit(self, backbone: Backbone, tiles: Tensor) -> None:
        features = _features(backbone, tiles.flatten(0, -4))
        self.mean.copy_(features.mean(0).half())  # rounded as the weights file will round them
        self.deviation.copy_((features - self.mean).std((0, 1)).half() + 1e-3)

    def forward(self, backbone: Backbone, tiles: Tensor) -> Tensor:
        """(..., 3, pixels, pixels) in 0..1 -> (..., patches, channels) int8, the patches in raster order."""
        standard = (_features(backbone, tiles.flatten(0, -4)) - self.mean) / self.deviation
        return (STEPS_PER_DEVIATION * standard).round().clamp(-127, 127).to(torch.int8).unflatten(0, tiles.shape[:-3])


@torch.no_grad()
def _features(backbone: Backbone, tiles: Tensor) -> Tensor:
    views = functional.interpolate(tiles, VIEW, mode="bicubic", antialias=True)
    return backbone(views.to(backbone.norm.weight.device)).to(tiles.device)
