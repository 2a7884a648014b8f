"""Edits of the built work. Each is one undo step, together with the re-solve that it sets off."""

from app.state.document import Document
from app.state.messages import Messages
from app.state.selection import Selection
from pipeline.board import Cell, beside, side_facing
from pipeline.core.table import Group
from pipeline.edits import built
from pipeline.puzzle import Puzzle


def hindrance(puzzle: Puzzle, group: Group, top_left: Cell, turns: int = 0) -> str | None:
    """Why a group cannot lie there. Another photo's group is no hindrance: it may show the same pieces."""
    cells = set(group.lattice.moved(top_left, turns).cells)
    if not all(puzzle.board.grid.holds(*cell) for cell in cells):
        return "That group would stick out of the board there. Turn it, or put it further in."
    others = (other for other in puzzle.groups if other.photo_id == group.photo_id and other.id != group.id)
    if any(cells.intersection(other.cells or ()) & puzzle.constraints.filled for other in others):
        return "Some of those cells are built already."
    return None


class BuiltCorrections:
    """All but `toggle_cell` act on the selected group."""

    def __init__(self, document: Document, selection: Selection, messages: Messages) -> None:
        self._document, self._selection, self._messages = document, selection, messages

    @property
    def _group(self) -> Group:
        assert self._selection.group
        return self._selection.group

    @property
    def cell(self) -> Cell | None:
        """The selected cell, or that of the selected piece."""
        spot = self._document.puzzle.board.spots.get(self._selection.piece or 0)
        return spot.row_col if spot and not spot.island else self._selection.cell

    def cell_is_filled(self) -> bool:
        return self.cell in self._document.puzzle.constraints.filled

    def toggle_cell(self) -> None:
        cell, filled = self.cell, not self.cell_is_filled()
        assert cell
        self._commit(
            f"Mark {'Filled' if filled else 'Open'}", built.mark_cell(self._document.puzzle, cell, filled=filled)
        )
        if filled:
            self._selection.select_cell(cell)

    def move_to(self, top_left: Cell, turns: int = 0) -> None:
        puzzle, group = self._document.puzzle, self._group
        if why := hindrance(puzzle, group, top_left, turns):
            self._messages.say(why)
        elif turns or not group.placed or top_left != group.lattice.top_left:
            self._edit_group("Turn" if turns else "Move", built.place_group(puzzle, group.id, top_left, turns))

    def nudge(self, direction: int) -> None:
        """By one cell, in a direction as seen on the screen."""
        unturned = side_facing(direction, self._document.puzzle.board.turn)
        self.move_to(beside(self._group.lattice.top_left, unturned))

    def turn(self, turns: int) -> None:
        puzzle, group = self._document.puzzle, self._group
        if group.placed:
            top, left = group.lattice.top_left
            rows, cols = group.lattice.moved((0, 0), turns).extent
            self.move_to((min(top, puzzle.board.grid.rows - rows), min(left, puzzle.board.grid.cols - cols)), turns)
        else:
            self._edit_group("Turn", built.lift_group(puzzle, group.id, turns))

    def can_nudge(self) -> bool:
        return self._selection.group is not None and self._selection.group.placed

    def lift(self) -> None:
        if self._group.placed:
            self._edit_group("Take Off the Board", built.lift_group(self._document.puzzle, self._group.id))

    def dismiss(self) -> None:
        self._edit_group("Dismiss Group", built.dismiss_group(self._document.puzzle, self._group.id))

    def _edit_group(self, text: str, puzzle: Puzzle) -> None:
        self._selection.select_group(self._group)  # the cell that it was picked by no longer means anything
        self._commit(text, puzzle)

    def _commit(self, text: str, puzzle: Puzzle) -> None:
        self._document.commit(text, puzzle, settled=not puzzle.evidence.ids)
