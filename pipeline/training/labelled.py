"""Real pieces with known answers, read from a folder with a case.json (see docs/training.md)."""

import hashlib
import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from models.arrays import Pixels
from models.classifier.config import CANDIDATES, CONFIGS, SPAN, Sizes
from models.classifier.examples import LabelledPuzzle
from pipeline.board import Grid, Spot
from pipeline.errors import InputError
from pipeline.hints import Corners
from pipeline.images import load_pixels
from pipeline.matching.cells.rerank import view_of
from pipeline.matching.lid import flatten_picture, true_aspect, whole_image
from pipeline.piece import Piece
from pipeline.solving import detect
from pipeline.system.disk import open_input
from pipeline.system.job import Job

CASE_FILE = "case.json"
CELL_PX = 140  # of the flattened picture: as many as the published classifier sees
NEAR = 0.5  # how far a label may lie from its piece's centre, in piece sizes


class Label(NamedTuple):
    photo: int
    center: tuple[float, float]
    row: int
    col: int
    rotation: float


@dataclass(frozen=True)
class Case:
    photos: list[Path]
    picture: Path
    corners: Corners | None
    grid: Grid
    labels: list[Label]  # of the pieces whose cell and rotation are both known

    def flat_picture(self, cell_px: int = CELL_PX) -> Pixels:
        pixels = load_pixels(self.picture)
        corners = self.corners or whole_image(pixels)
        aspect = true_aspect(corners, (pixels.shape[1], pixels.shape[0]))
        height = cell_px * math.sqrt(self.grid.cell_count / aspect)
        return flatten_picture(pixels, corners, (round(height * aspect), round(height)))

    def answers(self, pieces: Sequence[Piece]) -> list[tuple[Piece, Spot]]:
        """The found pieces that a label lies on, each with its true spot."""
        answers = []
        for label in self.labels:
            here = [piece for piece in pieces if piece.photo == label.photo]
            piece = min(here, key=lambda piece: math.dist(piece.center, label.center), default=None)
            if piece and math.dist(piece.center, label.center) < NEAR * piece.size:
                answers.append((piece, Spot(label.row, label.col, round((label.rotation + piece.tilt) / 90) % 4)))
        return answers


def read_case(folder: Path) -> Case | None:
    """None for a case without a picture or a grid, which has no cells to match."""
    path = folder / CASE_FILE
    try:
        with open_input(path) as file:
            case = json.load(file)
        if not (case.get("picture") and case.get("grid")):
            return None
        grid = Grid(*map(int, case["grid"]))
        corners = case.get("picture_corners")
        known = [p for p in case["pieces"] if None not in (p.get("row"), p.get("col"), p.get("rotation"))]
        labels = [
            Label(int(p["photo"]), _point(p["center"]), int(p["row"]), int(p["col"]), float(p["rotation"]))
            for p in known
        ]
        if not all(0 <= label.row < grid.rows and 0 <= label.col < grid.cols for label in labels):
            raise InputError(f"{path} puts a piece outside its grid. Count rows and columns from 0.")
        quad = tuple(_point(corner) for corner in np.reshape(corners, (4, 2))) if corners else None
        return Case([folder / name for name in case["photos"]], folder / case["picture"], quad, grid, labels)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is not a labelled case. Compare it with the example in the manual.") from error


def labelled_puzzles(folder: Path, sizes: Sizes, job: Job) -> list[LabelledPuzzle]:
    """What the classifier trains on, from every case in `folder`. Cases with one picture file become one puzzle."""
    view = CONFIGS[sizes].view
    by_picture: dict[tuple[bytes, Grid], LabelledPuzzle] = {}
    for path in sorted(folder.rglob(CASE_FILE)):
        case = read_case(path.parent)
        if not case or case.grid.cell_count < CANDIDATES:
            continue
        answers = case.answers(detect(case.photos, job).pieces)
        if not answers:
            continue
        pieces = np.stack([np.rot90(view_of(piece, view), -spot.turn) for piece, spot in answers])
        numbers = np.array([spot.row * case.grid.cols + spot.col for _, spot in answers])
        size = round(view / SPAN) * case.grid.cols, round(view / SPAN) * case.grid.rows
        picture = cv2.resize(case.flat_picture(), size, interpolation=cv2.INTER_AREA)
        key = hashlib.sha256(case.picture.read_bytes()).digest(), case.grid
        if same := by_picture.get(key):
            pieces = np.concatenate([same.pieces, pieces])
            numbers = np.concatenate([same.answers, numbers])
        by_picture[key] = LabelledPuzzle(pieces, picture, case.grid, numbers)
    if not by_picture:
        raise InputError(f"{folder} holds no {CASE_FILE} with a picture and labelled pieces. Give a folder that does.")
    return list(by_picture.values())


def _point(pair: Sequence[float]) -> tuple[float, float]:
    x, y = pair
    return float(x), float(y)
