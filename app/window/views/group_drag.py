"""Carrying a group over the board with the mouse."""

from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from app.window.look import theme
from app.window.state.built import hindrance
from app.window.views import board_built
from app.window.views.board_layout import BoardLayout
from app.window.views.canvas import Gesture
from app.window.views.piece_view import PieceView
from pipeline.board import Cell
from pipeline.core.table import Group

CARRIED_OPACITY = 0.8


class GroupDrag(Gesture):
    """It snaps from cell to cell. Let go wholly off the board, it is taken off."""

    def __init__(self, view: PieceView, layout: BoardLayout, group: Group, start: QPointF) -> None:
        self._view, self._layout, self._group, self._start = view, layout, group, start
        self._top_left: Cell | None = None

    def click(self) -> None:
        self._view.pick(self._start, extend=False)

    def move(self, point: QPointF) -> None:
        if self._top_left is None:
            self._view.workspace.selection.select_group(self._group)
        (row, col), (from_row, from_col) = (
            self._layout.cell_at(self._view.to_scene(at)) for at in (point, self._start)
        )
        top, left = self._layout.top_left_of(self._group)
        self._top_left = top + row - from_row, left + col - from_col

    def finish(self, point: QPointF) -> None:
        self.move(point)
        assert self._top_left
        built = self._view.workspace.built
        built.move_to(self._top_left) if self._is_over_board(self._top_left) else built.lift()

    def paint(self, painter: QPainter) -> None:
        if self._top_left:
            workspace, group = self._view.workspace, self._group
            from_cells = self._layout.from_group(group, self._top_left) * self._view.view
            painter.setOpacity(CARRIED_OPACITY)
            board_built.draw_group(painter, from_cells, group, workspace)
            painter.setOpacity(1)
            refused = self._is_over_board(self._top_left) and hindrance(
                workspace.document.puzzle, group, self._top_left
            )
            board_built.outline_group(painter, from_cells, group, theme.UNREAD if refused else theme.SELECTED, 2.5)

    def _is_over_board(self, top_left: Cell) -> bool:
        return self._layout.rect(top_left, *self._group.lattice.extent).intersects(self._layout.main)
