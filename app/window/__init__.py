"""The desktop window: one view of a workspace.

panels/    everything around the views
commands/  the menus, and the commands that need a widget
views/     the photo, the board and the tray, with their gestures
look/      the theme, and small widgets
"""

import signal
import sys
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from app.state.workspace import name_application
from app.system import SIGNAL_MS, ending_signals
from app.window.application import Application
from app.window.interpreter import tune_interpreter
from app.window.main_window import MainWindow
from assets import ICON
from models.device_choice import use_device

WARM_UP_MS = 300  # once the window is drawn


def prepare_application() -> None:
    name_application()
    QApplication.setStyle("Fusion")
    QApplication.setWindowIcon(QIcon(str(ICON)))


def run_window(
    photos: list[Path], picture: Path | None, project: Path | None, sample: bool, device: str | None = None
) -> int:
    """Show the window until it is closed, and return the exit status. A `device` holds for this run only."""
    application = Application(sys.argv[:1])
    prepare_application()
    tune_interpreter()
    window = MainWindow()
    if device:
        use_device(device)
    sys.excepthook = lambda _kind, error, _trace: window.report_unexpected(error)
    for number in ending_signals():
        signal.signal(number, lambda number, _frame: application.exit(128 + number))
    heartbeat = QTimer(window, interval=SIGNAL_MS)
    heartbeat.timeout.connect(lambda: None)
    heartbeat.start()
    window.closed.connect(application.quit)
    application.project_requested.connect(window.projects.open)
    window.show()
    if sample:
        window.inputs.open_sample()
    else:
        window.inputs.take([project] if project else photos, picture)
    window.projects.offer_recovery()
    QTimer.singleShot(WARM_UP_MS, window.warm_up)
    status = application.exec()
    window.shut_down(keep_unsaved=True)
    return status
