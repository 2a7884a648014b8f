"""Choosing among grids by trying pieces in their cells. A repeating print can lead the free search astray."""

import numpy as np

from models.arrays import Array
from pipeline.matching.cells.signals import sweep_and_align
from pipeline.matching.frame import Registration
from pipeline.matching.grid.search import STAGE
from pipeline.matching.patches import Patches
from pipeline.matching.picture import Picture
from pipeline.matching.settings import MATCHING
from pipeline.system.job import Job


def best_fitting(
    guesses: list[Registration], patches: Patches, flat: Array, picture: Picture, job: Job
) -> Registration:
    chosen = patches.most_textured(MATCHING.grid_probes)
    probes = patches.take(chosen)
    photos = np.arange(len(chosen))

    def score(guess: Registration) -> float:
        aligned = sweep_and_align(
            probes,
            flat[chosen],
            photos,
            picture,
            guess,
            MATCHING.grid_probe_choices,
            MATCHING.reach,
            lambda *_: job.report(STAGE),
        ).aligned
        return float((aligned.strength + MATCHING.grid_slide_weight * aligned.slide).max(axis=1).mean())

    return max(guesses, key=score) if len(guesses) > 1 else guesses[0]
