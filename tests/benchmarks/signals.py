"""Fit the weight of each matching signal, check it by leaving one puzzle out, and show what each signal adds.

python -m tests.benchmarks.signals CASE...

Corners and grid are given. Each figure is the share of pieces whose best cell and turn are right, before assembly.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from pipeline import Hints, Job, detect
from pipeline.images import load_pixels
from pipeline.matching.axes import piece_axes
from pipeline.matching.cells.outlines import flat_odds, shape_odds
from pipeline.matching.cells.rerank import rerank
from pipeline.matching.cells.signals import listed_features, measure, sweep_and_align
from pipeline.matching.grid.registration import register
from pipeline.matching.patches import Patches
from pipeline.matching.picture import Picture
from pipeline.matching.queries import Queries
from pipeline.matching.second_opinion import certainty, classifier_logits, most_doubtful
from pipeline.matching.settings import MATCHING
from pipeline.training.labelled import read_case

RIVALS = 200  # choices kept for fitting the broad weights
ALONE = 6  # pieces of each case that the classifier tries in every cell and turn


@dataclass
class Choices:
    """Each labelled piece's candidates; `truth` is -1 where the right one is not among them."""

    base: np.ndarray
    features: np.ndarray
    truth: np.ndarray

    @classmethod
    def among(cls, base, features, candidates, answers):
        hit = candidates == answers[:, None]
        return cls(base, features, np.where(hit.any(axis=1), hit.argmax(axis=1), -1))

    def right(self, fitted):
        return (self.base + self.features @ fitted).argmax(axis=1) == self.truth

    def loss(self, fitted):
        """With its gradient. Large puzzles count for more than small ones, but not in proportion."""
        known = np.flatnonzero(self.truth >= 0)
        features, odds = self.features[known], (self.base + self.features @ fitted)[known]
        own = np.arange(len(known)), self.truth[known]
        slope = np.einsum("nk,nkf->f", softmax(odds, axis=1), features) - features[own].sum(axis=0)
        return np.append((logsumexp(odds, axis=1) - odds[own]).sum(), slope) / np.sqrt(len(self.truth) + 50)


def fit(studies, start):
    def loss(fitted):
        total = sum(choices.loss(fitted) for choices in studies)
        return total[0] + 0.004 * fitted @ fitted, total[1:] + 0.008 * fitted

    return minimize(loss, start, jac=True, bounds=[(0, None)] * len(start)).x


def study(case, pieces, alone):
    job, picture = Job(), Picture(load_pixels(case.picture))
    patches, flat = Patches.of(pieces), flat_odds(pieces)
    where = register(Queries.of(pieces, patches), picture, Hints(grid=case.grid), case.corners, None, job)
    photos = np.array([piece.photo for piece in pieces])
    signals = measure(patches, flat, photos, picture, where, job)
    known, spots = zip(*((pieces.index(piece), spot) for piece, spot in case.answers(pieces)), strict=True)
    known, answers = np.array(known), np.ravel_multi_index(np.array(spots).T[[2, 0, 1]], (4, *case.grid))

    rivals = sweep_and_align(patches, flat, photos, picture, where, RIVALS, MATCHING.reach, lambda *_: None).take(known)
    broad = Choices.among(rivals.shape, np.dstack(rivals.broad), rivals.shortlist, answers)
    rows, axes = most_doubtful(certainty(signals), MATCHING.most_reranked), piece_axes(pieces)[0]
    logits = np.zeros(signals.shortlist.shape)
    logits[rows] = classifier_logits([pieces[i] for i in rows], axes[rows], picture, where, signals.take(rows), job)
    features = np.dstack([listed_features(signals), logits])[known]
    listed = Choices.among(signals.shape[known], features, signals.shortlist[known], answers)

    tried = np.unique(np.linspace(0, len(known) - 1, alone).astype(int))
    everywhere = np.tile(np.indices((4, *case.grid)).reshape(3, -1).T[:, [1, 2, 0]], (len(tried), 1, 1))
    asked, axes = [pieces[i] for i in known[tried]], axes[known[tried]]
    scores = rerank(asked, axes, picture.flat(where.frame, 80, 0), case.grid, everywhere, job)
    shape = shape_odds(flat, patches.bodies, case.grid, where.aspect)
    return broad, listed, (scores + shape[known[tried]]).argmax(axis=1) == answers[tried]


def report(studies, puzzles):
    broad, listed, alone = zip(*studies.values(), strict=True)
    start = [*MATCHING.listed_weights, MATCHING.classifier_weight]
    print("broad:", fit(broad, MATCHING.broad_weights).round(2), " listed, classifier:", fit(listed, start).round(2))
    print("case, pieces, shortlisted, correlation, classifier, both (weights fitted without that puzzle)")
    for index, name in enumerate(studies):
        others = [choices for choices, puzzle in zip(listed, puzzles, strict=True) if puzzle != puzzles[index]]
        fitted, own = fit(others or listed, start), listed[index]
        hits = own.truth >= 0, own.right(np.append(fitted[:-1], 0)), alone[index], own.right(fitted)
        print(name, len(own.truth), *(f"{100 * hit.mean():.1f}" for hit in hits), sep=", ")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", type=Path)
    cases = {folder.name: case for folder in parser.parse_args().cases if (case := read_case(folder))}
    found = {name: study(case, detect(case.photos).pieces, ALONE) for name, case in cases.items()}
    report(found, [case.picture.read_bytes() for case in cases.values()])
