"""How often rendered photos of tiles are rightly told to hold one picture, one and a stray, or two.

python -m tests.benchmarks.mixtures PICTURES [--count 20]
"""

import argparse
from dataclasses import replace
from pathlib import Path

from pipeline import Puzzle, solve_puzzle
from pipeline.training import Pictures
from tests.conftest import build_true_puzzle

TABLES = {"one picture": [(3, 4)], "one large picture": [(5, 6)], "a stray": [(3, 4), (1, 1)], "two": [(3, 3), (3, 4)]}


def is_told_apart(pictures, grids):
    truths = [build_true_puzzle(g, piece_px=90, tiles=True, picture=p) for p, g in zip(pictures, grids, strict=False)]
    pieces = [replace(p, id=100 * n + p.id, photo=n) for n, truth in enumerate(truths) for p in truth.pieces]
    puzzle = solve_puzzle(Puzzle(photos=tuple(truth.photos[0] for truth in truths), pieces=tuple(pieces)))
    found = {(p.photo, puzzle.board.spots[p.id].island if p.id in puzzle.board.spots else None) for p in pieces}
    return len(found) == len({island for _, island in found}) == len(grids)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=Path)
    parser.add_argument("--count", type=int, default=20)
    options = parser.parse_args()
    pictures = Pictures(options.pictures)[: options.count + 1]
    for name, grids in TABLES.items():
        right = sum(is_told_apart(pictures[first:], grids) for first in range(options.count))
        print(f"{name}: {right} of {options.count}", flush=True)
