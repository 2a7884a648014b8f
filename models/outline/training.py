"""Training the outline network from scratch on rendered scenes."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch.nn import functional

from models.arrays import Pixels
from models.outline.network import SIDE, OutlineNet, view_of
from models.replay import Sample, recoloured, reflected, rendered_batches
from models.scenes import random_scene
from models.scenes.chance import log_uniform
from models.training import Budget, fit
from models.weights import best_device, fill, read_weights, save_weights

CORNER_SIGMA = 2.5  # pixels
LEAST_VISIBLE = 0.93


def train(pictures: Sequence[Pixels], out: Path, budget: Budget, *, start: Path | None = None) -> None:
    """`start` names weights to go on from."""
    device, network = best_device(), OutlineNet()
    if start:
        fill(network, read_weights(start)[0], start)
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    batch = budget.batch or (128 if device.type == "cuda" else 16)

    def loss_of(parts: list[torch.Tensor]) -> torch.Tensor:
        stacked, corners = reflected(torch.cat([recoloured(parts[0]), parts[1][:, None] / 255], 1), parts[2])
        logits = network(stacked[:, :3]).float()
        return _face_loss(logits[:, :1], stacked[:, 3:]) + _corner_loss(logits[:, 1], corners)

    batches = partial(rendered_batches, partial(sample, pictures), batch=batch, workers=budget.workers, device=device)
    fit(network, batches, loss_of, budget, out / "outline.checkpoint", rate=2e-3 if start else 3e-3)
    save_weights(network.state_dict(), out / "outline.safetensors")


def sample(pictures: Sequence[Pixels], rng: Generator) -> list[Sample]:
    """Views of the pieces of one scene, each with its face from 0 to 255 and its corners from 0 to 1.

    Clutter has neither, so that the network can overrule the detector.
    """
    piece_px = SIDE * (log_uniform(rng, 0.24, 0.5) if rng.random() < 0.25 else rng.uniform(0.5, 0.72))
    side = int(piece_px * rng.uniform(3.6, 5))
    scene, samples = random_scene(rng, pictures, (side, side), piece_px, fill=rng.uniform(0.7, 1.6)), []
    for piece in scene.pieces:
        if piece.face.sum() < LEAST_VISIBLE * cv2.contourArea(piece.outline.astype(np.float32)):
            continue
        box = np.clip(np.concatenate([piece.outline.min(axis=0), piece.outline.max(axis=0)]), 0, side)
        view, to_view = view_of(scene.photo, box + rng.normal(0, piece_px * rng.choice([0.03, 0.08]), 4))
        from_patch = np.column_stack([to_view[:, :2], to_view @ (*piece.origin, 1)])
        face = cv2.warpAffine(piece.face, from_patch, (SIDE, SIDE))
        corners = (piece.corners @ to_view[:, :2].T + to_view[:, 2] + 0.5) / SIDE
        samples.append((view, np.round(face * 255).astype(np.uint8), corners.astype(np.float32)))
    for thing in scene.clutter:
        if 0.7 < np.ptp(thing, axis=0).max() / piece_px < 3:
            view, _ = view_of(scene.photo, np.concatenate([thing.min(axis=0), thing.max(axis=0)]))
            samples.append((view, np.zeros((SIDE, SIDE), np.uint8), np.full((4, 2), -1, np.float32)))
    return samples  # type: ignore[return-value]


def _face_loss(logits: torch.Tensor, face: torch.Tensor) -> torch.Tensor:
    """Seams are matched on the last pixel of the outline, so the edge counts most."""
    near_edge = (functional.avg_pool2d(face, 5, 1, 2) - 0.5).abs() < 0.48
    return 4 * functional.binary_cross_entropy_with_logits(logits, face, 1 + 4 * near_edge)


def _corner_loss(logits: torch.Tensor, corners: torch.Tensor) -> torch.Tensor:
    along = torch.arange(SIDE, device=logits.device) + 0.5
    x, y = torch.exp(-((along - SIDE * corners[..., None]) ** 2) / (2 * CORNER_SIGMA**2)).unbind(2)
    heat = (y[..., :, None] * x[..., None, :]).amax(1)
    return 15 * functional.binary_cross_entropy_with_logits(logits, heat)
