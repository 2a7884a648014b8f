"""The page's advice and errors. They are kept here, so that a reload brings them back."""

from functools import partial

from PySide6.QtCore import QObject

from app.window.state.messages import Notice
from app.window.state.noticeboard import Noticeboard, advice_on
from app.window.state.workspace import Workspace

# Of a notice's other buttons, some open a dialog on a computer that nobody is sitting at.
WORK_ON_A_PHONE = ("Try Again", "Solve", "Undo", "Redo")


class Banners(Noticeboard):
    def __init__(self, parent: QObject, workspace: Workspace) -> None:
        super().__init__(parent, workspace, partial(_advice, workspace))
        workspace.messages.noticed.connect(self._pass_on)
        workspace.hand.changed.connect(self.follow)
        self.follow()

    def forget_errors(self) -> None:
        self.remove(lambda notice: notice.is_error)

    def _pass_on(self, notice: Notice) -> None:
        # A preview's advice can have the very words of the error that ends it, and must not take that with it.
        self._advised.pop(notice.text, None)
        self.add(notice._replace(buttons=tuple(each for each in notice.buttons if each[0] in WORK_ON_A_PHONE)))


def _advice(workspace: Workspace) -> list[Notice]:
    """The preview has the advice on a photo before the solve has ended."""
    on_hand = workspace.hand.advice if workspace.hand.sprites else ()
    return [*advice_on(workspace.document.shown, workspace.solver), *map(Notice, on_hand)]
