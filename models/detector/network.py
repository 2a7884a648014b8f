"""Running the detector on an image at one scale."""

from pathlib import Path

import cv2
import torch

from models.arrays import Array, Pixels
from models.detector.overlap import distinct
from models.detector.yolo import new_yolo
from models.weights import best_device, fill, read_weights

STRIDE = 32
LEAST_SCORE = 0.2
MOST_OVERLAP = 0.5


class Detector:
    def __init__(self, weights: Path) -> None:
        network = new_yolo()
        fill(network, read_weights(weights)[0], weights)
        self._device = best_device()
        self._network = network.eval().fuse(verbose=False).to(self._device, memory_format=torch.channels_last)

    @torch.inference_mode()
    def __call__(self, image: Pixels) -> Array:
        """(count, 5): x0, y0, x1, y1 and score, best first, with no limit on the count."""
        below, beside = (-length % STRIDE for length in image.shape[:2])
        padded = cv2.copyMakeBorder(image, 0, below, 0, beside, cv2.BORDER_REPLICATE)
        batch = torch.from_numpy(padded).to(self._device)[None].permute(0, 3, 1, 2) / 255
        found = self._network(batch)[0][0].T.cpu()
        centre, size, score = found[found[:, 4] > LEAST_SCORE].split([2, 2, 1], dim=1)
        return distinct(torch.cat([centre - size / 2, centre + size / 2, score], dim=1).numpy(), MOST_OVERLAP)
