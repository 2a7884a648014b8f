"""The window, which puts the parts together."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSettings, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from app.log import explain
from app.window.commands import table
from app.window.commands.actions import Actions, Command, Menu
from app.window.commands.exports import Exports
from app.window.commands.inputs import Inputs, accept_as_copy, sources_in
from app.window.commands.navigation import Navigation
from app.window.commands.piece_menu import piece_menu
from app.window.commands.projects import Projects
from app.window.look.parts import column, holding, literal
from app.window.panels.bars import StatusBar, ToolBar
from app.window.panels.help import show_about, show_shortcuts
from app.window.panels.notices import Notices
from app.window.panels.welcome import Welcome
from app.window.panels.workbench import Workbench
from app.window.state.messages import Notice
from app.window.state.workspace import Workspace
from app.window.views.views import Views

if TYPE_CHECKING:
    from app.phone.dialog import PhoneDialog


class MainWindow(QMainWindow):
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._closing = False
        self.phone: PhoneDialog | None = None
        workspace = self.workspace = Workspace(self)
        self._restyle()
        self.views = Views(workspace)
        self.projects = Projects(self, workspace)
        self.inputs = Inputs(self, workspace, self.projects)
        self.exports = Exports(self, workspace, self.projects, self.inputs)
        self.commands = Actions(self, workspace.theme, self._menus())
        self.notices = Notices(workspace, self.inputs.choose_picture)
        self.welcome = Welcome(workspace, self.commands, self.projects)
        self.workbench = Workbench(workspace, self.views, self.commands, self.inputs)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        self._pages.addWidget(self.workbench)
        content = column(self.notices, self._pages, spacing=0)
        content.setStretch(1, 1)
        self.setCentralWidget(holding(content))
        for menu in self.commands.top_menus:
            self.menuBar().addMenu(menu)
        self._tool_bar = ToolBar(workspace.theme, self.commands)
        self.addToolBar(self._tool_bar)
        self.setStatusBar(StatusBar(workspace))
        self.setAcceptDrops(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self._restore_size()

        document = workspace.document
        for source in (document, workspace.selection, workspace.display, workspace.hand, self.projects, self.exports):
            source.changed.connect(self._refresh)
        for signal in (document.file_changed, document.history.indexChanged, workspace.solver.working_changed):
            signal.connect(self._refresh)
        workspace.theme.changed.connect(self._restyle)
        self.projects.changed.connect(self._list_recent)
        self._list_recent()
        self._refresh()

    def report_unexpected(self, error: BaseException) -> None:
        """Log an error that nothing was prepared for, and offer to save."""
        buttons = (("Save My Work…", partial(self.projects.save, ask=True)),) if self.workspace.document.unsaved else ()
        self.workspace.messages.noticed.emit(Notice(explain(error), is_error=True, buttons=buttons))

    def shut_down(self, keep_unsaved: bool = False) -> None:
        """Close without asking, and end every thread. With `keep_unsaved`, the next start offers to recover it."""
        if not self._closing:
            self._closing = True
            QSettings().setValue("geometry", self.saveGeometry())
            self.hide()
            if self.phone:
                self.phone.stop()
                self.phone.close()
            try:
                self.projects.recovery.close(keep_unsaved)
            finally:
                self.workspace.close()
                self.closed.emit()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._closing:
            self.projects.when_safe(self.shut_down)
        event.setAccepted(self._closing)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        accept_as_copy(event)

    def dropEvent(self, event: QDropEvent) -> None:
        if accept_as_copy(event):
            self.inputs.take(sources_in(event.mimeData()), may_be_question=True)

    def _menus(self) -> list[Menu]:
        workspace, navigation = self.workspace, Navigation(self, self.workspace)
        shortcuts = Command("&Keyboard Shortcuts", lambda: show_shortcuts(self, self.commands.shortcuts()), ("F1", "?"))
        phone = Command(
            "&Use My Phone…",
            self._use_phone,
            "Ctrl+Shift+M",
            checked=lambda: bool(self.phone and self.phone.server),
            tip="Take photos with your phone, and see the answers on it",
        )
        return [
            table.file_menu(self, workspace, self.projects, self.inputs, self.exports, phone),
            table.edit_menu(workspace, self.views, self.inputs, navigation),
            table.view_menu(workspace, self.views),
            table.go_menu(workspace, navigation),
            piece_menu(self, workspace, self.views),
            table.puzzle_menu(self, workspace, self.inputs),
            Menu("&Help", [shortcuts, Command("&About Jigsight", partial(show_about, self))]),
        ]

    def _use_phone(self) -> None:
        from app.phone.dialog import PhoneDialog  # the first window need not wait for a web server

        if not self.phone:
            self.phone = PhoneDialog(self, self.workspace, self.views)
            self.phone.changed.connect(self.commands.refresh)
        self.phone.show()
        self.phone.activateWindow()

    def _refresh(self) -> None:
        document = self.workspace.document
        at_work = bool(document.shown.photos) or self.workspace.solver.working
        if at_work != (self._pages.currentWidget() is self.workbench):
            self._pages.setCurrentWidget(self.workbench if at_work else self.welcome)
            self.views.board.setFocus()
        self._tool_bar.setVisible(at_work)
        name = self.projects.name.replace("[*]", "")
        self.setWindowTitle(f"{name}[*] – Jigsight" if at_work or document.is_worth_saving else "Jigsight[*]")
        self.setWindowModified(document.unsaved)
        self.commands["Undo"].setText(f"&Undo {document.history.undoText()}".strip())
        self.commands["Redo"].setText(f"&Redo {document.history.redoText()}".strip())
        self.commands.refresh()

    def _list_recent(self) -> None:
        menu = self.commands.menus["Open Recent"]
        menu.clear()
        for path in self.projects.recent():
            menu.addAction(literal(path.name), partial(self.projects.open, path))
        menu.setEnabled(not menu.isEmpty())

    def _restyle(self) -> None:
        self.setStyleSheet(self.workspace.theme.style_sheet)

    def _restore_size(self) -> None:
        saved = QSettings().value("geometry")
        if not (isinstance(saved, QByteArray) and self.restoreGeometry(saved)):
            room = self.screen().availableSize()
            self.resize(min(1600, room.width()), min(940, room.height() - 32))
