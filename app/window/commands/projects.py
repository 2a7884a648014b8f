"""Opening, saving and closing projects, without losing unsaved work."""

import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from app.state.autosave import Autosave
from app.state.display import last_chose_no_spoilers
from app.state.messages import Button, Notice
from app.state.wording import document_name
from app.state.worker import Worker
from app.state.workspace import Workspace, library
from app.window.commands.file_dialogs import PROJECT, ask_to_open, ask_to_save
from pipeline.errors import InputError
from pipeline.project import ProjectFile
from pipeline.puzzle import Puzzle

Answer = QMessageBox.StandardButton
Role = QMessageBox.ButtonRole


class Projects(QObject):
    changed = Signal()  # the recent projects, or whether a save is running

    def __init__(self, window: QWidget, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._window = window
        self._workspace = workspace
        self._document = workspace.document
        self._messages = workspace.messages
        self._after_save: Callable[[], object] | None = None
        self._file: ProjectFile | None = None  # the last that was read or written here
        self.autosave = Autosave(self._document, self._messages)
        self._opener = Worker(self)
        self.saver = Worker(self)
        for worker in (self._opener, self.saver):
            worker.failed.connect(self._on_failed)
        self._solver = workspace.solver
        self._solver.working_changed.connect(self._lower_priority)

    @property
    def name(self) -> str:
        return document_name(self._document)

    def switch_unasked(self, path: Path | None) -> None:
        """For the phone."""
        if self.saver.busy or self._opener.busy:
            raise InputError("The computer is saving or opening a project. Try again in a moment.")
        is_open = self._file is not None and self._file.path == self._document.path
        self._file = library.switch(self._workspace, path, self._file if is_open else None)
        self.changed.emit()

    def when_safe(self, then: Callable[[], object]) -> None:
        """Go on once the open puzzle is saved, or the person has let it go."""
        if self.saver.busy:
            self._after_save = lambda: self.when_safe(then)
        elif not self._document.unsaved or (answer := self._ask_to_keep()) == Answer.Discard:
            then()
        elif answer == Answer.Save:
            self.save(then)

    def new(self, then: Callable[[], object] = lambda: None) -> None:
        def start() -> None:
            self._workspace.leave_bookmark()
            self._document.reset(Puzzle(no_spoilers=last_chose_no_spoilers()))
            then()

        self.when_safe(start)

    def choose(self) -> None:
        for path in ask_to_open(self._window, "Open a Project", PROJECT[".jigsight"]):
            self.open(path)

    def open(self, path: Path) -> None:
        def show(puzzle: Puzzle) -> None:
            self._workspace.open(puzzle, path)
            self._remember(path, f"Opened {path.name}")

        self._read(path, show)

    def save(self, then: Callable[[], object] | None = None, *, ask: bool = False) -> None:
        puzzle = self._document.puzzle
        path = None if ask else self._document.path
        path = path or ask_to_save(self._window, "Save the Project", self.name, PROJECT)
        if path is None:
            return
        if path.suffix.lower() not in PROJECT:  # it could not be opened again, and might be a photo
            self._messages.report(InputError(f"{path.name} was not saved. Give a name that ends in .jigsight."))
            return

        is_open = self._file is not None and self._file.path == path == self._document.path
        file = self._file if self._file and is_open else ProjectFile(path)
        if file.has_changed():
            file = ProjectFile(path)  # what the person is asked about, and no later save
            if not ask and (answer := self._ask_to_replace(path)) != Role.DestructiveRole:
                if answer == Role.AcceptRole:
                    self.save(then, ask=True)
                return

        def saved(path: Path) -> None:
            self._file = file
            self._document.mark_saved(puzzle, path)
            self._remember(path, f"Saved {path.name}")
            go_on = self._after_save
            self._after_save = None
            if go_on:
                go_on()

        self._after_save = then
        self._messages.say(f"Saving {path.name}…", is_pending=True)
        self.saver.submit(lambda _job: file.save(puzzle), saved)
        self.changed.emit()

    def offer_recovery(self) -> None:
        for orphan in self.autosave.orphans():
            self._offer(orphan)

    def _offer(self, orphan: Path) -> None:
        def show(puzzle: Puzzle) -> None:
            self._workspace.leave_bookmark()
            self._document.reset(puzzle)
            self._workspace.lead()
            self.autosave.adopt(orphan)
            self._messages.say("Recovered. Save it to keep it.")

        when = time.strftime("%d %B at %H:%M", time.localtime(orphan.stat().st_mtime))
        recover = Button("Recover", lambda: self._read(orphan, show))
        discard = Button("Discard", lambda: orphan.unlink(missing_ok=True))
        text = f"Jigsight stopped with unsaved work, from {when}."
        self._messages.noticed.emit(Notice(text, buttons=(recover, discard), cause=orphan))

    def _read(self, path: Path, show: Callable[[Puzzle], None]) -> None:
        file = ProjectFile(path)

        def opened(puzzle: Puzzle) -> None:
            self._file = file
            show(puzzle)

        def start() -> None:
            self._solver.cancel()
            self._messages.say("Opening the project…", is_pending=True)
            self._opener.submit(lambda _job: file.open(), opened)

        self.when_safe(start)

    def _lower_priority(self) -> None:
        """Work begun while a project was opening is newer than that project."""
        if self._opener.busy:
            self._opener.cancel()
            self._messages.say("The project was not opened, because you went on with this puzzle.")

    def _ask_to_keep(self) -> int:
        box = QMessageBox(QMessageBox.Icon.Question, "Unsaved Work", f"Save “{self.name}” first?", parent=self._window)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setInformativeText("If you do not, what has changed since it was last saved is lost.")
        box.setStandardButtons(Answer.Save | Answer.Discard | Answer.Cancel)
        box.setDefaultButton(Answer.Save)
        answer = box.exec()
        box.deleteLater()
        return answer

    def _ask_to_replace(self, path: Path) -> QMessageBox.ButtonRole:
        text = f"“{path.name}” was changed outside this window."
        box = QMessageBox(QMessageBox.Icon.Warning, "Changed on Disk", text, Answer.Cancel, self._window)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setInformativeText("If you replace it, those changes are lost. Save under another name to keep both.")
        box.setDefaultButton(box.addButton("Save As…", Role.AcceptRole))
        box.addButton("Replace", Role.DestructiveRole)
        box.exec()
        box.deleteLater()
        return box.buttonRole(box.clickedButton())

    def _remember(self, path: Path, remark: str) -> None:
        library.remember(path)
        self._messages.say(remark)
        self.changed.emit()

    def _on_failed(self, error: Exception) -> None:
        self._after_save = None
        self._messages.report(error)
        self._messages.say("")
        self.changed.emit()
