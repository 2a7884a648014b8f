"""The working layout: the photo beside the board, the tray under both, and the side panels."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QProgressBar, QSplitter, QStackedWidget, QTabWidget, QWidget

from app.drawing.icons import icon
from app.state import wording
from app.state.changes import awaits_corners
from app.state.noticeboard import Noticeboard
from app.state.solver import awaits_solve
from app.state.table import table_photos
from app.state.workspace import Workspace
from app.window.commands.actions import Actions
from app.window.commands.inputs import Inputs
from app.window.look.parts import Item, Line, action_button, column, holding, named, row, tool
from app.window.panels.in_hand import InHand
from app.window.panels.inspector import Inspector
from app.window.panels.lid import LidPanel
from app.window.panels.progress import ProgressPanel
from app.window.panels.sets import SetKey
from app.window.panels.setup import Setup
from app.window.views.canvas import Canvas
from app.window.views.tray_view import item_size
from app.window.views.views import Views
from pipeline.system.job import Progress

HEADER_PX = 36
TRAY_HEADER_PX = 26
TRAY_MARGIN_PX = 8
SIDE_PX = 320
WORK_PER_SIDE = 4  # in width
BAR_MS = 50
PHOTO_SHARE = 0.445  # of the width
BUILT_PHOTO_SHARE = 0.57  # with built work, the photo is where one looks
LID_SHARE = 0.62  # while its corners are to be confirmed
ASKING_SHARE = 0.28  # afterwards, when the board has the answers
PIECE_MENU = (
    *("turn-right", "turn-left", "move-to-cell", "to-tray", "not-there", None),
    *("pin", "laid", "filled", "select-island", None, "add-piece", "delete"),
)


class Workbench(QWidget):
    def __init__(
        self, workspace: Workspace, views: Views, actions: Actions, inputs: Inputs, banners: Noticeboard
    ) -> None:
        super().__init__()
        self._workspace = workspace
        self._views = views
        self._fit_actions: list[QAction] = []
        self.piece_count = Line("muted")
        self.headline = Line("strong")
        self.tray_count = Line("strong")
        self._bar = named(QProgressBar(textVisible=False), "Progress")
        self._bar.setFixedWidth(120)
        # Moving the bar repaints the whole window at once, which must not add to the time that a preview takes.
        self._bar_timer = QTimer(self, singleShot=True, interval=BAR_MS)
        self._done = 0
        self._bar_timer.timeout.connect(lambda: self._bar.setValue(self._done))
        self._cancel = action_button("Cancel", actions["cancel"])
        self._solve = action_button("Solve", actions["solve"], "primary")
        self.inspector = Inspector(workspace, views, actions)
        self.setup = Setup(workspace, views, actions, inputs)
        self.in_hand = InHand(workspace, views, actions)
        self.progress = ProgressPanel(workspace, views, actions, banners)
        self._piece_pages = QStackedWidget()
        self._piece_pages.addWidget(self.inspector)
        self._piece_pages.addWidget(self.in_hand)
        self._board_tools = holding(row(tool(actions["turn-board"]), self._fit_tool(views.board), spacing=0))

        self.tabs = named(QTabWidget(), "Side panel")
        self.tabs.setMinimumWidth(SIDE_PX)
        self.tabs.tabBar().setAccessibleName("Side panel")
        self.tabs.addTab(self.setup, "Puzzle")
        self.tabs.addTab(self.progress, "Progress")
        self.tabs.addTab(self._piece_pages, "Piece")
        photo_tools = [tool(actions["add-piece"]), tool(actions["turn-photo"]), self._fit_tool(views.photo)]
        self.sets = SetKey(workspace)
        photo = _pane([self.piece_count, *photo_tools], views.photo, self.sets)
        board = _pane([self.headline, self._bar, 8, self._cancel, self._solve, self._board_tools], views.board)
        self.lid = LidPanel(workspace, views.theme, actions)
        self._left = QStackedWidget()
        self._left.addWidget(photo)
        self._left.addWidget(self.lid)
        self._pair = _split(Qt.Orientation.Horizontal, {self._left: 1, board: 1})
        self._photo_share = 0.0
        self._tray = _pane([self.tray_count], views.tray, height=TRAY_HEADER_PX)
        self._work = _split(Qt.Orientation.Vertical, {self._pair: 1, self._tray: 0})
        self.setLayout(row(_split(Qt.Orientation.Horizontal, {self._work: WORK_PER_SIDE, self.tabs: 1})))
        self.panes = {"board": board, "tray": self._tray, "side": self.tabs}  # which can be hidden

        menu = actions.popup(PIECE_MENU)
        for view in (views.photo, views.board, views.tray):
            view.menu_requested.connect(menu.popup)
        for signal in (workspace.document.changed, workspace.display.changed, views.theme.changed):
            signal.connect(self._refresh)
        workspace.solver.working_changed.connect(self._refresh)
        workspace.solver.worker.progressed.connect(self._show_progress)
        workspace.hand.changed.connect(self._show_piece_panel)  # the hand passes on a change of selection
        workspace.messages.unseen_asked_for.connect(lambda: self.tabs.setCurrentWidget(self.progress))
        workspace.document.replaced.connect(lambda: self.tabs.setCurrentWidget(self.setup))
        actions["all-i-have"].triggered.connect(lambda: self.tabs.setCurrentWidget(self.progress))
        workspace.display.hints_changed.connect(self._explain_hints)
        self._refresh()

    def _fit_tool(self, view: Canvas) -> QWidget:
        action = QAction(f"Fit the {view.accessibleName().lower()}", self)
        action.triggered.connect(lambda: view.fit())
        self._fit_actions.append(action)
        return tool(action)

    def _refresh(self) -> None:
        puzzle = self._workspace.document.shown
        working = self._workspace.solver.working
        pile = self._workspace.display.pile
        self.piece_count.setText(wording.whats_ringed(puzzle, pile) if pile else wording.whats_on_the_table(puzzle))
        self.tray_count.setText(wording.whats_in_the_tray(puzzle))
        self._open_tray(bool(wording.in_the_tray(puzzle)))
        has_only_lid = puzzle.picture is not None and not table_photos(puzzle)
        self._left.setCurrentIndex(int(has_only_lid))
        share = BUILT_PHOTO_SHARE if puzzle.groups else PHOTO_SHARE
        if has_only_lid:
            share = LID_SHARE if awaits_corners(self._workspace.document.puzzle) else ASKING_SHARE
        if share != self._photo_share:
            self._photo_share = share
            self._pair.setSizes([round(2000 * share), round(2000 * (1 - share))])
        if working and self._bar.isHidden():
            self._show_progress(Progress(wording.STARTING, 0, 0))
        elif not working:
            self.headline.setText(wording.headline(puzzle, self._workspace.display))
        for widget, shown in ((self._bar, working), (self._cancel, working), (self._board_tools, not working)):
            widget.setVisible(shown)
        self._solve.setVisible(not working and awaits_solve(puzzle))
        for action in self._fit_actions:
            action.setIcon(icon("maximize", self._views.theme.colours))

    def _open_tray(self, is_open: bool) -> None:
        """An empty tray is only a strip to drop pieces on."""
        height = TRAY_HEADER_PX + item_size(self._views.tray).height() + TRAY_MARGIN_PX if is_open else HEADER_PX
        if height != self._tray.minimumHeight():
            self._tray.findChildren(QWidget, "pane-header")[0].setVisible(is_open)
            self._tray.setMinimumHeight(height)
            self._work.setSizes([self._work.height(), 1])

    def _show_progress(self, progress: Progress) -> None:
        stage, done, total = progress
        self.headline.setText(f"{stage}: {done:,} of {total:,}" if total > 1 else f"{stage}…")
        self._bar.setRange(0, total if total > 1 else 0)
        self._done = done
        if not self._bar_timer.isActive():
            self._bar_timer.start()

    def _show_piece_panel(self) -> None:
        """Not for a piece picked from the list of those missing, which would vanish under the mouse."""
        in_hand = self._workspace.hand.answer is not None
        self._piece_pages.setCurrentWidget(self.in_hand if in_hand else self.inspector)
        if in_hand or not (self._workspace.selection.is_empty or self.progress.missing.hasFocus()):
            self.tabs.setCurrentWidget(self._piece_pages)

    def _explain_hints(self) -> None:
        if self._workspace.display.no_spoilers:
            self.tabs.setCurrentWidget(self._piece_pages)


def _split(orientation: Qt.Orientation, stretches: dict[QWidget, int]) -> QSplitter:
    """A widget that does not stretch starts at its least size."""
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=1)
    for index, (widget, stretch) in enumerate(stretches.items()):
        splitter.addWidget(widget)
        splitter.setStretchFactor(index, stretch)
    splitter.setSizes([1 + 2000 * stretch for stretch in stretches.values()])
    return splitter


def _pane(header_items: Sequence[Item], view: QWidget, *below: QWidget, height: int = HEADER_PX) -> QWidget:
    header = holding(row(6, *header_items, spacing=0), "pane-header")
    header.setContentsMargins(6, 0, 6, 1)
    header.setFixedHeight(height)
    layout = column(header, view, *below, spacing=0)
    layout.setStretch(1, 1)
    return holding(layout)
