"""Puzzles that are not cut in rows and columns, made from a rendered scene's true outlines with no finding network."""

from dataclasses import replace
from functools import cache

import numpy as np

from assets import SAMPLE_PICTURE
from models.scenes.puzzles import render_honeycomb
from pipeline import solve_puzzle
from pipeline.geometry.shape import make_piece
from pipeline.hints import Hints
from pipeline.images import load_photo, load_pixels, photo_from_pixels
from pipeline.puzzle import Puzzle

COURSES = (5, 4)
COUNT = 20


@cache
def honeycomb(chosen=None, seed=0, zigzag=0.17):
    """The scene, and each of its pieces' points in the sample's picture. Piece ids follow the scene's order, from 1."""
    return render_honeycomb(load_pixels(SAMPLE_PICTURE), COURSES, seed, zigzag=zigzag, chosen=chosen)


def unsolved(scene, with_picture=True, **hints):
    pieces = []
    for piece_id, true in enumerate(scene.pieces, 1):
        extremes = (true.outline @ np.array([[1, 1, -1, -1], [1, -1, -1, 1]])).argmax(axis=0)
        pieces.append(make_piece(scene.photo, true.outline, true.outline[extremes], piece_id, 0))
    puzzle = Puzzle((photo_from_pixels(scene.photo, "honeycomb.jpg"),), hints=Hints(**hints), pieces=tuple(pieces))
    return replace(puzzle, picture=load_photo(SAMPLE_PICTURE)) if with_picture else puzzle


@cache
def solved_honeycomb(with_picture=True):
    return solve_puzzle(unsolved(honeycomb()[0], with_picture, piece_count=COUNT))
