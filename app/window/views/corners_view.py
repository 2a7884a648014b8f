"""The picture, with four corners to drag onto the corners of the puzzle."""

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPainterPath, QPolygonF, QTransform

from app.drawing import badges, palette
from app.window.look.theme import Theme
from app.window.views.canvas import ARROWS, Canvas, Gesture
from pipeline.hints import Corners

GRAB_PX = 26
OVERHANG = 0.1  # of the picture: how far outside it a corner may lie


class _CornerDrag(Gesture):
    def __init__(self, view: "CornersView", start: QPointF) -> None:
        self._view = view
        self._offset = view.point_of(view.current) - start

    def move(self, point: QPointF) -> None:
        """The corner stays in sight, where it can be taken again."""
        at = point + self._offset
        view = self._view
        view.move_corner(QPointF(min(max(at.x(), 0), view.width()), min(max(at.y(), 0), view.height())))


class CornersView(Canvas):
    """The scene is in the picture's pixels."""

    moved = Signal()

    def __init__(self, theme: Theme, size: tuple[int, int], corners: Corners) -> None:
        super().__init__(theme, "Corners of the picture")
        self._frame = QRectF(0, 0, *size)
        self._image = QImage()
        self.corners = corners
        self.current = 0

    def start(self, size: tuple[int, int]) -> None:
        """On another picture, whose image is still to come."""
        self._frame = QRectF(0, 0, *size)
        self._image = QImage()
        self.fit()

    def set_image(self, image: QImage) -> None:
        self._image = image
        self.invalidate()

    def set_corners(self, corners: Corners) -> None:
        self.corners = corners
        self.moved.emit()
        self.update()

    def point_of(self, corner: int) -> QPointF:
        return self.view.map(QPointF(*self.corners[corner]))

    def move_corner(self, point: QPointF) -> None:
        at = self.to_scene(point)
        width = self._frame.width()
        height = self._frame.height()
        x = min(max(at.x(), -OVERHANG * width), (1 + OVERHANG) * width)
        y = min(max(at.y(), -OVERHANG * height), (1 + OVERHANG) * height)
        self.set_corners(tuple((x, y) if index == self.current else old for index, old in enumerate(self.corners)))

    def bounds(self) -> QRectF:
        margin = 0.03 * self._frame.width()
        return self._frame.adjusted(-margin, -margin, margin, margin)

    def largest_scale(self) -> float:
        return 8.0

    def paint_scene(self, painter: QPainter, view: QTransform, detailed: bool) -> None:
        painter.drawImage(view.mapRect(self._frame), self._image)

    def paint_marks(self, painter: QPainter) -> None:
        quad = QPolygonF([self.point_of(corner) for corner in range(4)])
        outside = QPainterPath()
        outside.addRect(QRectF(self.rect()))
        outside.addPolygon(quad)
        painter.fillPath(outside, QColor(10, 12, 18, 130))
        badges.draw_halo(painter, quad, palette.SELECTED, 1.5)
        for corner in range(4):
            colour = palette.SELECTED if corner == self.current else badges.WHITE
            painter.setOpacity(0.4 if self.gesture and corner == self.current else 1)
            badges.draw_label(painter, self.point_of(corner), str(corner + 1), colour, 22)

    def begin_gesture(self, event: QMouseEvent) -> Gesture:
        distances = [(self.point_of(corner) - event.position()).manhattanLength() for corner in range(4)]
        if min(distances) > GRAB_PX:
            return super().begin_gesture(event)
        self.current = distances.index(min(distances))
        return _CornerDrag(self, event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := ARROWS.get(Qt.Key(event.key())):
            pixels = 10 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1
            self.move_corner(self.point_of(self.current) + QPointF(*step) * pixels)
        elif event.text() in ("1", "2", "3", "4"):
            self.current = int(event.text()) - 1
            self.update()
        else:
            super().keyPressEvent(event)
