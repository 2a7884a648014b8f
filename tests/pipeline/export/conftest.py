from dataclasses import replace

import pytest

from pipeline.board import Spot
from pipeline.puzzle import Aside
from tests.made_up import said


@pytest.fixture(scope="session")
def unfinished(true_puzzle):
    """Of twelve pieces in reading order, 1 is a stray, 2 is doubtful, and 11 and 12 are an island."""
    board = true_puzzle.board
    island = {i: Spot(0, i - 11, board.spots[i].turn, island=1) for i in (11, 12)}
    spots = {i: spot for i, spot in board.spots.items() if i != 1} | island
    confidence = dict.fromkeys(spots, 0.99) | {2: 0.89999}
    return replace(
        true_puzzle,
        board=replace(board, spots=spots, confidence=confidence),
        aside={1: Aside.STRAY},
        stages=("YOLO", "crops"),
        advice=(said("The picture is dark."),),
    )
