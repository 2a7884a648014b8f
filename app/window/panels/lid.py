"""In place of the table, for a puzzle that has only its box: corners to confirm, the count, and what to do next."""

from PySide6.QtWidgets import QLineEdit, QSizePolicy, QStackedWidget

from app.drawing.images import to_image
from app.state import changes, wording
from app.state.worker import Worker
from app.state.workspace import Workspace
from app.window.commands.actions import Actions
from app.window.look.parts import action_button, button, column, holding, label, named, row
from app.window.look.theme import Theme
from app.window.views.corners_view import CornersView
from pipeline.core.table import Photo
from pipeline.errors import InputError
from pipeline.hints import Corners
from pipeline.images import decode
from pipeline.inputs.checks import check_corners

LID_PX = 2000


class LidPanel(QStackedWidget):
    def __init__(self, workspace: Workspace, theme: Theme, actions: Actions) -> None:
        super().__init__()
        self._workspace = workspace
        self._worker = Worker(workspace)
        self._picture: Photo | None = None
        self._found: Corners | None = None  # a solve may find others, but must not undo a drag
        self.corners = CornersView(theme, (1, 1), ((0, 0), (1, 0), (1, 1), (0, 1)))
        self.corners.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.count_field = named(QLineEdit(placeholderText="Optional, such as 1000"), wording.PRINTED_COUNT)
        self.count_field.returnPressed.connect(self._confirm)
        self.problem = label(role="error")
        self._use = button("Use These", self._confirm, "primary")
        count_label = label(wording.PRINTED_COUNT)
        count_label.setWordWrap(False)
        asking = column(
            label("Is this the whole picture?", "heading"),
            label("Drag the corners onto those of the puzzle's picture. The keys 1 to 4 choose one.", "muted"),
            self.corners,
            row(count_label, self.count_field, self._use),
            self.problem,
            row(action_button("Or go straight to photos of all the pieces…", actions["add-photos"], "link"), None),
            margin=12,
        )
        ready = column(
            None,
            label("Now photograph one piece", "heading", centred=True),
            label(wording.HOW_TO_ASK, "muted", centred=True),
            8,
            row(None, action_button("Choose Its Photo…", actions["where"], "primary"), None),
            row(None, action_button("Use my phone…", actions["phone"], "link"), None),
            row(None, action_button("Add photos of all the pieces…", actions["add-photos"], "link"), None),
            None,
            margin=24,
        )
        self.addWidget(holding(asking))
        self.addWidget(holding(ready))
        for signal in (workspace.document.changed, workspace.display.changed, workspace.solver.working_changed):
            signal.connect(self._refresh)

    def _refresh(self) -> None:
        puzzle = self._workspace.document.puzzle
        is_asking = changes.awaits_corners(puzzle) and self._workspace.display.shows_picture
        self.setCurrentIndex(0 if is_asking else 1)
        self._use.setEnabled(not self._workspace.solver.working)
        picture = puzzle.picture if is_asking else None
        if picture is not self._picture:
            self._picture = picture
            self._found = None
            self.count_field.setText(wording.size_given(puzzle))
            self.problem.hide()
            if picture:
                self.corners.start(picture.size)
                self._worker.submit(lambda _job: to_image(decode(picture, longest=LID_PX)), self.corners.set_image)
        if picture and (found := changes.corners_to_adjust(puzzle)) != self._found:
            self._found = found
            self.corners.set_corners(found)

    def _confirm(self) -> None:
        if self._picture is None:
            return
        try:
            check_corners(self.corners.corners, self._picture)
            size = changes.parse_size(self.count_field.text())
        except InputError as error:
            self.problem.setText(str(error))
            self.problem.show()
            return
        self._workspace.solver.request(changes.confirm_lid(self.corners.corners, size))
