"""How long solving again takes after a drag: one piece is pinned in another's cell.

python -m tests.benchmarks.correcting PROJECT...

It uses only the public API, so `PYTHONPATH=RELEASE python tests/benchmarks/correcting.py PROJECT...` times a release.
"""

import argparse
import random
import statistics
import time
from dataclasses import replace
from pathlib import Path

from pipeline import edits, reassemble
from pipeline.project import open_project

DRAGS = 7


def seconds(puzzle, seed):
    moved, other = random.Random(seed).sample(sorted(puzzle.board.spots), 2)
    dragged = replace(puzzle, board=edits.place(puzzle.board, {moved: puzzle.board.spots[other]}))
    start = time.perf_counter()
    reassemble(dragged)
    return time.perf_counter() - start


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="+", type=Path)
    for path in parser.parse_args().projects:
        puzzle = open_project(path)
        times = [seconds(puzzle, seed) for seed in range(DRAGS)]
        print(f"{path.name}: median {statistics.median(times):.3f} s, most {max(times):.3f} s")
