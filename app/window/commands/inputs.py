"""Getting photos, the picture and sheets of tiles in: by dialog, drop, paste or command line."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, QObject, Qt
from PySide6.QtGui import QDropEvent, QImage
from PySide6.QtWidgets import QApplication, QWidget

from app import lazy
from app.drawing.images import to_pixels
from app.state import changes
from app.state.arrivals import Arrivals, Choices
from app.state.changes import Source
from app.state.messages import Button, Notice
from app.state.workspace import Workspace
from app.window.commands.file_dialogs import IMAGES, PROJECT, ask_to_open
from app.window.commands.projects import Projects
from assets import SAMPLE_FREE_CUT_PHOTO, SAMPLE_LATER_PHOTO, SAMPLE_PHOTO, SAMPLE_PICTURE, SAMPLE_PROGRESS_PHOTO
from pipeline.core.table import Photo
from pipeline.errors import InputError
from pipeline.images import photo_from_pixels
from pipeline.inputs.folders import photo_files


def sources_in(data: QMimeData | None) -> list[Source]:
    """The files, or else the image, in a drop or on the clipboard. Nothing is fetched from a web address."""
    if data is None:
        return []
    files: list[Source] = [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]
    image = QImage(data.imageData()) if not files and data.hasImage() else QImage()
    return files if image.isNull() else [partial(_pasted_photo, image)]


def _pasted_photo(image: QImage) -> Photo:
    profile = bytes(image.colorSpace().iccProfile().data())
    return photo_from_pixels(to_pixels(image), "Pasted image", profile=profile)


def accept_as_copy(event: QDropEvent) -> bool:
    """Never as a move, after which the source would delete its file."""
    event.setDropAction(Qt.DropAction.CopyAction)
    event.setAccepted(event.dropAction() == Qt.DropAction.CopyAction and bool(sources_in(event.mimeData())))
    return event.isAccepted()


def _unfolded(source: Source, picture: Source | None) -> Sequence[Source]:
    """A folder stands for the photos in it."""
    if not isinstance(source, Path):
        return [source]
    return photo_files([source], picture if isinstance(picture, Path) else None)


class Inputs(QObject):
    def __init__(self, window: QWidget, workspace: Workspace, projects: Projects) -> None:
        super().__init__(workspace)
        self._arrivals = Arrivals(workspace)
        self._window = window
        self._workspace = workspace
        self._projects = projects
        self.files: set[Path] = set()  # all that were read, which no export may overwrite

    def take(self, sources: Sequence[Source], picture: Source | None = None, may_be_question: bool = False) -> None:
        """Add photos to the open puzzle. A project among them is opened instead.

        A drop or a paste `may_be_question`: shown a few pieces, a solved puzzle then says where they go.
        """
        workspace = self._workspace
        try:
            sources = [file for source in sources for file in _unfolded(source, picture)]
        except InputError as error:
            workspace.messages.report(error)
            return
        paths = [source for source in (*sources, picture) if isinstance(source, Path)]
        self.files.update(paths)
        if project := next((path for path in paths if path.suffix.lower() in PROJECT), None):
            self._projects.open(project)
        elif sources and workspace.document.puzzle.is_sheet:
            self._projects.new(lambda: self.take(sources, picture))
        else:
            if picture is not None:
                workspace.solver.request(changes.set_picture(picture))
            if sources:
                workspace.solver.request(self._arrivals.add(sources, self._ask_what_they_are, may_be_question))

    def choose_photos(self) -> None:
        if paths := ask_to_open(self._window, "Add Photos of the Pieces", IMAGES, several=True):
            self.take(paths)

    def choose_table_now(self) -> None:
        if paths := ask_to_open(self._window, "Choose Photos of the Table as It Is Now", IMAGES, several=True):
            self.take_table_now(paths)

    def take_table_now(self, paths: Sequence[Path]) -> None:
        self.files.update(paths)
        self._workspace.solver.request(self._arrivals.table_now(paths))

    def choose_in_hand(self) -> None:
        if paths := ask_to_open(self._window, "Choose a Photo of One Piece, or of a Few", IMAGES, several=True):
            self.files.update(paths)
            self._workspace.solver.request(self._arrivals.where(paths))

    def choose_picture(self) -> None:
        for path in ask_to_open(self._window, "Choose the Picture on the Box", IMAGES):
            self.take([], path)

    def paste(self, as_picture: bool = False) -> None:
        sources = sources_in(QApplication.clipboard().mimeData())
        if not sources:
            self._workspace.messages.noticed.emit(
                Notice("The clipboard holds no image. Copy a photo or its file first.")
            )
        elif as_picture:
            self.take([], sources[0])
        else:
            self.take(sources, may_be_question=True)

    def open_sample(self) -> None:
        self._projects.new(lambda: self.take([SAMPLE_PHOTO], SAMPLE_PICTURE))

    def open_sample_free_cut(self) -> None:
        self._projects.new(lambda: self.take([SAMPLE_FREE_CUT_PHOTO], SAMPLE_PICTURE))

    def open_sample_in_progress(self) -> None:
        def start() -> None:
            self.take([SAMPLE_PROGRESS_PHOTO], SAMPLE_PICTURE)
            text = (
                "Click a gap in the photo to see its piece. This sample also has a photo of the same table, later on."
            )
            later = Button("Take the Later Photo", partial(self.take_table_now, [SAMPLE_LATER_PHOTO]))
            self._workspace.messages.noticed.emit(Notice(text, buttons=(later,)))

        self._projects.new(start)

    def open_sheet(self) -> None:
        paths = ask_to_open(self._window, "Open a Sheet of Tiles", IMAGES)
        if paths and (hints := lazy.SheetDialog(self._window).ask()):
            self.files.update(paths)
            self._projects.new(lambda: self._workspace.solver.request(changes.open_sheet(paths[0], hints)))

    def _ask_what_they_are(self, choices: Choices) -> None:
        if change := lazy.KnownPiecesDialog(self._window, choices).ask():
            self._workspace.solver.request(change)
