"""Run a command at each of the stated limits, and just past it, where the refusal should come at once.

python -m tests.benchmarks.limits PICTURES [--only image file tiles photos pixels project] [--share 0.1]

`--share` runs that much of the counted limits, and still goes past the whole. The limit on photographed pieces is run
by `tests.benchmarks.solving`, on a case from `tests.benchmarks.rendered`. `pixels` needs 50 GB of free disk.
"""

import argparse
import math
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path

import cv2
import numpy as np
import psutil
from PIL import Image

from assets import SAMPLE_PHOTO
from models.scenes import render_scene
from pipeline.core import limits
from pipeline.project import rules, save_project
from pipeline.puzzle import Puzzle
from pipeline.training import Pictures
from tests.benchmarks.scale import PIECE_PX, grid_of, mosaic
from tests.conftest import build_true_puzzle
from tests.sheets import make_sheet

LARGE_PIECE_PX = 560


def table_of(pixels, path):
    """The sample, enlarged to at most so many pixels."""
    with Image.open(SAMPLE_PHOTO) as sample:
        height = math.isqrt(pixels * sample.height // sample.width)
        Image.fromarray(cv2.resize(np.asarray(sample), (pixels // height, height))).save(path)
    return path


# Each writes its input to a folder, and returns the arguments of a command at the limit and of one past it.


def image(folder, pictures, share):
    at, past = table_of(limits.MAX_PIXELS, folder / "at.jpg"), table_of(limits.MAX_PIXELS + 10**5, folder / "past.jpg")
    return ["solve", at], ["solve", past]


def file(folder, pictures, share):
    paths = folder / "at.jpg", folder / "past.jpg"
    for beyond, path in enumerate(paths):
        path.write_bytes(SAMPLE_PHOTO.read_bytes())
        os.truncate(path, limits.MAX_IMAGE_BYTES + beyond)
    return [["solve", path] for path in paths]


def tiles(folder, pictures, share):
    commands = []
    for grid in grid_of(round(share * limits.MAX_PIECES)), grid_of(limits.MAX_PIECES + 1):
        sheet = folder / f"{grid.rows}x{grid.cols}.png"
        sheet.write_bytes(make_sheet(mosaic(pictures, grid, 28), grid, 28, 0).photo.data)
        commands.append(["tiles", sheet, "--tile", 28, "--out", folder / "out"])
    return commands


def photos(folder, pictures, share):
    """Of one piece each."""
    grid = grid_of(round(share * limits.MAX_PHOTOS))
    picture = mosaic(pictures, grid, PIECE_PX)
    for number, cell in enumerate(np.ndindex(grid)):
        photo = render_scene(picture, grid, 0, piece_px=PIECE_PX, cells=[cell]).photo
        Image.fromarray(photo).save(folder / f"{number}.jpg", quality=90)
    return ["solve", folder], ["solve", *[folder] * (limits.MAX_PHOTOS // math.prod(grid) + 1)]


def pixels(folder, pictures, share):
    """In photos of 50 megapixels, all of the same pieces."""
    each = 50_000_000
    count, photo = limits.MAX_TOTAL_PIXELS // each, table_of(each, folder / "table.jpg")
    return ["solve", *[photo] * round(share * count)], ["solve", *[photo] * (count + 1)]


def project(folder, pictures, share):
    """Of many large pieces."""
    puzzle = build_true_puzzle((2, 2), piece_px=LARGE_PIECE_PX)
    piece, paths = puzzle.pieces[0], (folder / "at.jigsight", folder / "past.jigsight")
    count = limits.MAX_PROJECT_BYTES // piece.crop.nbytes
    rules.MAX_PROJECT_BYTES *= 2  # or it would not be saved
    for path, pieces in zip(paths, (round(0.99 * share * count), round(1.01 * count)), strict=True):
        save_project(Puzzle(puzzle.photos, pieces=tuple(replace(piece, id=i + 1) for i in range(pieces))), path)
    return [["export", path, "--json", folder / "result.json"] for path in paths]


CASES = {case.__name__: case for case in (image, file, tiles, photos, pixels, project)}


def run(name, arguments):
    start = time.perf_counter()
    command = [sys.executable, "main.py", *map(str, arguments)]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process,
        ThreadPoolExecutor(1) as thread,
    ):
        output, watched, own = thread.submit(process.stdout.read), psutil.Process(process.pid), 0
        while not wait([output], 0.05).done:
            memory = watched.memory_info()
            own = max(own, memory.rss - getattr(memory, "shared", 0))
        said = output.result().strip().splitlines()
        _, status, usage = os.wait4(process.pid, 0)
    times = f"{time.perf_counter() - start:.1f} s ({usage.ru_utime + usage.ru_stime:.1f} of CPU)"
    status = os.waitstatus_to_exitcode(status)
    peak = f"{own / 1e9:.2f} GB ({usage.ru_maxrss / 1e6:.2f} with mapped files, which the system can drop)"
    print(f"{name}: status {status}, {times}, {peak}. {said[-1][:150]}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=Path)
    parser.add_argument("--only", nargs="+", choices=CASES, default=CASES)
    parser.add_argument("--share", type=float, default=1)
    options = parser.parse_args()
    for name in options.only:
        # The input is made in another process, since a command's peak memory starts from that of its parent.
        with tempfile.TemporaryDirectory() as scratch, get_context("spawn").Pool(1) as maker:
            at, past = maker.apply(CASES[name], (Path(scratch), Pictures(options.pictures), options.share))
            run(f"{name}, at the limit", at)
            run(f"{name}, past it", past)
