"""The whole classifier, and its weights file. Views are floats in [0, 1]: RGBA for pieces, RGB for cells."""

from pathlib import Path
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from models.arrays import Array
from models.classifier.backbone import Backbone, load_backbone
from models.classifier.config import Config
from models.classifier.detail import STRIDE, Detail
from models.classifier.download import OnDownload
from models.classifier.head import build_head
from models.classifier.low_rank import merge, updates_for
from models.errors import WeightsError
from models.weights import fill, read_weights, save_weights


class Prediction(NamedTuple):
    crop_scores: Tensor  # (pieces, candidates): each candidate at its best turn
    angle_logits: Tensor  # (pieces, turn): for the best candidate, or for the true one where it was given


class Features(NamedTuple):
    """What the classifier keeps of some views. The masks are all ones for cells."""

    tokens: Tensor  # (..., patches, width)
    cover: Tensor  # (..., patches): the share of each patch that is piece
    detail: Tensor  # (..., channels, H, H); no channels where the config has no detail
    mask: Tensor  # (..., 1, H, H)

    def take(self, index: Array) -> "Features":
        return Features(*(each[torch.from_numpy(index)] for each in self))


class Classifier(nn.Module):
    def __init__(self, config: Config, backbone: Backbone) -> None:
        super().__init__()
        self.config = config
        self.backbone = backbone
        self.head = build_head(config, backbone.channels, config.view // backbone.patch)
        self.detail = Detail(config.detail) if config.detail else None
        self.updates = updates_for(backbone, config.rank) if config.rank else None

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def embed(self, *sets: Tensor) -> list[Features]:
        """Each set is (views, 3 or 4, S, S). They pass together, so that training normalises them alike."""
        views = torch.cat([F.pad(each, (0, 0, 0, 0, 0, 4 - each.shape[1]), value=1) for each in sets])
        mask = F.avg_pool2d(views[:, 3:], STRIDE)
        features = (
            self.head.project(self.backbone(views)),
            F.avg_pool2d(views[:, 3:], self.backbone.patch).flatten(1),
            self.detail.describe(views) if self.detail else mask[:, :0],
            mask,
        )
        return [Features(*own) for own in zip(*(x.split([len(each) for each in sets]) for x in features), strict=True)]

    def compare(self, pieces: Features, cells: Features) -> Tensor:
        """(B, T, ...) and (B, C, ...) -> (part, B, C, T): the head's logits, then the detail's. Their mean counts."""
        parts = [self.head(pieces.tokens, pieces.cover, cells.tokens).float()]
        if self.detail:
            parts.append(self.detail(pieces.detail, pieces.mask, cells.detail))
        return torch.stack(parts)

    def forward(self, pieces: Tensor, cells: Tensor, crop_labels: Tensor | None = None) -> Prediction:
        return predict(self.logits(pieces, cells), crop_labels)

    def logits(self, pieces: Tensor, cells: Tensor) -> Tensor:
        """(B, 4, S, S) pieces and (B, C, 3, S, S) candidate cells -> (B, C, turn)."""
        return self.part_logits(pieces, cells).mean(0)

    def part_logits(self, pieces: Tensor, cells: Tensor, turns: int = 4) -> Tensor:
        sets = self.embed(four_turns(pieces)[:, :turns].flatten(0, 1), cells.flatten(0, 1))
        return self.compare(*(Features(*(x.unflatten(0, (len(pieces), -1)) for x in each)) for each in sets))


def as_tensor(views: Array, device: torch.device) -> Tensor:
    """(..., S, S, channels) uint8 -> (..., channels, S, S) floats."""
    return torch.from_numpy(views).to(device).movedim(-1, -3) / 255


def four_turns(views: Tensor) -> Tensor:
    """(B, ...) -> (B, turn, ...)."""
    return torch.stack([views.rot90(-turn, (-2, -1)) for turn in range(4)], 1)


def predict(logits: Tensor, crop_labels: Tensor | None = None) -> Prediction:
    """From (pieces, candidates, turn) scores."""
    crop_scores = logits.amax(-1)
    winner = crop_scores.argmax(1) if crop_labels is None else crop_labels
    return Prediction(crop_scores, logits[torch.arange(len(logits), device=logits.device), winner])


def save_classifier(network: Classifier, path: Path) -> None:
    """The backbone is written only where training changed it."""
    save_weights(_trained_part(network).state_dict(), path, {"config": network.config.to_json()})


def load_classifier(path: Path, on_download: OnDownload | None = None, *, merged: bool = True) -> Classifier:
    """Raises WeightsError for a bad file, and BackboneError where DINOv2 cannot be had.

    One whose updates are `merged` into its backbone is for use, not for training or saving.
    """
    state, metadata = read_weights(path)
    try:
        config = Config.from_json(metadata["config"])
    except (KeyError, TypeError, ValueError) as error:
        raise WeightsError(f"{path} does not hold a classifier. Train it again with `jigsight train`.") from error
    network = Classifier(config, load_backbone(config.backbone, config.layers, on_download))
    fill(_trained_part(network), state, path)
    if merged and network.updates:
        merge(network.updates, network.backbone)
    return network.eval()


def _trained_part(network: Classifier) -> nn.Module:
    if network.config.fine_tune and not network.config.rank:
        return network
    parts = {name: part for name, part in network.named_children() if part is not network.backbone}
    return nn.ModuleDict(parts) if len(parts) > 1 else network.head
