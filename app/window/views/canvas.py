"""A view that zooms and pans, and stays smooth however much there is to draw."""

from time import perf_counter
from typing import NamedTuple

from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QInputDevice,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QPixmap,
    QResizeEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QWidget

from app.window.look.theme import Theme

ARROWS = {Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Down: (0, 1), Qt.Key.Key_Left: (-1, 0)}
FIT_MARGIN_PX = 18
PAN_STEP_PX = 80
ZOOM_STEP = 1.3
LIVE_SECONDS = 0.015  # a scene slower than this is not repainted while the view moves
SETTLE_MS = 110


class Gesture:
    """What a held mouse button is doing. Points are in the view's pixels."""

    def move(self, point: QPointF) -> None: ...

    def finish(self, point: QPointF) -> None: ...

    def click(self) -> None:
        """The button came up where it went down."""

    def cancel(self) -> None: ...

    def paint(self, painter: QPainter) -> None: ...


class Pan(Gesture):
    def __init__(self, canvas: "Canvas", start: QPointF) -> None:
        self._canvas = canvas
        self._last = start

    def move(self, point: QPointF) -> None:
        self._canvas.setCursor(Qt.CursorShape.ClosedHandCursor)
        self._canvas.pan(point - self._last)
        self._last = point


class _Painting(NamedTuple):
    pixmap: QPixmap
    view: QTransform  # that it was painted with


class Canvas(QWidget):
    """Subclasses paint a scene, which is cached, and marks, which are painted over it on every frame.

    While the view moves, a slow scene is stretched from its last painting, and painted anew once the view rests.
    """

    view_changed = Signal()  # or the scene in it

    def __init__(self, theme: Theme, name: str) -> None:
        super().__init__()
        self.theme = theme
        self.view = QTransform()  # scene units to this widget's pixels; it only scales and shifts
        self.gesture: Gesture | None = None
        self._pressed_at: QPointF | None = None  # until the mouse has moved enough to drag
        self._space_held = False
        self.fitted = True  # until it is zoomed or panned
        self._painting: _Painting | None = None
        self._overview: _Painting | None = None  # fills what a stretched painting leaves bare
        self._paint_seconds = 0.0
        self._settle = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._settle.timeout.connect(self.update)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMouseTracking(True)
        self.setMinimumSize(200, 160)
        theme.changed.connect(self.invalidate)

    def bounds(self) -> QRectF:
        raise NotImplementedError

    def largest_scale(self) -> float:
        raise NotImplementedError

    def paint_scene(self, painter: QPainter, view: QTransform, detailed: bool) -> None:
        raise NotImplementedError

    def paint_marks(self, painter: QPainter) -> None:
        raise NotImplementedError

    def begin_gesture(self, event: QMouseEvent) -> Gesture:
        """What the left button does where it was pressed."""
        return Pan(self, event.position())

    def hover(self, point: QPointF | None) -> None:
        """The mouse moved with no button held, or left."""

    def to_scene(self, point: QPointF) -> QPointF:
        return self.view.inverted()[0].map(point)

    def invalidate(self) -> None:
        """The scene has changed."""
        self._painting = self._overview = None
        if self.fitted and not self.gesture:
            self.view = self._view_of(self.bounds())
        self.view_changed.emit()
        self.update()

    def fit(self) -> None:
        self.fitted = True
        self.invalidate()

    def pan(self, shift: QPointF) -> None:
        self._look(self.view * QTransform.fromTranslate(shift.x(), shift.y()))

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        about = QRectF(self.rect()).center() if about is None else about
        fitted = self._view_of(self.bounds()).m11()
        scale = min(max(self.view.m11() * factor, fitted / 3), max(self.largest_scale(), fitted))
        self._look(_placing(self.to_scene(about), about, scale))

    def bring_into_view(self, rect: QRectF, least_scale: float = 0.0) -> None:
        """Show `rect`, at `least_scale` if it then still fits. A view that does so already stays as it is."""
        frame = QRectF(self.rect())
        scale = min(max(self.view.m11(), least_scale), self._view_of(rect).m11())
        if scale != self.view.m11() or not frame.contains(self.view.mapRect(rect)):
            bounds = self.bounds()
            slack = (frame.center() - QPointF(1, 1) * FIT_MARGIN_PX) / scale
            x = _within(rect.center().x(), bounds.left() + slack.x(), bounds.right() - slack.x())
            y = _within(rect.center().y(), bounds.top() + slack.y(), bounds.bottom() - slack.y())
            self._look(_placing(QPointF(x, y), frame.center(), scale))
            self._settle.stop()  # a jump is no movement to keep smooth

    def _view_of(self, rect: QRectF) -> QTransform:
        room = QSizeF(self.size()) - QSizeF(2, 2) * FIT_MARGIN_PX
        scale = min(room.width() / rect.width(), room.height() / rect.height())
        return _placing(rect.center(), QRectF(self.rect()).center(), scale)

    def _look(self, view: QTransform) -> None:
        # The scene may not leave the middle of the view, so that it cannot be lost.
        scene = view.mapRect(self.bounds())
        middle = QRectF(self.rect()).center()
        x = _within(middle.x(), scene.left(), scene.right())
        y = _within(middle.y(), scene.top(), scene.bottom())
        self.view = view * QTransform.fromTranslate(middle.x() - x, middle.y() - y)
        self.fitted = False
        self._settle.start()
        self.view_changed.emit()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        can_wait = self._settle.isActive() and self._paint_seconds > LIVE_SECONDS
        stale = self._painting is None or self._painting.pixmap.devicePixelRatio() != self.devicePixelRatioF()
        if stale or (self._painting and self._painting.view != self.view and not can_wait):
            start = perf_counter()
            self._painting = self._render(self.view, detailed=True)
            self._paint_seconds = perf_counter() - start
        assert self._painting
        layers = [self._painting]
        with QPainter(self) as painter:
            if self._painting.view != self.view:
                self._overview = self._overview or self._render(self._view_of(self.bounds()), detailed=False)
                layers.insert(0, self._overview)
                painter.fillRect(self.rect(), QColor(self.theme.colours.canvas))
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            for pixmap, view in layers:
                painter.setTransform(QTransform() if view == self.view else view.inverted()[0] * self.view)
                painter.drawPixmap(0, 0, pixmap)
            painter.resetTransform()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.paint_marks(painter)
            if self.gesture:
                self.gesture.paint(painter)
            if self.hasFocus():
                painter.fillRect(0, 0, self.width(), 2, QColor(self.theme.colours.accent))

    def _render(self, view: QTransform, detailed: bool) -> _Painting:
        pixmap = QPixmap(self.size() * self.devicePixelRatioF())
        pixmap.setDevicePixelRatio(self.devicePixelRatioF())
        pixmap.fill(QColor(self.theme.colours.canvas))
        with QPainter(pixmap) as painter:
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            self.paint_scene(painter, view, detailed)
        return _Painting(pixmap, QTransform(view))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.invalidate()

    def wheelEvent(self, event: QWheelEvent) -> None:
        on_trackpad = event.phase() != Qt.ScrollPhase.NoScrollPhase
        on_trackpad |= event.device().type() == QInputDevice.DeviceType.TouchPad
        if on_trackpad and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.pan(QPointF(event.angleDelta() / 2 if event.pixelDelta().isNull() else event.pixelDelta()))
        else:
            self.zoom(ZOOM_STEP ** (event.angleDelta().y() / 120), event.position())

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self.zoom(1 + event.value(), event.position())
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.gesture is None and event.button() != Qt.MouseButton.RightButton:
            pans = self._space_held or event.button() != Qt.MouseButton.LeftButton
            self.gesture = Pan(self, event.position()) if pans else self.begin_gesture(event)
            self._pressed_at = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if self.gesture is None:
            self.hover(point)
        elif (
            self._pressed_at is None or (point - self._pressed_at).manhattanLength() >= QApplication.startDragDistance()
        ):
            self._pressed_at = None
            self.gesture.move(point)
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if gesture := self._end_gesture():
            gesture.finish(event.position()) if self._pressed_at is None else gesture.click()

    def leaveEvent(self, event: QEvent) -> None:
        self.hover(None)

    def cancel_gesture(self) -> bool:
        """Returns whether there was one."""
        if gesture := self._end_gesture():
            gesture.cancel()
        return gesture is not None

    def _end_gesture(self) -> Gesture | None:
        gesture = self.gesture
        self.gesture = None
        self.unsetCursor()
        self.update()
        return gesture

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := ARROWS.get(Qt.Key(event.key())):
            self.pan(QPointF(*step) * -PAN_STEP_PX)
        elif event.key() == Qt.Key.Key_Space:
            self._space_held = True
        else:
            super().keyPressEvent(event)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        self._space_held &= event.key() != Qt.Key.Key_Space


def _within(value: float, low: float, high: float) -> float:
    return min(max(value, low), high) if low <= high else (low + high) / 2


def _placing(scene_point: QPointF, view_point: QPointF, scale: float) -> QTransform:
    shift = view_point - scene_point * scale
    return QTransform(scale, 0, 0, scale, shift.x(), shift.y())
