"""Which notices stand. The window and the phone each have their own board, and dismiss notices by themselves."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import count

from PySide6.QtCore import QObject, Signal

from app.state import changes
from app.state.messages import Button, Notice
from app.state.solver import Solver
from app.state.workspace import Workspace
from pipeline.notes import Note


def notices_of(advice: Iterable[Note], solver: Solver) -> list[Notice]:
    """Those with a remedy have a button for it. They come last, and so on top."""
    notices = []
    for note in advice:
        buttons = []
        if remedy := note.remedy:
            buttons.append(Button(remedy.verb, partial(solver.request, changes.apply_remedy(remedy)), on_phone=True))
        notices.append(Notice(note.text, buttons=tuple(buttons), cause=note))
    return sorted(notices, key=lambda notice: bool(notice.buttons))


class Noticeboard(QObject):
    """What is added stands until it is answered or outdated. What `advice` gives stands for as long as it does so."""

    changed = Signal()

    def __init__(self, parent: QObject, workspace: Workspace, advice: Callable[[], list[Notice]]) -> None:
        super().__init__(parent)
        self._document = workspace.document
        self._solver = workspace.solver
        self._advice = advice
        self._numbers = count(1)
        self._advised: list[Notice] = []  # what has been shown, so that it stays dismissed
        self.shown: dict[int, Notice] = {}  # oldest first
        workspace.document.changed.connect(self.follow)
        workspace.document.revised.connect(self._forget_last_edit)
        workspace.document.replaced.connect(self._start_afresh)
        workspace.solver.working_changed.connect(self.follow)
        workspace.messages.withdrawn.connect(self._withdraw)

    def start(self) -> None:
        """A saved project's advice has been given before. Only what can still be put right is given again."""
        is_old = self._document.path is not None
        self._advised = [notice for notice in self._advice() if is_old and (notice.once or not notice.buttons)]
        self.follow()

    def add(self, notice: Notice) -> None:
        self.shown = {number: old for number, old in self.shown.items() if old != notice}
        self.shown[next(self._numbers)] = notice
        self.changed.emit()

    def answer(self, number: int, choice: int | None = None) -> None:
        """`choice` is the index of a button. With none, the notice is only dismissed."""
        if notice := self.shown.pop(number, None):
            self.changed.emit()
            if choice is not None and choice < len(notice.buttons):
                notice.buttons[choice].run()

    def remove(self, is_outdated: Callable[[Notice], bool]) -> None:
        kept = {number: notice for number, notice in self.shown.items() if not is_outdated(notice)}
        if len(kept) < len(self.shown):
            self.shown = kept
            self.changed.emit()

    def follow(self) -> None:
        advice = [notice for notice in self._advice() if notice in self._advised or not self._is_early(notice)]
        gone = [notice for notice in self._advised if notice not in advice]
        self.remove(lambda notice: notice in gone or (notice.until_next_solve and self._solver.working))
        for notice in advice:
            if notice not in self._advised:
                self.add(notice)
        self._advised = advice + [notice for notice in gone if notice.once]

    def _is_early(self, notice: Notice) -> bool:
        """Advice on a photo waits for the solve, which may find that the photo is the lid."""
        return self._solver.working and isinstance(notice.cause, Note) and notice.cause.photo_id is not None

    def _withdraw(self, cause: object) -> None:
        self.remove(lambda notice: notice.cause is cause)

    def _forget_last_edit(self) -> None:
        self.remove(lambda notice: notice.until_next_edit)

    def _start_afresh(self) -> None:
        self.remove(lambda _notice: True)
        self.start()
