"""Going from piece to piece."""

from collections.abc import Sequence

from app.state.document import Document
from app.state.messages import Messages
from app.state.selection import Selection
from pipeline import edits
from pipeline.guidance.order import laying_order


class Navigation:
    def __init__(self, document: Document, selection: Selection, messages: Messages) -> None:
        self._document = document
        self._selection = selection
        self._messages = messages
        self._doubt_place = (0, -1, -1)  # where the tour stopped, which a correction of that piece must not change
        self._offered: int | None = None  # by `next_to_lay`

    def next_to_lay(self) -> None:
        """The first in the laying order. If the one offered last is still selected and not laid, it is passed over."""
        order = laying_order(self._document.shown)
        offered = self._offered
        if not order:
            self._messages.say("Every piece that has a place is laid.")
            return
        index = (order.index(offered) + 1) % len(order) if offered in order and offered == self._selection.piece else 0
        self._offered = order[index]
        self._selection.select([self._offered])
        self._messages.say(f"{len(order):,} still to lay.", "Press L when this one is laid, and W for the next.")

    def next_group(self) -> None:
        groups = self._document.shown.groups
        current = self._selection.group
        self._selection.select_group(groups[(groups.index(current) + 1) % len(groups) if current in groups else 0])

    def step(self, by: int) -> None:
        """Through the pieces by number, passing over those that are laid."""
        puzzle = self._document.shown
        ids = [i for i in sorted(puzzle.by_id) if i not in puzzle.board.laid or i == self._selection.piece]
        self._select_after(ids, by)

    def step_doubtful(self, by: int) -> None:
        """In reading order through the board, then through the pieces in the tray that nothing explains."""
        puzzle = self._document.shown
        board = puzzle.board
        settled = puzzle.board.pins | puzzle.board.laid | puzzle.aside.keys()
        doubtful = [i for i in puzzle.by_id if not board.is_sure(i) and i not in settled]
        places = {board.spots[i].cell if i in board.spots else (len(puzzle.pieces) + 1, i, 0): i for i in doubtful}
        if not places:
            self._messages.say("No piece is in doubt.")
            return
        tour = sorted(places)[::by]
        ahead = [place for place in tour if (place > self._doubt_place if by > 0 else place < self._doubt_place)]
        self._doubt_place = (ahead or tour)[0]
        self._selection.select([places[self._doubt_place]])
        self._messages.say(f"Doubtful piece {sorted(places).index(self._doubt_place) + 1} of {len(places)}")

    def next_empty_cell(self) -> None:
        if cells := self._document.shown.empty_cells():
            current = self._selection.cell
            self._selection.select_cell(next((cell for cell in cells if current and cell > current), cells[0]))
        else:
            self._messages.say("No cell is empty.")

    def next_side(self) -> None:
        side = self._selection.side
        self._selection.select(self._selection.pieces, 0 if side is None else side + 1 if side < 3 else None)

    def select_all(self) -> None:
        self._selection.select(self._document.shown.by_id)

    def select_island(self) -> None:
        board = self._document.shown.board
        self._selection.select(i for start in self._selection.pieces[-1:] for i in edits.island_of(board, start))

    def _select_after(self, ids: Sequence[int], by: int) -> None:
        current = self._selection.piece
        if current is not None and current in ids:
            self._selection.select([ids[(ids.index(current) + by) % len(ids)]])
        elif ids:
            self._selection.select([ids[0 if by > 0 else -1]])
