"""Teach the upright network by turning pictures that are the right way up."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from models.arrays import Pixels
from models.devices import training_device
from models.training import Budget, fit
from models.upright.network import SIDE, UprightNetwork, load_upright
from models.weights import save_weights, weights_path

KEPT_SIDE = 224  # pixels of each picture that are kept in memory, to crop from
FROZEN_STAGES = 3  # of the encoder: edges and colours need no teaching, and they are most of a step's cost
ENCODER_SHARE = 0.2  # of the learning rate


def train(
    pictures: Sequence[Pixels],
    out: Path,
    budget: Budget,
    *,
    encoder: Path | None = None,
    rate: float = 2e-3,
    bfloat16: bool = False,
) -> None:
    """Write out/upright.safetensors. It goes on from the shipped weights, unless `encoder` names timm's file."""
    device = training_device()
    torch.manual_seed(0)
    network = UprightNetwork() if encoder else load_upright(weights_path("upright"))
    if encoder:
        network.encoder.start_from(encoder)
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    network.encoder.freeze_depthwise()
    for stage in list(network.encoder)[:FROZEN_STAGES]:
        stage.requires_grad_(False)
    squares = [cv2.resize(picture, (KEPT_SIDE, KEPT_SIDE), interpolation=cv2.INTER_AREA) for picture in pictures]
    size = budget.batch or 32

    def batches(seed: int) -> Iterator[tuple[Tensor, Tensor]]:
        rng = np.random.default_rng(seed)
        while True:
            turns = rng.integers(4, size=size)
            chosen = rng.integers(len(squares), size=size)
            images = [np.rot90(_as_puzzle(rng, squares[at]), turn) for at, turn in zip(chosen, turns, strict=True)]
            yield torch.from_numpy(np.stack(images)).permute(0, 3, 1, 2) / 255, torch.from_numpy(turns)

    def loss(batch: tuple[Tensor, Tensor]) -> Tensor:
        with torch.autocast(device.type, torch.bfloat16, enabled=bfloat16):
            logits = network(batch[0].to(device))
        return functional.cross_entropy(logits.float(), batch[1].to(device), label_smoothing=0.05)

    shares: dict[Tensor, float] = dict.fromkeys(network.encoder.parameters(), ENCODER_SHARE)
    fit(network, batches, loss, budget, out / "upright.checkpoint", rate=rate, decay=0.05, rate_shares=shares)
    save_weights(network.state_dict(), out / "upright.safetensors")


def _as_puzzle(rng: Generator, square: Pixels) -> Pixels:
    """A part of the picture, in another light, often with flat colours as in a drawing, and with cuts and holes."""
    width, height = (KEPT_SIDE * rng.uniform(0.65, 1, 2)).astype(int)
    x = rng.integers(KEPT_SIDE - width + 1)
    y = rng.integers(KEPT_SIDE - height + 1)
    image = cv2.resize(square[y : y + height, x : x + width], (SIDE, SIDE))
    if rng.random() < 0.3:
        edges = cv2.Canny(cv2.blur(image, (3, 3)), 80, 200) > 0
        image = cv2.medianBlur(image, 5)
        image[edges] = image[edges] // 3
    saturation = rng.uniform(0.3, 1.8)
    mixing = (saturation * np.eye(3) + (1 - saturation) / 3) * np.exp(rng.normal(0, 0.08, (3, 1)) + rng.normal(0, 0.2))
    image = cv2.transform(image, mixing[rng.permutation(3)] if rng.random() < 0.1 else mixing)
    if rng.random() < 0.5:
        rows, cols = (np.linspace(0, SIDE, rng.integers(4, 16)).astype(int) for _ in range(2))
        shade = rng.uniform(0.7, 0.95)
        image[rows[1:-1]], image[:, cols[1:-1]] = image[rows[1:-1]] * shade, image[:, cols[1:-1]] * shade
        for row, col in np.argwhere(rng.random((len(rows) - 1, len(cols) - 1)) < rng.choice([0, 0.05, 0.2])):
            image[rows[row] : rows[row + 1], cols[col] : cols[col + 1]] = image.mean(axis=(0, 1))
    return image[:, ::-1] if rng.random() < 0.5 else image
