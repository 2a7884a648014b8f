"""Gestures that select pieces, draw a box, or turn the selection."""

from collections.abc import Callable
from math import atan2, degrees

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QPolygonF

from app.drawing import badges, palette
from app.window.views.canvas import ARROWS, Gesture, Pan
from app.window.views.piece_view import PieceView

BOX_STEP_PX = 6


class PickOrPan(Pan):
    def __init__(self, view: PieceView, start: QPointF) -> None:
        super().__init__(view, start)
        self._view, self._start = view, start

    def click(self) -> None:
        self._view.pick(self._start, extend=False)


class RubberBand(Gesture):
    def __init__(
        self, start: QPointF, on_box: Callable[[QRectF], None], on_click: Callable[[], None] | None = None
    ) -> None:
        self._rect, self._on_box, self._on_click = QRectF(start, start), on_box, on_click

    @classmethod
    def selecting(cls, view: PieceView, start: QPointF) -> "RubberBand":
        """Adds to the selection."""
        selection = view.workspace.selection

        def select(rect: QRectF) -> None:
            selection.select([*selection.pieces, *(p.piece.id for p in view.scene.pieces_in(rect, view.view, reach=0))])

        return cls(start, select, lambda: view.pick(start, extend=True))

    def move(self, point: QPointF) -> None:
        self._rect.setBottomRight(point)

    def finish(self, point: QPointF) -> None:
        self._on_box(self._rect.normalized())

    def click(self) -> None:
        if self._on_click:
            self._on_click()

    def paint(self, painter: QPainter) -> None:
        _draw_box(painter, self._rect.normalized())


class BoxPrompt:
    """Asks for a box on a view: dragged, or moved with the arrow keys and resized with Shift."""

    def __init__(self, view: PieceView, prompt: str, on_box: Callable[[QRectF], None]) -> None:
        self._view, self._prompt, self.on_box, self._used = view, prompt, on_box, False
        sizes = sorted(placed.size for placed in view.placed.values())
        side = min(1.6 * sizes[len(sizes) // 2] * view.view.m11(), view.width() / 2) if sizes else 80
        self.rect = QRectF(QPointF(), QSizeF(side, side))
        self.rect.moveCenter(QRectF(view.rect()).center())

    def press(self, event: QKeyEvent) -> bool:
        """Returns whether the key was one of ours."""
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.on_box(self.rect)
            return True
        step = ARROWS.get(Qt.Key(event.key()))
        if step is None:
            return False
        x, y = (BOX_STEP_PX * each for each in step)
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.rect.setSize((self.rect.size() + QSizeF(x, y)).expandedTo(QSizeF(12, 12)))
        else:
            self.rect.translate(x, y)
        self._used = True
        self._view.update()
        return True

    def paint(self, painter: QPainter, active: bool) -> None:
        top = QPointF(self._view.width() / 2, 22)
        badges.draw_label(painter, top, self._prompt, palette.SELECTED, 22)
        badges.draw_label(
            painter, top + QPointF(0, 24), "or use the arrows, Shift+arrows and Enter. Esc cancels.", height=18
        )
        if active and self._used:
            _draw_box(painter, self.rect)


class TurnHandle(Gesture):
    """A click turns the selection clockwise; a drag round it turns it by as many quarters."""

    def __init__(self, view: PieceView, middle: QPointF, start: QPointF) -> None:
        self._view, self._middle, self._start = view, middle, start
        self._turns = 0

    def move(self, point: QPointF) -> None:
        now, before = (degrees(atan2(p.y(), p.x())) for p in (point - self._middle, self._start - self._middle))
        self._turns = round((now - before) / 90) % 4

    def finish(self, point: QPointF) -> None:
        if self._turns:
            self._view.workspace.corrections.turn(self._turns)

    def click(self) -> None:
        self._view.workspace.corrections.turn(1)

    def paint(self, painter: QPainter) -> None:
        if self._turns:
            view, piece_id = self._view, self._view.workspace.selection.piece
            if piece_id in view.placed:
                placed = view.placed[piece_id]
                placed.turned(90 * self._turns).draw(painter, view.view)
            badges.draw_dial(painter, self._middle, (0, 90, 180, -90)[self._turns], badges.LARGEST_PX)


def _draw_box(painter: QPainter, rect: QRectF) -> None:
    painter.fillRect(rect, palette.faded(palette.SELECTED, 40))
    badges.draw_halo(painter, QPolygonF(rect), palette.SELECTED, 1.5)
