"""The page's advice, errors and questions. They are kept here, so that a reload brings them back."""

from functools import partial

from PySide6.QtCore import QObject

from app.window.state.arrivals import Choices
from app.window.state.messages import Notice
from app.window.state.noticeboard import Noticeboard, advice_on
from app.window.state.workspace import Workspace

# Of a notice's other buttons, some open a dialog on a computer that nobody is sitting at.
WORK_ON_A_PHONE = ("Try Again", "Solve", "Undo")
KNOWN_PIECES = "Most of these pieces are known already. Is this your table as it is now, or are they more pieces?"


class Banners(Noticeboard):
    def __init__(self, parent: QObject, workspace: Workspace) -> None:
        super().__init__(parent, workspace, partial(_advice, workspace))
        workspace.messages.noticed.connect(self._pass_on)
        workspace.hand.changed.connect(self.follow)
        self.follow()

    def ask(self, choices: Choices) -> None:
        named = zip(
            ("My Table Now", "More Pieces", "Where Do They Go?"),
            (choices.table_now, choices.more_pieces, choices.where),
            strict=True,
        )
        buttons = tuple((name, partial(self._solver.request, change)) for name, change in named if change)
        self.add(Notice(KNOWN_PIECES, buttons=buttons))

    def forget_errors(self) -> None:
        self.remove(lambda notice: notice.is_error)

    def _pass_on(self, notice: Notice) -> None:
        self.add(notice._replace(buttons=tuple(each for each in notice.buttons if each[0] in WORK_ON_A_PHONE)))


def _advice(workspace: Workspace) -> list[Notice]:
    """The preview has the advice on a photo before the solve has ended."""
    on_hand = workspace.hand.advice if workspace.hand.sprites else ()
    return [*advice_on(workspace.document.shown, workspace.solver), *map(Notice, on_hand)]
