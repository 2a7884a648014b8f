"""Loads the models while the person is choosing photos, and readies a puzzle for a piece in the hand."""

from PySide6.QtCore import QObject

import pipeline
from app.window.state.document import Document
from app.window.state.solver import Solver
from app.window.state.worker import Worker
from pipeline.piece import Piece


class Warmer(QObject):
    """It gives way to the solver's work. It has a thread of its own, so that a correction need not wait for torch."""

    def __init__(self, document: Document, solver: Solver) -> None:
        super().__init__(document)
        self._document, self._solver = document, solver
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
