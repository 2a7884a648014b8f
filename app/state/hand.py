"""The pieces that the person has asked about. They are no part of the puzzle, which only "Laid" changes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal

import pipeline
from app.state.display import Reveal
from app.state.document import Document
from app.state.messages import Messages
from app.state.selection import Selection
from app.state.solver import Solver
from pipeline import edits
from pipeline.board import Place, Spot
from pipeline.core.layout import Site
from pipeline.edits import built, drops
from pipeline.export.found import on_scale_of
from pipeline.guidance import certainty
from pipeline.guidance.certainty import Certainty
from pipeline.notes import Note
from pipeline.piece import Piece
from pipeline.puzzle import Puzzle

MOST_PLACES = 8  # offered for one piece
MOST_RIVALS = 3  # shown beside the answer
RIVAL_CHANCE = 0.02  # from which one is


class Option(NamedTuple):
    site: Site
    chance: float  # that it lies so in the picture, whatever the numbers of its row and column


@dataclass(frozen=True, eq=False)
class Answer:
    piece: Piece  # as it lies in the photo that was asked about
    known: bool  # the project has it, under the same number
    options: tuple[Option, ...]  # best first, each in another place
    found: Puzzle  # all that `pipeline.find` said

    @property
    def certainty(self) -> Certainty:
        return Certainty.of(self.options[0].chance if self.options else 0)


def answers_in(found: Puzzle, puzzle: Puzzle) -> list[Answer]:
    """`found` is what `pipeline.find` says of some photos, asked about this puzzle."""
    return [
        Answer(piece, piece.id in puzzle.by_id, _options(puzzle, found, piece.id), found)
        for piece in found.pieces
        if not found.same_as(piece.id)
    ]


def _options(puzzle: Puzzle, found: Puzzle, piece_id: int) -> tuple[Option, ...]:
    first = found.layout.sites.get(piece_id)
    options = [Option(first, certainty.chance_of(found, piece_id))] if first else []
    # The puzzle knows its own pieces' seams too. Of a new piece with no picture, only the one place is known.
    source = puzzle if piece_id in puzzle.by_id else found
    has_others = piece_id not in found.aside and (source is puzzle or found.corners)
    for site, chance in pipeline.assembly.alternatives(source, piece_id, 8 * MOST_PLACES) if has_others else ():
        if not (_is_taken(puzzle, site, piece_id) or any(_is_same(site, each.site) for each in options)):
            options.append(Option(_for_sighting(site, source.by_id[piece_id], found.by_id[piece_id]), chance))
    return tuple(options[:MOST_PLACES])


def _for_sighting(site: Site, old: Piece, new: Piece) -> Site:
    """A place's rotation is from how the piece lies in one photo, and it lies otherwise in another."""
    if isinstance(site, Spot) or old is new:
        return site
    here, there = ((piece.outline - piece.outline.mean(axis=0)) @ np.array([1, 1j]) for piece in (new, old))
    return Place.of(site.at, site.spin * np.vdot(here, there), site.island)  # both count their sides alike


def _is_taken(puzzle: Puzzle, site: Site, piece_id: int) -> bool:
    if isinstance(site, Spot) and site.row_col in puzzle.constraints.filled:
        return True
    return puzzle.layout.occupant(site) in puzzle.constraints.on_board - {piece_id}


def _is_same(a: Site, b: Site) -> bool:
    if isinstance(a, Place) and isinstance(b, Place):
        return a.island == b.island and abs(a.at - b.at) < 0.5
    return isinstance(a, Spot) and isinstance(b, Spot) and a.cell == b.cell


class Hand(QObject):
    """The views show the current answer for as long as nothing is selected."""

    changed = Signal()

    def __init__(self, document: Document, selection: Selection, solver: Solver, messages: Messages) -> None:
        super().__init__(document)
        self._document = document
        self._selection = selection
        self._solver = solver
        self._messages = messages
        self.answers: list[Answer] = []
        self.advice: list[Note] = []  # on the photos that were asked about
        self._add_photos: Callable[[], object] | None = None
        self._current: Answer | None = None
        self._chosen: dict[Answer, int] = {}  # the rank of the place that the person has gone on to
        self._hinted: dict[Answer | None, Reveal] = {}
        self._joined: set[Answer] = set()  # new pieces that laying has added to the puzzle
        self._evidence = document.puzzle.evidence  # that the answers' places belong to
        self._rescaled: Puzzle | None = None  # shown in place of a lid that has no scale of its own yet
        document.changed.connect(self._follow_document)
        document.replaced.connect(self.put_down)
        selection.changed.connect(self.changed)

    @property
    def answer(self) -> Answer | None:
        return self._current if self._selection.is_empty else None

    @property
    def puzzle(self) -> Puzzle:
        """That the answers' places lie on."""
        return self._rescaled or self._document.puzzle

    @property
    def rank(self) -> int:
        """Of the place on offer, from 0."""
        return self._chosen.get(self._current, 0) if self._current else 0

    @property
    def option(self) -> Option | None:
        """The place on offer. A mere guess is offered only once the person has asked for it."""
        answer = self.answer
        is_offered = answer and (answer.certainty > Certainty.UNKNOWN or answer in self._chosen)
        return answer.options[self.rank] if answer and is_offered else None

    @property
    def spot(self) -> Site | None:
        return self.option.site if self.option else None

    @property
    def rivals(self) -> dict[int, Option]:
        """By rank: the other places that are worth a look while the answer is in doubt."""
        answer = self.answer
        if not answer or answer.certainty is Certainty.FACT or self.revealed is not Reveal.CELL or self.is_laid(answer):
            return {}
        others = [(rank, each) for rank, each in enumerate(answer.options) if each is not self.option]
        return {rank: each for rank, each in others[:MOST_RIVALS] if each.chance >= RIVAL_CHANCE}

    @property
    def revealed(self) -> Reveal:
        """With no spoilers, asking is the first hint."""
        return self._hinted.get(self._current, Reveal.REGION) if self._document.no_spoilers else Reveal.CELL

    @property
    def shown_spot(self) -> Site | None:
        return self.spot if self.revealed is Reveal.CELL else None

    @property
    def is_place_hidden(self) -> bool:
        return self.spot is not None and self.shown_spot is None

    def give_hint(self) -> None:
        assert self.spot
        self._hinted[self.answer] = self.revealed.further(self.spot, self.puzzle.layout)
        self.changed.emit()

    def take(self, answers: list[Answer], advice: list[Note], add_photos: Callable[[], object]) -> None:
        self.put_down()
        if answers:
            self.answers = answers
            self.advice = advice
            self._add_photos = add_photos
            if (rescaled := on_scale_of(self._document.puzzle, answers[0].found)) is not self._document.puzzle:
                self._rescaled = rescaled
                self._document.show_preview(rescaled)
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
            is_rescaled = self._document.shown is self._rescaled
            self.answers = []
            self.advice = []
            self._add_photos = self._current = self._rescaled = None
            self._chosen.clear()
            self._hinted.clear()
            self._joined.clear()
            if is_rescaled:
                self._document.show_preview(None)
            self.changed.emit()

    def can_keep(self) -> bool:
        return self.answer is not None and not self._joined and not all(answer.known for answer in self.answers)

    def keep(self) -> None:
        """Add the photos to the puzzle after all."""
        add_photos = self._add_photos
        assert add_photos
        self.put_down()
        add_photos()

    def has_other_places(self) -> bool:
        return bool(self.answer and self.shown_spot and len(self.answer.options) > 1)

    def choose(self, rank: int) -> None:
        assert self.answer
        self._chosen[self.answer] = rank
        self.changed.emit()

    def not_there(self) -> None:
        assert self.answer
        rank = (self.rank + 1) % len(self.answer.options)
        if not rank:
            self._messages.say("No other place suits it, so this is the best one again.")
        self.choose(rank)

    def is_laid(self, answer: Answer) -> bool:
        puzzle = self._document.puzzle
        site = answer.options[self._chosen.get(answer, 0)].site if answer.options else None
        if answer.known:
            return answer.piece.id in puzzle.board.laid
        is_filled = isinstance(site, Spot) and not site.island and site.row_col in puzzle.constraints.filled
        return is_filled or answer in self._joined

    def can_lay(self) -> bool:
        """Only the main board takes a new piece."""
        answer = self.answer
        site = self.spot
        if not answer or not site or self.is_laid(answer):
            return False
        is_on_board = isinstance(site, Place) or self._document.puzzle.board.grid.holds(*site.row_col)
        return answer.known or (not site.island and is_on_board)

    def lay(self) -> None:
        """Tick off a piece of the puzzle. A new one fills its cell, or where there is none, joins the puzzle."""
        puzzle = self._document.puzzle
        answer = self.answer
        site = self.spot
        assert answer and site
        piece_id = answer.piece.id
        occupant = puzzle.layout.occupant(site)
        settled = occupant == (piece_id if answer.known else None)
        if answer.known:
            site = _for_sighting(site, answer.piece, puzzle.by_id[piece_id])
            board = puzzle.board if settled else drops.put(puzzle, piece_id, site)
            after = replace(puzzle, board=edits.toggle_laid(board, [piece_id]))
        elif isinstance(site, Spot):
            after = built.mark_cell(puzzle, site.row_col, filled=True)
        else:
            after = pipeline.with_laid(puzzle, answer.found, piece_id, site)
            self._joined.add(answer)
            self._evidence = after.evidence
            self._rescaled = None
        self._document.commit("Tick Off", after, settled=settled or not puzzle.evidence.ids)
        self._go_on([other for other in self.answers if other.options and not self.is_laid(other)])

    def _go_on(self, waiting: Sequence[Answer]) -> None:
        self._messages.say("Ticked off as laid.")
        if waiting:
            self.show(waiting[0])
            return
        puzzle = self._document.puzzle
        can_learn = bool(self._joined) and (puzzle.awaits_grid or not puzzle.on_table)
        self.put_down()
        if can_learn:  # each piece that is laid makes the scale and the grid surer
            self._solver.solve_in_place()

    def _follow_document(self) -> None:
        document = self._document
        has_other_cut = document.shown.layout.has_cells != document.puzzle.layout.has_cells
        has_other_scale = self._rescaled is not None and document.shown is not self._rescaled
        if document.puzzle.evidence is not self._evidence or has_other_cut or has_other_scale:
            self._evidence = document.puzzle.evidence
            self.put_down()
        elif self.answers:
            self.changed.emit()
