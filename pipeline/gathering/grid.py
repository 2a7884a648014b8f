"""The grid is fitted to a sample of the pieces. Where that left it in doubt, the finished board may prove it."""

from dataclasses import replace

import numpy as np

from pipeline.gathering.mistakes import DOUBTFUL_GRID
from pipeline.puzzle import Puzzle

FILLED = 0.8  # the share of each row and each column that must hold sure pieces
PROVEN = 0.999  # the grid's chance then


def with_grid_proven(puzzle: Puzzle) -> Puzzle:
    """A line too many would be nearly empty, and one too few would leave its pieces over or the frame open."""
    if DOUBTFUL_GRID not in puzzle.notes:
        return puzzle
    board, evidence = puzzle.board, puzzle.evidence
    sure = np.zeros(board.grid, bool)
    for piece_id, spot in board.spots.items():
        if not spot.island:
            sure[spot.row, spot.col] = puzzle.is_sure_in_picture(piece_id)
    left_over = len(set(evidence.ids) - board.spots.keys())
    is_full = min(sure.mean(axis=0).min(), sure.mean(axis=1).min()) >= FILLED
    if not (is_full and left_over < min(board.grid) / 2 and puzzle.is_framed()):
        return puzzle
    confidence = {i: min(1.0, chance * PROVEN / evidence.grid_chance) for i, chance in board.confidence.items()}
    return replace(
        puzzle,
        board=replace(board, confidence=confidence),
        evidence=replace(evidence, grid_chance=PROVEN),
        notes=tuple(note for note in puzzle.notes if note != DOUBTFUL_GRID),
    )
