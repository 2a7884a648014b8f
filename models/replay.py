"""Batches of rendered samples. A GPU outruns the renderer, so it draws from a pool that workers keep refilling."""

import itertools
from collections.abc import Callable, Iterator
from threading import Event, Thread

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from models.arrays import Array

Sample = tuple[Array, ...]
POOL_BYTES = {"cuda": 8e9, "cpu": 1e9, "mps": 1e9}
DELIVERY = 32  # samples that a worker sends at once


class _Rendered(IterableDataset[Sample]):
    def __init__(self, render: Callable[[Generator], list[Sample]], seed: int) -> None:
        self.render, self.seed = render, seed

    def __iter__(self) -> Iterator[Sample]:
        worker = get_worker_info()
        if worker:
            cv2.setNumThreads(0)
        rng = np.random.default_rng([self.seed, worker.id if worker else 0])
        while True:
            yield from self.render(rng)


def rendered_batches(
    render: Callable[[Generator], list[Sample]], seed: int, batch: int, workers: int, device: torch.device
) -> Iterator[list[torch.Tensor]]:
    """Endless batches on `device`; without workers, every sample is fresh."""
    samples = _Rendered(render, seed)
    if not workers:
        for fresh in DataLoader(samples, batch):
            yield [part.to(device) for part in fresh]
    deliveries = iter(DataLoader(samples, DELIVERY, num_workers=workers))
    first = next(deliveries)
    slots = int(POOL_BYTES[device.type] / sum(part.nbytes for part in first))
    pool = [torch.zeros((slots * DELIVERY, *part.shape[1:]), dtype=part.dtype, device=device) for part in first]
    filled, started, finished = [0], Event(), Event()

    def refill() -> None:
        for number, delivery in enumerate(itertools.chain([first], deliveries)):
            for store, part in zip(pool, delivery, strict=True):
                store[number % slots * DELIVERY :][:DELIVERY] = part.to(device)
            filled[0] = min(number + 1, slots) * DELIVERY
            started.set()
            if finished.is_set():
                return

    filler = Thread(target=refill, daemon=True)
    filler.start()
    try:
        started.wait()
        while filler.is_alive():
            chosen = torch.randint(filled[0], (batch,), device=device)
            yield [store[chosen] for store in pool]
        raise RuntimeError("the renderer stopped")
    finally:
        finished.set()
        filler.join()


def recoloured(images: torch.Tensor) -> torch.Tensor:
    """uint8 (batch, height, width, 3) -> floats (batch, 3, height, width) from 0 to 1, each in slightly new colours."""
    floats = images.permute(0, 3, 1, 2).float() / 255
    gain, gamma, colourfulness = torch.randn(3, len(images), 3, 1, 1, device=images.device)
    grey = floats.mean(1, keepdim=True)
    floats = grey + (floats - grey) * (1 + 0.3 * colourfulness[:, :1]).clamp(0)
    floats = (floats * (0.05 * gain).exp()).clamp(0, 1) ** (0.2 * gamma[:, :1]).exp()
    return floats + 0.012 * torch.rand_like(gain[:, :1]) * torch.randn_like(floats)


def reflected(images: torch.Tensor, points: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """A batch of square images and its (..., 2) points, given from 0 to 1, under one of the square's eight symmetries."""
    across, down, swap = (torch.rand(3) < 0.5).tolist()
    x, y = points.unbind(-1)
    if across:
        images, x = images.flip(-1), 1 - x
    if down:
        images, y = images.flip(-2), 1 - y
    if swap:
        images, x, y = images.transpose(-1, -2), y, x
    return images.contiguous(memory_format=torch.channels_last), torch.stack([x, y], -1)
