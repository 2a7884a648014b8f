"""The network, and the square view of a piece that it is shown."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn

from models.arrays import Array, Pixels
from models.backbone import WIDTHS, Decoder, Encoder, Layer, fused
from models.devices import placed, run_on_device
from models.weights import fill, read_weights

SIDE = 128
MARGIN = 1.18  # the view's side, per the longer side of the box
PYRAMID = (16, 32, 48, 64)
NO_PIECE, FACE_UP, FACE_DOWN = range(3)


def view_of(photo: Pixels, box: Array, side: int = SIDE) -> tuple[Pixels, Array]:
    """The square view about a box, and the 2x3 map from photo to view."""
    low, high = box.reshape(2, 2)
    zoom = side / (MARGIN * max(*(high - low), 1))
    to_view = np.column_stack([np.eye(2) * zoom, (side - 1) / 2 - zoom * (low + high) / 2])
    # Sampling finely and averaging keeps a large piece from aliasing.
    fine = int(np.clip(round(1 / zoom + 0.2), 1, 6))
    to_fine = to_view * fine + np.array([0, 0, (fine - 1) / 2])
    view = cv2.warpAffine(photo, to_fine, (side * fine, side * fine), borderMode=cv2.BORDER_REPLICATE)
    return cv2.resize(view, (side, side), interpolation=cv2.INTER_AREA), to_view


class OutlineNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = Encoder()
        self.decoder = Decoder(PYRAMID)
        self.maps = nn.Sequential(nn.Conv2d(PYRAMID[0], 8, 3, padding=1), nn.PixelShuffle(2))
        self.verdict = nn.Sequential(
            Layer(WIDTHS[-1], WIDTHS[-1]), nn.AdaptiveAvgPool2d(1), nn.Conv2d(WIDTHS[-1], 3, 1)
        )

    def forward(self, views: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Views (batch, 3, SIDE, SIDE) from 0 to 1 -> logits of the central face and corners, and of the verdict."""
        levels = self.encode(views)
        return self.draw(levels), self.judge(levels)

    def encode(self, views: torch.Tensor) -> list[torch.Tensor]:
        # Even contrast, so that a dark piece on a dark cloth is as plain as any other.
        centred = views - views.mean((1, 2, 3), keepdim=True)
        spread = centred.square().mean((1, 2, 3), keepdim=True).sqrt()  # `std` takes five times as long on a CPU
        return self.encoder(centred / (spread + 0.05))

    def draw(self, levels: list[torch.Tensor]) -> torch.Tensor:
        return self.maps(self.decoder(levels)[0]).float()

    def judge(self, levels: list[torch.Tensor]) -> torch.Tensor:
        return self.verdict(levels[-1]).flatten(1).float()


@dataclass(frozen=True, eq=False)
class Reading:
    """What the network makes of one view."""

    face: Array  # (SIDE, SIDE) logits
    corners: Array  # (SIDE, SIDE) logits
    piece: float  # the chance that the box is round one loose piece
    back: float  # if so, the chance that it lies face down


class Outliner:
    def __init__(self, weights: Path) -> None:
        network = OutlineNet()
        fill(network, read_weights(weights)[0], weights)
        # Not `in_bfloat16`: that saves a twentieth of a solve, and outlines would then depend on the CPU.
        self._network = placed(fused(network).to(memory_format=torch.channels_last))  # type: ignore[call-overload]

    def __call__(self, views: list[Pixels]) -> list[Reading]:
        return run_on_device(self._network, partial(self._look, views))

    @torch.inference_mode()
    def _look(self, views: list[Pixels], device: torch.device) -> list[Reading]:
        maps, verdicts = self._network(torch.from_numpy(np.stack(views)).to(device).permute(0, 3, 1, 2) / 255)
        pieces = (1 - verdicts.softmax(1)[:, NO_PIECE]).tolist()
        backs = (verdicts[:, FACE_DOWN] - verdicts[:, FACE_UP]).sigmoid().tolist()
        faces, corners = maps.transpose(0, 1).contiguous().cpu().numpy()
        return list(map(Reading, faces, corners, pieces, backs))
