"""Carrying pieces with the mouse, on the board and between it and the tray."""

from collections.abc import Callable

from PySide6.QtCore import QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPixmap, QTransform
from PySide6.QtWidgets import QLabel, QWidget

from app.window.views.board_view import BoardView
from app.window.views.canvas import Gesture
from pipeline.board import Place, Spot
from pipeline.core.layout import Site, middle_of
from pipeline.edits import drops

LEAST_PX = 40  # a single piece is carried at least this large
AIM_STEP = 0.06  # board units: in a free cut, a fit is sought anew each time the mouse has gone this far
REACH_PX = 450  # of a large group, only this much around the mouse is shown


class PieceDrag(Gesture):
    """Points are in the pixels of `source`, which keeps the mouse until it is released."""

    def __init__(
        self, board: BoardView, tray: QWidget, source: QWidget, held: int, on_click: Callable[[], None] | None = None
    ) -> None:
        self._board = board
        self._tray = tray
        self._source = source
        self._held = held
        self._on_click = on_click
        self._workspace = board.workspace
        self._carried: QLabel | None = None
        self._grip = QPoint()  # where in the carried image the mouse holds it
        self._target: tuple[float, float] | None = None  # in board units

    def click(self) -> None:
        if self._on_click:
            self._on_click()

    def move(self, point: QPointF) -> None:
        self._carried = self._carried or self._pick_up()
        self._carried.move(self._in(self._source.window(), point).toPoint() - self._grip)
        on_board = self._in(self._board, point)
        over = QRectF(self._board.rect()).contains(on_board)
        target = self._aim(self._board.to_scene(on_board)) if over else None
        if target != self._target:
            self._target = target
            self._show_landing()

    def finish(self, point: QPointF) -> None:
        self.move(point)
        self.cancel()
        if self._target:
            self._board.setFocus()
            self._workspace.corrections.drop_at(self._held, *self._target)
        elif self._source is self._board and QRectF(self._tray.rect()).contains(self._in(self._tray, point)):
            self._workspace.corrections.to_tray()

    def cancel(self) -> None:
        if self._carried:
            self._carried.hide()
            self._carried.deleteLater()
            self._board.lift(())
            self._board.show_landing({})

    def _in(self, widget: QWidget, point: QPointF) -> QPointF:
        return widget.mapFromGlobal(self._source.mapToGlobal(point))

    def _aim(self, point: QPointF) -> tuple[float, float]:
        cells = self._board.cells
        if cells.layout.has_cells:
            return middle_of(cells.layout.area(cells.cell_at(point)))
        x, y = (AIM_STEP * round(value / AIM_STEP) for value in cells.unturned(point))
        return x, y

    def _show_landing(self) -> None:
        """Where the carried pieces would snap to. One that they push aside is not shown: it is placed afresh."""
        workspace = self._workspace
        target = self._target
        drop = target and drops.drop_at(workspace.document.puzzle, workspace.selection.pieces, self._held, *target)
        self._board.show_landing(drop.places, drop.displaced) if drop else self._board.show_landing({})

    def _anywhere(self) -> Site:
        return Spot(0, 0, 0) if self._board.cells.layout.has_cells else Place(0, 0, 0)

    def _pick_up(self) -> QLabel:
        board = self._board
        selection = self._workspace.selection
        # Picking the held piece last makes its island the one that moves.
        others = [i for i in selection.pieces if i != self._held] if self._held in selection.pieces else []
        selection.select([*others, self._held])
        if self._held in board.placed:
            group = [board.placed[i] for i in self._workspace.corrections.selected_sites() if i in board.placed]
            board.lift({placed.piece.id for placed in group})
        else:
            group = [board.scene.placed_at(board.scene.art.pieces.sprites[self._held], self._anywhere())]
        scale = board.view.m11() if len(group) > 1 else max(board.view.m11(), LEAST_PX)
        grip = group[-1].middle * scale
        area = QRectF()
        for placed in group:
            area |= QRectF((placed.middle - QPointF(1, 1)) * scale, (placed.middle + QPointF(1, 1)) * scale)
        area &= QRectF(grip, grip).adjusted(-REACH_PX, -REACH_PX, REACH_PX, REACH_PX)
        pixmap = QPixmap((area.size() * board.devicePixelRatioF()).toSize())
        pixmap.setDevicePixelRatio(board.devicePixelRatioF())
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.setOpacity(0.8)
            for placed in group:
                placed.draw(painter, QTransform(scale, 0, 0, scale, -area.x(), -area.y()))
        self._grip = (grip - area.topLeft()).toPoint()
        label = QLabel(self._source.window())
        label.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        label.setPixmap(pixmap)
        label.resize(area.size().toSize())
        label.show()
        return label
