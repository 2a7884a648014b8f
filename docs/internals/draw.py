"""Draw matching.png and seams.png from the bundled sample: .venv/bin/python docs/internals/draw.py"""

from pathlib import Path

import cv2
import matplotlib.pyplot as plt
import numpy as np

import pipeline
from assets import SAMPLE_PHOTO, SAMPLE_PICTURE
from pipeline.core.evidence import side_number
from pipeline.images import decode

HERE = Path(__file__).parent
VIEW_PX = 240
SIDE_PX = 90


def draw_matching(puzzle: pipeline.Puzzle, piece: pipeline.Piece) -> None:
    grid = puzzle.board.grid
    figure, (left, right) = plt.subplots(1, 2, figsize=(8, 4.2), width_ratios=(2, 5), layout="constrained")
    left.imshow(piece.crop)
    left.set_title(f"Piece {piece.id}, as it lies")
    right.imshow(decode(puzzle.picture), extent=(0, grid.cols, grid.rows, 0), aspect=1 / puzzle.cell_aspect)
    right.set_title("Its log-odds in each cell, at the best turn")
    for row, col in np.ndindex(grid):
        odds = puzzle.evidence.picture_odds(piece.id, (row, col)).max()
        box = {"boxstyle": "round", "facecolor": "palegreen" if odds > 0 else "white", "alpha": 0.85}
        right.text(col + 0.5, row + 0.5, f"{odds:+.1f}", ha="center", va="center", bbox=box)
    save(figure, "matching.png")


def draw_seams(puzzle: pipeline.Puzzle, piece: pipeline.Piece, side: int) -> None:
    evidence = puzzle.evidence
    odds = evidence.seams.dense()[side_number(evidence.ids.index(piece.id), side)]
    figure, axes = plt.subplots(1, 3, figsize=(8, 3), layout="constrained")
    for view, mate in zip(axes, np.argsort(-odds), strict=False):
        other = puzzle.by_id[evidence.ids[mate // 4]]
        view.imshow(laid(piece, side, downwards=True))
        view.imshow(laid(other, mate % 4, downwards=False))
        view.set_title(f"Pieces {piece.id} and {other.id}: {odds[mate]:+.1f}")
    save(figure, "seams.png")


def laid(piece: pipeline.Piece, side: int, *, downwards: bool) -> np.ndarray:
    """With that side on the view's upright middle line."""
    ends = (VIEW_PX + np.array([(0, -SIDE_PX), (0, SIDE_PX)]) * (1 if downwards else -1)) / 2
    pose = cv2.estimateAffinePartial2D(piece.sides[side, [0, -1]] - piece.origin, ends)[0]
    return cv2.warpAffine(piece.crop, pose, (VIEW_PX, VIEW_PX))


def save(figure: plt.Figure, name: str) -> None:
    for axes in figure.axes:
        axes.axis("off")
    figure.savefig(HERE / name, dpi=90)


if __name__ == "__main__":
    solved = pipeline.solve([SAMPLE_PHOTO], SAMPLE_PICTURE)
    chosen = solved.by_id[solved.board.occupants()[0, 3, 2]]
    draw_matching(solved, chosen)
    draw_seams(solved, chosen, 1)
