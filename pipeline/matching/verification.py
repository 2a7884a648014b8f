"""Choosing among grids by trying pieces in their cells. A repeating print can lead the free search astray."""

from dataclasses import replace

import numpy as np

from models.arrays import Array
from pipeline.job import Job
from pipeline.matching.patches import Patches, Picture
from pipeline.matching.registration import Registration, telling
from pipeline.matching.signals import look_closely

PROBES, LISTED = 16, 20
SLIDE_COST = 0.5  # a wrong grid fits too, but only by sliding pieces away from its cells
CLEARLY_BETTER = 0.08
CELLS_PER_PIECE = 20  # beyond which the pieces are too sparse to hold a grid in place


def verified(where: Registration, patches: Patches, flat: Array, picture: Picture, job: Job) -> Registration:
    if not where.rivals:
        return where
    chosen = telling(patches, PROBES)

    probes, photos = patches.take(chosen), np.arange(len(chosen))

    def merit(guess: Registration) -> float:
        close = look_closely(probes, flat[chosen], photos, picture, guess, LISTED, job).close
        return float((close[..., :2].mean(axis=2) + SLIDE_COST * close[..., 3]).max(axis=1).mean())

    merits = [merit(where) + CLEARLY_BETTER, *map(merit, where.rivals)]
    best = (where, *where.rivals)[int(np.argmax(merits))]
    return replace(best, loose=best.grid.rows * best.grid.cols > CELLS_PER_PIECE * len(patches))
