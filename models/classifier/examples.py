"""Training examples: pieces that correlation is unsure of, each with the cells on its shortlist."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from models.arrays import Array, Pixels
from models.classifier.config import CANDIDATES
from models.classifier.network import as_tensor
from models.classifier.views import cell_views

KEPT_SHARE = 0.6  # of the pieces whose own spot is listed, the most doubtful first
SHOWINGS = 3  # of an example, each turned and mirrored afresh: finding one costs about as much as learning from it
POOL = 1200  # showings that wait, so that a batch mixes puzzles


class LabelledPuzzle(NamedTuple):
    pieces: Array  # (pieces, S, S, 4) uint8 views, upright
    picture: Pixels  # flat, with square cells
    grid: tuple[int, int]
    answers: Array  # (pieces,): each one's cell, row by row


class Shortlist(NamedTuple):
    """Each is (pieces, k)."""

    cells: Array
    turns: Array
    odds: Array  # log-odds


# Matching lies in `pipeline`, which the models never import, so it is handed in.
Shortlister = Callable[[LabelledPuzzle], Shortlist]
Source = Callable[[Generator], LabelledPuzzle]


class Example(NamedTuple):
    piece: Array  # (S, S, 4) uint8
    cells: Array  # (CANDIDATES, S, S, 3): its own first, and each turned to face the piece as it was listed


class Batch(NamedTuple):
    pieces: Tensor  # (B, 4, S, S)
    cells: Tensor  # (B, C, 3, S, S): the first is right, with no turn


def hard_examples(source: Source, shortlister: Shortlister, seed: Sequence[int]) -> list[Example]:
    """From one puzzle. A piece whose own spot was not listed is left out, since the classifier is never asked that."""
    rng = np.random.default_rng(seed)
    with torch.random.fork_rng([]):
        torch.default_generator.manual_seed(int(rng.integers(2**31)))
        puzzle = source(rng)
    listed = shortlister(puzzle)
    views = cell_views(puzzle.picture, puzzle.grid, puzzle.pieces.shape[1])
    cols = puzzle.grid[1]
    found = []
    for piece, answer, cells, turns, odds in zip(puzzle.pieces, puzzle.answers, *listed, strict=True):
        if not (own := (cells == answer) & (turns == 0)).any():
            continue
        order = np.argsort(-odds)
        turn_of = {answer: 0}
        spare = [(cell, rng.integers(4)) for cell in rng.permutation(puzzle.grid[0] * cols)[:CANDIDATES]]
        for cell, turn in [*zip(cells[order], turns[order], strict=True), *spare]:
            turn_of.setdefault(cell, int(turn))
        shown = [np.rot90(views[divmod(cell, cols)], turn) for cell, turn in list(turn_of.items())[:CANDIDATES]]
        found.append((odds[own][0] - odds[~own].max(), Example(piece.copy(), np.stack(shown))))
    found.sort(key=lambda pair: pair[0])
    return [example for _, example in found[: int(np.ceil(KEPT_SHARE * len(found)))]]


def mixed(puzzles: Iterable[list[Example]], size: int, rng: Generator) -> Iterator[list[Example]]:
    """Each example SHOWINGS times, `size` at a time."""
    pool: list[Example] = []

    def drawn_down_to(left: int) -> Iterator[list[Example]]:
        while len(pool) > left:
            yield [pool.pop(rng.integers(len(pool))) for _ in range(min(size, len(pool)))]

    for examples in puzzles:
        pool += examples * SHOWINGS
        yield from drawn_down_to(POOL)
    yield from drawn_down_to(0)


def batch_of(examples: Sequence[Example], candidates: int, rng: Generator, device: torch.device) -> Batch:
    """Each piece with its own cell and some of the wrong ones, all turned and mirrored together."""
    pieces = []
    cells = []
    for example in examples:
        chosen = [0, *1 + rng.permutation(CANDIDATES - 1)[: candidates - 1]]
        turn = int(rng.integers(4))
        step = rng.choice([1, -1])
        pieces.append(np.rot90(example.piece, turn)[::step])
        cells.append(np.rot90(example.cells[chosen], turn, (1, 2))[:, ::step])
    return Batch(as_tensor(np.stack(pieces), device), as_tensor(np.stack(cells), device))
