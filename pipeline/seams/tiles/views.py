"""Square faces as PuzLM takes them: border tokens, and DINOv2's features."""

from functools import partial
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from models.arrays import Array
from models.classifier.backbone import Backbone, load_backbone
from models.devices import in_bfloat16, placed, run_on_device
from models.puzlm.config import BACKBONE, LAYERS, VIEWS
from models.puzlm.guided import GuidedPuzLM
from pipeline.system.job import Job
from pipeline.system.loading import loaded, report_download
from pipeline.system.puzlm import puzlm

FACE = 64  # pixels along a face, or the tokenizer's own size if that is larger
VIEWS_AT_ONCE = 72
RIM_ZOOMS = 2.2, 4, 20  # at the very edge, in each tone


def face_size(job: Job, *, alone: bool = False) -> int:
    return max(FACE, puzlm(job, alone=alone).config.tile)


def tokens_of(faces: Array, job: Job, views: int = VIEWS, *, alone: bool = False) -> Array:
    """(faces, views, length), of (faces, pixels, pixels, 3). For tokens `alone`, the views recur in other tones."""
    tokenizer = puzlm(job, alone=alone).tokenizer
    tiles = _as_tensor(faces)
    tones = _tones(tiles) if alone else [tiles]
    small = (functional.adaptive_avg_pool2d(tone, tokenizer.config.tile) for tone in tones)
    return torch.cat([tokenizer(_views(tone, views)) for tone in small], 1).int().numpy()


def features_of(faces: Array, job: Job, views: int = VIEWS) -> Array | None:
    """(faces, views, patches, channels); None for a PuzLM that takes none. BackboneError if DINOv2 cannot be had."""
    network = puzlm(job)
    if not (isinstance(network, GuidedPuzLM) and network.config.sighted):
        return None
    backbone = loaded("dinov2", partial(_load_backbone, job), job)
    features = []

    def describe(batch: Tensor, _: torch.device) -> Tensor:
        return network.sight.describer(backbone, batch)

    for batch in _views(_as_tensor(faces), views).split(VIEWS_AT_ONCE // views):
        job.check()
        features.append(run_on_device(backbone, partial(describe, batch)))
    return torch.cat(features).numpy()


def _load_backbone(job: Job, _: Path) -> Backbone:
    return in_bfloat16(placed(load_backbone(BACKBONE, LAYERS, partial(report_download, job))))


def _as_tensor(faces: Array) -> Tensor:
    return torch.from_numpy(faces).permute(0, 3, 1, 2) / 255


def _tones(tiles: Tensor) -> list[Tensor]:
    """Twice more vivid, and once with more contrast: a dull picture otherwise rounds to very few tokens."""
    vivid = tiles.mean(1, keepdim=True).lerp(tiles, 1.6)
    centred = tiles - tiles.mean((0, 2, 3), keepdim=True)
    even = 0.45 + centred * (0.25 / (centred.std() + 0.02)).clamp(1, 3)
    tones = zip((vivid, even, vivid), RIM_ZOOMS, strict=True)
    return [_with_wide_rim(tone, zoom).clamp(0, 1) for tone, zoom in tones]


def _with_wide_rim(tiles: Tensor, zoom: float) -> Tensor:
    """The rim magnified and the middle shrunk, so that a border token says more of what meets the next tile."""
    size = tiles.shape[-1]
    along = (2 * torch.arange(size) + 1) / size - 1
    sampled = along + (1 - 1 / zoom) * torch.sin(torch.pi * along) / torch.pi
    points = torch.stack(torch.meshgrid(sampled, sampled, indexing="xy"), -1).expand(len(tiles), -1, -1, -1)
    return functional.grid_sample(tiles, points, padding_mode="border", align_corners=False)


def _views(tiles: Tensor, count: int) -> Tensor:
    turned = torch.stack([tiles.rot90(-turn, (2, 3)) for turn in range(4)], 1)
    return torch.cat([turned, turned.flip(4)], 1)[:, :count]
