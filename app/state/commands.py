"""The table of commands. The window's menus and the page's buttons name its entries."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from app.state import changes
from app.state.device import OFFERED
from app.state.display import Overlay
from app.state.picked import Picked
from app.state.solver import has_board, is_lid_alone, is_solved
from app.state.sorting import Kind
from app.state.table import table_photos
from app.state.workspace import Workspace
from models.device_choice import chosen_device
from pipeline.guidance.sets import SortBy, can_sort
from pipeline.hints import Cut


@dataclass(frozen=True)
class Command:
    run: Callable[[], object]
    when: Callable[[], object] = lambda: True  # whether it is available
    checked: Callable[[], bool] | None = None  # for a switch
    on_phone: bool = False  # the page may ask for it
    needs_same_pick: bool = False  # it is refused if the page showed another piece than is picked by now


def command_table(workspace: Workspace) -> dict[str, Command]:
    """By name. A view adds those that need its own dialogs or gestures."""
    return _on_the_pick(workspace) | _on_the_puzzle(workspace) | _for_going(workspace) | _for_seeing(workspace)


def _on_the_pick(workspace: Workspace) -> dict[str, Command]:
    picked = Picked(workspace)
    hand = workspace.hand
    return {
        "laid": Command(picked.lay, picked.can_lay, picked.is_laid, on_phone=True, needs_same_pick=True),
        "not-there": Command(picked.refuse, picked.can_refuse, on_phone=True, needs_same_pick=True),
        "hint": Command(picked.give_hint, picked.can_hint, on_phone=True, needs_same_pick=True),
        "keep": Command(hand.keep, hand.can_keep, on_phone=True, needs_same_pick=True),
        "other": Command(hand.show_next, lambda: hand.answer and len(hand.answers) > 1, on_phone=True),
        "close": Command(picked.let_go, on_phone=True),
        "turn-right": Command(partial(picked.turn, 1), picked.can_turn),
        "turn-left": Command(partial(picked.turn, -1), picked.can_turn),
        "move-up": Command(partial(picked.nudge, 0), picked.is_on_board),
        "move-right": Command(partial(picked.nudge, 1), picked.is_on_board),
        "move-down": Command(partial(picked.nudge, 2), picked.is_on_board),
        "move-left": Command(partial(picked.nudge, 3), picked.is_on_board),
        "to-tray": Command(picked.take_off, picked.is_on_board),
        "pin": Command(workspace.corrections.toggle_pins, picked.is_pieces, picked.is_pinned),
        "filled": Command(workspace.built.toggle_cell, picked.can_mark, picked.is_filled),
        "delete": Command(picked.delete, picked.is_editable),
    }


def _on_the_puzzle(workspace: Workspace) -> dict[str, Command]:
    document = workspace.document
    solver = workspace.solver
    corrections = workspace.corrections

    def can_solve() -> bool:
        puzzle = document.puzzle
        return bool(puzzle.pieces or puzzle.groups or is_lid_alone(puzzle)) and not solver.working

    def can_turn() -> bool:
        return is_solved(document.puzzle) and not solver.working

    def is_corrected() -> bool:
        board = document.puzzle.board
        return workspace.editable and bool(board.pins or board.bans or board.place_bans)

    def cut(which: Cut | None) -> Command:
        def is_chosen() -> bool:
            return document.puzzle.hints.cut == which

        def choose() -> None:
            if not is_chosen():
                solver.request(changes.set_cut(which))

        return Command(choose, lambda: not (document.puzzle.is_empty or document.puzzle.is_sheet), is_chosen, True)

    def device(name: str) -> Command:
        return Command(partial(workspace.device.choose, name), checked=lambda: chosen_device() == name)

    return {
        "undo": Command(document.history.undo, document.history.canUndo, on_phone=True),
        "redo": Command(document.history.redo, document.history.canRedo, on_phone=True),
        "solve": Command(solver.solve_again, can_solve, on_phone=True),
        "cancel": Command(solver.cancel, lambda: solver.working, on_phone=True),
        "forget-corrections": Command(corrections.forget_all, is_corrected),
        "turn-board": Command(partial(corrections.turn_board, 1), can_turn),
        "turn-board-back": Command(partial(corrections.turn_board, -1), can_turn),
        "remove-picture": Command(lambda: solver.request(changes.set_picture(None)), lambda: document.puzzle.picture),
        "cut-auto": cut(None),
        "cut-grid": cut("grid"),
        "cut-free": cut("free"),
        **{f"device-{name}": device(name) for name in OFFERED},
    }


def _for_going(workspace: Workspace) -> dict[str, Command]:
    document = workspace.document
    go = workspace.navigation

    def has_pieces() -> bool:
        return bool(document.shown.pieces)

    def has_moves() -> bool:
        puzzle = document.shown
        return bool((puzzle.board.placed and table_photos(puzzle)) or puzzle.groups)

    def has_sides() -> bool:
        return shows_solution() and document.shown.layout.has_cells and workspace.selection.piece is not None

    def shows_solution() -> bool:
        return bool(document.shown.board.placed) and not document.no_spoilers

    return {
        "next": Command(go.next_to_lay, has_moves, on_phone=True),
        "next-doubtful": Command(partial(go.step_doubtful, 1), shows_solution),
        "previous-doubtful": Command(partial(go.step_doubtful, -1), shows_solution),
        "next-empty-cell": Command(go.next_empty_cell, shows_solution),
        "next-group": Command(go.next_group, lambda: document.shown.groups),
        "next-piece": Command(partial(go.step, 1), has_pieces),
        "previous-piece": Command(partial(go.step, -1), has_pieces),
        "next-side": Command(go.next_side, has_sides),
        "select-all": Command(go.select_all, has_pieces),
        "select-island": Command(go.select_island, workspace.corrections.any_on_board),
    }


def _for_seeing(workspace: Workspace) -> dict[str, Command]:
    document = workspace.document
    display = workspace.display

    def overlay(which: Overlay, when: Callable[[], object] = lambda: document.shown.photos) -> Command:
        return Command(partial(display.toggle, which), when, lambda: which in display.overlays)

    def is_counted() -> bool:
        return has_board(document.puzzle) and bool(document.puzzle.photos) and not workspace.solver.working

    def sorting(by: SortBy) -> Command:
        def is_possible() -> bool:
            return bool(document.shown.on_table) and can_sort(document.shown, by)

        return Command(partial(display.toggle_sorting, by), is_possible, lambda: display.sort_by is by, on_phone=True)

    def pile(kind: Kind) -> Command:
        def is_possible() -> bool:
            return bool(document.shown.pieces) and (kind is Kind.EDGES or not document.shown.is_free_cut)

        return Command(partial(display.toggle_pile, kind), is_possible, lambda: display.pile is kind)

    return {
        "no-spoilers": Command(display.toggle_no_spoilers, checked=lambda: display.no_spoilers, on_phone=True),
        "turn-photo": Command(display.turn_table, lambda: table_photos(document.shown), on_phone=True),
        "all-i-have": Command(display.toggle_is_all, is_counted, lambda: display.is_all, on_phone=True),
        "rotation": overlay(Overlay.ROTATION),
        "numbers": overlay(Overlay.NUMBERS),
        "confidence": overlay(Overlay.CONFIDENCE),
        "grid": overlay(Overlay.GRID, lambda: document.shown.photos and document.shown.layout.has_cells),
        "ghost": overlay(Overlay.GHOST, lambda: document.shown.picture),
        **{f"sort-by-{by}": sorting(by) for by in SortBy},
        "sort-edges": pile(Kind.EDGES),
        "sort-corners": pile(Kind.CORNERS),
    }
