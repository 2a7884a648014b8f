"""`jigsight serve`: the window's workspace and views, which are never shown, and the page."""

import logging
import os
import signal
import sys
from collections.abc import Callable
from itertools import count
from pathlib import Path

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QApplication

from app.log import explain
from app.phone.server import Server
from app.window import SIGNAL_MS, prepare_application
from app.window.state import changes
from app.window.state.arrivals import Arrivals
from app.window.state.messages import Notice
from app.window.state.recovery import Recovery
from app.window.state.worker import Worker
from app.window.state.workspace import Workspace
from app.window.views.views import Views
from assets import SAMPLE_PHOTO, SAMPLE_PICTURE
from models.devices import use_device
from pipeline.project import save_project
from pipeline.puzzle import Puzzle
from pipeline.system.disk import version_of

SAVE_PAUSE_MS = 1500


class Autosave(QObject):
    """Nobody is at the computer to press Save."""

    def __init__(self, workspace: Workspace, path: Path) -> None:
        super().__init__(workspace)
        self._document = workspace.document
        # Only `_write` changes these.
        self._path, self._version, self._stored = path, version_of(path), self._document.puzzle
        self._timer = QTimer(self, singleShot=True, interval=SAVE_PAUSE_MS)
        self._timer.timeout.connect(self._save)
        self._worker = Worker(self)
        self._worker.failed.connect(workspace.messages.report)
        self._document.changed.connect(self._timer.start)

    def close(self, keep: bool) -> None:
        self._timer.stop()
        self._worker.close()
        if keep:
            self._write(self._document.puzzle)

    def _save(self) -> None:
        puzzle = self._document.puzzle
        self._worker.submit(lambda _job: self._write(puzzle), lambda _: None)

    def _write(self, puzzle: Puzzle) -> None:
        if puzzle is self._stored or not puzzle.photos:
            return
        if version_of(self._path) not in (None, self._version):
            old, names = self._path, (self._path.with_stem(f"{self._path.stem}-{number}") for number in count(2))
            self._path = next(name for name in names if not os.path.lexists(name))
            text = "%s was changed by another program, so this work is now saved as %s."
            logging.getLogger("jigsight").warning(text, old.name, self._path.name)  # to the phone and the terminal
        save_project(puzzle, self._path)
        self._version, self._stored = version_of(self._path), puzzle


def serve(
    puzzle: Puzzle | None,
    path: Path | None,
    *,
    sample: bool,
    host: str,
    port: int,
    device: str | None,
    announce: Callable[[str], None],
) -> None:
    """Until Ctrl-C. The work is kept at `path`, or else for the window to recover. `announce` is given the address."""
    application = QApplication.instance() or QApplication([sys.argv[0], "-platform", "offscreen"])
    prepare_application()
    workspace = Workspace(application)
    views, document = Views(workspace), workspace.document
    if device:
        use_device(device)
    if puzzle:
        document.reset(puzzle, path, saved=True)
    keeper = Autosave(workspace, path) if path else Recovery(document, workspace.messages)
    sys.excepthook = lambda _kind, error, _trace: workspace.messages.noticed.emit(Notice(explain(error), True))
    try:
        server = Server(workspace, views, host, port)
        try:
            if sample:
                _open_sample(workspace)
            workspace.warm_up()
            _wait_for_signal(lambda: announce(server.url))
        finally:
            server.stop()
    finally:
        try:
            keeper.close(keep=bool(path) or not sample)
        finally:
            workspace.close()


def _open_sample(workspace: Workspace) -> None:
    workspace.solver.request(changes.set_picture(SAMPLE_PICTURE))
    workspace.solver.request(Arrivals(workspace, lambda _choices: None, lambda: None).add([SAMPLE_PHOTO]))


def _wait_for_signal(when_ready: Callable[[], None]) -> None:
    signals = (signal.SIGINT, signal.SIGTERM)
    # Through the event queue, since an exit that is asked for before the loop has begun would be lost.
    before = [signal.signal(each, lambda *_: QTimer.singleShot(0, QApplication.exit)) for each in signals]
    heartbeat = QTimer(interval=SIGNAL_MS)  # Python notices a signal only while Python code runs
    heartbeat.timeout.connect(lambda: None)
    heartbeat.start()
    try:
        when_ready()
        QApplication.exec()
    finally:
        for each, handler in zip(signals, before, strict=True):
            signal.signal(each, handler)
