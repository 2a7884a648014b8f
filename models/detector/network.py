"""The detector: YOLO's boxes round loose pieces, and beside them a map of card and of the size of its pieces."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Lock
from typing import Any

import cv2
import torch
from torch import nn
from torch.nn import functional

from models.arrays import Array, Pixels
from models.backbone import WIDTHS, Decoder, Encoder, Layer, fused
from models.card import Card
from models.detector.boxes import Boxes
from models.detector.yolo import new_head
from models.devices import placed, run_on_device
from models.weights import fill, read_weights

PYRAMID = 64, 96
STRIDES = 8, 16
COARSEST_STRIDE = 32
MAP_STRIDE = 4  # pixels of the image to one of the maps
PIECE_PX = 40  # the side of a piece's body at which boxes are best
LEAST_SCORE = 0.03
CLOSE_UP_PX = 200  # a piece may fill an image smaller than this
CLOSE_UP_MARGIN = 48  # pixels of table that it then needs round it

_head = Lock()  # YOLO's keeps the anchors of the last image, which another thread's would replace in mid-use


class DetectorNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = Encoder()
        self.decoder = Decoder(PYRAMID)
        self.context = Layer(3 * WIDTHS[-1], WIDTHS[-1], 1)
        self.boxes = new_head(PYRAMID, STRIDES)
        self.maps = nn.Sequential(Layer(PYRAMID[0], 32), nn.Conv2d(32, 4 * (len(Card) + 1), 1), nn.PixelShuffle(2))
        self.centres = nn.Sequential(Layer(PYRAMID[0], 40), Layer(40, 32), nn.Conv2d(32, 4, 1), nn.PixelShuffle(2))
        self.slants = nn.Sequential(Layer(PYRAMID[1], 48), Layer(48, 48), nn.Conv2d(48, 2, 1), nn.Upsample(None, 4))

    def forward(self, images: torch.Tensor) -> tuple[Any, torch.Tensor, torch.Tensor, torch.Tensor, torch.Tensor]:
        """Images (batch, 3, height, width) from 0 to 1 -> the YOLO head's output, and the maps of `Detection`.

        The maps of card and of centres are logits.
        """
        return self.read(self.features(images))

    def features(self, images: torch.Tensor) -> list[torch.Tensor]:
        *levels, last = self.encoder((images - 0.45) / 0.226)
        near = functional.max_pool2d(last, 3, 1, 1)
        last = last + self.context(torch.cat([last, near, functional.max_pool2d(near, 5, 1, 2)], 1))
        return self.decoder([*levels, last])

    def read(self, pyramid: list[torch.Tensor]) -> tuple[Any, torch.Tensor, torch.Tensor, torch.Tensor, torch.Tensor]:
        maps = self.maps(pyramid[0]).float()
        with _head:
            boxes = self.boxes(pyramid[: len(STRIDES)])
        centres = self.centres(pyramid[0]).float()
        slants = self.slants(pyramid[1]).float()
        return boxes, maps[:, :-1], maps[:, -1], centres[:, 0], slants


@dataclass(frozen=True, eq=False)
class Detection:
    """In the pixels of the image that was given. The maps have one point for every MAP_STRIDE of them."""

    boxes: Boxes  # several for each piece
    card: Array  # (height, width, kinds): the chance of each `Card`
    octaves: Array  # (height, width): by how many the pieces there are larger than PIECE_PX
    centres: Array  # (height, width): peaks at 1 in the middle of each piece, joined or loose
    # (height, width), complex: the logarithm of how much wider than high a circle on the table looks there, at twice
    # the angle of its long axis.
    slants: Array


class Detector:
    def __init__(self, weights: Path) -> None:
        network = DetectorNet()
        fill(network, read_weights(weights)[0], weights)
        # Not `in_bfloat16`: in bfloat16 it misjudges the size of very small pieces.
        self._network = placed(fused(network).to(memory_format=torch.channels_last))  # type: ignore[call-overload]

    def __call__(self, image: Pixels) -> Detection:
        return run_on_device(self._network, partial(self._look, image))

    @torch.inference_mode()
    def _look(self, image: Pixels, device: torch.device) -> Detection:
        margin = CLOSE_UP_MARGIN if max(image.shape) < CLOSE_UP_PX else 0
        batch = torch.from_numpy(_padded(image, margin)).to(device)[None].permute(0, 3, 1, 2) / 255
        (found, _), card, octaves, centres, slants = self._network(batch)
        xyxy = found[0, :4].T.cpu().numpy()
        scores = found[0, 4].cpu().numpy()
        rows, cols = (slice(margin // MAP_STRIDE, -(-(margin + length) // MAP_STRIDE)) for length in image.shape[:2])
        return Detection(
            Boxes(xyxy - margin, scores)[scores > LEAST_SCORE],
            card[0, :, rows, cols].softmax(0).permute(1, 2, 0).cpu().numpy(),
            octaves[0, rows, cols].cpu().numpy(),
            centres[0, rows, cols].sigmoid().cpu().numpy(),
            torch.complex(*slants[0, :, rows, cols]).cpu().numpy(),
        )


def _padded(image: Pixels, margin: int) -> Pixels:
    """With a margin round it, and then filled out to the strides."""
    below, beside = (margin + -(length + 2 * margin) % COARSEST_STRIDE for length in image.shape[:2])
    return cv2.copyMakeBorder(image, margin, below, margin, beside, cv2.BORDER_REPLICATE)
