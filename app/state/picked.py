"""Commands that act on whatever is picked: pieces, a group, or else the piece in the hand."""

from app.state import changes
from app.state.display import Reveal
from app.state.solver import has_board
from app.state.workspace import Workspace
from pipeline.board import Spot
from pipeline.core.table import Group
from pipeline.export.phrases import counted
from pipeline.guidance import patches
from pipeline.guidance.certainty import is_a_guess


class Picked:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._selection = workspace.selection
        self._pieces = workspace.corrections
        self._built = workspace.built
        self._hand = workspace.hand

    def is_idle(self) -> bool:
        return not self._workspace.solver.working

    def is_group(self) -> bool:
        """Built work can be corrected with no spoilers too, since it is in plain sight."""
        return self.is_idle() and self._selection.group is not None

    def is_pieces(self) -> bool:
        return self._workspace.editable and bool(self._selection.pieces)

    def is_pieces_on_board(self) -> bool:
        return self._workspace.editable and self._pieces.any_on_board()

    def is_editable(self) -> bool:
        return self.is_pieces() or self.is_group()

    def is_on_board(self) -> bool:
        return self.is_pieces_on_board() or (self.is_group() and self._built.can_nudge())

    def can_turn(self) -> bool:
        return self.is_pieces_on_board() or self._is_movable_group()

    def can_move(self) -> bool:
        return (self.is_pieces() and has_board(self._workspace.document.puzzle)) or self._is_movable_group()

    def turn(self, turns: int) -> None:
        (self._built if self.is_group() else self._pieces).turn(turns)

    def nudge(self, direction: int) -> None:
        (self._built if self.is_group() else self._pieces).nudge(direction)

    def let_go(self) -> None:
        self._hand.put_down() if self._hand.answer else self._selection.clear()

    def is_pinned(self) -> bool:
        return self._is_among(self._workspace.document.puzzle.board.pins)

    def is_laid(self) -> bool:
        puzzle = self._workspace.document.puzzle
        return patches.is_laid(puzzle, patch) if (patch := self._patch()) else self._is_among(puzzle.board.laid)

    def take_off(self) -> None:
        self._built.lift() if self.is_group() else self._pieces.to_tray()

    def can_refuse(self) -> bool:
        return self.is_pieces_on_board() or self._hand.has_other_places()

    def refuse(self) -> None:
        self._hand.not_there() if self._hand.answer else self._pieces.ban()

    def can_lay(self) -> bool:
        """Not at a place that is a mere guess: the tick would fix it there."""
        is_guess = is_a_guess(self._workspace.document.puzzle, self._selection.piece or 0)
        return self.is_idle() and not is_guess and bool(self._selection.pieces or self._patch() or self._hand.can_lay())

    def lay(self) -> None:
        """And go on to the next. What is laid already is taken back."""
        if self._hand.answer:
            self._hand.lay()
            return
        was_laid = self.is_laid()
        piece_id = self._selection.piece
        if self._patch():
            what = "Patch"
            self._built.toggle_laid()
        else:
            what = f"Piece {piece_id}" if piece_id else counted(len(self._selection.pieces), "piece")
            self._pieces.toggle_laid()
        if not was_laid:
            self._workspace.navigation.go_on(what)

    def delete(self) -> None:
        if self.is_group():
            self._built.dismiss()
        else:
            self._workspace.solver.request(changes.delete_pieces(self._selection.pieces))

    def can_mark(self) -> bool:
        """Not the cell of a piece whose place is hidden."""
        piece_id = self._selection.piece
        return (
            self.is_idle()
            and self._built.cell is not None
            and (not piece_id or self._workspace.display.shows(piece_id))
        )

    def is_filled(self) -> bool:
        return self.can_mark() and self._built.cell_is_filled()

    def can_hint(self) -> bool:
        return self._hand.is_place_hidden or self._hidden_piece() is not None

    def give_hint(self) -> None:
        """For a piece, its region and then its cell. For a cell, its piece."""
        if piece_id := self._hidden_piece():
            self._workspace.display.give_hint(piece_id, Reveal.REGION if self._selection.piece else Reveal.CELL)
            self._selection.select([piece_id])
        else:
            self._hand.give_hint()

    def _hidden_piece(self) -> int | None:
        puzzle = self._workspace.document.shown
        piece_id = self._selection.piece
        if cell := self._selection.cell:
            piece_id = None if cell in puzzle.constraints.filled else puzzle.layout.occupant(Spot(*cell, 0))
        elif hole := self._selection.hole:
            piece_id = puzzle.layout.occupant(hole.place)
        elif not piece_id or self._workspace.display.shows(piece_id):
            return None
        return piece_id if piece_id and piece_id in puzzle.board.placed and not is_a_guess(puzzle, piece_id) else None

    def _is_movable_group(self) -> bool:
        """Joined work is placed by its cells, which a free cut has not."""
        return self.is_group() and self._workspace.document.puzzle.layout.has_cells

    def _patch(self) -> Group | None:
        group = self._selection.group
        return group if group and group in patches.patches(self._workspace.document.puzzle) else None

    def _is_among(self, piece_ids: frozenset[int]) -> bool:
        return bool(self._selection.pieces) and piece_ids.issuperset(self._selection.pieces)
