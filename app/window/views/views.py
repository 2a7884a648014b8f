"""The three views together, with what they are drawn from."""

from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QWidget

from app.drawing.art import Art
from app.drawing.board_scene import BoardScene
from app.state.workspace import Workspace
from app.window.look.theme import Theme
from app.window.views.board_view import BoardView
from app.window.views.canvas import Canvas, Gesture
from app.window.views.drag import PieceDrag
from app.window.views.photo_view import PhotoView
from app.window.views.tray_view import TrayView


class Views:
    def __init__(self, workspace: Workspace, theme: Theme) -> None:
        self._workspace = workspace
        self.theme = theme
        self.art = Art(workspace.document)
        self.photo = PhotoView(workspace, self.art, theme)
        self.board = BoardView(BoardScene(workspace, self.art), theme, self._drag_from_board)
        self.tray = TrayView(workspace, self.art, theme, self._drag_from_tray)

    @property
    def current(self) -> Canvas:
        """The view that the zoom keys act on."""
        return self.photo if self.photo.window().focusWidget() is self.photo else self.board

    def focus_next(self) -> None:
        order: list[QWidget] = [self.photo, self.board, self.tray]
        focused = self.photo.window().focusWidget()
        order[(order.index(focused) + 1) % len(order) if focused in order else 0].setFocus()

    def escape(self) -> None:
        """Back out of whatever is under way; failing that, of the selection, the hand and the sorting in turn."""
        workspace = self._workspace
        undone = [view.cancel_gesture() for view in (self.photo, self.board, self.tray)]
        if any([*undone, self.photo.cancel_prompt(), self.board.cancel_prompt()]):
            return
        if not workspace.selection.is_empty:
            workspace.selection.clear()
        elif workspace.hand.answers:
            workspace.hand.put_down()
        elif workspace.display.lit_cells:
            workspace.display.light_cells(frozenset())
        elif workspace.display.pile:
            workspace.display.choose_pile(None)
        elif workspace.display.sort_by:
            workspace.display.toggle_sorting(None)

    def _drag_from_board(self, board: BoardView, piece_id: int, start: QPointF) -> Gesture:
        return PieceDrag(board, self.tray, board, piece_id, on_click=lambda: board.pick(start, extend=False))

    def _drag_from_tray(self, source: QWidget, piece_id: int) -> Gesture:
        return PieceDrag(self.board, self.tray, source, piece_id)
