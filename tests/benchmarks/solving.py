"""Time and peak memory of `jigsight solve`, from a cold start, on real cases or on rendered puzzles.

python -m tests.benchmarks.solving [--blind] [--exhaustive] CASE...
python -m tests.benchmarks.solving --rendered 100 1000 3000 --pictures DIR

A rendered puzzle's picture is a mosaic of those in DIR. Its pieces lie 100 to a photo, 90 pixels across.
`--exhaustive` adds how long the classifier would take on every piece, turn and cell, at both of its sizes.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from models.classifier.backbone import load_backbone
from models.classifier.config import CONFIGS
from models.classifier.network import Classifier
from models.scenes import render_scene
from pipeline.training import Pictures
from tests.benchmarks.classifier import exhaustive_seconds

PIECE_PX, PER_PHOTO, CELLS_PER_PICTURE = 90, 100, 6


def render_case(count, pictures, folder):
    rows = round(math.sqrt(count / 1.5))
    cols, rng, side = round(count / rows), np.random.default_rng(0), CELLS_PER_PICTURE * PIECE_PX
    blocks = np.arange(math.ceil(rows / CELLS_PER_PICTURE) * math.ceil(cols / CELLS_PER_PICTURE))
    strips = np.split(blocks % len(pictures), math.ceil(rows / CELLS_PER_PICTURE))
    mosaic = np.vstack([np.hstack([cv2.resize(pictures[int(i)], (side, side)) for i in strip]) for strip in strips])
    picture = mosaic[: rows * PIECE_PX, : cols * PIECE_PX]
    Image.fromarray(picture).save(folder / "picture.jpg")
    case = {"photos": [], "picture": "picture.jpg", "grid": [rows, cols], "pieces": []}
    cells = rng.permutation(list(np.ndindex(rows, cols))).tolist()
    for number, start in enumerate(range(0, len(cells), PER_PHOTO)):
        scene = render_scene(picture, (rows, cols), 0, piece_px=PIECE_PX, cells=cells[start : start + PER_PHOTO])
        case["photos"].append(f"{number}.jpg")
        Image.fromarray(scene.photo).save(folder / case["photos"][-1], quality=90)
        for piece in scene.pieces:
            centre = piece.corners.mean(axis=0)
            case["pieces"].append({"photo": number, "center": centre, "row": piece.row, "col": piece.col})
    return case


def measure(name, folder, case, blind):
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch) / "result.json"
        command = [sys.executable, "main.py", "solve", *(folder / photo for photo in case["photos"]), "--json", out]
        if not blind:
            command += ["--picture", folder / case["picture"], "--pieces", str(math.prod(case["grid"]))]
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, _, usage = os.wait4(process.pid, 0)
        seconds, found = time.perf_counter() - start, json.loads(out.read_text())["pieces"]
    line = f"{name}: {len(found)} pieces, {seconds:.0f} s, {usage.ru_maxrss / 1e6:.2f} GB"
    print(line if blind else f"{line}, {100 * in_their_cells(case['pieces'], found):.1f}% in their cells", flush=True)
    return seconds


def compare_with_exhaustive(seconds, pieces, cells):
    for name, config in CONFIGS.items():  # the time does not depend on a head's weights
        network = Classifier(config, load_backbone(config.backbone, config.layers)).eval()
        slow = exhaustive_seconds(network, pieces, cells)
        print(f"  {name} classifier on every piece, turn and cell: {slow:.0f} s, {slow / seconds:.0f} times as long")


def in_their_cells(truth, found):
    def placed(true):
        here = [piece for piece in found if piece["photo"] == true["photo"]]
        nearest = min(here, key=lambda piece: math.dist(piece["center"], true["center"]), default=None)
        return nearest is not None and (nearest["row"], nearest["col"]) == (true["row"], true["col"])

    return np.mean([placed(true) for true in truth])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", type=Path)
    parser.add_argument("--blind", action="store_true")
    parser.add_argument("--exhaustive", action="store_true")
    parser.add_argument("--rendered", nargs="+", type=int, default=[])
    parser.add_argument("--pictures", type=Path)
    options = parser.parse_args()
    for folder in options.cases:
        case = json.loads((folder / "case.json").read_text())
        seconds = measure(folder.name, folder, case, options.blind)
        if options.exhaustive:
            compare_with_exhaustive(seconds, len(case["pieces"]), math.prod(case["grid"]))
    for count in options.rendered:
        with tempfile.TemporaryDirectory() as made:
            case = render_case(count, Pictures(options.pictures), Path(made))
            measure(f"rendered {count}", Path(made), case, options.blind)
