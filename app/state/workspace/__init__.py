"""All the state of one open puzzle, which the window and the phone share."""

from pathlib import Path

from PySide6.QtCore import QCoreApplication, QObject

from app.state.advisor import Advisor
from app.state.corrections import BuiltCorrections, Corrections
from app.state.device import Device
from app.state.display import Display, last_chose_no_spoilers
from app.state.document import Document
from app.state.hand import Hand
from app.state.messages import Button, Messages, Notice
from app.state.navigation import Navigation
from app.state.selection import Selection
from app.state.solver import Solver, Warmer
from app.state.worker import Worker
from app.state.workspace.bookmark import Bookmark
from pipeline.puzzle import Puzzle


def name_application() -> None:
    """Qt finds the settings by these names."""
    QCoreApplication.setApplicationName("Jigsight")
    QCoreApplication.setOrganizationName("Jigsight")


class Workspace(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.messages = Messages(self)
        self.device = Device(self.messages)
        self.document = Document(self)
        self.document.set_no_spoilers(last_chose_no_spoilers())
        # Listeners hear of a change in the order of their making, and each relies on those above it.
        self.selection = Selection(self.document)
        self.display = Display(self.document)
        self.solver = Solver(self.document, self.messages)
        self.warmer = Warmer(self.document, self.solver)
        self.corrections = Corrections(self.document, self.selection, self.messages)
        self.built = BuiltCorrections(self.document, self.selection, self.messages)
        self.navigation = Navigation(self.document, self.selection, self.display, self.messages)
        self.hand = Hand(self.document, self.selection, self.solver, self.messages)
        self.advisor = Advisor(self.document, self.selection, self.display)
        self.document.step_crossed.connect(self._say_step_crossed)
        self.solver.solved.connect(self.lead)

    @property
    def editable(self) -> bool:
        """Whether the board may be corrected: not while a solve is about to replace it, nor while it is hidden."""
        return not self.solver.working and not self.display.no_spoilers

    def lead(self) -> None:
        """Show the next move, unless the person is looking at something."""
        if self.selection.is_empty and not self.hand.answers:
            self.navigation.lead()

    def open(self, puzzle: Puzzle, path: Path) -> None:
        """A saved project, at the place where it was left."""
        self.leave_bookmark()
        self.document.reset(puzzle, path, saved=True)
        bookmark = Bookmark.of(path)
        self.navigation.last_laid = bookmark.last_laid
        self.display.table_turn = bookmark.table_turn % 4
        self.display.is_all = bookmark.is_all
        self.display.changed.emit()
        if bookmark.piece in puzzle.by_id and bookmark.piece not in puzzle.board.laid:
            self.selection.select([bookmark.piece])
        self.lead()

    def leave_bookmark(self) -> None:
        if path := self.document.path:
            display = self.display
            bookmark = Bookmark(self.selection.piece, self.navigation.last_laid, display.table_turn, display.is_all)
            bookmark.leave_in(path)

    def close(self) -> None:
        """Stop every worker that descends from this workspace, and wait for its thread."""
        self.leave_bookmark()
        workers = self.findChildren(Worker)
        for worker in workers:
            worker.cancel()
        for worker in workers:
            worker.close()
        self.device.close()

    def _say_step_crossed(self) -> None:
        """This one step may span days of ticks, so it must not pass for an ordinary Undo."""
        step = self.document.puzzle.step
        if step is None:
            return
        if step.is_undone:
            text = f"Undid “{step.name}”, and whatever was changed after it."
            button = Button("Redo", self.document.history.redo, on_phone=True)
        else:
            text = f"Brought back “{step.name}”, and the puzzle as it was when that was undone."
            button = Button("Undo", self.document.history.undo, on_phone=True)
        self.messages.noticed.emit(Notice(text, buttons=(button,), until_next_edit=True))
