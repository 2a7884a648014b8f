"""Training pictures kept on the device, so that no worker process has to feed it."""

from collections.abc import Iterator, Sequence
from itertools import repeat

import cv2
import numpy as np
import torch
from torch import Tensor

from models.arrays import Pixels

CANVAS = 512  # pixels along the longest side of a stored picture
CAPACITY = 2048  # pictures, which take 1.6 GB
STEPS_PER_BANK = 2000


class Bank:
    """Each picture lies in the top-left corner of its own canvas."""

    def __init__(self, pictures: Sequence[Pixels], chosen: Sequence[int], device: torch.device) -> None:
        self.canvases = torch.zeros(len(chosen), 3, CANVAS, CANVAS, dtype=torch.uint8, device=device)
        sizes = []
        for canvas, index in zip(self.canvases, chosen, strict=True):
            picture = pictures[index][..., :3]
            shrink = min(1, CANVAS / max(picture.shape[:2]))
            height, width = (max(1, round(shrink * length)) for length in picture.shape[:2])
            picture = cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA)
            canvas[:, :height, :width] = torch.from_numpy(picture).to(device).permute(2, 0, 1)
            sizes.append((width, height))
        self.sizes = torch.tensor(sizes, dtype=torch.float32, device=device)

    def draw(self, count: int, pixels: float) -> tuple[Tensor, Tensor]:
        """Canvases in 0..1 with each picture's width and height, favouring those at least `pixels` across."""
        weights = (self.sizes.amin(1) / pixels).clamp(max=1) ** 2
        chosen = (weights / torch.empty(count, len(weights), device=weights.device).exponential_()).argmax(1)
        return self.canvases[chosen] / 255, self.sizes[chosen]


def banks(pictures: Sequence[Pixels], device: torch.device, seed: int) -> Iterator[Bank]:
    """A bank for every step, without end. A folder too large for one bank is sampled afresh now and then."""
    torch.manual_seed(seed)
    if len(pictures) <= CAPACITY:
        yield from repeat(Bank(pictures, range(len(pictures)), device))
    rng = np.random.default_rng(seed)
    while True:
        chosen = rng.choice(len(pictures), CAPACITY, replace=False).tolist()
        yield from repeat(Bank(pictures, chosen, device), STEPS_PER_BANK)
