"""Keeping the work without being asked."""

import logging
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from time import perf_counter

from platformdirs import user_state_path
from PySide6.QtCore import QLockFile, QObject, QTimer

from app.state.document import Document
from app.state.messages import Messages
from app.state.worker import Worker
from pipeline.errors import InputError, SaveError
from pipeline.project import ProjectFile, save_project
from pipeline.puzzle import Puzzle
from pipeline.system.disk import make_folder

IN_PLACE_PAUSE_MS = 500  # from a change to its saving
PAUSE_MS = 3000  # from a change to its recovery copy, at the least
PAUSE_PER_SAVE = 10  # a large puzzle is copied less often, so that this takes a tenth of the time at most


def recovery_folder() -> Path:
    return user_state_path("jigsight", appauthor=False) / "recovery"


class Autosave(QObject):
    """With a `file`, every change is saved there. With none, unsaved work goes to a recovery copy.

    Each program locks its own copy, so one that nobody has locked was left by a crash.
    """

    def __init__(self, document: Document, messages: Messages, file: ProjectFile | None = None) -> None:
        super().__init__(document)
        self._document = document
        self._messages = messages
        self._file = file
        self._copy = recovery_folder() / f"{uuid.uuid4().hex}.jigsight"
        self._lock = _lock_of(self._copy)
        self._written = document.puzzle if file else None  # only `_write` changes it
        self._pause_ms = IN_PLACE_PAUSE_MS if file else PAUSE_MS
        self._has_warned = False
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._save)
        self._worker = Worker(self)
        self._worker.failed.connect(self._on_failed)
        document.changed.connect(self._schedule)
        document.file_changed.connect(self._follow_saving)

    def orphans(self) -> list[Path]:
        """The copies that a crash has left, newest first."""
        found = [path for path in self._copy.parent.glob("*.jigsight") if _is_orphan(path)]
        return sorted(found, key=lambda path: path.stat().st_mtime, reverse=True)

    def adopt(self, orphan: Path) -> None:
        """Its work is now the open puzzle."""
        self._lock.tryLock(0)
        with suppress(OSError):
            orphan.replace(self._copy)

    def move_on(self, switch: Callable[[ProjectFile | None], ProjectFile]) -> None:
        """`switch` is given the present file, with no save under way. It returns the file to save to from now on."""
        self._worker.stop()
        self._schedule()  # should it fail
        self._file = switch(self._file)
        self._worker.stop()
        self._written = self._document.puzzle
        self._pause_ms = IN_PLACE_PAUSE_MS
        self._write_copy(None)

    def close(self, keep: bool) -> None:
        """With `keep`, whatever is unsaved in the end is left for the window to recover."""
        self._timer.stop()
        self._worker.close()
        try:
            if self._file:
                self._on_written(self._write(self._document.puzzle))
        except (InputError, SaveError) as error:
            raise SaveError(f"{error} Start Jigsight's window to recover the work.") from error
        finally:
            self._leave_copy(self._document.puzzle if keep and self._document.unsaved else None)

    def _schedule(self) -> None:
        if not self._timer.isActive():  # or the previews of a long solve would keep putting it off
            self._timer.start(self._pause_ms)

    def _follow_saving(self) -> None:
        """A recovery copy goes once the person has saved."""
        if not self._file:
            self._save()

    def _save(self) -> None:
        puzzle = self._document.puzzle if self._file or self._document.unsaved else None
        self._worker.submit(lambda _job: self._write(puzzle), self._on_written)

    def _write(self, puzzle: Puzzle | None) -> Puzzle | None:
        if puzzle is self._written:
            return puzzle
        if self._file and puzzle:
            self._file.save(puzzle)
        else:
            start = perf_counter()
            self._write_copy(puzzle)
            self._pause_ms = max(PAUSE_MS, round(1000 * PAUSE_PER_SAVE * (perf_counter() - start)))
        self._written = puzzle
        return puzzle

    def _write_copy(self, puzzle: Puzzle | None) -> None:
        """None deletes it."""
        if puzzle is None:
            with suppress(OSError):
                self._copy.unlink()
        else:
            make_folder(self._copy.parent)
            self._lock.tryLock(0)
            save_project(puzzle, self._copy)

    def _leave_copy(self, puzzle: Puzzle | None) -> None:
        try:
            self._write_copy(puzzle)
        except (InputError, SaveError) as error:
            logging.getLogger("jigsight").warning("Unsaved work could not be kept. %s", error)
        self._lock.unlock()

    def _on_written(self, puzzle: Puzzle | None) -> None:
        if self._file and puzzle:
            self._document.mark_saved(puzzle, self._file.path)

    def _on_failed(self, error: Exception) -> None:
        """A recovery folder that cannot be written is named once, since every edit would name it again."""
        if self._file or not isinstance(error.__cause__, OSError):
            self._messages.report(error)
        elif not self._has_warned:
            self._has_warned = True
            cause = f"{self._copy.parent} cannot be written ({str(error.__cause__.strerror).lower()})"
            self._messages.report(SaveError(f"Nothing is autosaved, because {cause}. Save your work yourself."))


def _is_orphan(path: Path) -> bool:
    lock = _lock_of(path)
    with suppress(OSError):
        # A power cut can leave the lock empty. It then names no process, so Qt would never find it stale.
        if not Path(lock.fileName()).read_bytes().strip(b"\0"):
            lock.removeStaleLockFile()  # refused while its owner runs
    return lock.tryLock(0)


def _lock_of(path: Path) -> QLockFile:
    lock = QLockFile(str(path.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # stale only once its process has gone, however old it is
    return lock
