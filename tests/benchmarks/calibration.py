"""How often answers of each confidence are right: python -m tests.benchmarks.calibration [--refit] CASE...

Each case is solved with its picture and count. Then each piece is placed by its print alone, as one in the hand is.
"""

import argparse
from dataclasses import replace
from itertools import pairwise
from unittest import mock

import numpy as np

import pipeline
from pipeline.assembly import assemble
from pipeline.core.evidence import Evidence
from pipeline.matching import belonging
from pipeline.matching.settings import MATCHING
from tests.benchmarks.belonging import fits_without_each, puzzles_in, studies_of

BANDS = (0, 0.2, 0.4, 0.6, 0.8, 0.95, 0.995, 1.001)


def alone(evidence, piece_id):
    row = np.array([evidence.ids.index(piece_id)])
    own = Evidence((piece_id,), evidence.grid, evidence.placement.take(row), stray=evidence.stray[row])
    return assemble(replace(own, grid_chance=evidence.grid_chance))


def outcomes(case):
    """For each answer: whether the piece was alone, its confidence, and whether it is right."""
    cells = case.grid.rows * case.grid.cols
    puzzle = pipeline.solve(case.photos, case.picture, pipeline.Hints(piece_count=round(cells, -2 * (cells >= 200))))
    for piece, spot in case.answers(puzzle.pieces):
        if piece.id in puzzle.board.spots:
            for is_alone, board in enumerate([puzzle.board, alone(puzzle.evidence, piece.id)]):
                if piece.id in board.spots:
                    yield is_alone, board.confidence[piece.id], board.spots[piece.id] == spot


def band(table, low, high):
    within = table[(table[:, 0] >= low) & (table[:, 0] < high)]
    return (
        f"{len(within)} | {100 * within[:, 0].mean():.1f} | {100 * within[:, 1].mean():.1f}" if len(within) else "0 | |"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--refit", action="store_true", help="fit the odds of a stray without each puzzle in turn")
    parser.add_argument("cases", nargs="+")
    options = parser.parse_args()
    puzzles = puzzles_in(options.cases)
    fits = fits_without_each(studies_of(puzzles)) if options.refit else [MATCHING.print_weights] * len(puzzles)
    answers = []
    for cases, weights in zip(puzzles, fits, strict=True):
        with mock.patch.object(belonging, "MATCHING", replace(MATCHING, print_weights=tuple(weights))):
            answers += (answer for case in cases for answer in outcomes(case))
    table = np.array(answers, float)
    print("band | on the table: answers | mean confidence | right | alone: answers | mean confidence | right")
    for low, high in pairwise(BANDS):
        bands = (band(table[table[:, 0] == is_alone, 1:], low, high) for is_alone in (0, 1))
        print(f"{low} to {min(high, 1)}", *bands, sep=" | ")


if __name__ == "__main__":
    main()
