"""Saving for `jigsight serve`, where nobody is at the computer to press Save."""

from PySide6.QtCore import QObject, QTimer

from app.window.state.recovery import Recovery
from app.window.state.worker import Worker
from app.window.state.workspace import Workspace
from pipeline.errors import InputError, SaveError
from pipeline.project import ProjectFile
from pipeline.puzzle import Puzzle

PAUSE_MS = 500


class Autosave(QObject):
    def __init__(self, workspace: Workspace, file: ProjectFile) -> None:
        super().__init__(workspace)
        self._document, self._messages, self._file = workspace.document, workspace.messages, file
        self._stored = self._document.puzzle  # only `_write` changes it
        self._timer = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._timer.timeout.connect(self._save)
        self._worker = Worker(self)
        self._worker.failed.connect(workspace.messages.report)
        self._document.changed.connect(self._schedule)

    def close(self) -> None:
        """If this last save fails, the work is left for the window to recover."""
        self._timer.stop()
        self._worker.close()
        try:
            self._note_saved(self._write(self._document.puzzle))
        except (InputError, SaveError) as error:
            Recovery(self._document, self._messages).close(keep=True)
            raise SaveError(f"{error} Start Jigsight's window to recover the work.") from error

    def _schedule(self) -> None:
        if not self._timer.isActive():  # or the previews of a long solve would keep putting it off
            self._timer.start()

    def _save(self) -> None:
        puzzle = self._document.puzzle
        self._worker.submit(lambda _job: self._write(puzzle), self._note_saved)

    def _write(self, puzzle: Puzzle) -> Puzzle:
        if puzzle is not self._stored:
            self._file.save(puzzle)
            self._stored = puzzle
        return puzzle

    def _note_saved(self, puzzle: Puzzle) -> None:
        self._document.mark_saved(puzzle, self._file.path)
