"""Seam evidence for plain tiles: gradients where no pixel is lost, and the edge network where some are."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from models.arrays import Array
from pipeline import lazy
from pipeline.core.shortlists import Seams
from pipeline.geometry.slant import levelled_sides
from pipeline.hints import Hints
from pipeline.piece import Piece
from pipeline.seams.tiles.faces import TRIM
from pipeline.seams.tiles.gradient import gradient_seams
from pipeline.system.job import Job

PROGRESS = "Comparing sides"
PHOTO_GAP = 2 * TRIM + 0.01  # in tiles: what we trim, and what the cut loses
LENGTH_SPREAD = 0.04  # of the log of the ratio of two mates' lengths
MISMEASURED = 0.005  # the chance that a side's length misleads
CHANCE_SIDES = 200  # against which each is held, to see how often lengths agree by chance


def tile_seams(pieces: Sequence[Piece], hints: Hints, job: Job) -> Seams:
    """For a sheet's tiles where `hints.tile` is set, and otherwise for photographed ones."""
    job.report(PROGRESS)
    if hints.tile is None:
        return _with_equal_lengths(lazy.learnt_seams(pieces, PHOTO_GAP, job, digital=False, upright=False), pieces)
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


def _with_equal_lengths(seams: Seams, pieces: Sequence[Piece]) -> Seams:
    """Mates are equally long, which the square faces of oblong tiles no longer show."""
    corners = levelled_sides(pieces)[:, :, 0]
    lengths = np.log(np.abs(np.roll(corners, -1, axis=1) - corners)).ravel()

    def alike(first: Array, second: Array) -> Array:
        return np.exp(-0.5 * ((first - second) / LENGTH_SPREAD) ** 2)

    by_chance = alike(lengths[:, None], lengths[:CHANCE_SIDES]).mean()
    odds = np.log(alike(lengths[seams.rows()], lengths[seams.columns]) / by_chance + MISMEASURED)
    return replace(seams, odds=seams.odds + odds.astype(np.float32))
