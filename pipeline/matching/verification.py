"""Choosing among grids by trying pieces in their cells. A repeating print can lead the free search astray."""

import numpy as np

from models.arrays import Array
from pipeline.job import Job
from pipeline.matching.frame import Registration
from pipeline.matching.patches import Patches
from pipeline.matching.picture import Picture
from pipeline.matching.signals import REACH, look_closely

PROBES, LISTED = 16, 20
SLIDE_COST = 0.5  # a wrong grid fits too, but only by sliding pieces away from its cells
CLEARLY_BETTER = 0.08


def best_fitting(
    guesses: list[Registration], patches: Patches, flat: Array, picture: Picture, job: Job
) -> Registration:
    """The first guess stands unless another is clearly better."""
    if len(guesses) == 1:
        return guesses[0]
    chosen = patches.telling(PROBES)
    probes, photos = patches.take(chosen), np.arange(len(chosen))

    def merit(guess: Registration) -> float:
        signals = look_closely(probes, flat[chosen], photos, picture, guess, LISTED, REACH, job)
        return float((signals.strengths + SLIDE_COST * signals.close[..., 3]).max(axis=1).mean())

    merits = [merit(guesses[0]) + CLEARLY_BETTER, *map(merit, guesses[1:])]
    return guesses[int(np.argmax(merits))]
