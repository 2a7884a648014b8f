"""The table of commands. The window's menus and the page's buttons name its entries."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from app.state import changes
from app.state.device import OFFERED
from app.state.display import Overlay
from app.state.picked import Picked
from app.state.solver import is_solved
from app.state.sorting import Kind
from app.state.workspace import Workspace
from models.device_choice import chosen_device
from pipeline.guidance.sets import SortBy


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
        return bool(document.puzzle.pieces or document.puzzle.groups) and not solver.working

    def can_turn() -> bool:
        return is_solved(document.puzzle) and not solver.working

    def is_corrected() -> bool:
        return workspace.editable and bool(document.puzzle.board.pins or document.puzzle.board.bans)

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
        **{f"device-{name}": device(name) for name in OFFERED},
    }


def _for_going(workspace: Workspace) -> dict[str, Command]:
    document = workspace.document
    go = workspace.navigation

    def has_pieces() -> bool:
        return bool(document.shown.pieces)

    def shows_solution() -> bool:
        return bool(document.shown.board.spots) and not document.no_spoilers

    return {
        "next": Command(go.next_to_lay, lambda: document.shown.board.spots or document.shown.groups, on_phone=True),
        "next-doubtful": Command(partial(go.step_doubtful, 1), shows_solution),
        "previous-doubtful": Command(partial(go.step_doubtful, -1), shows_solution),
        "next-empty-cell": Command(go.next_empty_cell, shows_solution),
        "next-group": Command(go.next_group, lambda: document.shown.groups),
        "next-piece": Command(partial(go.step, 1), has_pieces),
        "previous-piece": Command(partial(go.step, -1), has_pieces),
        "next-side": Command(go.next_side, lambda: shows_solution() and workspace.selection.piece),
        "select-all": Command(go.select_all, has_pieces),
        "select-island": Command(go.select_island, workspace.corrections.any_on_board),
    }


def _for_seeing(workspace: Workspace) -> dict[str, Command]:
    document = workspace.document
    display = workspace.display

    def overlay(which: Overlay, when: Callable[[], object] = lambda: document.shown.photos) -> Command:
        return Command(partial(display.toggle, which), when, lambda: which in display.overlays)

    def is_counted() -> bool:
        return bool(document.puzzle.board.grid.rows) and not workspace.solver.working

    def sorting(by: SortBy) -> Command:
        def can_sort() -> bool:
            return bool(document.shown.pieces and (document.shown.board.grid.rows or by is not SortBy.ZONE))

        return Command(partial(display.toggle_sorting, by), can_sort, lambda: display.sort_by is by, on_phone=True)

    def pile(kind: Kind) -> Command:
        return Command(partial(display.toggle_pile, kind), lambda: document.shown.pieces, lambda: display.pile is kind)

    return {
        "no-spoilers": Command(display.toggle_no_spoilers, checked=lambda: display.no_spoilers, on_phone=True),
        "turn-photo": Command(display.turn_table, lambda: document.shown.photos, on_phone=True),
        "all-i-have": Command(display.toggle_is_all, is_counted, lambda: display.is_all, on_phone=True),
        "rotation": overlay(Overlay.ROTATION),
        "numbers": overlay(Overlay.NUMBERS),
        "confidence": overlay(Overlay.CONFIDENCE),
        "grid": overlay(Overlay.GRID),
        "ghost": overlay(Overlay.GHOST, lambda: document.shown.picture),
        **{f"sort-by-{by}": sorting(by) for by in SortBy},
        "sort-edges": pile(Kind.EDGES),
        "sort-corners": pile(Kind.CORNERS),
    }
