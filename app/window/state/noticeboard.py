"""Which notices stand, for the window's banners or the phone's. Each has its own, and dismisses them by itself."""

from collections.abc import Callable
from functools import partial
from itertools import count

from PySide6.QtCore import QObject, Signal

from app.window.state import changes
from app.window.state.messages import Notice
from app.window.state.solver import Solver
from app.window.state.workspace import Workspace
from pipeline.puzzle import Puzzle


def advice_on(puzzle: Puzzle, solver: Solver) -> list[Notice]:
    """Its notes, with a button for each remedy. Those that have one come last, and so on top."""
    cures: dict[str, list[tuple[str, Callable[[], object]]]] = {}
    for remedy in puzzle.remedies:
        cures.setdefault(remedy.note, []).append((remedy.verb, partial(solver.request, changes.apply_remedy(remedy))))
    notes = [note for note in puzzle.notes if note not in cures]
    return [Notice(note, buttons=tuple(cures.get(note, ()))) for note in (*notes, *cures)]


class Noticeboard(QObject):
    """What is added stands until it is answered or outdated. What `advice` gives stands for as long as it does so."""

    changed = Signal()

    def __init__(self, parent: QObject, workspace: Workspace, advice: Callable[[], list[Notice]]) -> None:
        super().__init__(parent)
        self._solver, self._advice, self._numbers = workspace.solver, advice, count(1)
        self.shown: dict[int, Notice] = {}  # oldest first
        self._advised: dict[str, Notice] = {}  # by text: what has been shown, so that it stays dismissed
        workspace.document.changed.connect(self.follow)
        workspace.document.revised.connect(self._forget_last_edit)
        workspace.document.replaced.connect(self._start_afresh)
        workspace.solver.working_changed.connect(self.follow)

    def add(self, notice: Notice) -> None:
        self.shown = {number: old for number, old in self.shown.items() if old.text != notice.text}
        self.shown[next(self._numbers)] = notice
        self.changed.emit()

    def answer(self, number: int, button: str = "") -> None:
        """With no button's text, it is only dismissed."""
        if notice := self.shown.pop(number, None):
            self.changed.emit()
            if run := dict(notice.buttons).get(button):
                run()

    def remove(self, is_outdated: Callable[[Notice], bool]) -> None:
        before, self.shown = self.shown, {number: each for number, each in self.shown.items() if not is_outdated(each)}
        if len(self.shown) < len(before):
            self.changed.emit()

    def follow(self) -> None:
        advice = {notice.text: notice for notice in self._advice()}
        gone = self._advised.keys() - advice.keys()
        self.remove(lambda notice: notice.text in gone or (notice.until_next_solve and self._solver.working))
        for text, notice in advice.items():
            if text not in self._advised:
                self.add(notice)
        self._advised = advice | {text: notice for text, notice in self._advised.items() if notice.once}

    def _forget_last_edit(self) -> None:
        self.remove(lambda notice: notice.until_next_edit)

    def _start_afresh(self) -> None:
        self._advised = {}
        self.remove(lambda _notice: True)
        self.follow()
