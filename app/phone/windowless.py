"""`jigsight serve`: the window's workspace and views, which are never shown, and the page."""

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from app.log import explain
from app.phone.autosave import Autosave
from app.phone.inbox import Inbox
from app.phone.server import Server
from app.system import ending_signals
from app.window import SIGNAL_MS, prepare_application
from app.window.state import changes
from app.window.state.arrivals import Arrivals
from app.window.state.messages import Notice
from app.window.state.recovery import Recovery
from app.window.state.workspace import Workspace
from app.window.views.views import Views
from assets import SAMPLE_PHOTO, SAMPLE_PICTURE
from models.device_choice import use_device
from pipeline.project import ProjectFile
from pipeline.puzzle import Puzzle

FINISHING = "Finishing the work that is under way. Ctrl-C again stops at once."


def serve(
    puzzle: Puzzle | None,
    file: ProjectFile | None,
    *,
    sample: bool,
    host: str,
    port: int,
    device: str | None,
    announce: Callable[[str], None],
    tell: Callable[[str], None],
) -> None:
    """Until a signal. The work is kept in `file`, or else for the window to recover. `announce` gets the address."""
    application = QApplication.instance() or QApplication([sys.argv[0], "-platform", "offscreen"])
    prepare_application()
    workspace = Workspace(application)
    views, document = Views(workspace), workspace.document
    if device:
        use_device(device)
    if file:
        document.reset(puzzle or document.puzzle, file.path, saved=True)
    inbox = Inbox(workspace)
    is_kept = bool(file) or not sample
    sys.excepthook = lambda _kind, error, _trace: workspace.messages.noticed.emit(Notice(explain(error), True))
    with ExitStack() as ending:  # which runs from the last to the first
        ending.callback(workspace.close)
        signals = ending.enter_context(_noted_signals())
        ending.callback(_say_what_waits, inbox, tell)
        if file:
            ending.callback(Autosave(workspace, file).close)
        else:
            ending.callback(Recovery(document, workspace.messages).close, keep=is_kept)
        server = Server(workspace, views, inbox, host, port)
        try:
            if sample:
                _open_sample(workspace)
            workspace.warm_up()
            announce(server.url)
            _run_until(lambda: bool(signals))
        finally:
            server.stop()
        if is_kept and workspace.solver.working:
            tell(FINISHING)
            workspace.messages.noticed.connect(lambda notice: tell(notice.text) if notice.is_error else None)
            _run_until(lambda: not workspace.solver.working or signal.SIGINT in signals[1:])


def _open_sample(workspace: Workspace) -> None:
    workspace.solver.request(changes.set_picture(SAMPLE_PICTURE))
    workspace.solver.request(Arrivals(workspace, lambda _choices: None, lambda: None).add([SAMPLE_PHOTO]))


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
    heartbeat = QTimer(interval=SIGNAL_MS)  # Python notices a signal only while Python code runs
    heartbeat.timeout.connect(lambda: is_done() and QApplication.exit())
    heartbeat.start()
    QApplication.exec()
    heartbeat.stop()


def _say_what_waits(inbox: Inbox, tell: Callable[[str], None]) -> None:
    if names := ", ".join(photo.name for photo in inbox.photos):
        tell(f"Not in the puzzle yet: {names}. What was sent is kept, and the page offers it at the next start.")
