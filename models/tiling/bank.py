"""Training pictures kept on the device, so that no worker process has to feed it."""

from collections.abc import Iterator, Sequence
from itertools import repeat

import cv2
import numpy as np
import torch
from torch import Tensor

from models.arrays import Pixels
from models.tiling.drawings import drawing

CANVAS_TILES = 8  # along the longest side of a stored picture, so that tiles are cut at about its resolution
CAPACITY = 2048  # pictures, which take 1.6 GB for tiles of 64 px
STEPS_PER_BANK = 2000


class Bank:
    """Each picture lies in the top-left corner of its own canvas."""

    def __init__(self, pictures: Sequence[Pixels], tile: int, device: torch.device) -> None:
        self.tile = tile
        longest = CANVAS_TILES * tile
        self.canvases = torch.zeros(len(pictures), 3, longest, longest, dtype=torch.uint8, device=device)
        pictures = [_shrunk(picture, longest) for picture in pictures]
        for canvas, picture in zip(self.canvases, pictures, strict=True):
            canvas[:, : len(picture), : picture.shape[1]] = torch.from_numpy(picture).to(device).permute(2, 0, 1)
        self.sizes = torch.tensor([picture.shape[1::-1] for picture in pictures], dtype=torch.float32, device=device)

    def draw(self, count: int, pixels: float) -> tuple[Tensor, Tensor]:
        """Canvases with each picture's width and height, favouring those at least `pixels` across."""
        weights = (self.sizes.amin(1) / pixels).clamp(max=1) ** 2
        chosen = (weights / torch.empty(count, len(weights), device=weights.device).exponential_()).argmax(1)
        return self.canvases.index_select(0, chosen).float(), self.sizes[chosen]


def banks(pictures: Sequence[Pixels], tile: int, device: torch.device, seed: int, drawn: float = 0) -> Iterator[Bank]:
    """A bank for every step, without end, with `drawn` drawings for each picture. Each is made afresh now and then."""
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    while True:
        indices = rng.permutation(len(pictures))[:CAPACITY].tolist()
        chosen = [_shrunk(pictures[index], CANVAS_TILES * tile) for index in indices]
        chosen += [drawing(rng, chosen) for _ in range(round(drawn * len(chosen)))]
        yield from repeat(Bank(chosen, tile, device), STEPS_PER_BANK)


def _shrunk(picture: Pixels, longest: int) -> Pixels:
    shrink = min(1, longest / max(picture.shape[:2]))
    height, width = (max(1, round(shrink * length)) for length in picture.shape[:2])
    return cv2.resize(picture[..., :3], (width, height), interpolation=cv2.INTER_AREA)
