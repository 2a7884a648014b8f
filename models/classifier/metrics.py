"""The losses that the classifier is trained on, and the figures that it is judged by."""

from typing import NamedTuple

import torch.nn.functional as F
from torch import Tensor

from models.classifier.network import Prediction


class Metrics(NamedTuple):
    """Shares from 0 to 1. The angle is that of the chosen cell, right or wrong."""

    crop: float
    angle: float
    joint: float
    top2: float
    top3: float
    mrr: float

    def __str__(self) -> str:
        return "  ".join(f"{name} {100 * value:.1f}" for name, value in self._asdict().items())


def both_losses(prediction: Prediction, crop_labels: Tensor, angle_labels: Tensor) -> Tensor:
    """`prediction` holds the angle logits of the true cell."""
    return F.cross_entropy(prediction.crop_scores, crop_labels) + F.cross_entropy(prediction.angle_logits, angle_labels)


def measure(prediction: Prediction, crop_labels: Tensor, angle_labels: Tensor) -> Metrics:
    """A tie counts against the true cell."""
    scores = prediction.crop_scores
    rank = (scores >= scores.gather(1, crop_labels[:, None])).sum(1).clamp(min=1)
    angle = prediction.angle_logits.argmax(1) == angle_labels
    shares = (rank == 1, angle, (rank == 1) & angle, rank <= 2, rank <= 3, 1 / rank)
    return Metrics(*(float(share.float().mean()) for share in shares))
