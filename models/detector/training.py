"""Training the detector from scratch on rendered scenes."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator

from models.arrays import Pixels
from models.detector.yolo import new_yolo
from models.replay import Sample, recoloured, reflected, rendered_batches
from models.scenes import random_scene
from models.scenes.artwork import excerpt
from models.scenes.chance import log_uniform
from models.scenes.varied import MOST_PIECES
from models.training import Budget, fit
from models.weights import best_device, fill, read_weights, save_weights

SIDE = 256
LEAST_VISIBLE = 0.6  # of a piece at the frame's edge, for it to count
LARGEST_BOX = 1.1 * SIDE


def train(pictures: Sequence[Pixels], out: Path, budget: Budget, *, start: Path | None = None) -> None:
    """`start` names weights to go on from."""
    device, network = best_device(), new_yolo()
    if start:
        fill(network, read_weights(start)[0], start)
    network.to(device, memory_format=torch.channels_last)
    batch = budget.batch or (128 if device.type == "cuda" else 16)

    def loss_of(parts: list[torch.Tensor]) -> torch.Tensor:
        images, ends = reflected(recoloured(parts[0]), parts[1])
        size = (ends[:, :, 1] - ends[:, :, 0]).abs()
        image_of, slot = (size[..., 0] > 0).nonzero(as_tuple=True)
        boxes = torch.cat([ends.mean(2), size], -1)[image_of, slot]
        labels = {"img": images, "batch_idx": image_of.float(), "cls": boxes[:, :1] * 0, "bboxes": boxes}
        return network.loss(labels)[0].sum() / batch

    batches = partial(rendered_batches, partial(sample, pictures), batch=batch, workers=budget.workers, device=device)
    fit(network, batches, loss_of, budget, out / "detector.checkpoint", rate=1.3e-3 if start else 2.5e-3)
    save_weights(network.state_dict(), out / "detector.safetensors")


def sample(pictures: Sequence[Pixels], rng: Generator) -> list[Sample]:
    """An image and the two far corners of each box, from 0 to 1 and padded with zeros."""
    ends = np.zeros((MOST_PIECES, 2, 2), np.float32)
    if rng.random() < 0.03:  # a box lid, or a room
        return [(excerpt(rng, pictures, (SIDE, SIDE)), ends)]
    # The search for the scale shows the network pieces that are far too large, and it must see nothing in their print.
    low, high = [(16, 28), (28, 56), (56, 150), (300, 600)][rng.choice(4, p=[0.08, 0.66, 0.23, 0.03])]
    scene = random_scene(rng, pictures, (SIDE, SIDE), log_uniform(rng, low, high), fill=rng.uniform(0.2, 1.5))
    for slot, piece in enumerate(scene.pieces):
        whole = piece.face.sum() > LEAST_VISIBLE * cv2.contourArea(piece.outline.astype(np.float32))
        if whole and np.ptp(piece.outline, axis=0).max() < LARGEST_BOX:
            ends[slot] = np.clip((np.stack([piece.outline.min(axis=0), piece.outline.max(axis=0)]) + 0.5) / SIDE, 0, 1)
    return [(scene.photo, ends)]
