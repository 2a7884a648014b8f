"""Seam evidence for plain tiles: gradients where no pixel is lost, and the edge network where some are."""

from collections.abc import Sequence

import numpy as np

from pipeline import lazy
from pipeline.core.shortlists import Seams
from pipeline.hints import Hints
from pipeline.piece import Piece
from pipeline.seams.settings import SEAMS
from pipeline.seams.tiles.gradient import gradient_seams
from pipeline.system.job import Job

PROGRESS = "Comparing sides"
PHOTO_GAP = 2 * SEAMS.tile_trim + 0.01  # in tiles: what we trim, and what the cut loses


def tile_seams(pieces: Sequence[Piece], hints: Hints, job: Job) -> Seams:
    """For a sheet's tiles where `hints.tile` is set, and otherwise for photographed ones."""
    job.report(PROGRESS)
    if hints.tile is None:
        return lazy.learnt_seams(pieces, PHOTO_GAP, job, digital=False, upright=False)
    if hints.gap:
        return lazy.learnt_seams(pieces, tile_gap(hints), job, digital=True, upright=not hints.turned)
    tiles = np.stack([piece.crop[..., :3] for piece in pieces])
    return gradient_seams(tiles, not hints.turned, lambda done: job.report(PROGRESS, done, len(pieces)))


def tile_gap(hints: Hints) -> float:
    """What is lost between neighbours, in tiles."""
    return PHOTO_GAP if hints.tile is None else hints.gap / hints.tile


def tile_stage(hints: Hints) -> str:
    """The name under which the user sees what `tile_seams` did."""
    return "Gradient seams" if hints.tile and not hints.gap else "Edge network"
