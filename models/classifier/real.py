"""Training puzzles from real pieces whose cells are known."""

import torch
from numpy.random import Generator

from models.classifier.camera import as_pixels, photograph
from models.classifier.examples import LabelledPuzzle
from models.classifier.network import as_tensor
from models.classifier.rendered import PIECES


def some_pieces(puzzle: LabelledPuzzle, rng: Generator) -> LabelledPuzzle:
    chosen = rng.permutation(len(puzzle.pieces))[:PIECES]
    pieces = puzzle.pieces[chosen]
    if rng.random() < 0.5:  # they met a camera already
        faces = as_tensor(pieces[None, ..., :3], torch.device("cpu"))
        pieces[..., :3] = as_pixels(photograph(faces, blur=1, glare=0.1)[0])
    return puzzle._replace(pieces=pieces, answers=puzzle.answers[chosen])
