"""What the page can do, and the state that it shows. All of it runs on the window's thread, by the window's code."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from app.phone import drawings, scenes
from app.phone.banners import Banners
from app.phone.card import Card, card_of
from app.phone.inbox import Inbox
from app.phone.offers import offer_of
from app.phone.spool import KeptJob, Sent
from app.window.commands.navigation import Navigation
from app.window.commands.piece_menu import Picked
from app.window.state import wording
from app.window.state.changes import Upload
from app.window.state.solver import awaits_solve, is_solved
from app.window.state.workspace import Workspace
from app.window.views.views import Views
from pipeline.core.table import Photo
from pipeline.export import verdict
from pipeline.system.job import Progress

PhotoJob = KeptJob | Literal["where"]
PHOTO_JOBS: tuple[PhotoJob, ...] = ("add", "box", "table", "where")
ABOUT_THE_CARD = ("laid", "not-there", "hint", "keep")
ABOUT_THE_OFFER = ("use", "remove", "discard")

Coordinate = Annotated[float, Meta(ge=-1e7, le=1e7)]


class Refused(Exception):
    """It cannot be done just now. The message is for the person."""


class Touch(Struct, forbid_unknown_fields=True):
    do: str
    subject: int = 0  # the card, the banner or the offer that was on the screen
    button: str = ""  # of that banner or offer: its text, or a photo's id
    x: Coordinate = 0
    y: Coordinate = 0


class Remote(QObject):
    visited = Signal()

    def __init__(self, parent: QObject, workspace: Workspace, views: Views, inbox: Inbox) -> None:
        super().__init__(parent)
        self._workspace, self._views, self._document = workspace, views, workspace.document
        self._picked, self._navigation = Picked(views.board, workspace), Navigation(views.board, workspace)
        self._banners = Banners(self, workspace)
        self._inbox = inbox
        # The server's thread reads these two, to tell when there is news.
        self.version, self.progress = 1, self._no_progress_yet()
        self._drawing = 0  # counts the changes to the board's image
        self._subject: tuple[int, object] = (0, None)
        self._remark, self._listening = "", False
        document, solver = workspace.document, workspace.solver
        for signal in (document.changed, workspace.display.hints_changed, workspace.photo_art.picture_changed):
            signal.connect(self._redraw)
        for art in (workspace.piece_art, workspace.group_art):
            art.changed.connect(self._redraw)
        for signal in (workspace.hand.changed, self._banners.changed, inbox.changed, document.history.indexChanged):
            signal.connect(self._note_change)
        document.file_changed.connect(self._note_change)
        solver.worker.progressed.connect(self._note_progress)
        solver.working_changed.connect(self._follow_solver)
        workspace.messages.said.connect(self._hear)

    def state(self) -> dict[str, Any]:
        self.visited.emit()
        card, remark, self._remark = card_of(self._workspace), self._remark, ""
        puzzle, hand = self._document.shown, self._workspace.hand
        return {
            "version": self.version,
            "name": self._document.path.stem if self._document.path else wording.project_name(puzzle),
            "status": self._status(),
            "progress": self.progress and self.progress._asdict(),
            "remark": remark,
            "hintsOnly": self._document.no_spoilers,
            "hasPicture": puzzle.picture is not None,
            "undo": "Sending the Photos" if self._inbox.is_busy else self._document.history.undoText(),
            "redo": self._document.history.redoText(),
            "offer": offer_of(self._inbox),
            "can": [job for job in PHOTO_JOBS if not self._hindrance(job)]
            + [name for name, (_, applies) in self._commands(Touch("")).items() if applies],
            "banners": [
                {"id": number, "text": each.text, "error": each.is_error, "buttons": [text for text, _ in each.buttons]}
                for number, each in self._banners.shown.items()
            ],
            "card": card
            and {
                "id": (number := self._number_of(card)),
                "title": card.title,
                "facts": card.facts.splitlines(),
                "hint": card.hint,
                "laid": card.laid,
                "isPiece": bool(hand.answer or self._workspace.selection.piece),
                "inHand": hand.answer and [list(hand.sprites).index(hand.answer) + 1, len(hand.sprites)],
                "image": card.sprite and f"close-up?v={self._drawing}-{number}",
            },
            "table": scenes.table_scene(self._views),
            "board": scenes.board_scene(self._views, card, f"board?v={self._drawing}"),
        }

    def touch(self, touch: Touch) -> None:
        _check_no_dialog()
        run, applies = self._commands(touch).get(touch.do, (None, False))
        if touch.do in ABOUT_THE_CARD and touch.subject != self._number_of(card_of(self._workspace)):
            raise Refused("Another piece is shown by now, so nothing was changed.")
        if touch.do in ABOUT_THE_OFFER and not ((offer := offer_of(self._inbox)) and touch.subject == offer.id):
            raise Refused("Other photos are shown by now, so nothing was changed.")
        if not (run and applies):
            raise Refused("That cannot be done just now.")
        self._listening = True  # the window's other remarks are about its mouse and keys
        try:
            run()
        finally:
            self._listening = False
            self._note_change()

    def check_job(self, job: PhotoJob) -> None:
        if job != "table":  # which only waits
            _check_no_dialog()
        if why := self._hindrance(job):
            raise Refused(why)

    def take(self, job: PhotoJob, photos: Sequence[Upload]) -> None:
        self.check_job(job)
        self._banners.forget_errors()
        if job == "where":
            self._inbox.ask_where(photos)
        else:
            self._inbox.receive(job, photos)
        self._note_change()

    def sent(self, photo_id: str) -> Sent | None:
        return next((photo for photo in self._inbox.photos if photo.id == photo_id), None)

    def photo(self, photo_id: str) -> Photo | None:
        return next((photo for photo in self._document.shown.photos if photo.id == photo_id), None)

    def board_image(self) -> QImage:
        return drawings.board_image(self._views.board)

    def close_up(self) -> QImage | None:
        card = card_of(self._workspace)
        return drawings.close_up(self._views.board, card) if card else None

    def _commands(self, touch: Touch) -> dict[str, tuple[Callable[[], object], object]]:
        """What each does, and whether it applies now."""
        workspace, picked, history = self._workspace, self._picked, self._document.history
        hand, solver = workspace.hand, workspace.solver
        batch = self._inbox.waiting
        return {
            "table-tap": (partial(scenes.tap_table, self._views, touch.x, touch.y), True),
            "board-tap": (partial(scenes.tap_board, self._views, touch.x, touch.y), True),
            "banner": (partial(self._banners.answer, touch.subject, touch.button), True),
            "next": (partial(self._navigation.next_to_lay, advice=""), self._document.shown.board.spots),
            "laid": (picked.lay, picked.can_lay()),
            "not-there": (picked.refuse, picked.can_refuse()),
            "hint": (picked.give_hint, picked.can_hint()),
            "other": (self._show_other, hand.answer and len(hand.sprites) > 1),
            "keep": (self._keep, hand.answer and not all(each.known for each in hand.sprites)),
            "close": (hand.put_down if hand.answer else workspace.selection.clear, True),
            "hints-only": (workspace.display.toggle_no_spoilers, True),
            "use": (partial(self._use, touch.button), batch),
            "remove": (partial(self._discard, touch.button), batch),
            "discard": (self._discard, batch),
            "undo": (self._undo, history.canUndo() or self._inbox.is_busy),
            "redo": (self._redo, history.canRedo() and not solver.working),
            "solve": (solver.solve_again, not solver.working and awaits_solve(self._document.puzzle)),
            "cancel": (solver.cancel, solver.working),
        }

    def _hindrance(self, job: str) -> str | None:
        puzzle = self._document.puzzle
        if puzzle.hints.tile:
            return "This is a sheet of tiles, which takes no photos."
        if job in ("table", "where") and not is_solved(puzzle):
            return "The puzzle is not solved yet. Add photos of the pieces first."
        return None

    def _status(self) -> str:
        puzzle = self._document.shown
        if not puzzle.photos:
            return "Has the box picture" if puzzle.picture else "No photos yet"
        if self._workspace.solver.working:
            return wording.whats_on_the_table(puzzle)
        if awaits_solve(puzzle):
            return "Not solved yet"
        return wording.how_much_is_laid(puzzle) if self._document.no_spoilers else verdict(puzzle)

    def _number_of(self, card: Card | None) -> int:
        """It changes with the card, so that a late or repeated tap on Laid cannot tick off the next piece."""
        workspace = self._workspace
        subject = card and (
            workspace.hand.answer,
            workspace.selection.pieces,
            workspace.selection.cell,
            card.spot,
            card.region,
            card.laid,
        )
        if subject != self._subject[1]:
            self._subject = self._subject[0] + 1, subject
        return self._subject[0]

    def _use(self, verb: str) -> None:
        batch = self._inbox.waiting
        assert batch
        if verb not in self._inbox.uses(batch):
            raise Refused("That cannot be done just now.")
        if why := self._hindrance(batch.job):
            raise Refused(why)
        self._banners.forget_errors()
        self._inbox.use(batch, verb)

    def _discard(self, photo_id: str | None = None) -> None:
        """That one of the waiting photos, or else all."""
        batch = self._inbox.waiting
        assert batch
        self._inbox.discard(batch, [photo for photo in batch.photos if photo_id in (None, photo.id)])

    def _undo(self) -> None:
        """While photos are being read, sending them was the last thing that the person did."""
        if self._inbox.is_busy:
            self._workspace.solver.cancel()
            return
        text = self._document.history.undoText()
        self._document.history.undo()
        self._hear(f"Undid “{text}”.")

    def _redo(self) -> None:
        text = self._document.history.redoText()
        self._document.history.redo()
        self._hear(f"Brought back “{text}”.")

    def _show_other(self) -> None:
        hand = self._workspace.hand
        answers = list(hand.sprites)
        assert hand.answer
        hand.show(answers[(answers.index(hand.answer) + 1) % len(answers)])

    def _keep(self) -> None:
        keep = self._workspace.hand.keep
        assert keep
        self._workspace.hand.put_down()
        keep()

    def _no_progress_yet(self) -> Progress | None:
        return Progress("Starting", 0, 0) if self._workspace.solver.working else None

    def _follow_solver(self) -> None:
        self._note_progress(self._no_progress_yet())

    def _note_progress(self, progress: Progress | None) -> None:
        self.progress = progress and Progress(progress.stage, int(progress.done), int(progress.total))
        self._note_change()

    def _hear(self, remark: str) -> None:
        if self._listening:
            self._remark = remark.strip()

    def _redraw(self) -> None:
        self._drawing += 1
        self._note_change()

    def _note_change(self) -> None:
        self.version += 1


def _check_no_dialog() -> None:
    """A dialog's answer is about the puzzle as it was when the dialog opened."""
    if QApplication.activeModalWidget():
        raise Refused("A dialog is open on the computer. Close it there, and try again.")
