"""Runs the pipeline in the background and keeps the document solved.

The first use of a name in `pipeline` imports much of it, so each is looked up inside the work that a thread runs.
"""

from collections import deque
from collections.abc import Callable
from functools import partial
from threading import Lock
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

import pipeline
from app.state.document import Document
from app.state.messages import Button, Messages, Notice
from app.state.worker import Result, Worker
from pipeline.piece import Piece
from pipeline.puzzle import Puzzle
from pipeline.system.job import Job


class Outcome(NamedTuple):
    """For a change that has something to say or to ask when its work is done."""

    puzzle: Puzzle | None  # None leaves the document as it is
    then: Callable[[], object]  # runs on the main thread


class Change(NamedTuple):
    """An edit that is too slow for the main thread, such as adding photos."""

    text: str
    apply: Callable[[Puzzle, Job], Puzzle | Outcome]
    needs_solve: bool = True  # it makes the stored evidence stale
    if_stopped: str = ""  # what to say on Cancel, with an offer to try again; only if it suits any later puzzle
    after_solve: bool = False  # it needs a solved puzzle, so a solve that is due goes first


def awaits_solve(puzzle: Puzzle) -> bool:
    """Whether it has loose pieces that no solve has looked at, or only a lid that none has."""
    unseen = {piece.id for piece in puzzle.on_table} - {*puzzle.evidence.ids, *puzzle.aside, *puzzle.board.placed}
    return bool(unseen) or (is_lid_alone(puzzle) and not puzzle.corners)


def is_lid_alone(puzzle: Puzzle) -> bool:
    """Not so once every photo of a begun puzzle has been removed: solving would lose the board that they left."""
    return bool(puzzle.picture and not puzzle.photos and (puzzle.hints.grid or not puzzle.board.marks))


def has_board(puzzle: Puzzle) -> bool:
    return bool(puzzle.layout.ruling.rows or puzzle.board.placed)


def is_solved(puzzle: Puzzle) -> bool:
    return has_board(puzzle) and not awaits_solve(puzzle)


class Solver(QObject):
    """Changes run in the order asked, and one solve follows them. A change asked for meanwhile restarts that solve.

    After a correction the board is re-solved from stored evidence, which is quick and does not count as `working`.
    """

    working_changed = Signal()
    solved = Signal()  # a whole solve has ended

    def __init__(self, document: Document, messages: Messages) -> None:
        super().__init__(document)
        self._document = document
        self._messages = messages
        self._changes: deque[Change] = deque()  # the first is running
        self._solve_due = False
        self._committing = False
        self._models = Lock()
        self.worker = Worker(self)
        self.worker.previewed.connect(document.show_preview)
        self.worker.failed.connect(self._on_failed)
        document.revised.connect(self._on_revised)

    @property
    def working(self) -> bool:
        return bool(self._changes) or self._solve_due

    @property
    def _change_is_next(self) -> bool:
        return bool(self._changes) and not (self._changes[0].after_solve and self._solve_due)

    def with_models(self, work: Callable[[Job], Result]) -> Callable[[Job], Result]:
        """For work that may load them: two threads that import torch at once can each meet it half made."""

        def alone(job: Job) -> Result:
            with self._models:
                return work(job)

        return alone

    def request(self, change: Change) -> None:
        self._changes.append(change)
        if len(self._changes) == 1 and self._change_is_next:
            self._advance()

    def solve_again(self) -> None:
        self.request(Change("Solve Again", lambda puzzle, _job: puzzle))

    def solve_in_place(self) -> None:
        """As part of the last edit, which one Undo takes back."""
        self._solve_due = True
        if not self._changes:
            self._advance()

    def cancel(self) -> None:
        dropped = [change for change in self._changes if change.if_stopped]
        stale = self._solve_due
        self._on_revised()
        self._document.show_preview(None)
        if dropped:
            self._say_stopped(dropped[0].if_stopped, "Try Again", partial(self._request_all, dropped))
        elif stale and self._document.puzzle.evidence.ids:
            self._say_stopped("The board still shows the solve before.", "Solve", self.solve_again)

    def _request_all(self, changes: list[Change]) -> None:
        for change in changes:
            self.request(change)

    def _say_stopped(self, outcome: str, verb: str, go_on: Callable[[], object]) -> None:
        button = Button(verb, go_on, on_phone=True)
        self._messages.noticed.emit(Notice(f"Stopped. {outcome}", buttons=(button,), until_next_solve=True))

    def _advance(self) -> None:
        puzzle = self._document.puzzle
        if self._change_is_next:
            change = self._changes[0]
            self.worker.submit(self.with_models(lambda job: change.apply(puzzle, job)), self._on_changed)
        elif self._solve_due:
            self.worker.submit(self.with_models(lambda job: pipeline.solve_puzzle(puzzle, job)), self._on_solved)
        elif not self._document.revision.settled:
            self._reassemble(puzzle)
        else:
            self.worker.cancel()
        self.working_changed.emit()

    def _reassemble(self, puzzle: Puzzle) -> None:
        def work(job: Job) -> Puzzle:
            return pipeline.reassemble(puzzle, job)

        needs_models = puzzle.evidence.tokens is not None
        self.worker.submit(self.with_models(work) if needs_models else work, self._document.amend)

    def _on_changed(self, result: Puzzle | Outcome) -> None:
        change = self._changes.popleft()
        puzzle, then = result if isinstance(result, Outcome) else (result, None)
        if puzzle:
            # With a picture, even a photo with no card may be the finished puzzle, or the lid given in its place.
            has_card = bool(puzzle.pieces or puzzle.groups or puzzle.unread or (puzzle.picture and puzzle.photos))
            self._solve_due = (has_card or is_lid_alone(puzzle)) and (self._solve_due or change.needs_solve)
            self._committing = True
            self._document.commit(change.text, puzzle)
            self._committing = False
        elif self._document.shown is not self._document.puzzle:
            self._document.show_preview(None)
        self._advance()
        if then:
            then()

    def _on_solved(self, puzzle: Puzzle) -> None:
        self._solve_due = False
        self._document.amend(puzzle)
        self._advance()
        self.solved.emit()

    def _on_revised(self) -> None:
        if not self._committing:
            self._changes.clear()
            self._solve_due = False
            self._advance()

    def _on_failed(self, error: Exception) -> None:
        self._messages.report(error)
        if self._change_is_next:
            self._changes.popleft()
            self._document.show_preview(None)
            self._advance()
        else:
            self._on_solved(self._document.puzzle)


class Warmer(QObject):
    """Loads the models in idle moments, and readies the puzzle for a piece in the hand.

    It gives way to the solver's work. It has a thread of its own, so that a correction need not wait for torch.
    """

    def __init__(self, document: Document, solver: Solver) -> None:
        super().__init__(document)
        self._document = document
        self._solver = solver
        self._warmed: tuple[Piece, ...] | None = None
        self.worker = Worker(self)  # if it fails, so will the job that needs the models, and that tells the person

    def start(self) -> None:
        self._solver.working_changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        puzzle = self._document.puzzle
        if self._solver.working:
            self._warmed = None
            self.worker.cancel()
        elif puzzle.pieces is not self._warmed:
            self._warmed = puzzle.pieces
            self.worker.submit(self._solver.with_models(lambda job: pipeline.warm_up(puzzle, job)), lambda _none: None)
