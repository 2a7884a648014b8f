"""Every command: its text, keys and icon, and when it applies. Menus, buttons and the shortcut list read this."""

from functools import partial

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMessageBox, QWidget

from app.window.commands.actions import Command, Menu
from app.window.commands.exports import Exports
from app.window.commands.inputs import Inputs
from app.window.commands.navigation import Navigation
from app.window.commands.projects import Projects
from app.window.look import theme
from app.window.state import changes
from app.window.state.device import OFFERED
from app.window.state.display import Overlay
from app.window.state.solver import is_solved
from app.window.state.sorting import Kind, Part
from app.window.state.workspace import Workspace
from app.window.views.canvas import ZOOM_STEP
from app.window.views.views import Views
from models.device_choice import DEVICES, chosen_device

Key = QKeySequence.StandardKey


def file_menu(
    window: QWidget, workspace: Workspace, projects: Projects, inputs: Inputs, exports: Exports, phone: Command
) -> Menu:
    def can_save() -> bool:
        return workspace.document.is_worth_saving and not projects.saver.busy

    def can_export() -> bool:
        puzzle = workspace.document.puzzle
        return bool(puzzle.board.spots or puzzle.constraints.filled) and not exports.worker.busy

    def is_on_a_table() -> bool:
        return is_solved(workspace.document.puzzle) and not workspace.document.puzzle.hints.tile

    export = [
        Command("Solved &Image…", partial(exports.image, False), "Ctrl+E", when=can_export),
        Command("Solved Image with &Overlays…", partial(exports.image, True), "Ctrl+Shift+E", when=can_export),
        Command("Printable &Guide…", exports.guide, "Ctrl+P", when=can_export),
        Command(
            "&Replacement Pieces…", exports.replacements, when=can_export, tip="Print the missing pieces, to cut out"
        ),
        Command("&JSON…", exports.json, when=can_export),
    ]
    return Menu(
        "&File",
        [
            Command("&New Puzzle", projects.new, Key.New),
            Command("Add &Photos…", inputs.choose_photos, Key.Open, "camera", tip="Add photos of the pieces"),
            Command(
                "This Is My Tab&le Now…",
                inputs.choose_table_now,
                "Ctrl+U",
                "refresh-cw",
                is_on_a_table,
                tip="Bring the puzzle up to date from new photos of the table",
                short="Table Now",
            ),
            Command(
                "&Where Does This Piece Go?…",
                inputs.choose_in_hand,
                "Ctrl+G",
                "hand",
                is_on_a_table,
                tip="Open, drop or paste a photo of one piece, to see where it goes",
                short="Piece in Hand",
            ),
            Command("&Box Picture…", inputs.choose_picture, "Ctrl+B", "image", tip="Choose the picture on the box"),
            phone,
            Command("Open a Sheet of &Tiles…", inputs.open_sheet),
            Command("Open the Sa&mple", inputs.open_sample),
            Command("Open the Sample in Pro&gress", inputs.open_sample_in_progress),
            None,
            Command("&Open Project…", projects.choose, "Ctrl+Shift+O"),
            Menu("Open &Recent", []),
            Command("&Save", projects.save, Key.Save, "save", can_save),
            Command("Save &As…", partial(projects.save, ask=True), ("Ctrl+Shift+S", Key.SaveAs), when=can_save),
            Menu("&Export", export),
            None,
            Command("&Quit", window.close, ("Ctrl+Q", Key.Quit)),
        ],
    )


def edit_menu(workspace: Workspace, views: Views, inputs: Inputs, navigation: Navigation) -> Menu:
    history, has_pieces = workspace.document.history, lambda: workspace.document.shown.pieces
    return Menu(
        "&Edit",
        [
            Command("&Undo", history.undo, Key.Undo, "undo-2", history.canUndo),
            Command("&Redo", history.redo, ("Ctrl+Shift+Z", "Ctrl+Y", Key.Redo), "redo-2", history.canRedo),
            None,
            Command("&Paste Photo", inputs.paste, Key.Paste),
            Command("Paste Box Pi&cture", partial(inputs.paste, True), "Ctrl+Shift+V"),
            None,
            Command("Select &All", navigation.select_all, Key.SelectAll, when=has_pieces),
            Command("Select &Island", navigation.select_island, "I", when=workspace.corrections.any_on_board),
            Command("&Deselect", views.escape, "Esc"),
        ],
    )


def view_menu(workspace: Workspace, views: Views) -> Menu:
    display, document = workspace.display, workspace.document

    def overlay(text: str, which: Overlay, key: str, icon: str, tip: str) -> Command:
        def applies() -> object:
            return document.shown.picture if which is Overlay.GHOST else document.shown.photos

        return Command(text, partial(display.toggle, which), key, icon, applies, lambda: which in display.overlays, tip)

    def choice(name: str) -> Command:
        return Command(name, partial(workspace.theme.choose, name), checked=lambda: workspace.theme.choice == name)

    def pile(text: str, kind: Kind, key: str) -> Command:
        return Command(
            text,
            partial(display.toggle_pile, kind),
            key,
            when=lambda: document.shown.pieces,
            checked=lambda: display.pile is kind,
        )

    def has_part() -> bool:
        return isinstance(display.pile, Part)

    def toggle_part() -> None:
        display.choose_pile(None) if has_part() else views.board.start_choosing()

    overlays = [
        overlay("&Rotation", Overlay.ROTATION, "1", "rotate-cw", "Show how far to turn each piece"),
        overlay("&Numbers", Overlay.NUMBERS, "2", "hash", "Show each piece's number"),
        overlay("&Confidence", Overlay.CONFIDENCE, "3", "circle-question-mark", "Hatch the pieces in doubt"),
        overlay("&Grid", Overlay.GRID, "4", "grid-3x3", "Show the rows and columns"),
        overlay("G&host", Overlay.GHOST, "5", "layers-2", "Lay the box picture faintly over the board"),
    ]
    piles = [
        pile("&Edge Pieces", Kind.EDGES, "6"),
        pile("&Corner Pieces", Kind.CORNERS, "7"),
        Command(
            "A &Part of the Picture…", toggle_part, "8", when=lambda: document.shown.board.grid.rows, checked=has_part
        ),
    ]
    return Menu(
        "&View",
        [
            Menu("&Show", overlays),
            Menu("So&rt", piles),
            None,
            Command("Zoom &In", lambda: views.current.zoom(ZOOM_STEP), ("+", "=", "Ctrl+=", Key.ZoomIn), "zoom-in"),
            Command("Zoom &Out", lambda: views.current.zoom(1 / ZOOM_STEP), ("-", Key.ZoomOut), "zoom-out"),
            Command("&Fit", lambda: views.current.fit(), ("F", "Ctrl+0"), "maximize"),
            Command("Next &Pane", views.focus_next, "F6"),
            None,
            Menu("&Theme", [choice(name) for name in theme.CHOICES]),
        ],
    )


def puzzle_menu(window: QWidget, workspace: Workspace, inputs: Inputs) -> Menu:
    fix, document, solver, display = workspace.corrections, workspace.document, workspace.solver, workspace.display

    def solved() -> bool:
        return is_solved(document.puzzle) and not solver.working

    def corrected() -> bool:
        return workspace.editable and bool(document.puzzle.board.pins or document.puzzle.board.bans)

    def can_solve() -> bool:
        return bool(document.puzzle.pieces or document.puzzle.groups) and not solver.working

    def device(name: str) -> Command:
        return Command(DEVICES[name], partial(workspace.device.choose, name), checked=lambda: chosen_device() == name)

    def show_stages() -> None:
        QMessageBox.information(window, "How It Was Solved", " → ".join(document.shown.stages))

    return Menu(
        "Pu&zzle",
        [
            Command("&Solve Again", solver.solve_again, "F5", when=can_solve),
            Command("&Cancel", solver.cancel, "Ctrl+.", when=lambda: solver.working),
            Command("&Forget Corrections", fix.forget_all, when=corrected),
            Command("&How It Was Solved", show_stages, when=lambda: document.shown.stages),
            Menu("&Device", [device(name) for name in OFFERED]),
            None,
            Command("Turn &Board", partial(fix.turn_board, 1), "Ctrl+R", "rotate-cw-square", solved),
            Command("Turn Board Bac&k", partial(fix.turn_board, -1), "Ctrl+Shift+R", when=solved),
            Command("&Adjust Corners…", inputs.adjust_corners, when=lambda: document.puzzle.picture),
            Command(
                "&Remove Picture",
                lambda: solver.request(changes.set_picture(None)),
                when=lambda: document.puzzle.picture,
            ),
            None,
            Command(
                "&No Spoilers",
                display.toggle_no_spoilers,
                "Shift+H",
                "eye-off",
                checked=lambda: display.no_spoilers,
                tip="Hide the solution, and give hints one piece at a time",
            ),
        ],
    )


def go_menu(workspace: Workspace, go: Navigation) -> Menu:
    def has_pieces() -> bool:
        return bool(workspace.document.shown.pieces)

    def visible() -> bool:
        return bool(workspace.document.shown.board.spots) and not workspace.display.no_spoilers

    return Menu(
        "&Go",
        [
            Command(
                "&What Next?",
                go.next_to_lay,
                "W",
                "footprints",
                lambda: workspace.document.shown.board.spots,
                tip="Go to the next piece to lay: a sure one that touches what is built",
            ),
            Command(
                "Next &Doubtful",
                partial(go.step_doubtful, 1),
                "N",
                "arrow-right-to-line",
                visible,
                tip="Go to the next doubtful piece",
            ),
            Command("Previous Dou&btful", partial(go.step_doubtful, -1), "Shift+N", when=visible),
            Command("Next &Empty Cell", go.next_empty_cell, "E", when=visible),
            Command("Next &Group", go.next_group, "G", when=lambda: workspace.document.shown.groups),
            None,
            Command("&Next Piece", partial(go.step, 1), ("PgDown", "]"), when=has_pieces),
            Command("&Previous Piece", partial(go.step, -1), ("PgUp", "["), when=has_pieces),
            Command("Next &Side", go.next_side, "S", when=lambda: visible() and workspace.selection.piece),
            Command("&Find Piece…", go.find, Key.Find, when=has_pieces),
        ],
    )
