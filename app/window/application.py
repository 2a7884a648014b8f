"""The application, to which macOS sends a project that was double-clicked."""

from pathlib import Path

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from app.window.commands.file_dialogs import PROJECT


class Application(QApplication):
    project_requested = Signal(Path)

    def event(self, event: QEvent) -> bool:
        # Only projects, since macOS also sends the words of Python's own command line.
        if isinstance(event, QFileOpenEvent) and Path(event.file()).suffix.lower() in PROJECT:
            self.project_requested.emit(Path(event.file()))
            return True
        return super().event(event)
