"""Batches of rendered samples. Rendering is slow, so they are drawn from a pool that is steadily refilled."""

from collections.abc import Callable, Iterator
from threading import Event, Thread

import cv2
import numpy as np
import psutil
import torch
from numpy.random import Generator
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from models.arrays import Array

Sample = tuple[Array, ...]
POOL_BYTES = {"cuda": 8e9, "cpu": 1.5e9}  # at most
POOL_SHARE = 0.3  # of the memory that is free; the rest is for the network's gradients
REUSE = 4  # times that a sample is seen, where there are no workers
FIRST_BATCHES = 25  # that are rendered before any is drawn
DELIVERY = 32  # samples that a worker sends at once


class _Rendered(IterableDataset[Sample]):
    def __init__(self, render: Callable[[Generator], list[Sample]], seed: int) -> None:
        self.render = render
        self.seed = seed

    def __iter__(self) -> Iterator[Sample]:
        worker = get_worker_info()
        if worker:
            cv2.setNumThreads(0)
        rng = np.random.default_rng([self.seed, worker.id if worker else 0])
        while True:
            yield from self.render(rng)


class _Pool:
    """The latest samples, as many as fit."""

    def __init__(self, device: torch.device) -> None:
        self.device = device
        self.added = 0
        self.filled = 0
        self.stores: list[torch.Tensor] = []
        free = torch.cuda.mem_get_info()[0] if device.type == "cuda" else psutil.virtual_memory().available
        self.room = min(POOL_BYTES[device.type], POOL_SHARE * free)

    def add(self, delivery: list[torch.Tensor]) -> None:
        count = len(delivery[0])
        slots = max(1, int(self.room / sum(part.nbytes for part in delivery)))
        if not self.stores:
            self.stores = [part.new_empty(slots * count, *part.shape[1:], device=self.device) for part in delivery]
        for store, part in zip(self.stores, delivery, strict=True):
            store[self.added % slots * count :][:count] = part.to(self.device)
        self.added += 1
        self.filled = min(self.added, slots) * count

    def draw(self, batch: int) -> list[torch.Tensor]:
        chosen = torch.randint(self.filled, (batch,), device=self.device)
        return [store[chosen] for store in self.stores]


def rendered_batches(
    render: Callable[[Generator], list[Sample]], seed: int, batch: int, workers: int, device: torch.device
) -> Iterator[list[torch.Tensor]]:
    """Endless batches on `device`. Without workers, each batch waits for a few fresh samples."""
    fresh = DELIVERY if workers else max(1, batch // REUSE)
    deliveries = iter(DataLoader(_Rendered(render, seed), fresh, num_workers=workers))
    pool = _Pool(device)
    while pool.added * fresh < FIRST_BATCHES * batch:
        pool.add(next(deliveries))
    while not workers:
        yield pool.draw(batch)
        pool.add(next(deliveries))
    finished = Event()

    def refill() -> None:
        while not finished.is_set():
            pool.add(next(deliveries))

    filler = Thread(target=refill, daemon=True)
    filler.start()
    try:
        while filler.is_alive():
            yield pool.draw(batch)
        raise RuntimeError("the renderer stopped")
    finally:
        finished.set()
        filler.join()


def recoloured(images: torch.Tensor, any_hue: torch.Tensor) -> torch.Tensor:
    """uint8 (batch, height, width, 3) -> floats (batch, 3, height, width) from 0 to 1, each in slightly new colours.

    Where `any_hue` is true, the channels may change places too.
    """
    swapped = any_hue & (torch.rand_like(any_hue, dtype=torch.float) < 0.4)
    images = torch.where(swapped[:, None, None, None], images[..., torch.randperm(3)], images)
    floats = images.permute(0, 3, 1, 2).float() / 255
    gain, gamma, colourfulness = torch.randn(3, len(images), 3, 1, 1, device=images.device)
    grey = floats.mean(1, keepdim=True)
    floats = grey + (floats - grey) * (1 + 0.3 * colourfulness[:, :1]).clamp(0)
    floats = (floats * (0.05 * gain).exp()).clamp(0, 1)
    return floats + 0.3 * gamma[:, :1] * floats * (1 - floats)


def reflected(maps: list[torch.Tensor], points: torch.Tensor) -> tuple[list[torch.Tensor], torch.Tensor]:
    """Square (batch, channels, side, side) maps and (..., 2) points from 0 to 1, under one of eight symmetries."""
    across, down, swap = (torch.rand(3) < 0.5).tolist()
    x, y = points.unbind(-1)
    if across:
        maps = [each.flip(-1) for each in maps]
        x = 1 - x
    if down:
        maps = [each.flip(-2) for each in maps]
        y = 1 - y
    if swap:
        maps, x, y = [each.transpose(-1, -2) for each in maps], y, x
    return [each.contiguous(memory_format=torch.channels_last) for each in maps], torch.stack([x, y], -1)
