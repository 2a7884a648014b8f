"""The window, which puts the parts together."""

from functools import partial

from PySide6.QtCore import QByteArray, QSettings, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from app import lazy
from app.log import explain
from app.state.commands import Command, command_table
from app.state.messages import Button, Notice
from app.state.workspace import Workspace, library
from app.window.commands.actions import Actions
from app.window.commands.exports import Exports
from app.window.commands.inputs import Inputs, accept_as_copy, sources_in
from app.window.commands.projects import Projects
from app.window.commands.widget_commands import file_commands, view_commands
from app.window.look.parts import column, holding, literal
from app.window.look.theme import Theme
from app.window.panels.about import show_about, show_log
from app.window.panels.bars import StatusBar, ToolBar
from app.window.panels.help import show_shortcuts
from app.window.panels.notices import Notices
from app.window.panels.welcome import Welcome
from app.window.panels.workbench import Workbench
from app.window.views.views import Views


class MainWindow(QMainWindow):
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._closing = False
        self.phone: lazy.PhoneDialog | None = None
        workspace = self.workspace = Workspace(self)
        theme = self.theme = Theme(self)
        self._restyle()
        self.views = Views(workspace, theme)
        self.projects = Projects(self, workspace)
        self.inputs = Inputs(self, workspace, self.projects)
        self.exports = Exports(self, workspace, self.projects, self.inputs)
        self.commands = Actions(self, theme, self._command_table())
        self.notices = Notices(workspace, theme, self.inputs.choose_picture)
        self.welcome = Welcome(workspace, theme, self.commands, self.projects)
        self.workbench = Workbench(workspace, self.views, self.commands, self.inputs, self.notices.board)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        self._pages.addWidget(self.workbench)
        content = column(self.notices, self._pages, spacing=0)
        content.setStretch(1, 1)
        self.setCentralWidget(holding(content))
        for menu in self.commands.top_menus:
            self.menuBar().addMenu(menu)
        self._tool_bar = ToolBar(self.commands)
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
        theme.changed.connect(self._restyle)
        self.projects.changed.connect(self._list_recent)
        self._list_recent()
        self._refresh()

    def warm_up(self) -> None:
        """From now on, use idle moments to load what the next step will need."""
        self.views.art.pieces.warm_up()
        self.workspace.warmer.start()

    def report_unexpected(self, error: BaseException) -> None:
        """Log an error that nothing was prepared for, and offer to save."""
        save = Button("Save My Work…", partial(self.projects.save, ask=True))
        buttons = (save,) if self.workspace.document.unsaved else ()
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
                self.projects.autosave.close(keep_unsaved)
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

    def _command_table(self) -> dict[str, Command]:
        return {
            **command_table(self.workspace),
            **file_commands(self.workspace, self.projects, self.inputs, self.exports),
            **view_commands(self, self.workspace, self.views),
            "phone": Command(self._use_phone, checked=lambda: bool(self.phone and self.phone.server)),
            "full-screen": Command(self._toggle_full_screen, checked=self.isFullScreen),
            **{f"show-{name}": self._pane_switch(name) for name in ("board", "tray", "side")},
            "shortcuts": Command(lambda: show_shortcuts(self, self.commands.shortcuts())),
            "log": Command(partial(show_log, self)),
            "about": Command(partial(show_about, self)),
            "quit": Command(self.close),
        }

    def _pane_switch(self, name: str) -> Command:
        def is_shown() -> bool:
            return not self.workbench.panes[name].isHidden()

        return Command(lambda: self.workbench.panes[name].setHidden(is_shown()), checked=is_shown)

    def _toggle_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def _use_phone(self) -> None:
        if not self.phone:
            self.phone = lazy.PhoneDialog(self, self.workspace, self.views.art, self.projects.switch_unasked)
            self.phone.changed.connect(self.commands.refresh)
        self.phone.show()
        self.phone.activateWindow()

    def _refresh(self) -> None:
        document = self.workspace.document
        at_work = not document.shown.is_empty or self.workspace.solver.working
        if at_work != (self._pages.currentWidget() is self.workbench):
            self._pages.setCurrentWidget(self.workbench if at_work else self.welcome)
            self.views.board.setFocus()
        self._tool_bar.setVisible(at_work)
        name = self.projects.name.replace("[*]", "")
        self.setWindowTitle(f"{name}[*] – Jigsight" if at_work or document.is_worth_saving else "Jigsight[*]")
        self.setWindowModified(document.unsaved)
        self.commands["undo"].setText(f"&Undo {document.history.undoText()}".strip())
        self.commands["redo"].setText(f"&Redo {document.history.redoText()}".strip())
        self.commands.refresh()

    def _list_recent(self) -> None:
        menu = self.commands.menus["recent"]
        menu.clear()
        for path in library.recent():
            menu.addAction(literal(path.name), partial(self.projects.open, path))
        menu.setEnabled(not menu.isEmpty())

    def _restyle(self) -> None:
        self.setStyleSheet(self.theme.style_sheet)

    def _restore_size(self) -> None:
        saved = QSettings().value("geometry")
        if not (isinstance(saved, QByteArray) and self.restoreGeometry(saved)):
            room = self.screen().availableSize()
            self.resize(min(1600, room.width()), min(940, room.height() - 32))
