"""Why a board with no picture is in doubt, where a better photo would help."""

from dataclasses import replace

import numpy as np

from pipeline.notes import Kind, Note
from pipeline.puzzle import Puzzle
from pipeline.review.settings import REVIEW


def with_doubt_noted(puzzle: Puzzle) -> Puzzle:
    """Outlines are traced the better the larger they are, and seams are surer the more of them have a mate."""
    evidence = puzzle.evidence
    if evidence.placement is not None or evidence.flat is None or len(evidence.ids) < REVIEW.fewest_to_advise:
        return puzzle
    if np.mean([puzzle.board.is_sure(i) for i in evidence.ids]) >= REVIEW.sure_enough:
        return puzzle
    pixels = round(np.median([puzzle.by_id[i].size for i in evidence.ids]))
    note = Note(Kind.ALIKE_SIDES, {"pixels": pixels})
    return replace(puzzle, advice=(*puzzle.advice, note))
