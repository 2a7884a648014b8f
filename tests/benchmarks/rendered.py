"""Render a large puzzle as a case for the other benchmarks: python -m tests.benchmarks.rendered PIECES PICTURES OUT

Its picture is a mosaic of those in the folder PICTURES. Its pieces lie 100 to a photo, 90 pixels across.
"""

import json
import math
import sys
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from models.scenes import render_scene
from pipeline.training import Pictures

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
            centre = piece.corners.mean(axis=0).tolist()
            case["pieces"].append({"photo": number, "center": centre, "row": piece.row, "col": piece.col})
    (folder / "case.json").write_text(json.dumps(case))


if __name__ == "__main__":
    pieces, source, out = sys.argv[1:]
    Path(out).mkdir(parents=True, exist_ok=True)
    render_case(int(pieces), Pictures(Path(source)), Path(out))
