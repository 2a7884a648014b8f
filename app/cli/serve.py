"""`jigsight serve`: a workspace whose only view is the phone's page."""

import signal
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

import segno
from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication

from app.cli.streams import complain, say, tell
from app.drawing.art import Art
from app.log import explain
from app.phone.inbox import Inbox
from app.phone.server import Server
from app.state import changes
from app.state.arrivals import Arrivals
from app.state.autosave import Autosave
from app.state.messages import Notice
from app.state.workspace import Workspace, library, name_application
from app.system import SIGNAL_MS, ending_signals
from assets import SAMPLE_PHOTO, SAMPLE_PICTURE
from models.device_choice import use_device
from pipeline.project import ProjectFile
from pipeline.puzzle import Puzzle

FINISHING = "Finishing the work that is under way. Ctrl-C again stops at once."
QT_PLATFORM = "windows" if sys.platform == "win32" else "offscreen"  # which has no fonts on Windows


def serve_page(puzzle: Puzzle | None, file: ProjectFile | None, options: Namespace) -> None:
    """Until a signal. The work is kept in `file`, or else for the window to recover."""
    application = QGuiApplication.instance() or QGuiApplication([sys.argv[0], "-platform", QT_PLATFORM])
    name_application()
    workspace = Workspace(application)
    document = workspace.document
    art = Art(document)
    if options.device:
        use_device(options.device)
    if file:
        workspace.open(puzzle or document.puzzle, file.path)
    inbox = Inbox(workspace)
    is_kept = bool(file) or not options.sample
    sys.excepthook = lambda _kind, error, _trace: workspace.messages.noticed.emit(Notice(explain(error), True))
    with ExitStack() as ending:  # which runs from the last to the first
        ending.callback(workspace.close)
        signals = ending.enter_context(_noted_signals())
        ending.callback(_say_what_waits, inbox)
        autosave = Autosave(document, workspace.messages, file)
        ending.callback(autosave.close, keep=is_kept)
        server = Server(workspace, art, inbox, partial(_switch, workspace, autosave), options.host, options.port)
        try:
            if options.sample:
                workspace.solver.request(changes.set_picture(SAMPLE_PICTURE))
                workspace.solver.request(Arrivals(workspace).add([SAMPLE_PHOTO], ask=lambda _choices: None))
            art.pieces.warm_up()
            workspace.warmer.start()
            _announce(server.url, is_saved=bool(file))
            _run_until(lambda: bool(signals))
        finally:
            server.stop()
        if (is_kept or document.path) and workspace.solver.working:
            complain(FINISHING)
            workspace.messages.noticed.connect(lambda notice: complain(notice.text) if notice.is_error else None)
            _run_until(lambda: not workspace.solver.working or signal.SIGINT in signals[1:])


def _switch(workspace: Workspace, autosave: Autosave, path: Path | None) -> None:
    autosave.move_on(partial(library.switch, workspace, path))


@contextmanager
def _noted_signals() -> Iterator[list[int]]:
    """Those that ask the program to end are only listed, so that none can cut a save short."""
    noted: list[int] = []
    before = {each: signal.signal(each, lambda number, _frame: noted.append(number)) for each in ending_signals()}
    try:
        yield noted
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)


def _run_until(is_done: Callable[[], bool]) -> None:
    heartbeat = QTimer(interval=SIGNAL_MS)
    heartbeat.timeout.connect(lambda: is_done() and QGuiApplication.exit())
    heartbeat.start()
    QGuiApplication.exec()
    heartbeat.stop()


def _announce(url: str, is_saved: bool) -> None:
    say(url)
    if ip_address(urlsplit(url).hostname or "").is_loopback:
        tell("Only this computer can open that. For a phone, give --host this computer's address at home.")
    else:
        if sys.stderr.isatty():
            segno.make_qr(url).terminal(sys.stderr, compact=True)
        tell("Open that on your phone. The link is not encrypted, so use it on a home network only.")
    tell("Every change is saved." if is_saved else "No project is being saved: --project FILE would save one.")
    tell("Ctrl-C stops it.")


def _say_what_waits(inbox: Inbox) -> None:
    if names := ", ".join(photo.name for photo in inbox.photos):
        complain(f"Not in the puzzle yet: {names}. What was sent is kept, and the page offers it at the next start.")
