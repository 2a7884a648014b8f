"""The side panel about the puzzle: its photos, its picture and its size."""

from PySide6.QtCore import QPointF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QDragEnterEvent, QDropEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QComboBox, QLineEdit, QListWidgetItem, QSizePolicy, QWidget

from app.drawing.icons import untinted
from app.state import changes, wording
from app.state.table import table_photos
from app.state.workspace import Workspace
from app.window.commands.actions import Actions
from app.window.commands.inputs import Inputs, accept_as_copy, sources_in
from app.window.look.parts import Page, action_button, button, column, holding, label, named, picture_list, row
from app.window.views.views import Views
from pipeline.core.table import Photo
from pipeline.errors import InputError

PICTURE_PX = 130
ROW_PX = 34
MOST_ROWS = 4
CUT_COMMANDS = ("cut-auto", "cut-grid", "cut-free")


class PicturePreview(QWidget):
    """Shows the picture, and takes one that is dropped on it."""

    def __init__(self, workspace: Workspace, views: Views, inputs: Inputs) -> None:
        super().__init__()
        self._workspace = workspace
        self._views = views
        self._inputs = inputs
        self.setFixedHeight(PICTURE_PX)
        self.setAcceptDrops(True)
        self.setAccessibleName("Box picture")
        for source in (views.art.photos, workspace.display, workspace.document):
            source.changed.connect(self.update)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = self._views.theme.colours
        picture = self._views.art.photos.picture
        puzzle = self._workspace.document.shown
        with QPainter(self) as painter:
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.canvas))
            painter.drawRoundedRect(self.rect(), 8, 8)
            if picture and self._workspace.display.shows_picture:
                has_board = puzzle.corners and puzzle.layout.ruling.rows
                shape = QSizeF(*puzzle.layout.size) if has_board else QSizeF(picture.size())
                room = QSizeF(self.size() - QSize(12, 12))
                rect = QRectF(QPointF(), shape.scaled(room, Qt.AspectRatioMode.KeepAspectRatio))
                rect.moveCenter(QRectF(self.rect()).center())
                size = (rect.size() * self.devicePixelRatioF()).toSize()
                painter.drawImage(rect, picture.scaled(size, mode=Qt.TransformationMode.SmoothTransformation))
            else:
                painter.setPen(QColor(colours.muted))
                text = "Hidden: no spoilers." if picture else "Drop a photo of the lid here.\nIt is optional."
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, text)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        accept_as_copy(event)

    def dropEvent(self, event: QDropEvent) -> None:
        if accept_as_copy(event):
            self._inputs.take([], sources_in(event.mimeData())[0])


class Setup(Page):
    def __init__(self, workspace: Workspace, views: Views, actions: Actions, inputs: Inputs) -> None:
        super().__init__()
        self._workspace = workspace
        self._views = views
        self._listed: dict[int, Photo] = {}  # by index in the puzzle
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.picture = PicturePreview(workspace, views, inputs)
        self.photos = picture_list("Photos", QSize(36, 26))
        self.photos.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.remove_photo = button("Remove", self._remove_photo)
        self.use_as_picture = button("Use as Picture", self._use_as_picture)
        self.use_as_picture.setToolTip("This photo shows the box, not the pieces")
        self.size_field = named(QLineEdit(), "Grid or piece count")
        self.size_error = label(role="error")
        self.cut = named(QComboBox(), "Cut")
        self.cut.addItems(["", "Rows and columns", "A free cut: any other"])
        self.cut.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.cut.activated.connect(lambda index: actions[CUT_COMMANDS[index]].trigger())
        corners = action_button("Corners…", actions["corners"])
        remove = action_button("Remove", actions["remove-picture"])
        content = column(
            label("Box picture", "strong"),
            self.picture,
            row(action_button("Choose…", actions["choose-picture"]), corners, remove, spacing=4),
            8,
            label("Rows × columns, or piece count", "strong"),
            self.size_field,
            self.size_error,
            row(label("Cut", "strong"), self.cut),
            8,
            label("Photos", "strong"),
            self.photos,
            row(action_button("Add…", actions["add-photos"]), self.remove_photo, self.use_as_picture, spacing=4),
            None,
            margin=12,
        )
        self.setWidget(holding(content, "setup"))
        self.photos.itemClicked.connect(self._show_photo)
        self.photos.itemActivated.connect(self._show_photo)
        self.size_field.editingFinished.connect(self._apply_size)
        workspace.document.changed.connect(self._refresh)
        views.art.photos.changed.connect(self._show_thumbnails)
        self._refresh()

    def _refresh(self) -> None:
        puzzle = self._workspace.document.shown
        listed = table_photos(puzzle)
        names = [f"{number}. {photo.name}" for number, photo in enumerate(listed.values(), 1)]
        if listed != self._listed or not listed:
            self._listed = listed
            self.photos.clear()
            for name in names:
                QListWidgetItem(name, self.photos).setSizeHint(QSize(0, ROW_PX))
            self.photos.setCurrentRow(len(names) - 1)
            self.photos.setFixedHeight(ROW_PX * min(max(len(names), 1), MOST_ROWS) + 2)
            self._show_thumbnails()
        for each in (self.remove_photo, self.use_as_picture):
            each.setEnabled(bool(names) and not puzzle.is_sheet)
        for widget in (self.size_field, self.cut):
            widget.setEnabled(not (puzzle.is_empty or puzzle.is_sheet))
        self.cut.setItemText(0, wording.cut_found(puzzle))
        self.cut.setCurrentIndex((None, "grid", "free").index(puzzle.hints.cut))
        if not self.size_field.isModified():
            self.size_field.setText(wording.size_given(puzzle))
            self.size_error.hide()
        self.size_field.setPlaceholderText(wording.size_found(puzzle))

    def _show_thumbnails(self) -> None:
        for index, photo in enumerate(self._listed.values()):
            item = self.photos.item(index)
            if item and item.icon().isNull() and (image := self._views.art.photos.image(photo, 64)):
                size = self.photos.iconSize() * 2  # cropped to one shape, so that the names line up
                filled = image.scaled(
                    size, Qt.AspectRatioMode.KeepAspectRatioByExpanding, Qt.TransformationMode.SmoothTransformation
                )
                item.setIcon(untinted(QPixmap.fromImage(filled.copy(0, 0, size.width(), size.height()))))

    def _chosen_index(self) -> int:
        return list(self._listed)[self.photos.currentRow()]

    def _show_photo(self) -> None:
        self._views.photo.show_photo(self._chosen_index())

    def _remove_photo(self) -> None:
        self._workspace.solver.request(changes.remove_photo(self._listed[self._chosen_index()]))

    def _use_as_picture(self) -> None:
        self._workspace.solver.request(changes.use_as_picture(self._listed[self._chosen_index()]))

    def _apply_size(self) -> None:
        if not self.size_field.isModified():
            return
        try:
            size = changes.parse_size(self.size_field.text())
        except InputError as error:
            self.size_error.setText(str(error))
            self.size_error.show()
            return
        self.size_error.hide()
        self.size_field.setModified(False)
        hints = self._workspace.document.puzzle.hints
        if (size.grid, size.piece_count) != (hints.grid, hints.piece_count):
            self._workspace.solver.request(changes.set_size(size))
