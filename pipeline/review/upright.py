"""Which way up a puzzle goes, when there is no picture to say."""

import cv2
import numpy as np
from scipy.special import softmax

from models.upright.network import SIDE, load_upright
from pipeline import lazy
from pipeline.guidance.stock import take_stock
from pipeline.puzzle import Puzzle
from pipeline.rendering import board_extent, main_board, render_board
from pipeline.review.settings import REVIEW
from pipeline.system.job import Job
from pipeline.system.loading import loaded


def upright_turn(puzzle: Puzzle, job: Job | None = None, with_puzlm: bool = False) -> int | None:
    """The `Board.turn` that shows the main board the right way up; None where it is too bare or too hard to tell."""
    job = job or Job()
    rows, cols = puzzle.layout.ruling
    if not rows or take_stock(puzzle).covered < REVIEW.least_covered * rows * cols:
        return None
    main = main_board(puzzle)
    left, top, right, bottom = board_extent(main)
    pixels = render_board(main, 3 * SIDE / min(right - left, bottom - top))
    pixels[pixels[..., 3] == 0] = cv2.mean(pixels, np.ascontiguousarray(pixels[..., 3]))  # as holes were in training
    chances = loaded("upright", load_upright, job).chances(pixels[..., :3])
    if with_puzlm:
        chances = softmax(np.log(chances + 1e-6) + REVIEW.upright_puzlm_weight * lazy.ways_up(pixels[..., :3], job))
    if puzzle.is_sheet and rows != cols:  # a sheet has the rows and columns of its picture
        chances = chances * [1, 0, 1, 0] / chances[::2].sum()
    return int(chances.argmax()) if chances.max() >= REVIEW.upright_chance else None
