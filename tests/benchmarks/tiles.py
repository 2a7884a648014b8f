"""What each part of the solver adds, on the same 3x3 sheets.

python -m tests.benchmarks.tiles PICTURES [--count 250] [--missing 0] [--wide] [--crops 5]
"""

import argparse
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from pipeline.assembly import assemble
from pipeline.assembly.sequence.decode import weights_for
from pipeline.assembly.sequence.reading import read
from pipeline.assembly.sequence.search import search
from pipeline.assembly.settings import ASSEMBLY
from pipeline.system.job import Job
from pipeline.system.puzlm import puzlm
from pipeline.tiles import solve_sheet
from pipeline.training import Pictures
from tests.sheets import make_sheet

NARROW, WIDE = {"tile": 64, "gap": 11, "jitter": 5}, {"tile": 96, "gap": 48, "jitter": 7}


def cells_of(spots, ids):
    return [3 * spots[i].row + spots[i].col if i in spots else -1 for i in ids]


def decoded(evidence):
    return cells_of(assemble(evidence).spots, evidence.ids)


def searched(evidence):
    """On the same scores, without BART's decoder."""
    weights, cell_odds = weights_for(evidence), np.zeros((len(evidence.ids), 9))
    seams = -ASSEMBLY.seam_cost + (0 if evidence.seams is None else weights.seams * evidence.seams.by_piece())
    if evidence.tokens is not None:
        encoded = read(puzlm(Job(), alone=evidence.is_bare), evidence, np.zeros(len(evidence.ids), int), 9)
        cell_odds, seams = weights.prior * encoded.prior, seams + weights.own_seams * encoded.seams
    return search(cell_odds[..., None], seams, ASSEMBLY.search_beam).cells[0]


def solutions(sheet):
    puzzle = solve_sheet(sheet.photo, sheet.hints, Job())
    evidence = puzzle.evidence
    return {
        "everything": cells_of(puzzle.board.spots, evidence.ids),
        "without the decoder": searched(evidence),
        "without DINOv2": decoded(replace(evidence, features=None)),
        "without PuzLM": searched(replace(evidence, tokens=None, features=None)),
        "without the edge network": decoded(replace(evidence, seams=None)),
    }


def crops_of(picture, count, rng):
    """Squares of 60 to 100% of the shorter side."""
    for side in (min(picture.shape[:2]) * rng.uniform(0.6, 1, count)).astype(int):
        y, x = (rng.integers(length - side + 1) for length in picture.shape[:2])
        yield picture[y : y + side, x : x + side]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=Path)
    parser.add_argument("--count", type=int, default=250)
    parser.add_argument("--missing", type=int, default=0)
    parser.add_argument("--wide", action="store_true")
    parser.add_argument("--crops", type=int, help="of each picture, for a small set")
    options = parser.parse_args()
    pictures, right, rng = Pictures(options.pictures)[: options.count], defaultdict(list), np.random.default_rng(0)
    if options.crops:
        pictures = [crop for picture in pictures for crop in crops_of(picture, options.crops, rng)]
    for seed, picture in enumerate(pictures):
        sheet = make_sheet(picture, **(WIDE if options.wide else NARROW), missing=options.missing, seed=seed)
        for name, cells in solutions(sheet).items():
            right[name].append(np.equal(cells, cells_of(sheet.answer, sheet.answer)))
    for name, hits in right.items():
        print(f"{name}: placed {100 * np.mean(hits):.1f}, perfect {100 * np.all(hits, axis=1).mean():.1f}")


if __name__ == "__main__":
    main()
