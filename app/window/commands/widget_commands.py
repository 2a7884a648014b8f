"""The window's additions to the table of commands: those that need a dialog or a view."""

from functools import partial

from PySide6.QtWidgets import QMessageBox, QWidget

from app import lazy
from app.state.commands import Command
from app.state.picked import Picked
from app.state.solver import is_solved
from app.state.table import table_photos
from app.state.workspace import Workspace
from app.window.commands.exports import Exports
from app.window.commands.inputs import Inputs
from app.window.commands.projects import Projects
from app.window.look.theme import CHOICES
from app.window.views.canvas import ZOOM_STEP
from app.window.views.views import Views
from pipeline.guidance.sets import Part
from pipeline.guidance.stock import take_stock


def file_commands(workspace: Workspace, projects: Projects, inputs: Inputs, exports: Exports) -> dict[str, Command]:
    document = workspace.document

    def can_save() -> bool:
        return document.is_worth_saving and not projects.saver.busy

    def can_export() -> bool:
        return bool(document.puzzle.board.placed or document.puzzle.constraints.filled) and not exports.worker.busy

    def is_on_a_table() -> bool:
        return is_solved(document.puzzle) and not document.puzzle.is_sheet

    def has_a_table() -> bool:
        return is_on_a_table() and bool(document.puzzle.photos)

    def can_replace() -> bool:
        return can_export() and take_stock(document.puzzle).lacks_pieces

    return {
        "new": Command(projects.new),
        "open": Command(projects.choose),
        "save": Command(projects.save, can_save),
        "save-as": Command(partial(projects.save, ask=True), can_save),
        "add-photos": Command(inputs.choose_photos),
        "table-now": Command(inputs.choose_table_now, has_a_table),
        "where": Command(inputs.choose_in_hand, is_on_a_table),
        "choose-picture": Command(inputs.choose_picture),
        "paste": Command(inputs.paste),
        "paste-picture": Command(partial(inputs.paste, as_picture=True)),
        "open-sheet": Command(inputs.open_sheet),
        "sample": Command(inputs.open_sample),
        "sample-in-progress": Command(inputs.open_sample_in_progress),
        "sample-free-cut": Command(inputs.open_sample_free_cut),
        "export-image": Command(partial(exports.image, overlays=False), can_export),
        "export-overlays": Command(partial(exports.image, overlays=True), can_export),
        "export-guide": Command(exports.guide, can_export),
        "print": Command(exports.print, can_export),
        "export-replacements": Command(exports.replacements, can_replace),
        "export-json": Command(exports.json, can_export),
    }


def view_commands(window: QWidget, workspace: Workspace, views: Views) -> dict[str, Command]:
    document = workspace.document
    display = workspace.display

    def can_add_piece() -> bool:
        return bool(table_photos(document.puzzle)) and not workspace.solver.working and not document.puzzle.is_sheet

    def has_part() -> bool:
        return isinstance(display.pile, Part)

    def toggle_part() -> None:
        display.choose_pile(None) if has_part() else views.board.start_choosing()

    def adjust_corners() -> None:
        if change := lazy.CornersDialog(window, document.puzzle, views.theme).ask():
            workspace.solver.request(change)

    def show_stages() -> None:
        QMessageBox.information(window, "How It Was Solved", " → ".join(document.shown.stages))

    def theme(choice: str) -> Command:
        return Command(partial(views.theme.choose, choice), checked=lambda: views.theme.choice == choice)

    return {
        "escape": Command(views.escape),
        "zoom-in": Command(lambda: views.current.zoom(ZOOM_STEP)),
        "zoom-out": Command(lambda: views.current.zoom(1 / ZOOM_STEP)),
        "fit": Command(lambda: views.current.fit()),
        "next-pane": Command(views.focus_next),
        "sort-part": Command(
            toggle_part, lambda: document.shown.on_table and document.shown.layout.ruling.rows, has_part
        ),
        "add-piece": Command(views.photo.start_adding, can_add_piece),
        "find-piece": Command(lambda: lazy.find_piece(window, workspace), lambda: document.shown.pieces),
        "move-to-cell": Command(lambda: lazy.move_picked(window, workspace), Picked(workspace).can_move),
        "corners": Command(adjust_corners, lambda: document.puzzle.picture),
        "stages": Command(show_stages, lambda: document.shown.stages),
        **{f"theme-{choice}": theme(choice) for choice in CHOICES},
    }
