"""The classifier's opinion of a shortlist."""

from collections.abc import Sequence

import numpy as np
import torch

from models.arrays import Array, Pixels
from models.classifier.network import Classifier, as_tensor, load_classifier
from models.classifier.views import cell_views, piece_view
from models.weights import best_device
from pipeline.board import Grid
from pipeline.job import Job
from pipeline.loading import loaded
from pipeline.piece import Piece

STAGE = "Comparing pieces with the picture"
BATCH = 8  # views at a time: short enough to cancel quickly, and no slower on a CPU than more


def rerank(pieces: Sequence[Piece], flat_picture: Pixels, grid: Grid, shortlist: Array, job: Job) -> Array:
    """(pieces, k) logits for a (pieces, k, 3) shortlist of row, column and turn.

    Only differences within a piece's row mean anything. Raises BackboneError where DINOv2 cannot be had.
    """
    return score_shortlist(classifier(job), pieces, flat_picture, grid, shortlist, job)


def classifier(job: Job) -> Classifier:
    def on_download(done: int, total: int) -> None:
        job.report("Downloading DINOv2 (MB)", done // 10**6, total // 10**6)

    return loaded("classifier", lambda path: load_classifier(path, on_download).to(best_device()), job)


def view_of(piece: Piece, view: int) -> Pixels:
    """The piece as the classifier sees it, before any turn."""
    return piece_view(piece.crop, np.subtract(piece.center, piece.origin), piece.body, piece.tilt, view)


@torch.inference_mode()
def score_shortlist(
    network: Classifier, pieces: Sequence[Piece], flat_picture: Pixels, grid: Grid, shortlist: Array, job: Job
) -> Array:
    """Each cell, and each turn of a piece, goes through the backbone once, and only if the shortlist names it."""
    scores = np.zeros(shortlist.shape[:2], np.float32)
    if not scores.size:
        return scores
    device, view = next(network.parameters()).device, network.config.view
    cells, cell_of = np.unique(shortlist[..., 0] * grid.cols + shortlist[..., 1], return_inverse=True)
    windows, total = cell_views(flat_picture, grid, view), len(cells) + len(pieces)
    embedded = []
    for start in range(0, len(cells), BATCH):
        job.report(STAGE, start * len(pieces) // total, len(pieces))
        embedded.append(network.embed(as_tensor(windows[np.divmod(cells[start : start + BATCH], grid.cols)], device)))
    cell_tokens = torch.cat(embedded)
    for index, (piece, own_cells) in enumerate(zip(pieces, cell_of.reshape(scores.shape), strict=True)):
        job.report(STAGE, (len(cells) + index) * len(pieces) // total, len(pieces))
        turns, turn_of = np.unique(shortlist[index, :, 2], return_inverse=True)
        square = view_of(piece, view)
        views = as_tensor(np.stack([np.rot90(square, -turn) for turn in turns]), device)
        tokens, cover = network.embed(views)[turn_of, None], network.cover(views)[turn_of, None]
        scores[index] = network.head(tokens, cover, cell_tokens[own_cells, None]).flatten().cpu().numpy()
    return scores
