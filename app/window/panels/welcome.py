"""The empty window: what to do first."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QCheckBox, QLabel, QWidget

from app.drawing.icons import ICON_PX, icon
from app.state.workspace import Workspace, library
from app.window.commands.actions import Actions
from app.window.commands.projects import Projects
from app.window.look.parts import Page, action_button, button, column, holding, label, row
from app.window.look.theme import Theme
from assets import ICON

TIPS = (
    ("shapes", "Spread them out", "Face up and not touching, on a plain ground of another colour."),
    (
        "camera",
        "Shoot from above",
        "Hold the camera level and fill the frame. For a large puzzle, take several photos.",
    ),
    ("sun", "Use soft light", "Daylight from a window is best. A flash leaves glare and hard shadows."),
)
WIDTH_PX = 760
NAME_PX = 150


class Welcome(Page):
    def __init__(self, workspace: Workspace, theme: Theme, actions: Actions, projects: Projects) -> None:
        super().__init__()
        self._workspace = workspace
        self._theme = theme
        self._projects = projects
        self._tip_icons = {name: QLabel() for name, _, _ in TIPS}
        self._picture = action_button(
            "Add the picture on the box, and ask about one piece at a time…", actions["choose-picture"], "link"
        )
        self._recent = row(spacing=2)
        self.no_spoilers = QCheckBox("No spoilers: hide the finished picture, and give me hints")
        self.no_spoilers.clicked.connect(actions["no-spoilers"].trigger)
        tips = [
            holding(
                column(row(self._tip_icons[name], label(title, "strong"), None), label(text, "muted"), None, margin=14),
                "card",
            )
            for name, title, text in TIPS
        ]
        for tip in tips:
            tip.findChildren(QLabel)[1].setWordWrap(False)
        others = row(
            None,
            action_button("Try a half-built sample", actions["sample-in-progress"], "link"),
            action_button("Try a free cut", actions["sample-free-cut"], "link"),
            action_button("Use my phone…", actions["phone"], "link"),
            action_button("Open a project…", actions["open"], "link"),
            action_button("Open a sheet of tiles…", actions["open-sheet"], "link"),
            None,
        )
        page = holding(column(self._drop_zone(actions), row(*tips, spacing=12), others, self._recent, spacing=12))
        page.setFixedWidth(WIDTH_PX)
        self.setWidget(holding(column(None, row(None, page, None), None, margin=12)))
        for signal in (theme.changed, workspace.document.changed):
            signal.connect(self._refresh)
        projects.changed.connect(self._list_recent)
        self._refresh()
        self._list_recent()

    def _drop_zone(self, actions: Actions) -> QWidget:
        logo = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        logo.setPixmap(QIcon(str(ICON)).pixmap(72))
        photos = action_button("Add Photos…", actions["add-photos"], "primary")
        content = column(
            logo,
            label("Drop your photos here", "title", centred=True),
            label(
                "The pieces, what you have built and the box lid, all at once. Jigsight shows where each piece goes.",
                "muted",
                True,
            ),
            8,
            row(None, photos, action_button("Try the Sample", actions["sample"]), None, spacing=10),
            row(None, self._picture, None),
            row(None, self.no_spoilers, None),
            margin=22,
            spacing=10,
        )
        return holding(content, "drop-zone")

    def _refresh(self) -> None:
        self.no_spoilers.setChecked(self._workspace.display.no_spoilers)
        for name, holder in self._tip_icons.items():
            holder.setPixmap(icon(name, self._theme.colours).pixmap(ICON_PX))

    def _list_recent(self) -> None:
        while item := self._recent.takeAt(0):
            if widget := item.widget():
                widget.deleteLater()
        paths = library.recent()[:4]
        links = [button(self._short(path.stem), partial(self._projects.open, path), "link") for path in paths]
        if links:
            self._recent.addWidget(holding(row(None, label("Recent:", "muted"), *links, None, spacing=2)))

    def _short(self, name: str) -> str:
        return self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, NAME_PX)
