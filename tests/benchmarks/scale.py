"""How seams and assembly grow with the puzzle, with the models loaded and each puzzle in a process of its own.

python -m tests.benchmarks.scale PICTURES [--counts 512 5120] [--kinds upright turned gapped pieces] [--per-photo 100]

The picture is a mosaic of PICTURES, so its parts cannot be told from strangers where they meet. "pieces" are rendered
and interlocking, with true outlines and no picture. "Deaf" is the longest time in which a cancel would go unnoticed.
"""

import argparse
import math
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from threading import Event

import cv2
import numpy as np

from models.scenes import render_scene
from pipeline import Board, Grid, Job, Spot
from pipeline.assembly import assemble
from pipeline.core.evidence import Evidence
from pipeline.geometry.shape import make_piece
from pipeline.seams import flat_evidence, seam_evidence
from pipeline.tiles import solve_sheet
from pipeline.training import Pictures
from tests.made_up import joins
from tests.sheets import make_sheet

SHEETS = {
    "upright": {"tile": 28, "gap": 0},
    "turned": {"tile": 28, "gap": 0, "turned": True},
    "gapped": {"tile": 30, "gap": 2},
    "gapped-turned": {"tile": 30, "gap": 2, "turned": True},
}
CELLS_PER_PICTURE, PIECE_PX = 16, 64


class Watch(Event):
    """Notes when a job looks whether it is cancelled."""

    def __init__(self, clock):
        super().__init__()
        self.clock, self.times = clock, [clock()]

    def is_set(self):
        self.times.append(self.clock())
        return False


def grid_of(count):
    rows = max(rows for rows in range(1, math.isqrt(count) + 1) if count % rows == 0)
    return Grid(rows, count // rows)


def mosaic(pictures, grid, cell_px):
    rows, cols = (math.ceil(cells / CELLS_PER_PICTURE) for cells in grid)
    size = (CELLS_PER_PICTURE * cell_px,) * 2
    parts = [cv2.resize(pictures[i % len(pictures)], size, interpolation=cv2.INTER_AREA) for i in range(rows * cols)]
    whole = np.vstack([np.hstack(parts[row * cols : (row + 1) * cols]) for row in range(rows)])
    return whole[: grid.rows * cell_px, : grid.cols * cell_px]


def tiles(pictures, grid, settings):
    """The true spots, and the work that gives a board."""
    sheet = make_sheet(mosaic(pictures, grid, settings["tile"] + settings["gap"]), grid, **settings)
    return sheet.answer, lambda job: solve_sheet(sheet.photo, sheet.hints, job).board


def interlocking(pictures, grid, per_photo):
    picture, pieces, spots = mosaic(pictures, grid, PIECE_PX), [], {}
    cells = np.random.default_rng(0).permutation(list(np.ndindex(grid))).tolist()
    for photo, start in enumerate(range(0, len(cells), per_photo)):
        scene = render_scene(picture, grid, 0, piece_px=PIECE_PX, cells=cells[start : start + per_photo])
        for true in scene.pieces:
            pieces.append(piece := make_piece(scene.photo, true.outline, true.corners, len(pieces) + 1, photo))
            spots[piece.id] = Spot(true.row, true.col, round((true.rotation + piece.tilt) / 90) % 4)

    def solve(job):
        return assemble(Evidence(tuple(spots), seams=seam_evidence(pieces, job), flat=flat_evidence(pieces)), job=job)

    return spots, solve


def measure(puzzle_of, count, clock):
    puzzle_of(Grid(2, 6))[1](Job())  # loads the models
    answer, solve = puzzle_of(grid_of(count))
    watch = Watch(clock)
    board = solve(Job(stop=watch))
    times, true = [*watch.times, clock()], joins(Board(spots=answer))
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return times[-1] - times[0], np.diff(times).max(), gigabytes, 100 * len(joins(board) & true) / len(true)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=Path)
    parser.add_argument("--counts", nargs="+", type=int, default=[512, 5120])
    parser.add_argument("--kinds", nargs="+", choices=[*SHEETS, "pieces"], default=[*SHEETS, "pieces"])
    parser.add_argument("--per-photo", type=int, default=100)
    parser.add_argument("--cpu", action="store_true", help="count the CPU's time, as on a busy computer")
    options = parser.parse_args()
    pictures, clock = Pictures(options.pictures), time.process_time if options.cpu else time.perf_counter
    puzzles = {kind: partial(tiles, pictures, settings=settings) for kind, settings in SHEETS.items()}
    puzzles["pieces"] = partial(interlocking, pictures, per_photo=options.per_photo)
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for kind in options.kinds:
            first = None
            for count in options.counts:
                seconds, deaf, gigabytes, neighbours = pool.submit(measure, puzzles[kind], count, clock).result()
                first = first or seconds
                print(
                    f"{count} {kind}: {seconds:.1f} s, {seconds / first:.1f} times the first, {gigabytes:.2f} GB, "
                    f"deaf {deaf:.2f} s, neighbours {neighbours:.1f}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
