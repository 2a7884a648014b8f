"""The toolbar and the status bar."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QSizePolicy, QStatusBar, QToolBar, QToolButton, QWidget

from app.state.messages import Remark
from app.state.wording import what_moved
from app.state.workspace import Workspace
from app.window.commands.actions import Actions
from app.window.look.parts import ICON_SIZE, Line

STATUS_MESSAGE_MS = 8000


class ToolBar(QToolBar):
    def __init__(self, actions: Actions) -> None:
        super().__init__("Toolbar", movable=False, iconSize=ICON_SIZE)
        show, sort, export = (actions.menus[name].menuAction() for name in ("show", "sort", "export"))
        history = [actions["undo"], actions["redo"]]
        self.setAccessibleName("Toolbar")
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.addActions([actions["add-photos"], actions["table-now"], actions["where"]])
        self.addSeparator()
        self.addActions(history)
        self.addSeparator()
        self.addActions([show, sort, actions["no-spoilers"]])
        self.addSeparator()
        self.addActions([actions["next"], actions["next-doubtful"]])
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(gap)
        self.addActions([actions["save"], export])
        for button in self.findChildren(QToolButton):
            button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
            if button.defaultAction() in history:
                button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)


class StatusBar(QStatusBar):
    """Passing remarks."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(sizeGripEnabled=False)
        self._document = workspace.document
        self._tells_of_moves = False
        self.remark = Line()  # any menu would wipe Qt's own messages
        self._fade = QTimer(self, singleShot=True, interval=STATUS_MESSAGE_MS)
        self._fade.timeout.connect(self.remark.clear)
        self.addPermanentWidget(self.remark, 1)
        self.setContentsMargins(6, 0, 10, 0)
        workspace.messages.said.connect(self._say)
        workspace.document.changed.connect(self._refresh)

    def _say(self, remark: Remark) -> None:
        self._tells_of_moves = False
        self.remark.setText(f"{remark.text} {remark.about_keys}".strip())
        self._fade.stop() if remark.is_pending else self._fade.start()

    def _refresh(self) -> None:
        if (moved := self._document.revision.moved) and not self._document.no_spoilers:
            self._say(Remark(f"Solved again: {what_moved(self._document.puzzle.board, moved)}."))
            self._tells_of_moves = True
        elif self._tells_of_moves:
            self.remark.clear()
