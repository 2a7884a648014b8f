"""The classifier's scores for a shortlist."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch

from models.arrays import Array, Pixels
from models.classifier.network import Classifier, Features, as_tensor, load_classifier
from models.classifier.views import cell_views, piece_view
from models.devices import in_bfloat16, placed, run_on_device
from pipeline.board import Grid
from pipeline.piece import Piece
from pipeline.system.job import Job
from pipeline.system.loading import loaded, report_download

STAGE = "Comparing pieces with the picture"
BATCH = 16  # views at a time: short enough to cancel quickly, and no slower on a CPU than more
PIECES_AT_ONCE = 6  # which makes about as many views
PAIRS_AT_ONCE = 12  # the larger blocks of more pairs fragment the heap, by up to 0.2 GB


def rerank(pieces: Sequence[Piece], axes: Array, flat_picture: Pixels, grid: Grid, shortlist: Array, job: Job) -> Array:
    """(pieces, k) logits for a (pieces, k, 3) shortlist of row, column and turn. `axes` are from `piece_axes`.

    Only differences within a piece's row mean anything. A choice that is repeated in a row costs nothing more.
    Raises BackboneError where DINOv2 cannot be had.
    """
    return part_scores(pieces, axes, flat_picture, grid, shortlist, job).mean(axis=0)


def part_scores(
    pieces: Sequence[Piece], axes: Array, flat_picture: Pixels, grid: Grid, shortlist: Array, job: Job
) -> Array:
    """(part, pieces, k). A cell or a turn goes through the backbone once, and only if it is listed."""
    if not shortlist.size:
        return np.zeros((1, *shortlist.shape[:2]), np.float32)
    network = classifier(job)
    return run_on_device(network, partial(_score, network, pieces, axes, flat_picture, grid, shortlist, job))


def classifier(job: Job) -> Classifier:
    def load(path: Path) -> Classifier:
        network = placed(load_classifier(path, partial(report_download, job)))
        in_bfloat16(network.backbone)
        return network

    return loaded("classifier", load, job)


def view_of(piece: Piece, view: int, axes: Array | None = None) -> Pixels:
    """The piece as the classifier sees it, before any turn. Without `axes`, its own body fills a cell."""
    if axes is None:
        cos = np.cos(np.radians(piece.tilt))
        sin = np.sin(np.radians(piece.tilt))
        axes = np.array([[cos, -sin], [sin, cos]]) * piece.body
    return piece_view(piece.crop, np.subtract(piece.center, piece.origin), axes, view)


def turned_views(piece: Piece, axes: Array, flat_picture: Pixels, grid: Grid, turns: Array, view: int) -> Array:
    """(turns, S, S, 4): squeezed as the picture's cells are, so that a cell is square."""
    aspect = flat_picture.shape[1] / grid.cols / (flat_picture.shape[0] / grid.rows)
    lying = {odd: view_of(piece, view, axes * np.roll(np.sqrt([aspect, 1 / aspect]), odd)) for odd in set(turns % 2)}
    return np.stack([np.rot90(lying[turn % 2], -turn) for turn in turns])


@torch.no_grad()
def _score(
    network: Classifier,
    pieces: Sequence[Piece],
    axes: Array,
    flat_picture: Pixels,
    grid: Grid,
    shortlist: Array,
    job: Job,
    device: torch.device,
) -> Array:
    view = network.config.view
    numbers = shortlist[..., 0] * grid.cols + shortlist[..., 1]
    listed = np.unique(numbers)
    windows = cell_views(flat_picture, grid, view)
    total = len(listed) + len(pieces)
    embedded = []
    for start in range(0, len(listed), BATCH):
        job.report(STAGE, start * len(pieces) // total, len(pieces))
        embedded += network.embed(as_tensor(windows[np.divmod(listed[start : start + BATCH], grid.cols)], device))
    cells = Features(*map(torch.cat, zip(*embedded, strict=True)))
    scores = []
    for start in range(0, len(pieces), PIECES_AT_ONCE):
        job.report(STAGE, (len(listed) + start) * len(pieces) // total, len(pieces))
        some = slice(start, start + PIECES_AT_ONCE)
        turns = shortlist[some, :, 2]
        views = [
            turned_views(piece, own_axes, flat_picture, grid, np.unique(own_turns), view)
            for piece, own_axes, own_turns in zip(pieces[some], axes[some], turns, strict=True)
        ]
        [own] = network.embed(as_tensor(np.concatenate(views), device))
        view_numbers = np.unique(turns + 4 * np.arange(len(turns))[:, None], return_inverse=True)[1]
        wanted = np.column_stack([view_numbers.ravel(), listed.searchsorted(numbers[some]).ravel()])
        pairs, pair_of = np.unique(wanted, axis=0, return_inverse=True)
        parts = np.split(pairs, range(PAIRS_AT_ONCE, len(pairs), PAIRS_AT_ONCE))
        logits = torch.cat([network.compare(own.take(part[:, :1]), cells.take(part[:, 1:])) for part in parts], 1)
        scores.append(logits[..., 0, 0].cpu().numpy()[:, pair_of.reshape(turns.shape)])
    return np.concatenate(scores, axis=1)
