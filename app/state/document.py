"""The open puzzle and its history."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtCore import QObject, QSignalBlocker, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from pipeline.core.layout import is_unmoved
from pipeline.edits import steps
from pipeline.puzzle import Puzzle, Step

UNDO_LIMIT = 200  # steps


@dataclass
class Revision:
    """The puzzle after one edit. The re-solve that follows the edit amends it, so both are one undo step."""

    puzzle: Puzzle
    settled: bool = True  # False while the rest has yet to be re-solved around the pins
    moved: frozenset[int] = frozenset()  # the pieces that the re-solve moved


class _Edit(QUndoCommand):
    def __init__(self, text: str, go_to: Callable[[Revision], None], before: Revision, after: Revision) -> None:
        super().__init__(text)
        self._go_to = go_to
        self._before = before
        self._after = after

    def redo(self) -> None:
        self._go_to(self._after)

    def undo(self) -> None:
        self._go_to(self._before)


class Document(QObject):
    changed = Signal()  # `shown` is another puzzle
    revised = Signal()  # an edit, an undo, a redo or another project: work on the last revision is stale
    replaced = Signal()  # another project, or none
    file_changed = Signal()
    step_crossed = Signal()  # the step that the project was opened with has been undone or redone

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.history = QUndoStack(self)
        self.history.setUndoLimit(UNDO_LIMIT)
        self.revision = Revision(Puzzle())
        self.path: Path | None = None
        self.no_spoilers = False
        self._saved: Puzzle | None = None
        self._preview: Puzzle | None = None

    @property
    def puzzle(self) -> Puzzle:
        return self.revision.puzzle

    @property
    def shown(self) -> Puzzle:
        """What the views draw: during a solve, its latest preview."""
        return self._preview or self.puzzle

    @property
    def unsaved(self) -> bool:
        return self.is_worth_saving and self.puzzle is not self._saved

    @property
    def is_worth_saving(self) -> bool:
        """An empty puzzle is, if it has a file: that would otherwise bring back what was removed."""
        return self.path is not None or not self.puzzle.is_empty

    def reset(self, puzzle: Puzzle, path: Path | None = None, *, saved: bool = False) -> None:
        self.history.clear()
        self.path = path
        self._saved = puzzle if saved else None
        self.no_spoilers = puzzle.no_spoilers
        self.revision = opened = Revision(puzzle)
        if puzzle.step:
            self._offer_step(opened, puzzle.step)
        self._go_to(opened)
        self.replaced.emit()

    def commit(self, text: str, puzzle: Puzzle, *, settled: bool = True) -> None:
        """Make an edit, which the Undo command will call `text`."""
        after = Revision(replace(puzzle, edited=True), settled and self.revision.settled)
        self.history.push(_Edit(text, self._go_to, self.revision, after))

    def amend(self, puzzle: Puzzle) -> None:
        """Complete the current revision with the result of solving it."""
        before = self.puzzle.layout.sites
        after = puzzle.layout.sites
        differing = {i for i in before.keys() | after.keys() if not is_unmoved(before.get(i), after.get(i))}
        self.revision.moved = frozenset(differing if puzzle.evidence is self.puzzle.evidence else ())
        self.revision.puzzle = puzzle
        self.revision.settled = True
        self.show_preview(None)

    def set_no_spoilers(self, chosen: bool) -> None:
        """This is kept in the project but is no edit: Undo must never bring the solution back into view."""
        self.no_spoilers = chosen
        self.show_preview(self._preview)

    def show_preview(self, puzzle: Puzzle | None) -> None:
        if self.puzzle.no_spoilers != self.no_spoilers:
            self.revision.puzzle = replace(self.puzzle, no_spoilers=self.no_spoilers)
        self._preview = puzzle
        self.changed.emit()

    def mark_saved(self, puzzle: Puzzle, path: Path) -> None:
        self._saved = puzzle
        self.path = path
        self.file_changed.emit()

    def _offer_step(self, opened: Revision, step: Step) -> None:
        """The history starts with the step that the project has kept."""

        def cross(revision: Revision) -> None:
            self._go_to(revision)
            self.step_crossed.emit()

        with QSignalBlocker(self):
            if step.is_undone:
                self.history.push(_Edit(step.name, cross, opened, Revision(steps.redo(opened.puzzle))))
                self.history.undo()
            else:
                self.history.push(_Edit(step.name, cross, Revision(steps.undo(opened.puzzle)), opened))

    def _go_to(self, revision: Revision) -> None:
        if revision.puzzle.photos or self.path:  # with neither, nothing is left that a number could be mistaken for
            revision.puzzle = steps.with_numbers_of(revision.puzzle, self.puzzle)
        self.revision = revision
        self.show_preview(None)
        self.revised.emit()
