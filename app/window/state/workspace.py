"""All the state of one window, which its views, panels and commands share."""

from PySide6.QtCore import QObject

from app.window.look.theme import Theme
from app.window.state.advisor import Advisor
from app.window.state.built import BuiltCorrections
from app.window.state.corrections import Corrections
from app.window.state.device import Device
from app.window.state.display import Display, last_chose_no_spoilers
from app.window.state.document import Document
from app.window.state.group_art import GroupArt
from app.window.state.hand import Hand
from app.window.state.messages import Messages, Notice
from app.window.state.photo_art import PhotoArt
from app.window.state.piece_art import PieceArt
from app.window.state.selection import Selection
from app.window.state.solver import Solver
from app.window.state.warmer import Warmer
from app.window.state.worker import Worker


class Workspace(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.theme = Theme(self)
        self.messages = Messages(self)
        self.device = Device(self.messages)
        self.document = Document(self)
        self.document.set_no_spoilers(last_chose_no_spoilers())
        # Listeners hear of a change in the order of their making, and each relies on those above it.
        self.piece_art = PieceArt(self.document)
        self.photo_art = PhotoArt(self.document)
        self.group_art = GroupArt(self.document)
        self.selection = Selection(self.document)
        self.display = Display(self.document)
        self.solver = Solver(self.document, self.messages)
        self.warmer = Warmer(self.document, self.solver)
        self.corrections = Corrections(self.document, self.selection, self.messages)
        self.built = BuiltCorrections(self.document, self.selection, self.messages)
        self.hand = Hand(self.document, self.selection, self.messages)
        self.advisor = Advisor(self.document, self.selection, self.display)
        self.document.step_crossed.connect(self._say_step_crossed)

    @property
    def editable(self) -> bool:
        """Whether the board may be corrected: not while a solve is about to replace it, nor while it is hidden."""
        return not self.solver.working and not self.display.no_spoilers

    def warm_up(self) -> None:
        """From now on, use idle moments to load what the next step will need."""
        self.piece_art.warm_up()
        self.warmer.start()

    def close(self) -> None:
        """Stop every worker that descends from this workspace, and wait for its thread."""
        workers = self.findChildren(Worker)
        for worker in workers:
            worker.cancel()
        for worker in workers:
            worker.close()
        self.device.close()

    def _say_step_crossed(self) -> None:
        """This one step may span days of ticks, so it must not pass for an ordinary Undo."""
        step, history = self.document.puzzle.step, self.document.history
        if step and step.is_undone:
            text = f"Undid “{step.name}”, and whatever was changed after it."
            self.messages.noticed.emit(Notice(text, buttons=(("Redo", history.redo),), until_next_edit=True))
        elif step:
            text = f"Brought back “{step.name}”, and the puzzle as it was when that was undone."
            self.messages.noticed.emit(Notice(text, buttons=(("Undo", history.undo),), until_next_edit=True))
