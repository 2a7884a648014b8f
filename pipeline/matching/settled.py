"""What a puzzle's last match settled, so that new pieces need not send the old ones to the picture again."""

import hashlib
from dataclasses import dataclass, field, replace

import numpy as np

from pipeline.board import SURE, Cell
from pipeline.core.shortlists import Shortlists
from pipeline.core.table import Photo
from pipeline.hints import Hints
from pipeline.matching.frame import Registration
from pipeline.matching.settings import MATCHING
from pipeline.puzzle import Puzzle


@dataclass(frozen=True, eq=False)
class Settled:
    where: Registration
    placement: dict[int, Shortlists] = field(default_factory=dict)  # one row for each piece id
    firm: bool = True  # False: the grid is fitted again, and this one is kept only while the pieces allow it
    anchors: int = 0  # further pieces that hold the grid in place
    taken: frozenset[Cell] = frozenset()  # cells that such pieces are sure of


def source_of(picture: Photo | None, hints: Hints) -> str:
    return hashlib.sha256(picture.data + repr(hints).encode()).hexdigest() if picture else ""


def registration_of(puzzle: Puzzle) -> Registration | None:
    """Where the last solve found the puzzle in its picture."""
    grid = puzzle.evidence.grid
    if puzzle.picture is None or puzzle.evidence.placement is None or puzzle.corners is None or grid is None:
        return None
    where = Registration.of(np.divide(puzzle.corners, puzzle.picture.size), grid, puzzle.cell_aspect)
    return replace(where, doubt=1 - puzzle.evidence.grid_chance)


def has_new_pieces(puzzle: Puzzle) -> bool:
    return bool(puzzle.by_id.keys() - puzzle.evidence.ids - puzzle.aside.keys())


def settled_by(puzzle: Puzzle) -> Settled | None:
    """None unless the puzzle was matched to a picture, and that and its hints are still the same."""
    evidence = puzzle.evidence
    board = puzzle.board
    fixed = puzzle.constraints.fixed
    sure = [(index, i) for index, i in enumerate(evidence.ids) if board.is_sure(i) and i not in fixed]
    is_stale = evidence.source != source_of(puzzle.picture, puzzle.hints)
    if is_stale or evidence.placement is None or not (where := registration_of(puzzle)):
        return None
    if len(sure) + len(fixed) + len(puzzle.constraints.filled) < MATCHING.fewest_settled or evidence.grid_chance < SURE:
        return Settled(where, firm=False)
    del sure[:: max(1, len(sure) // MATCHING.reference_pieces)]
    sure += [(index, i) for index, i in enumerate(evidence.ids) if i in board.laid]
    placement = {piece_id: evidence.placement.take(np.array([index])) for index, piece_id in sure}
    return Settled(where, placement)
