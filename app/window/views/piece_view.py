"""What the photo and the board have in common: pieces that can be pointed at, selected and labelled."""

from collections.abc import Callable, Collection, Iterable, Sequence

import numpy as np
from PySide6.QtCore import QMarginsF, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QBrush, QColor, QContextMenuEvent, QKeyEvent, QMouseEvent, QPainter, QTransform, QWheelEvent
from PySide6.QtWidgets import QPushButton, QWidget

from app.drawing import badges, palette
from app.drawing.images import to_polygon
from app.drawing.scene import Placed, Scene, fill_pieces
from app.state.display import Overlay
from app.window.look.theme import Theme
from app.window.views.canvas import ARROWS, Canvas

EXTEND = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier
ZOOM_BELOW_PX = 12  # a smaller piece is zoomed in on when it is selected
ZOOM_TO_PX = 32
LABELLED_PX = 22  # smaller pieces have no room for a label
SIGNED_PX = 40  # on smaller pieces a question mark would hide the print, and hatching alone says it
READ_PX = 68  # every overlay reads well on pieces of this size
LARGEST_PX = 700
BOX_STEP_PX = 6
MAX_HALO_OUTLINES = 40  # more outlines than this are drawn plainly, for speed
ZOOM_OFFERS = {
    Overlay.ROTATION: "Click here to zoom in to the arrows",
    Overlay.NUMBERS: "Click here to zoom in to the numbers",
}


class ZoomOffer(QPushButton):
    def __init__(self, view: QWidget) -> None:
        super().__init__(view)
        self._view = view
        self.setObjectName("zoom-offer")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the keys stay with the view, where + zooms
        self.hide()

    def offer(self, overlay: Overlay | None) -> None:
        if overlay:
            self.setText(ZOOM_OFFERS[overlay])
            self.adjustSize()
            self.move(max(0, (self._view.width() - self.width()) // 2), self._view.height() - self.height() - 1)
        self.setVisible(overlay is not None)


class BoxPrompt:
    """Asks for a box on a view: dragged, or moved with the arrow keys and resized with Shift."""

    def __init__(self, view: "PieceView", prompt: str, on_box: Callable[[QRectF], None]) -> None:
        self._view = view
        self._prompt = prompt
        self.on_box = on_box
        self._used = False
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
            badges.draw_box(painter, self.rect)


class PieceView(Canvas):
    menu_requested = Signal(object)  # where on the screen

    def __init__(self, scene: Scene, theme: Theme, name: str) -> None:
        super().__init__(theme, name)
        self.scene = scene
        self.workspace = workspace = scene.workspace
        self._typical_size = 1.0  # by which badges are sized, so that they are all alike
        self.prompt: BoxPrompt | None = None
        self._hovered: int | None = None
        self._group: tuple[int, ...] = ()  # a selection of several, which is part of the cached scene
        self.zoom_offer = ZoomOffer(self)
        self.zoom_offer.clicked.connect(self._zoom_to_read)
        self.view_changed.connect(self._offer_zoom)
        for source in (workspace.document, scene.art.pieces):
            source.changed.connect(self.refresh)
        workspace.display.changed.connect(self.invalidate)
        workspace.document.replaced.connect(self.fit)
        workspace.document.revised.connect(self.cancel_gesture)
        workspace.document.revised.connect(self.cancel_prompt)
        workspace.selection.changed.connect(self._follow_selection)
        workspace.advisor.changed.connect(self.update)
        workspace.hand.changed.connect(self.update)

    @property
    def placed(self) -> dict[int, Placed]:
        return self.scene.placed

    def refresh(self) -> None:
        self.scene.refresh()
        self._typical_size = float(np.median(self.scene.sizes)) if self.placed else self.bounds().width() / 8
        self.invalidate()

    def largest_scale(self) -> float:
        return LARGEST_PX / self._typical_size

    def point_of(self, piece_id: int) -> QPointF:
        return self.view.map(self.placed[piece_id].middle)

    def piece_at(self, point: QPointF) -> int | None:
        return self.scene.piece_at(self.to_scene(point))

    def pieces_seen(self, view: QTransform) -> list[Placed]:
        return self.scene.pieces_in(QRectF(self.rect()), view)

    def pick(self, point: QPointF, extend: bool) -> None:
        self._hovered = self.piece_at(point)
        self.scene.pick(self.to_scene(point), extend)
        self.update()

    def ask_for_box(self, prompt: str, on_box: Callable[[QRectF], None]) -> None:
        self.prompt = BoxPrompt(self, prompt, on_box)
        self.setFocus()
        self.update()

    def cancel_prompt(self) -> bool:
        """Returns whether a box was awaited."""
        awaited = self.prompt is not None
        self.prompt = None
        self.unsetCursor()
        self.update()
        return awaited

    def show_piece(self, piece_id: int | None) -> None:
        """A piece under the mouse has been found already, and must not move away from it."""
        if piece_id in self.placed and not self._is_pointed_at(piece_id) and not self.gesture and self.isVisible():
            placed = self.placed[piece_id]
            scale = ZOOM_TO_PX / placed.size if placed.size * self.view.m11() < ZOOM_BELOW_PX else self.view.m11()
            self.bring_into_view(self.surroundings(placed, scale), scale)

    def surroundings(self, placed: Placed, scale: float) -> QRectF:
        """What to bring into view with a piece."""
        return QRectF(placed.middle, placed.middle).marginsAdded(QMarginsF(1, 1, 1, 1) * 0.6 * placed.size)

    def in_sight(self, ids: Collection[int], view: QTransform) -> list[Placed]:
        return [placed for placed in self.pieces_seen(view) if placed.piece.id in ids] if ids else []

    def draw_outlines(self, painter: QPainter, view: QTransform, seen: Sequence[Placed], colour: QColor) -> None:
        if len(seen) > MAX_HALO_OUTLINES:
            roomy = self._typical_size * view.m11() >= LABELLED_PX  # or the lines alone tint them
            fill_pieces(painter, view, seen, colour, QBrush(palette.faded(colour, 50)) if roomy else None)
        else:
            for placed in seen:
                placed.highlight(painter, view, colour, 2)

    def draw_all_badges(self, painter: QPainter, view: QTransform, pieces: Iterable[Placed]) -> None:
        board = self.workspace.document.shown.board
        roomy = self._typical_size * view.m11() >= LABELLED_PX
        for placed in pieces:
            if placed.piece.id not in board.laid and (roomy or placed.piece.id in board.pins):
                self.draw_badges(painter, view, placed)

    def draw_badges(self, painter: QPainter, view: QTransform, placed: Placed) -> None:
        """The number above the middle, doubt below, and the pin at a corner."""
        puzzle = self.workspace.document.shown
        display = self.workspace.display
        piece_id = placed.piece.id
        board = puzzle.board
        px = self._typical_size * view.m11()
        middle = view.map(placed.middle)
        known = piece_id in board.placed and display.shows(piece_id)
        sign = round(min(max(0.3 * px, 5), 20))
        corner = middle - QPointF(0.3, 0.3) * px
        if piece_id in board.pins:
            badges.draw_sign(painter, corner, "pin", badges.WHITE, sign)
        if px < LABELLED_PX:
            return
        offset = QPointF(0, 0.3 * px)
        aside = puzzle.aside.get(piece_id)
        if Overlay.NUMBERS in display.overlays:
            badges.draw_label(painter, middle - offset, str(piece_id), badges.WHITE, height=14)
        if known and px >= SIGNED_PX and Overlay.CONFIDENCE in display.overlays and self.scene.is_in_doubt(piece_id):
            text = f"? {int(100 * board.confidence.get(piece_id, 0))}%" if px > 70 else "?"
            badges.draw_label(painter, middle + offset, text, palette.DOUBTFUL, height=14)
        elif aside and piece_id not in board.placed and badges.label_width(aside.value, 14) < 2 * px:
            badges.draw_label(painter, middle + offset, aside.value, height=14)

    def _offer_zoom(self) -> None:
        px = self._typical_size * self.view.m11()
        overlays = self.workspace.display.overlays
        cramped = (each for each in ZOOM_OFFERS if each in overlays and px < LABELLED_PX)
        self.zoom_offer.offer(next(cramped, None) if self.placed else None)

    def _zoom_to_read(self) -> None:
        self.zoom(READ_PX / (self._typical_size * self.view.m11()))
        self.show_piece(self.workspace.selection.piece)

    def _is_pointed_at(self, piece_id: int) -> bool:
        return piece_id == self._hovered and QRectF(self.rect()).contains(self.point_of(piece_id))

    def needs_ring(self, piece_id: int) -> bool:
        """An outline would hide a piece so small."""
        return self.placed[piece_id].size * self.view.m11() < SIGNED_PX

    def draw_side(self, painter: QPainter, piece_id: int, side: int | None, colour: QColor) -> None:
        if side is not None and piece_id in self.placed:
            sprite, pose, _, _ = self.placed[piece_id]
            badges.draw_halo(
                painter, (pose * self.view).map(to_polygon(sprite.piece.sides[side])), colour, 5, closed=False
            )

    def paint_marks(self, painter: QPainter) -> None:
        selection = self.workspace.selection
        for piece_id, colour, width in ((self._hovered, badges.WHITE, 1.5), (selection.piece, palette.SELECTED, 3)):
            if piece_id in self.placed and not (self.gesture and piece_id == self._hovered):
                if piece_id != selection.piece or not self.needs_ring(piece_id):
                    self.placed[piece_id].highlight(painter, self.view, colour, width)
                self.draw_badges(painter, self.view, self.placed[piece_id])
                arrows = self.scene.up_arrows([self.placed[piece_id]])
                badges.draw_up_arrows(painter, map(self.view.map, arrows))
        if selection.piece is not None:
            self.draw_side(painter, selection.piece, selection.side, palette.SUGGESTED)

    def hover(self, point: QPointF | None) -> None:
        piece_id = None if point is None else self.piece_at(point)
        if piece_id != self._hovered:
            self._hovered = piece_id
            self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not (self.prompt and self.prompt.press(event)):
            super().keyPressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        super().wheelEvent(event)
        self.hover(event.position())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.piece_at(event.position()) is None and not self.bounds().contains(self.to_scene(event.position())):
            self.fit()
        else:
            self.mousePressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        if by_mouse and self.piece_at(QPointF(event.pos())) not in self.workspace.selection.pieces:
            self.pick(QPointF(event.pos()), extend=False)
        self.menu_requested.emit(event.globalPos())

    def _follow_selection(self) -> None:
        pieces = self.workspace.selection.pieces
        group = pieces if len(pieces) > 1 else ()
        if group != self._group:
            self._group = group
            self.invalidate()
        self.show_piece(self.workspace.selection.piece)
        self.update()
