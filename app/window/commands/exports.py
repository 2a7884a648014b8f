"""Writing the solved image, the guide and the result file, in the background."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from app import lazy
from app.state.messages import Button, Notice
from app.state.worker import Worker
from app.state.workspace import Workspace
from app.window.commands.file_dialogs import ask_to_save
from app.window.commands.inputs import Inputs
from app.window.commands.printing import print_guide
from app.window.commands.projects import Projects
from pipeline import export
from pipeline.export import kinds
from pipeline.export.phrases import counted
from pipeline.puzzle import Puzzle
from pipeline.system.disk import check_outputs
from pipeline.system.job import Job

FILTERS = {
    kinds.IMAGE: {".png": "PNG image (*.png)", ".jpg": "JPEG image (*.jpg *.jpeg)"},
    kinds.PDF: {".pdf": "PDF document (*.pdf)"},
    kinds.RESULT: {".json": "JSON (*.json)"},
}


class Exports(QObject):
    changed = Signal()  # whether one is running

    def __init__(self, window: QWidget, workspace: Workspace, projects: Projects, inputs: Inputs) -> None:
        super().__init__(workspace)
        self._window = window
        self._workspace = workspace
        self._projects = projects
        self._inputs = inputs
        self.worker = Worker(self)
        self.worker.failed.connect(self._on_failed)

    def image(self, overlays: bool) -> None:
        self._export("Export the Solved Image", "solved", kinds.IMAGE, partial(export.export_image, overlays=overlays))

    def guide(self) -> None:
        self._export("Export a Printable Guide", "guide", kinds.PDF, export.export_guide)

    def print(self) -> None:
        if printer := lazy.ask_for_printer(self._window, self._projects.name):
            work = partial(print_guide, self._workspace.document.puzzle, printer)
            self.worker.submit(work, lambda pages: self._say(f"Sent {counted(pages, 'page')} to the printer."))
            self._say("Printing the guide…", is_pending=True)

    def replacements(self) -> None:
        dialog = lazy.WidthDialog(self._window)
        if dialog.confirmed():
            write = partial(export.export_replacements, width_mm=dialog.width_mm)
            self._export("Export Replacement Pieces", "replacements", kinds.PDF, write)

    def json(self) -> None:
        self._export("Export the Result File", "result", kinds.RESULT, export.export_json)

    def _export(self, title: str, tag: str, kind: kinds.Kind, write: Callable[[Puzzle, Path], None]) -> None:
        path = ask_to_save(self._window, title, f"{self._projects.name}-{tag}", FILTERS[kind])
        if path is None:
            return
        document = self._workspace.document
        puzzle = document.puzzle
        inputs = [*self._inputs.files, *filter(None, [document.path])]

        def work(_job: Job) -> Path:
            check_outputs([path], inputs)
            kinds.check_own(path, kind)
            write(puzzle, path)
            return path

        self._workspace.messages.withdrawn.emit(self)  # the offer to open the last one
        self.worker.submit(work, self._offer_to_open)
        self._say(f"Exporting {path.name}…", is_pending=True)

    def _offer_to_open(self, path: Path) -> None:
        button = Button("Open It", partial(self._open, path))
        offer = Notice(f"Exported {path.name}", buttons=(button,), cause=self, until_next_edit=True)
        self._workspace.messages.noticed.emit(offer)
        self._say("")

    def _open(self, path: Path) -> None:
        if not QDesktopServices.openUrl(QUrl.fromLocalFile(str(path))):
            self._workspace.messages.noticed.emit(Notice(f"No program here opens {path.name}.", is_error=True))

    def _say(self, remark: str, is_pending: bool = False) -> None:
        self._workspace.messages.say(remark, is_pending=is_pending)
        self.changed.emit()

    def _on_failed(self, error: Exception) -> None:
        self._workspace.messages.report(error)
        self._say("")
