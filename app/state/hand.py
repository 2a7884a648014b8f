"""The pieces that the person has asked about. They are no part of the puzzle, which only "Laid" changes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, Signal

import pipeline
from app.state.display import Reveal
from app.state.document import Document
from app.state.messages import Messages
from app.state.selection import Selection
from pipeline import edits
from pipeline.board import Spot
from pipeline.edits import built
from pipeline.notes import Note
from pipeline.piece import Piece
from pipeline.puzzle import Aside, Puzzle

MOST_PLACES = 8  # offered for one piece


@dataclass(frozen=True, eq=False)
class Answer:
    piece: Piece  # as it lies in the photo that was asked about
    known: bool  # the project has it, under the same number
    places: tuple[Spot, ...]  # best first, each in another cell
    confidence: float  # in the first
    sure_in_picture: bool
    aside: Aside | None


def answers_in(found: Puzzle, puzzle: Puzzle) -> list[Answer]:
    """`found` is what `pipeline.find` says of some photos, asked about this puzzle."""
    return [
        Answer(
            piece,
            piece.id in puzzle.by_id,
            _places(puzzle, found, piece.id),
            found.board.confidence.get(piece.id, 0),
            found.is_sure_in_picture(piece.id),
            found.aside.get(piece.id),
        )
        for piece in found.pieces
        if not found.same_as(piece.id)
    ]


def _places(puzzle: Puzzle, found: Puzzle, piece_id: int) -> tuple[Spot, ...]:
    first = found.board.spots.get(piece_id)
    places = {first.cell: first} if first else {}
    taken = puzzle.constraints.closed_cells(ignoring={piece_id})
    # The puzzle knows its own pieces' seams too. Of a new piece with no picture, only the one place is known.
    source = puzzle if piece_id in puzzle.by_id else found
    has_others = piece_id not in found.aside and (source is puzzle or found.evidence.placement is not None)
    for spot, _ in pipeline.assembly.alternatives(source, piece_id, 8 * MOST_PLACES) if has_others else ():
        if spot.cell not in taken:
            places.setdefault(spot.cell, spot)
    return tuple(places.values())[:MOST_PLACES]


class Hand(QObject):
    """The views show the current answer for as long as nothing is selected."""

    changed = Signal()

    def __init__(self, document: Document, selection: Selection, messages: Messages) -> None:
        super().__init__(document)
        self._document = document
        self._selection = selection
        self._messages = messages
        self.answers: list[Answer] = []
        self.advice: list[Note] = []  # on the photos that were asked about
        self._add_photos: Callable[[], object] | None = None
        self._current: Answer | None = None
        self._refused: dict[Answer, int] = {}
        self._hinted: dict[Answer | None, Reveal] = {}
        self._evidence = document.puzzle.evidence  # that the answers' rows and columns belong to
        document.changed.connect(self._follow_document)
        document.replaced.connect(self.put_down)
        selection.changed.connect(self.changed)

    @property
    def answer(self) -> Answer | None:
        return self._current if self._selection.is_empty else None

    @property
    def rank(self) -> int:
        """Of the place on offer, from 0."""
        return self._refused.get(self._current, 0) if self._current else 0

    @property
    def spot(self) -> Spot | None:
        return self.answer.places[self.rank] if self.answer and self.answer.places else None

    @property
    def revealed(self) -> Reveal:
        """With no spoilers, asking is the first hint."""
        return self._hinted.get(self._current, Reveal.REGION) if self._document.no_spoilers else Reveal.CELL

    @property
    def shown_spot(self) -> Spot | None:
        return self.spot if self.revealed is Reveal.CELL else None

    @property
    def is_place_hidden(self) -> bool:
        return self.spot is not None and self.shown_spot is None

    def give_hint(self) -> None:
        assert self.spot
        self._hinted[self.answer] = self.revealed.further(self.spot, self._document.puzzle.board.grid)
        self.changed.emit()

    def take(self, answers: list[Answer], advice: list[Note], add_photos: Callable[[], object]) -> None:
        self.put_down()
        if answers:
            self.answers = answers
            self.advice = advice
            self._add_photos = add_photos
        self.show(next(iter(answers), None))

    def show(self, answer: Answer | None = None) -> None:
        """By default, the one that was shown last."""
        self._current = answer or self._current
        self._selection.clear()
        self.changed.emit()

    def show_next(self) -> None:
        assert self.answer
        self.show(self.answers[(self.answers.index(self.answer) + 1) % len(self.answers)])

    def put_down(self) -> None:
        if self.answers:
            self.answers = []
            self.advice = []
            self._add_photos = self._current = None
            self._refused.clear()
            self._hinted.clear()
            self.changed.emit()

    def can_keep(self) -> bool:
        return self.answer is not None and not all(answer.known for answer in self.answers)

    def keep(self) -> None:
        """Add the photos to the puzzle after all."""
        add_photos = self._add_photos
        assert add_photos
        self.put_down()
        add_photos()

    def has_other_places(self) -> bool:
        return bool(self.answer and self.shown_spot and len(self.answer.places) > 1)

    def not_there(self) -> None:
        assert self.answer
        self._refused[self.answer] = (self.rank + 1) % len(self.answer.places)
        if not self.rank:
            self._messages.say("No other place suits it, so this is the best one again.")
        self.changed.emit()

    def is_laid(self, answer: Answer) -> bool:
        puzzle = self._document.puzzle
        spot = answer.places[self._refused.get(answer, 0)] if answer.places else None
        if answer.known:
            return answer.piece.id in puzzle.board.laid
        return spot is not None and not spot.island and spot.row_col in puzzle.constraints.filled

    def can_lay(self) -> bool:
        """Only the main board has cells to mark as filled."""
        answer = self.answer
        spot = self.spot
        if not answer or not spot or self.is_laid(answer):
            return False
        return answer.known or (not spot.island and self._document.puzzle.board.grid.holds(*spot.row_col))

    def lay(self) -> None:
        """Tick off a piece of the puzzle, or mark the cell of another as filled. Then go on to the next."""
        puzzle = self._document.puzzle
        answer = self.answer
        spot = self.spot
        assert answer and spot
        board = puzzle.board
        piece_id = answer.piece.id
        occupant = board.occupants().get(spot.cell)
        if not answer.known:
            after = built.mark_cell(puzzle, spot.row_col, filled=True)
            settled = occupant is None
        else:
            if not (settled := occupant == piece_id):
                board = edits.place(board, {piece_id: spot})
            after = replace(puzzle, board=edits.toggle_laid(board, [piece_id]))
        self._document.commit("Tick Off", after, settled=settled or not puzzle.evidence.ids)
        self._go_on([other for other in self.answers if other.places and not self.is_laid(other)])

    def _go_on(self, waiting: Sequence[Answer]) -> None:
        self._messages.say("Ticked off as laid.")
        self.show(waiting[0]) if waiting else self.put_down()

    def _follow_document(self) -> None:
        if self._document.puzzle.evidence is not self._evidence:
            self.put_down()
            self._evidence = self._document.puzzle.evidence
        elif self.answers:
            self.changed.emit()
