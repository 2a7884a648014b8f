"""One background thread on which only the newest task counts."""

import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal, Slot

from app.log import EXPECTED
from pipeline.errors import Cancelled
from pipeline.system.job import Job

Result = TypeVar("Result")


def _lower_priority() -> None:
    """Let the window draw first when every core is busy. Only Linux applies this to the one thread."""
    if sys.platform == "linux":
        os.nice(5)


class Worker(QObject):
    """Submitting a task cancels the one before. Nothing that a cancelled task says reaches the main thread."""

    progressed = Signal(object)  # Progress
    previewed = Signal(object)  # Puzzle
    failed = Signal(object)  # the exception; an unexpected one then goes on to sys.excepthook
    _posted = Signal(object, object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1, "window-worker", _lower_priority)
        self._stop: Event | None = None  # also identifies the current task
        self._posted.connect(self._receive, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._stop is not None

    def submit(self, work: Callable[[Job], Result], done: Callable[[Result], None]) -> None:
        """Run `work` in the background, then `done` on the main thread."""
        self.cancel()
        self._stop = Event()
        self._thread.submit(self._run, work, done, self._stop)

    def cancel(self) -> None:
        if self._stop:
            self._stop.set()
        self._stop = None

    def stop(self) -> None:
        """Cancel, and wait for the task to end."""
        self.cancel()
        self._thread.submit(lambda: None).result()

    def close(self) -> None:
        """Cancel, and wait for the thread to end."""
        self.cancel()
        self._thread.shutdown(cancel_futures=True)

    def _run(self, work: Callable[[Job], Result], done: Callable[[Result], None], stop: Event) -> None:
        def finish(result: Result) -> None:
            self._stop = None
            done(result)

        if stop.is_set():
            return
        job = Job(
            on_progress=lambda progress: self._posted.emit(stop, self.progressed.emit, progress),
            on_preview=lambda puzzle: self._posted.emit(stop, self.previewed.emit, puzzle),
            stop=stop,
        )
        try:
            self._posted.emit(stop, finish, work(job))
        except Cancelled:
            pass
        except Exception as error:
            self._posted.emit(stop, self._fail, error)

    @Slot(object, object, object)
    def _receive(self, stop: Event, handle: Callable[[Any], None], value: Any) -> None:
        if stop is self._stop:
            handle(value)

    def _fail(self, error: Exception) -> None:
        self._stop = None
        self.failed.emit(error)
        if not isinstance(error, EXPECTED):
            raise error
