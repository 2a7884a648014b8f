"""The pieces that have no place on the board."""

from collections.abc import Callable
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QPointF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QListView, QWidget

from app.drawing.art import Art
from app.drawing.icons import untinted
from app.drawing.portraits import portrait
from app.state.wording import in_the_tray
from app.state.workspace import Workspace
from app.window.look.theme import Theme
from app.window.views.canvas import Gesture
from pipeline.puzzle import Aside

ICON_PX = 50
PADDING_PX = 16
Index = QModelIndex | QPersistentModelIndex


def item_size(view: QWidget) -> QSize:
    """Room for the longest label, in whatever font the system has."""
    metrics = view.fontMetrics()
    widest = max(metrics.horizontalAdvance(reason.value.capitalize()) for reason in Aside)
    return QSize(max(widest, ICON_PX) + PADDING_PX, ICON_PX + metrics.height() + PADDING_PX)


class _Press(NamedTuple):
    piece_id: int
    point: QPointF


class _TrayModel(QAbstractListModel):
    def __init__(self, view: QWidget, workspace: Workspace, art: Art) -> None:
        super().__init__(view)
        self._view = view
        self._workspace = workspace
        self._art = art
        self.ids: list[int] = []

    def reload(self) -> None:
        ids = in_the_tray(self._workspace.document.shown)
        if ids != self.ids:
            self.beginResetModel()
            self.ids = ids
            self.endResetModel()
        elif ids:
            self.dataChanged.emit(self.index(0), self.index(len(ids) - 1))

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.ids)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        piece_id = self.ids[index.row()]
        aside = self._workspace.document.shown.aside.get(piece_id)
        if role == Qt.ItemDataRole.DisplayRole:
            return aside.value.capitalize() if aside else str(piece_id)
        if role in (Qt.ItemDataRole.ToolTipRole, Qt.ItemDataRole.AccessibleTextRole):
            return f"Piece {piece_id}, {aside.value}" if aside else f"Piece {piece_id}"
        if role == Qt.ItemDataRole.DecorationRole:
            sprite = self._art.pieces.sprites.get(piece_id)
            return untinted(portrait(sprite, ICON_PX, self._view.devicePixelRatioF()))
        return item_size(self._view) if role == Qt.ItemDataRole.SizeHintRole else None


class TrayView(QListView):
    menu_requested = Signal(object)  # where on the screen

    def __init__(
        self, workspace: Workspace, art: Art, theme: Theme, begin_drag: Callable[[QWidget, int], Gesture]
    ) -> None:
        super().__init__()
        self._workspace = workspace
        self._art = art
        self._theme = theme
        self._begin_drag = begin_drag
        self._model = _TrayModel(self, workspace, art)
        self._pressed: _Press | None = None
        self._drag: Gesture | None = None
        self.setModel(self._model)
        self.setAccessibleName("Tray")
        self.setViewMode(QListView.ViewMode.IconMode)
        self.setMovement(QListView.Movement.Static)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setUniformItemSizes(True)
        self.setSpacing(2)
        self.setMinimumHeight(1)
        self.setIconSize(QSize(ICON_PX, ICON_PX))
        self.selectionModel().selectionChanged.connect(self._select)
        for source in (workspace.document, art.pieces):
            source.changed.connect(self._reload)
        for signal in (workspace.display.changed, workspace.solver.working_changed):
            signal.connect(self.viewport().update)
        workspace.selection.changed.connect(self._follow_selection)
        workspace.document.revised.connect(self.cancel_gesture)

    def cancel_gesture(self) -> bool:
        """Returns whether there was one."""
        drag = self._drag
        self._drag = None
        self._pressed = None
        if drag:
            drag.cancel()
        return drag is not None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        index = self.indexAt(event.position().toPoint())
        if index.isValid() and event.button() == Qt.MouseButton.LeftButton and self._workspace.editable:
            piece_id = self._model.ids[index.row()]
            is_drawn = piece_id in self._art.pieces.sprites
            self._pressed = _Press(piece_id, event.position()) if is_drawn else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (
            self._pressed
            and (event.position() - self._pressed.point).manhattanLength() >= QApplication.startDragDistance()
        ):
            self._drag = self._begin_drag(self.viewport(), self._pressed.piece_id)
            self._pressed = None
        if self._drag:
            self._drag.move(event.position())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag = self._drag
        self._drag = None
        self._pressed = None
        super().mouseReleaseEvent(event)
        if drag:
            drag.finish(event.position())

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu_requested.emit(event.globalPos())

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self._model.ids and self._workspace.document.shown.pieces:
            text = "Tray: drag a piece here to set it aside" if self._workspace.editable else "Tray: empty"
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(self._theme.colours.muted))
                painter.drawText(self.viewport().rect(), Qt.AlignmentFlag.AlignCenter, text)

    def _reload(self) -> None:
        self._model.reload()
        self._follow_selection()

    def _select(self) -> None:
        if indexes := self.selectedIndexes():
            piece_id = self._model.ids[indexes[0].row()]
            if piece_id != self._workspace.selection.piece:
                self._workspace.selection.select([piece_id])

    def _follow_selection(self) -> None:
        piece_id = self._workspace.selection.piece
        if piece_id in self._model.ids:
            self.setCurrentIndex(self._model.index(self._model.ids.index(piece_id)))
        else:
            self.clearSelection()
