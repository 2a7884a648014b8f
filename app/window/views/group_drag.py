"""Carrying a group over the board with the mouse."""

from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from app.drawing import board_built, palette
from app.drawing.board_layout import BoardLayout
from app.state.built import hindrance
from app.window.views.canvas import Gesture
from app.window.views.piece_view import PieceView
from pipeline.board import Cell
from pipeline.core.table import Group

CARRIED_OPACITY = 0.8


class GroupDrag(Gesture):
    """It snaps from cell to cell. Let go wholly off the board, it is taken off."""

    def __init__(self, view: PieceView, cells: BoardLayout, group: Group, start: QPointF) -> None:
        self._view, self._cells, self._group, self._start = view, cells, group, start
        self._top_left: Cell | None = None

    def click(self) -> None:
        self._view.pick(self._start, extend=False)

    def move(self, point: QPointF) -> None:
        if self._top_left is None:
            self._view.workspace.selection.select_group(self._group)
        start = self._middle_of(self._cells.cell_at(self._view.to_scene(self._start)))
        now = self._middle_of(self._cells.cell_at(self._view.to_scene(point)))
        corner = self._middle_of(self._cells.layout.top_left_of(self._group))
        self._top_left = self._cells.cell_at(corner + now - start)

    def finish(self, point: QPointF) -> None:
        self.move(point)
        assert self._top_left
        built = self._view.workspace.built
        built.move_to(self._top_left) if self._is_over_board(self._top_left) else built.lift()

    def paint(self, painter: QPainter) -> None:
        if self._top_left:
            workspace, group = self._view.workspace, self._group
            from_cells = self._cells.from_group(group, self._top_left) * self._view.view
            painter.setOpacity(CARRIED_OPACITY)
            board_built.draw_group(painter, from_cells, group, self._view.scene.art.groups)
            painter.setOpacity(1)
            refused = self._is_over_board(self._top_left) and hindrance(
                workspace.document.puzzle, group, self._top_left
            )
            board_built.outline_group(painter, from_cells, group, palette.UNREAD if refused else palette.SELECTED, 2.5)

    def _middle_of(self, cell: Cell) -> QPointF:
        return self._cells.rect(cell).center()

    def _is_over_board(self, top_left: Cell) -> bool:
        return self._cells.rect(top_left, *self._group.lattice.extent).intersects(self._cells.main)
