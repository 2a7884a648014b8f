"""Training a network on rendered scenes, and keeping the weights that do best on scenes that it never trains on."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count, islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torch.utils.data import Subset, default_collate

from models.devices import training_device
from models.replay import Sample, rendered_batches
from models.scenes import Stock
from models.training import Budget, fit
from models.weights import blend_weights, fill, read_weights, save_weights

HELD_OUT = 20  # one picture in so many is kept for validation
VALIDATION_BATCHES = 16
VALIDATION_SEED = 2**31  # training is seeded by its step
CHECKPOINTS_PER_VALIDATION = 4
ENCODER_RATE = 0.35  # of the learning rate, for an encoder that has learnt from real photos already


@dataclass(frozen=True)
class Task:
    name: str
    network: Any  # a module with an `encoder`
    render: Callable[[Stock, Generator], list[Sample]]
    loss: Callable[[list[torch.Tensor]], torch.Tensor]
    batch: int  # on a CPU
    rate: float


def train_on_scenes(
    task: Task, stock: Stock, out: Path, budget: Budget, start: Path | None, encoder: Path | None, blend: float
) -> None:
    """Go on from the whole network's weights in `start`, or from ImageNet's in `encoder`, or else from nothing.

    `blend` is the share of the way that the result is moved back to `start`.
    """
    network = task.network
    device = training_device()
    weights = out / f"{task.name}.safetensors"
    if start:
        fill(network, read_weights(start)[0], start)
    elif encoder:
        network.encoder.start_from(encoder)
    shares = dict.fromkeys(network.encoder.parameters(), ENCODER_RATE) if start or encoder else {}
    if shares:
        network.encoder.freeze_depthwise()
    network.to(device, memory_format=torch.channels_last)
    batch = budget.batch or (128 if device.type == "cuda" else task.batch)

    pictures, own_pictures = _split(stock.pictures)
    textures, own_textures = _split(stock.textures)
    real, own_real = map(list, _split(stock.real))
    rng = np.random.default_rng(VALIDATION_SEED)
    held_out = Stock(own_pictures, own_textures, own_real)
    samples = (sample for _ in count() for sample in task.render(held_out, rng))
    validation = [default_collate(list(islice(samples, batch))) for _ in range(VALIDATION_BATCHES)]
    checkpoint = out / f"{task.name}.checkpoint"
    checkpoints = count(1)

    @torch.no_grad()
    def validation_loss() -> float:
        network.eval()
        loss = float(np.mean([task.loss([part.to(device) for part in parts]).item() for parts in validation]))
        network.train()
        return loss

    least = np.inf
    if (
        checkpoint.exists() and weights.exists()
    ):  # the best so far must be beaten; resuming replaces what is filled here
        fill(network, read_weights(weights)[0], weights)
        least = validation_loss()

    def keep_if_best() -> None:
        nonlocal least
        loss = validation_loss()
        print(f"validation loss {loss:.4f}", file=sys.stderr, flush=True)
        if loss < least:
            least = loss
            save_weights(network.state_dict(), weights)

    def now_and_then() -> None:
        if next(checkpoints) % CHECKPOINTS_PER_VALIDATION == 0:
            keep_if_best()

    render = partial(task.render, Stock(pictures, textures, real))
    batches = partial(rendered_batches, render, batch=batch, workers=budget.workers, device=device)
    fit(network, batches, task.loss, budget, checkpoint, rate=task.rate, rate_shares=shares, on_checkpoint=now_and_then)
    keep_if_best()
    if start and blend:
        blend_weights(weights, start, blend)


def _split(pictures: Sequence[Any]) -> tuple[Any, Any]:
    """Those to train on and those to validate on, both still unread. Too few to split serve for both."""
    if len(pictures) < HELD_OUT:
        return pictures, pictures
    every = range(len(pictures))
    source = pictures
    return Subset(source, [i for i in every if i % HELD_OUT]), Subset(source, every[::HELD_OUT])  # type: ignore[arg-type]
