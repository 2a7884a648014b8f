"""Fit the weights that tell a puzzle's own pieces from strays: python -m tests.benchmarks.belonging CASE...

Each picture meets its own pieces and some of the other puzzles'. Each row is by the weights fitted without that puzzle.
"""

import sys
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from pipeline import Hints, Job, detect
from pipeline.images import load_pixels
from pipeline.matching.belonging import own_odds, print_features
from pipeline.matching.cells.signals import measure
from pipeline.matching.grid.registration import register
from pipeline.matching.patches import Patches
from pipeline.matching.picture import Picture
from pipeline.matching.queries import Queries
from pipeline.matching.settings import MATCHING
from pipeline.training.labelled import read_case

MOST_OWN = 150
STRAYS = 50
SHRINKAGE = 0.01


class Study(NamedTuple):
    """The features of pieces in one picture."""

    own: np.ndarray
    strays: np.ndarray

    def loss(self, weights):
        """Large puzzles count for more than small ones, but not in proportion."""
        own, strays = own_odds(self.own @ weights), own_odds(self.strays @ weights)
        return min(len(own), 100) ** 0.5 * (np.logaddexp(0, -own).mean() + np.logaddexp(0, strays).mean())


def puzzles_in(folders):
    """The cases that have a picture and labels, by their picture."""
    puzzles = {}
    for case in filter(None, map(read_case, map(Path, folders))):
        if case.labels:
            puzzles.setdefault(case.picture.read_bytes(), []).append(case)
    return list(puzzles.values())


def study(case, pieces, others, rng):
    job, picture = Job(), Picture(load_pixels(case.picture))
    where = register(Queries.of(pieces, Patches.of(pieces)), picture, Hints(grid=case.grid), case.corners, None, job)
    own = [pieces[index] for index in rng.permutation(len(pieces))[:MOST_OWN]]
    strays = [each[rng.integers(len(each))] for each in (others[i] for i in rng.integers(len(others), size=STRAYS))]

    def features(sought):
        queries = Queries.of(sought, Patches.of(sought))
        signals = measure(queries.patches, queries.flat, queries.photos, picture, where, job)
        return print_features(signals, queries.patches.texture)

    # Strays lie among a puzzle's own pieces, and so get the colour correction that those give.
    mixed = own + [replace(stray, photo=own[0].photo) for stray in strays]
    return Study(features(own), features(mixed)[len(own) :])


def studies_of(puzzles):
    """Of each puzzle's first case."""
    found = [list(detect(cases[0].photos).pieces) for cases in puzzles]
    rng = np.random.default_rng(0)
    return [
        study(cases[0], pieces, [other for other in found if other is not pieces], rng)
        for cases, pieces in zip(puzzles, found, strict=True)
    ]


def fit(studies):
    def loss(weights):
        return sum(each.loss(weights) for each in studies) + SHRINKAGE * weights @ weights

    return minimize(loss, MATCHING.print_weights).x


def fits_without_each(studies):
    return [fit([other for other in studies if other is not own]) for own in studies]


if __name__ == "__main__":
    puzzles = puzzles_in(sys.argv[1:])
    studies = studies_of(puzzles)
    print("puzzle | own pieces that the picture seems to show | strays that it seems to show")
    for cases, each, weights in zip(puzzles, studies, fits_without_each(studies), strict=True):
        print(cases[0].picture.parent.name, *(f"{100 * np.mean(part @ weights > 0):.0f}" for part in each), sep=" | ")
    print("print_weights:", fit(studies).round(2).tolist())
