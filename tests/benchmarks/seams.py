"""How often a side's true mate ranks first on real photos, and what seams and assembly cost.

python -m tests.benchmarks.seams CASE... [--fit]

With --fit, print the measures' weights as fitted to the cases, and each case's rank with weights from the others.
"""

import argparse
import json
import time
from pathlib import Path

import numpy as np
from scipy.special import expit

from pipeline import Job, detect
from pipeline.assembly import assemble
from pipeline.board import Board, Grid
from pipeline.core.evidence import Evidence
from pipeline.core.grid_layout import GridLayout
from pipeline.seams import flat_evidence, seam_evidence
from pipeline.seams.interlocking import compare
from pipeline.seams.interlocking.correction import correct
from pipeline.seams.interlocking.measures import WEIGHTS
from pipeline.seams.interlocking.sides import read_sides
from pipeline.seams.interlocking.weighing import Choices, fit_weights, known_choices
from pipeline.training.labelled import CASE_FILE, Case, Label

SIDES_A_CASE = 300  # so that a large puzzle does not outvote the rest


def labelled_pieces(folder):
    """The pieces found, and the true mate of each side or -1."""
    case = json.loads((folder / CASE_FILE).read_text())
    labels = [Label(*map(p.get, Label._fields)) for p in case["pieces"] if None not in (p["row"], p["rotation"])]
    photos = [folder / name for name in case["photos"]]
    pieces = detect(photos).pieces
    answers = Case(photos, folder, None, Grid(*case["grid"]), labels).answers(pieces)
    spots = {pieces.index(piece): spot for piece, spot in answers}
    a, side_a, b, side_b = GridLayout(Board(spots=spots)).seams.T
    first, second = 4 * np.array(list(spots))[[a, b]] + [side_a, side_b]
    mates = np.full(4 * len(pieces), -1)
    mates[first], mates[second] = second, first
    return pieces, mates


def ranked_first(scores, mates):
    return 100 * np.mean((scores.argmax(axis=1) == mates)[mates >= 0])


def report(name, pieces, mates):
    start = time.process_time()
    seams = seam_evidence(pieces, Job())
    compared = time.process_time()
    assemble(Evidence(tuple(piece.id for piece in pieces), seams=seams, flat=flat_evidence(pieces)), Board())
    times = f"seams {compared - start:.1f} s, assembly {time.process_time() - compared:.1f} s of CPU"
    print(f"{name}: true mate first {ranked_first(seams.dense(), mates):.1f}; {times}")


def comparisons(pieces, mates):
    """Pairs and their measures: of the sides as photographed, then as corrected."""
    sides, flat = read_sides(pieces, Job(), ""), expit(flat_evidence(pieces)).ravel()
    first = np.flatnonzero(mates > np.arange(len(mates)))
    unknown = np.full_like(mates, -1)
    return [compare([each], flat, unknown, lambda _: None) for each in (sides, correct(sides, first, mates[first]))]


def fit(cases):
    compared = {name: comparisons(*case) for name, case in cases.items()}

    def weights_without(left_out):
        parts = []
        for name, (_, mates) in cases.items():
            sampled = np.where(np.random.default_rng(0).permutation(len(mates)) < SIDES_A_CASE, mates, -1)
            for pairs, measures in compared[name] if name != left_out else ():
                choices = known_choices(pairs, measures, sampled)
                parts.append(choices._replace(side=choices.side + 100_000 * len(parts)))
        choices = Choices(*map(np.concatenate, zip(*parts, strict=True)))
        return fit_weights(choices, np.array(list(WEIGHTS.values())), 1.0)

    everything = weights_without(None)
    print(dict(zip(WEIGHTS, everything.round(2).tolist(), strict=True)))
    for name, (_, mates) in cases.items():
        ranks = []
        for weights in (everything, weights_without(name)):
            for pairs, measures in compared[name]:
                scores = np.full((len(mates), len(mates)), -np.inf, np.float32)
                scores[*pairs] = scores[*pairs[::-1]] = measures @ weights
                ranks.append(ranked_first(scores, mates))
        listed = 200 * np.sum(mates[pairs[0]] == pairs[1]) / np.sum(mates >= 0)
        line = "{}: shortlisted {:.1f}; first {:.1f}, corrected {:.1f}; with the case left out {:.1f}, {:.1f}"
        print(line.format(name, listed, *ranks))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, nargs="+")
    parser.add_argument("--fit", action="store_true")
    options = parser.parse_args()
    cases = {folder.name: labelled_pieces(folder) for folder in options.cases}
    if options.fit:
        fit(cases)
    else:
        for name, case in cases.items():
            report(name, *case)


if __name__ == "__main__":
    main()
