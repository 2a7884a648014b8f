"""Gestures that select pieces, draw a box, turn the selection, or carry a group."""

from collections.abc import Callable
from math import atan2, degrees

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from app.drawing import badges, board_parts, palette
from app.drawing.board_layout import BoardLayout
from app.drawing.board_scene import BoardScene
from app.state.corrections import hindrance
from app.window.views.canvas import Gesture, Pan
from app.window.views.piece_view import PieceView
from pipeline.board import Cell, Place
from pipeline.core.table import Group
from pipeline.edits import free
from pipeline.export.shown import short_way

CARRIED_OPACITY = 0.8
TURN_NAMES = ("", "Turn right", "Turn round", "Turn left")  # by quarter turns clockwise


class PickOrPan(Pan):
    def __init__(self, view: PieceView, start: QPointF) -> None:
        super().__init__(view, start)
        self._view = view
        self._start = start

    def click(self) -> None:
        self._view.pick(self._start, extend=False)


class RubberBand(Gesture):
    def __init__(
        self, start: QPointF, on_box: Callable[[QRectF], None], on_click: Callable[[], None] | None = None
    ) -> None:
        self._rect = QRectF(start, start)
        self._on_box = on_box
        self._on_click = on_click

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
        badges.draw_box(painter, self._rect.normalized())


class TurnHandle(Gesture):
    """A click turns the selection clockwise; a drag round it turns it by as many quarters."""

    def __init__(self, view: PieceView, middle: QPointF, start: QPointF) -> None:
        self._view = view
        self._middle = middle
        self._start = start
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
            view = self._view
            piece_id = self._view.workspace.selection.piece
            if piece_id in view.placed:
                placed = view.placed[piece_id]
                placed.turned(90 * self._turns).draw(painter, view.view)
            badges.draw_label(painter, self._middle, TURN_NAMES[self._turns], height=22)


class FreeTurnHandle(Gesture):
    """A click turns the selection by a step. A drag turns it to any angle, and it snaps where it fits."""

    def __init__(self, view: PieceView, middle: QPointF, start: QPointF) -> None:
        self._view = view
        self._middle = middle
        self._start = start
        self._degrees = 0
        self._landing: dict[int, Place] = {}

    def move(self, point: QPointF) -> None:
        now, before = (degrees(atan2(p.y(), p.x())) for p in (point - self._middle, self._start - self._middle))
        if (turn := short_way(now - before)) != self._degrees:
            self._degrees = turn
            workspace = self._view.workspace
            places = workspace.corrections.selected_sites()
            self._landing = free.turned(workspace.document.puzzle, places, turn, free.TURNED)

    def finish(self, point: QPointF) -> None:
        self._view.workspace.corrections.turn_by(self._degrees)

    def click(self) -> None:
        self._view.workspace.corrections.turn(1)

    def paint(self, painter: QPainter) -> None:
        scene = self._view.scene
        assert isinstance(scene, BoardScene)
        for piece_id in self._landing.keys() & scene.placed.keys():
            placed = scene.placed_at(scene.placed[piece_id].sprite, self._landing[piece_id])
            placed.draw(painter, self._view.view)
            placed.highlight(painter, self._view.view, palette.SELECTED, 2)
        if self._degrees:
            way = "right" if self._degrees > 0 else "left"
            badges.draw_label(painter, self._start, f"{abs(self._degrees)}° {way}", height=22)


class GroupDrag(Gesture):
    """It snaps from cell to cell. Let go wholly off the board, it is taken off."""

    def __init__(self, view: PieceView, cells: BoardLayout, group: Group, start: QPointF) -> None:
        self._view = view
        self._cells = cells
        self._group = group
        self._start = start
        self._top_left: Cell | None = None

    def click(self) -> None:
        self._view.pick(self._start, extend=False)

    def move(self, point: QPointF) -> None:
        if self._top_left is None:
            self._view.workspace.selection.select_group(self._group)
        start = self._middle_of(self._cells.cell_at(self._view.to_scene(self._start)))
        now = self._middle_of(self._cells.cell_at(self._view.to_scene(point)))
        corner = self._middle_of(self._cells.grid.top_left_of(self._group))
        self._top_left = self._cells.cell_at(corner + now - start)

    def finish(self, point: QPointF) -> None:
        self.move(point)
        assert self._top_left
        built = self._view.workspace.built
        built.move_to(self._top_left) if self._is_over_board(self._top_left) else built.lift()

    def paint(self, painter: QPainter) -> None:
        if self._top_left:
            workspace = self._view.workspace
            group = self._group
            from_cells = self._cells.from_group(group, self._top_left) * self._view.view
            painter.setOpacity(CARRIED_OPACITY)
            board_parts.draw_group(painter, from_cells, group, self._view.scene.art.groups)
            painter.setOpacity(1)
            refused = self._is_over_board(self._top_left) and hindrance(
                workspace.document.puzzle, group, self._top_left
            )
            board_parts.outline_group(painter, from_cells, group, palette.UNREAD if refused else palette.SELECTED, 2.5)

    def _middle_of(self, cell: Cell) -> QPointF:
        return self._cells.rect(cell).center()

    def _is_over_board(self, top_left: Cell) -> bool:
        return self._cells.rect(top_left, *self._group.lattice.extent).intersects(self._cells.main)
