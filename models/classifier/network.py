"""The whole classifier, and its weights file. Views are floats in [0, 1]: RGBA for pieces, RGB for cells."""

from pathlib import Path
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from models.arrays import Array
from models.classifier.backbone import Backbone, load_backbone
from models.classifier.config import Config
from models.classifier.download import OnDownload
from models.classifier.head import build_head
from models.errors import WeightsError
from models.weights import fill, read_weights, save_weights


class Prediction(NamedTuple):
    crop_scores: Tensor  # (pieces, candidates): each candidate at its best turn
    angle_logits: Tensor  # (pieces, turn): for the best candidate, or for the true one where it was given


class Classifier(nn.Module):
    def __init__(self, config: Config, backbone: Backbone) -> None:
        super().__init__()
        self.config, self.backbone = config, backbone
        self.head = build_head(config, backbone.channels, config.view // backbone.patch)

    def embed(self, views: Tensor) -> Tensor:
        """(views, 3 or 4, S, S) -> (views, patches, width)."""
        return self.head.project(self.backbone(views))

    def cover(self, pieces: Tensor) -> Tensor:
        """(views, 4, S, S) -> (views, patches): the share of each patch that is piece."""
        return F.avg_pool2d(pieces[:, 3:], self.backbone.patch).flatten(1)

    def forward(self, pieces: Tensor, cells: Tensor, crop_labels: Tensor | None = None) -> Prediction:
        return predict(self.logits(pieces, cells), crop_labels)

    def logits(self, pieces: Tensor, cells: Tensor) -> Tensor:
        """(B, 4, S, S) pieces and (B, C, 3, S, S) candidate cells -> (B, C, turn)."""
        turned = four_turns(pieces).flatten(0, 1)
        views = torch.cat([self.backbone(turned), self.backbone(cells.flatten(0, 1))])
        piece_tokens, cell_tokens = self.head.project(views).tensor_split([len(turned)])
        by_piece = (len(pieces), -1)
        logits = self.head(*(x.unflatten(0, by_piece) for x in (piece_tokens, self.cover(turned), cell_tokens)))
        return logits.float()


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


def load_classifier(path: Path, on_download: OnDownload | None = None) -> Classifier:
    """Raises WeightsError for a bad file, and BackboneError where DINOv2 cannot be had."""
    state, metadata = read_weights(path)
    try:
        config = Config.from_json(metadata["config"])
    except (KeyError, TypeError, ValueError) as error:
        raise WeightsError(f"{path} does not hold a classifier. Train it again with `jigsight train`.") from error
    network = Classifier(config, load_backbone(config.backbone, config.layers, on_download))
    fill(_trained_part(network), state, path)
    return network.eval()


def _trained_part(network: Classifier) -> nn.Module:
    return network if network.config.fine_tune else network.head
