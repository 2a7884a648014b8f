"""Dialogs that ask one thing. Each is shown once, by its `ask`."""

from functools import partial

from PySide6.QtPrintSupport import QPrintDialog, QPrinter
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QInputDialog,
    QSizePolicy,
    QSpinBox,
    QWidget,
)

from app.drawing.images import to_image
from app.state import changes, wording
from app.state.arrivals import Choices
from app.state.solver import Change
from app.state.worker import Worker
from app.state.workspace import Workspace
from app.window.look.parts import Item, button, column, label
from app.window.look.theme import Theme
from app.window.views.corners_view import CornersView
from pipeline.board import Cell, Grid
from pipeline.edits.drops import may_grow
from pipeline.errors import InputError
from pipeline.export.shown import as_shown
from pipeline.hints import Hints
from pipeline.images import decode
from pipeline.inputs.checks import check_corners
from pipeline.puzzle import Puzzle

Button = QDialogButtonBox.StandardButton
CORNERS_PX = 2400


class Question(QDialog):
    def __init__(self, window: QWidget, title: str, verb: str, *items: Item) -> None:
        super().__init__(window)
        self.setWindowTitle(title)
        self.setMinimumWidth(280)  # room for the title
        self.buttons = QDialogButtonBox(Button.Ok | Button.Cancel, self)  # with a parent, its buttons get no icons
        self.buttons.button(Button.Ok).setText(verb)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.setLayout(column(*items, self.buttons, margin=14, spacing=10))

    def confirmed(self) -> bool:
        answer = self.exec()
        self.deleteLater()
        return answer == QDialog.DialogCode.Accepted


class CornersDialog(Question):
    def __init__(self, window: QWidget, puzzle: Puzzle, theme: Theme) -> None:
        picture = puzzle.picture
        assert picture
        self._picture = picture
        width, height = picture.size
        whole = ((0, 0), (width, 0), (width, height), (0, height))
        corners = changes.corners_to_adjust(puzzle)
        self.view = CornersView(theme, picture.size, corners)
        self._automatic = False
        self._problem = label(role="error")
        self._problem.setMinimumHeight(2 * self._problem.fontMetrics().lineSpacing())
        how = "Drag the corners onto those of the puzzle's picture. Or choose one with 1 to 4, and use the arrow keys."
        super().__init__(window, "Corners of the Picture", "Solve", label(how), self.view, self._problem)
        self.view.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.buttons.addButton(
            button("Whole Picture", lambda: self.view.set_corners(whole)), QDialogButtonBox.ButtonRole.ResetRole
        )
        self.buttons.addButton(button("Find Automatically", self._find), QDialogButtonBox.ButtonRole.ResetRole)
        self.resize(860, 620)
        self.view.setFocus()
        self.view.moved.connect(self._check)
        self._check()
        self._worker = Worker(self)
        self._worker.submit(lambda _job: to_image(decode(picture, longest=CORNERS_PX)), self.view.set_image)

    def ask(self) -> Change | None:
        confirmed = self.confirmed()
        self._worker.close()
        return changes.set_corners(None if self._automatic else self.view.corners) if confirmed else None

    def _find(self) -> None:
        self._automatic = True
        self.accept()

    def _check(self) -> None:
        try:
            check_corners(self.view.corners, self._picture)
            self._problem.clear()
        except InputError as error:
            self._problem.setText(str(error))
        self.buttons.button(Button.Ok).setEnabled(not self._problem.text())


class SheetDialog(Question):
    def __init__(self, window: QWidget) -> None:
        self.tile = QSpinBox(minimum=4, maximum=9999, value=96, suffix=" px")
        self.gap = QSpinBox(maximum=999, suffix=" px")
        self.turned = QCheckBox("Tiles may be turned")
        form = QFormLayout()
        form.addRow("&Tile size:", self.tile)
        form.addRow("&Lost between tiles:", self.gap)
        form.addRow(self.turned)
        about = label("A sheet is an image of shuffled square tiles, edge to edge.", "muted")
        super().__init__(window, "Sheet of Tiles", "Solve", about, form)
        self.tile.selectAll()

    def ask(self) -> Hints | None:
        return (
            Hints(tile=self.tile.value(), gap=self.gap.value(), turned=self.turned.isChecked())
            if self.confirmed()
            else None
        )


class KnownPiecesDialog(Question):
    def __init__(self, window: QWidget, choices: Choices) -> None:
        self._chosen = choices.table_now
        text = (
            "Is this your table as it is now? Then it takes the place of the earlier photos, and what you have "
            "joined since is ticked off. Or does it show more pieces, to go beside the others?"
        )
        heading = label(f"{wording.MOSTLY_KNOWN}.", "strong")
        super().__init__(window, "More Pieces, or the Table Again?", "This Is My Table Now", heading, label(text))
        for name, change in ((wording.MORE_PIECES, choices.more_pieces), (wording.WHERE_THEY_GO, choices.where)):
            if change:
                self.buttons.addButton(
                    button(name, partial(self._choose, change)), QDialogButtonBox.ButtonRole.ActionRole
                )

    def ask(self) -> Change | None:
        return self._chosen if self.confirmed() else None

    def _choose(self, change: Change) -> None:
        self._chosen = change
        self.accept()


class WidthDialog(Question):
    def __init__(self, window: QWidget) -> None:
        self.width_cm = QDoubleSpinBox(maximum=999, decimals=1, suffix=" cm")
        self.width_cm.setSpecialValueText("Not known")
        form = QFormLayout()
        form.addRow("&Width of the finished puzzle:", self.width_cm)
        about = label("It is usually on the box. With it, the pieces print at their true size.", "muted")
        super().__init__(window, "Replacement Pieces", "Export…", form, about)
        self.width_cm.selectAll()

    @property
    def width_mm(self) -> float | None:
        return 10 * self.width_cm.value() or None


class CellDialog(Question):
    """Asks for a row and column as the board is turned."""

    def __init__(
        self, window: QWidget, title: str, shown: Grid, start: Cell, growth: int = 0, has_cells: bool = True
    ) -> None:
        self.row, self.col = (QSpinBox(minimum=1 - growth, maximum=most + growth) for most in shown)
        self.row.setValue(start[0] + 1)
        self.col.setValue(start[1] + 1)
        form = QFormLayout()
        form.addRow("&Row:" if has_cells else "Pieces &down:", self.row)
        form.addRow("&Column:" if has_cells else "Pieces &across:", self.col)
        super().__init__(window, title, "Move", form)
        self.row.selectAll()

    def ask(self) -> Cell | None:
        return (self.row.value() - 1, self.col.value() - 1) if self.confirmed() else None


def ask_for_printer(window: QWidget, title: str) -> QPrinter | None:
    printer = QPrinter(QPrinter.PrinterMode.HighResolution)
    printer.setDocName(title)
    dialog = QPrintDialog(printer, window)
    dialog.setWindowTitle("Print the Guide")
    is_accepted = dialog.exec() == QDialog.DialogCode.Accepted
    dialog.deleteLater()
    return printer if is_accepted else None


def move_picked(window: QWidget, workspace: Workspace) -> None:
    (_move_group if workspace.selection.group else _move_piece)(window, workspace)


def find_piece(window: QWidget, workspace: Workspace) -> None:
    pieces = workspace.document.shown.by_id
    number, chosen = QInputDialog.getInt(window, "Find a Piece", "Its number:", min(pieces), 1, max(pieces))
    if chosen and number in pieces:
        workspace.selection.select([number])
    elif chosen:
        workspace.messages.say(f"Piece {number} has been deleted.")


def _move_piece(window: QWidget, workspace: Workspace) -> None:
    puzzle = workspace.document.puzzle
    held = workspace.selection.pieces[-1]
    layout = puzzle.layout
    site = layout.sites.get(held)
    start = layout.shown_cell_of(site) if site and not site.island else (0, 0)
    growth = int(may_grow(puzzle) or not (layout.has_cells or puzzle.corners))
    if cell := CellDialog(window, f"Move Piece {held}", layout.shown_grid, start, growth, layout.has_cells).ask():
        workspace.corrections.move_to(held, *puzzle.layout.unturned_cell(cell))


def _move_group(window: QWidget, workspace: Workspace) -> None:
    puzzle = workspace.document.puzzle
    assert workspace.selection.group
    shown = as_shown(puzzle).groups[puzzle.groups.index(workspace.selection.group)].lattice
    if top_left := CellDialog(window, "Move the Group's Top Left", puzzle.layout.shown_grid, shown.top_left).ask():
        rows, cols = zip(*map(puzzle.layout.unturned_cell, shown.moved(top_left).cells), strict=True)
        workspace.built.move_to((min(rows), min(cols)))
