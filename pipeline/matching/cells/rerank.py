"""The classifier's scores for a shortlist."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from models.arrays import Array, Pixels
from models.classifier.network import Classifier, as_tensor, load_classifier
from models.classifier.views import cell_views, piece_view
from models.devices import placed, quickened, run_on_device
from pipeline.board import Grid
from pipeline.matching.axes import piece_axes
from pipeline.piece import Piece
from pipeline.system.job import Job
from pipeline.system.loading import loaded

STAGE = "Comparing pieces with the picture"
BATCH = 4  # cells at a time: short enough to cancel quickly, and no slower on a CPU than more


class Augmentation(NamedTuple):
    """One way of showing a pair. A small head's errors differ from one to another, so their mean is surer."""

    mirrored: bool
    own_size: bool  # the piece is scaled by its own corners, which suits a lone one, or else by its photo's pieces

    def show(self, views: Array) -> Array:
        """Takes (views, S, S, channels)."""
        return views.swapaxes(1, 2) if self.mirrored else views


AUGMENTATIONS = (Augmentation(mirrored=False, own_size=True), Augmentation(mirrored=True, own_size=False))


def rerank(pieces: Sequence[Piece], flat_picture: Pixels, grid: Grid, shortlist: Array, job: Job) -> Array:
    """(pieces, k) logits for a (pieces, k, 3) shortlist of row, column and turn.

    Only differences within a piece's row mean anything. Raises BackboneError where DINOv2 cannot be had.
    """
    return score_augmented(pieces, flat_picture, grid, shortlist, job).mean(axis=0)


def classifier(job: Job) -> Classifier:
    def on_download(done: int, total: int) -> None:
        job.report("Downloading DINOv2 (MB)", done // 10**6, total // 10**6)

    def load(path: Path) -> Classifier:
        network = placed(load_classifier(path, on_download))
        quickened(network.backbone)
        return network

    return loaded("classifier", load, job)


def view_of(piece: Piece, view: int, axes: Array | None = None) -> Pixels:
    """The piece as the classifier sees it, before any turn. Without `axes`, its own body fills a cell."""
    if axes is None:
        cos, sin = np.cos(np.radians(piece.tilt)), np.sin(np.radians(piece.tilt))
        axes = np.array([[cos, -sin], [sin, cos]]) * piece.body
    return piece_view(piece.crop, np.subtract(piece.center, piece.origin), axes, view)


def score_augmented(pieces: Sequence[Piece], flat_picture: Pixels, grid: Grid, shortlist: Array, job: Job) -> Array:
    """(augmentations, pieces, k). A cell or a turn goes through the backbone once for each, and only if listed."""
    if not shortlist.size:
        return np.zeros((len(AUGMENTATIONS), *shortlist.shape[:2]), np.float32)
    network = classifier(job)
    return run_on_device(network, partial(_score, network, pieces, flat_picture, grid, shortlist, job))


@torch.no_grad()
def _score(
    network: Classifier,
    pieces: Sequence[Piece],
    flat_picture: Pixels,
    grid: Grid,
    shortlist: Array,
    job: Job,
    device: torch.device,
) -> Array:
    scores, view = np.zeros((len(AUGMENTATIONS), *shortlist.shape[:2]), np.float32), network.config.view
    cells, cell_of = np.unique(shortlist[..., 0] * grid.cols + shortlist[..., 1], return_inverse=True)
    windows, total = cell_views(flat_picture, grid, view), len(cells) + len(pieces)
    embedded = []
    for start in range(0, len(cells), BATCH):
        job.report(STAGE, start * len(pieces) // total, len(pieces))
        batch = windows[np.divmod(cells[start : start + BATCH], grid.cols)]
        views = as_tensor(np.concatenate([variant.show(batch) for variant in AUGMENTATIONS]), device)
        embedded.append(network.embed(views).unflatten(0, (len(AUGMENTATIONS), -1)))
    cell_tokens, axes = torch.cat(embedded, 1), piece_axes(pieces)[0]
    aspect = flat_picture.shape[1] / grid.cols / (flat_picture.shape[0] / grid.rows)
    for index, own_cells in enumerate(cell_of.reshape(shortlist.shape[:2])):
        job.report(STAGE, (len(cells) + index) * len(pieces) // total, len(pieces))
        turns, turn_of = np.unique(shortlist[index, :, 2], return_inverse=True)
        shown = [
            variant.show(_turned(pieces[index], axes[index], aspect, turns, variant, view)) for variant in AUGMENTATIONS
        ]
        views = as_tensor(np.concatenate(shown), device)
        own = (
            x.unflatten(0, (len(AUGMENTATIONS), -1))[:, turn_of] for x in (network.embed(views), network.cover(views))
        )
        pairs = (x.flatten(0, 1)[:, None] for x in (*own, cell_tokens[:, own_cells]))
        scores[:, index] = network.head(*pairs).reshape(len(AUGMENTATIONS), -1).cpu().numpy()
    return scores


def _turned(piece: Piece, axes: Array, aspect: float, turns: Array, variant: Augmentation, view: int) -> Array:
    cell = np.sqrt([aspect, 1 / aspect])
    lying = {
        odd: view_of(piece, view, None if variant.own_size else axes * np.roll(cell, odd)) for odd in set(turns % 2)
    }
    return np.stack([np.rot90(lying[turn % 2], -turn) for turn in turns])
