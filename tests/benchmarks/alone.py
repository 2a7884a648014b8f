"""What the classifier adds for one piece and the lid: python -m tests.benchmarks.alone CASE...

Each piece of a case is sought by itself, with the count but no grid and no corners.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np

from pipeline import Hints, Job, detect
from pipeline.any_cut import posed
from pipeline.core.lattice import warped
from pipeline.geometry.warps import SQUARE
from pipeline.images import load_photo
from pipeline.matching.settings import MATCHING
from pipeline.training.labelled import read_case


def between(source, target):
    return cv2.getPerspectiveTransform(np.float32(source), np.float32(target))


def is_right(case, picture, piece, spot):
    """Whether its best pose is within a piece's width and 20 degrees."""
    row, col, turn, _ = spot
    found = posed([piece], picture, Hints(piece_count=case.grid.cell_count), Job(), awaits_grid=True)
    listed = found.evidence.free.picture
    best = listed.poses.take(listed.poses.odds.argmax())
    to_picture = between(SQUARE * listed.size, found.corners)
    to_cells = between(case.corners or SQUARE * picture.size, SQUARE * case.grid[::-1])
    x, y = warped(to_cells @ to_picture, np.array([best.at.real, best.at.imag]))
    askew = np.angle(best.spin / np.exp(1j * np.radians(piece.rotation(turn))), deg=True)
    return np.hypot(x - col - 0.5, y - row - 0.5) < 1 and abs(askew) < 20


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", type=Path)
    for folder in parser.parse_args().cases:
        case = read_case(folder)
        picture = load_photo(case.picture)
        answers = list(case.answers(detect(case.photos).pieces))
        both = sum(is_right(case, picture, *answer) for answer in answers)
        with patch("pipeline.matching.free.poses.MATCHING", replace(MATCHING, classifier_weight=0)):
            without = sum(is_right(case, picture, *answer) for answer in answers)
        print(f"{folder.name}: of {len(answers)}, correlation places {without}, and with the classifier {both}")


if __name__ == "__main__":
    main()
