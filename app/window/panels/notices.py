"""Banners across the top of the window, for errors, advice and offers."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from app.drawing.icons import icon
from app.state.messages import Button, Notice
from app.state.noticeboard import Noticeboard, notices_of
from app.state.workspace import Workspace
from app.window.look.parts import button, column, holding, label, row, tool
from app.window.look.theme import Theme

MOST_SHOWN = 3  # the others wait their turn
HAVE_THE_BOX = "Have the box? With its picture, Jigsight places more pieces and is surer of them."


class Notices(QWidget):
    def __init__(self, workspace: Workspace, theme: Theme, choose_picture: Callable[[], object]) -> None:
        super().__init__()
        self._workspace = workspace
        self._theme = theme
        self._banners: dict[int, tuple[QWidget, QAction]] = {}
        self._ask_for_picture = Notice(HAVE_THE_BOX, buttons=(Button("Choose Picture…", choose_picture),), once=True)
        self._column = column(spacing=0)
        self.setLayout(self._column)
        self.board = Noticeboard(self, workspace, self._advice)
        self.board.changed.connect(self._arrange)
        workspace.messages.noticed.connect(self.board.add)
        theme.changed.connect(self._arrange)

    @property
    def texts(self) -> list[str]:
        return [notice.text for notice in self.board.shown.values()]

    def _advice(self) -> list[Notice]:
        puzzle = self._workspace.document.puzzle
        unsure = any(not puzzle.board.is_sure(piece.id) for piece in puzzle.pieces if piece.id not in puzzle.aside)
        offer = [self._ask_for_picture] if unsure and not puzzle.picture and not puzzle.is_sheet else []
        return offer + notices_of(puzzle.advice, self._workspace.solver)

    def _arrange(self) -> None:
        shown = self.board.shown
        for number in self._banners.keys() - shown.keys():
            banner, _dismiss = self._banners.pop(number)
            banner.hide()
            banner.deleteLater()
        for number in sorted(shown.keys() - self._banners.keys()):
            self._banners[number] = self._banner(number, shown[number])
        for age, (banner, dismiss) in enumerate(reversed(self._banners.values())):
            dismiss.setIcon(icon("x", self._theme.colours))
            banner.setVisible(age < MOST_SHOWN)

    def _banner(self, number: int, notice: Notice) -> tuple[QWidget, QAction]:
        dismiss = QAction("Dismiss")
        dismiss.triggered.connect(lambda: self.board.answer(number))
        buttons = [button(each.text, partial(self.board.answer, number, i)) for i, each in enumerate(notice.buttons)]
        layout = row(label(notice.text), *buttons, tool(dismiss))
        layout.setStretch(0, 1)
        layout.setContentsMargins(12, 4, 6, 4)
        banner = holding(layout, "notice")
        banner.setProperty("role", "error" if notice.is_error else "")
        banner.setAccessibleName(notice.text)
        self._column.insertWidget(0, banner)
        return banner, dismiss
