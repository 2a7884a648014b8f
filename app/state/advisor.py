"""The runners-up for whatever is selected: other cells for a piece, pieces for a gap, mates for a side."""

from dataclasses import replace
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

import pipeline
from app.state.display import Display
from app.state.document import Document
from app.state.selection import Selection
from app.state.worker import Worker
from pipeline import edits, lazy
from pipeline.board import Cell, Spot, beside
from pipeline.core.layout import Hole, Site, is_unmoved
from pipeline.edits import drops
from pipeline.puzzle import Puzzle

LETTERS = "ABCDE"  # name the suggestions, in the inspector and in the photo
CANDIDATES = 4 * len(LETTERS)  # asked for, since one piece and cell may come at every turn
LEAST_CHANCE = 0.01  # below this, nothing is listed
SECOND_TURN_CHANCE = 0.05  # the chance from which a second turn of the same is listed too


class Suggestion(NamedTuple):
    piece: int
    spot: Site | None  # None for a mate that cannot be put down, as when the selected piece is in the tray
    chance: float
    side: int | None = None  # of a mate


class Advisor(QObject):
    changed = Signal()
    tried = Signal()

    def __init__(self, document: Document, selection: Selection, display: Display) -> None:
        super().__init__(document)
        self._document = document
        self._selection = selection
        self._display = display
        self.suggestions: list[Suggestion] = []
        self.trial: Suggestion | None = None  # the one being looked at, which the views show
        self.worker = Worker(self)
        for source in (document, selection, display):
            source.changed.connect(self._refresh)

    def try_out(self, suggestion: Suggestion | None) -> None:
        self.trial = suggestion
        self.tried.emit()

    def _refresh(self) -> None:
        puzzle = self._document.shown
        selection = self._selection
        piece_id = selection.piece
        side = selection.side
        gap = selection.cell or selection.hole
        self.worker.cancel()
        answerable = piece_id in puzzle.evidence.ids or (
            gap and puzzle.evidence.ids and gap not in puzzle.constraints.filled
        )
        final = puzzle is self._document.puzzle and self._document.revision.settled
        if answerable and final and not self._display.no_spoilers:
            self.worker.submit(lambda _job: _likely(puzzle, piece_id, side, gap), self._adopt)
        self._adopt([])

    def _adopt(self, suggestions: list[Suggestion]) -> None:
        self.suggestions = suggestions
        self.trial = None
        self.changed.emit()


def _likely(puzzle: Puzzle, piece_id: int | None, side: int | None, gap: Cell | Hole | None) -> list[Suggestion]:
    """A piece's own place is the answer, and no runner-up."""
    ranked = _distinct(_suggest(puzzle, piece_id, side, gap))
    own = puzzle.layout.sites.get(piece_id or 0) if side is None else None
    return [each for each in ranked if each.chance >= LEAST_CHANCE and not (own and is_unmoved(own, each.spot))][
        : len(LETTERS)
    ]


def _suggest(puzzle: Puzzle, piece_id: int | None, side: int | None, gap: Cell | Hole | None) -> list[Suggestion]:
    assembly = pipeline.assembly
    if isinstance(gap, Hole):
        return [Suggestion(*each) for each in lazy.pieces_for_hole(puzzle, gap, len(LETTERS))]
    if gap:
        pieces = assembly.best_pieces(puzzle, *gap, CANDIDATES)
        return [Suggestion(piece, Spot(*gap, turn), chance) for piece, turn, chance in pieces]
    assert piece_id is not None
    if side is None:
        if piece_id in puzzle.constraints.held:  # or its pin or tick would make any place look certain
            puzzle = replace(puzzle, board=edits.to_tray(puzzle.board, [piece_id]))
        spots = assembly.alternatives(puzzle, piece_id, CANDIDATES)
        return [Suggestion(piece_id, spot, chance) for spot, chance in spots]
    return [
        Suggestion(mate, _spot_of_mate(puzzle, piece_id, side, mate, mate_side), chance, mate_side)
        for mate, mate_side, chance in assembly.best_mates(puzzle, piece_id, side, CANDIDATES)
    ]


def _distinct(ranked: list[Suggestion]) -> list[Suggestion]:
    keys = [(each.piece, each.spot.cell if isinstance(each.spot, Spot) else each.spot) for each in ranked]
    return [
        each for rank, each in enumerate(ranked) if each.chance >= SECOND_TURN_CHANCE or keys[rank] not in keys[:rank]
    ]


def _spot_of_mate(puzzle: Puzzle, piece_id: int, side: int, mate: int, mate_side: int) -> Spot | None:
    """The spot at which `mate` meets that side of the piece."""
    spot = puzzle.board.spots.get(piece_id)
    if spot is None:
        return None
    direction = (side + spot.turn) % 4
    turn = (direction + 2 - mate_side) % 4
    target = Spot(*beside(spot.row_col, direction), turn, spot.island)
    return target if drops.can_hold(puzzle, {mate: target}) else None
