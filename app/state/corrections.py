"""Edits of the selected pieces. Each is one undo step, together with the re-solve that it sets off."""

from dataclasses import replace

from app.state.document import Document
from app.state.messages import Messages
from app.state.selection import Selection
from pipeline import edits
from pipeline.board import Board, Spot, beside, side_facing
from pipeline.edits import drops


class Corrections:
    def __init__(self, document: Document, selection: Selection, messages: Messages) -> None:
        self._document, self._selection, self._messages = document, selection, messages

    @property
    def _board(self) -> Board:
        return self._document.puzzle.board

    def any_on_board(self) -> bool:
        return any(i in self._board.spots for i in self._selection.pieces)

    def selected_spots(self) -> dict[int, Spot]:
        """Of the selected pieces, those that share an island with the last one picked."""
        every = self._board.spots
        spots = {i: every[i] for i in self._selection.pieces if i in every}
        island = next((spot.island for spot in reversed(spots.values())), None)
        return {i: spot for i, spot in spots.items() if spot.island == island}

    def move_to(self, held: int, row: int, col: int) -> None:
        """Move the selection so that piece `held` lands at a row and column of the layout."""
        drop = drops.drop(self._document.puzzle, self._selection.pieces, held, row, col)
        if drop is None:
            self._messages.say("There is no room for that there.")
        elif drop.board.spots != self._board.spots or drop.board.parked != self._board.parked:
            self._commit("Move", drop.board, solve=drop.is_correction)

    def nudge(self, direction: int) -> None:
        """Move the selection by one cell, in a direction as seen on the screen."""
        held, spot = self.selected_spots().popitem()
        cell = self._document.puzzle.layout.cell_of(spot)
        self.move_to(held, *beside(cell, side_facing(direction, self._board.turn)))

    def place(self, piece_id: int, spot: Spot) -> None:
        self._commit("Place", edits.place(self._board, {piece_id: spot}))
        self._selection.select([piece_id])

    def turn(self, turns: int) -> None:
        spots = self.selected_spots()
        targets, last = edits.turned_as_one(spots, turns), next(reversed(spots))
        is_whole = set(spots) == edits.island_of(self._board, last)
        if is_whole and not spots[last].island and len(spots) > 1:
            self.turn_board(turns)
        elif is_whole or drops.can_hold(self._document.puzzle, targets) or len(spots) == 1:
            self._commit("Turn", edits.place(self._board, targets))
        else:
            self._messages.say("These pieces would stick out of the board if turned. Move them inwards first.")

    def turn_board(self, turns: int) -> None:
        self._commit("Turn Board", edits.turn_board(self._board, turns), solve=False)

    def to_tray(self) -> None:
        self._commit("Move to Tray", edits.to_tray(self._board, self._selection.pieces))

    def ban(self) -> None:
        """An island has no fixed cells to rule out, so a piece of one goes to the tray."""
        on_islands = [i for i in self._selection.pieces if i in self._board.spots and self._board.spots[i].island]
        self._commit("Not Here", edits.to_tray(edits.ban(self._board, self._selection.pieces), on_islands))

    def toggle_pins(self) -> None:
        text = "Unpin" if self._board.pins.issuperset(self._selection.pieces) else "Pin"
        self._commit(text, edits.toggle_pins(self._board, self._selection.pieces))

    def forget_all(self) -> None:
        self._commit("Forget Corrections", replace(self._board, pins=frozenset(), bans=frozenset(), parked={}))

    def toggle_laid(self) -> None:
        freed = self._board.laid.issuperset(self._selection.pieces)
        self._commit("Tick Off", edits.toggle_laid(self._board, self._selection.pieces), solve=freed)

    def _commit(self, text: str, board: Board, solve: bool = True) -> None:
        puzzle = self._document.puzzle
        self._document.commit(text, replace(puzzle, board=board), settled=not (solve and puzzle.evidence.ids))
