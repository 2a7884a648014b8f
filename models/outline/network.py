"""The network, and the square view of a piece that it is shown."""

from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn
from torch.nn import functional

from models.arrays import Array, Pixels
from models.weights import best_device, fill, read_weights

SIDE = 128
MARGIN = 1.18  # the view's side, per the longer side of the box
WIDTHS = (16, 28, 44, 64, 80)


def view_of(photo: Pixels, box: Array) -> tuple[Pixels, Array]:
    """The square view about a box, and the 2x3 map from photo to view."""
    centre, zoom = (box[:2] + box[2:4]) / 2, SIDE / (MARGIN * max(box[2] - box[0], box[3] - box[1]))
    to_view = np.column_stack([np.eye(2) * zoom, (SIDE - 1) / 2 - zoom * centre])
    # Sampling finely and averaging keeps a large piece from aliasing.
    fine = int(np.clip(round(1 / zoom + 0.2), 1, 6))
    to_fine = to_view * fine + np.array([0, 0, (fine - 1) / 2])
    view = cv2.warpAffine(photo, to_fine, (SIDE * fine, SIDE * fine), borderMode=cv2.BORDER_REPLICATE)
    return cv2.resize(view, (SIDE, SIDE), interpolation=cv2.INTER_AREA), to_view


def _layer(inputs: int, outputs: int, stride: int = 1, kernel: int = 3) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class OutlineNet(nn.Module):
    """Views (batch, 3, SIDE, SIDE) from 0 to 1 -> logits (batch, 2, SIDE, SIDE) of the central face and corners."""

    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            nn.Sequential(_layer(inputs, width, 2, 4 if inputs == 3 else 3), _layer(width, width))
            for inputs, width in zip((3, *WIDTHS), WIDTHS, strict=False)
        )
        self.narrow = nn.ModuleList(_layer(deep, width, kernel=1) for width, deep in pairwise(WIDTHS))
        self.up = nn.ModuleList(nn.Sequential(_layer(width, width), _layer(width, width)) for width in WIDTHS[:-1])
        self.head = nn.Sequential(nn.Conv2d(WIDTHS[0], 8, 3, padding=1), nn.PixelShuffle(2))

    def forward(self, views: torch.Tensor) -> torch.Tensor:
        # Even contrast, so that a dark piece on a dark cloth is as plain as any other.
        spread, mean = torch.std_mean(views, dim=(1, 2, 3), keepdim=True)
        features, skips = (views - mean) / (spread + 0.05), []
        for stage in self.down:
            features = stage(features)
            skips.append(features)
        for level in reversed(range(len(self.up))):
            merged = skips[level] + functional.interpolate(self.narrow[level](features), scale_factor=2)
            features = merged + self.up[level](merged)
        return self.head(features)


class Outliner:
    def __init__(self, weights: Path) -> None:
        network = OutlineNet()
        fill(network, read_weights(weights)[0], weights)
        for layer in network.eval().modules():
            if isinstance(layer, nn.Sequential) and isinstance(layer[1], nn.BatchNorm2d):
                layer[0], layer[1] = nn.utils.fuse_conv_bn_eval(layer[0], layer[1]), nn.Identity()  # type: ignore[type-var]
        self._device = best_device()
        self._network = network.to(self._device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    @torch.inference_mode()
    def __call__(self, views: list[Pixels]) -> Array:
        """(views, 2, SIDE, SIDE) logits of face and corners."""
        batch = torch.from_numpy(np.stack(views)).to(self._device).permute(0, 3, 1, 2) / 255
        return np.ascontiguousarray(self._network(batch).cpu().numpy())
