"""Going from piece to piece."""

from collections.abc import Sequence

from app.state.display import Display
from app.state.document import Document
from app.state.messages import Messages
from app.state.selection import Selection
from app.state.sorting import pieces_of
from pipeline import edits
from pipeline.core.layout import Hole
from pipeline.core.table import Group
from pipeline.guidance.certainty import CANNOT_TELL, is_a_guess
from pipeline.guidance.order import next_moves
from pipeline.guidance.patches import patches_to_lay
from pipeline.puzzle import Puzzle


class Navigation:
    def __init__(self, document: Document, selection: Selection, display: Display, messages: Messages) -> None:
        self._document = document
        self._selection = selection
        self._display = display
        self._messages = messages
        self._doubt_place = (0, -1, -1, 0)  # where the tour stopped, which a correction of that piece must not change
        self._offered: int | Group | None = None  # as the next move
        self._board = document.puzzle.board  # as of the last edit
        self.last_laid: int | None = None
        document.revised.connect(self._follow_ticks)
        display.pile_changed.connect(self._make_way)
        document.replaced.connect(self._start_afresh)

    def lead(self) -> bool:
        """Pick the next move, if there is one."""
        return self._offer(next(iter(self._moves()), None))

    def next_to_lay(self) -> None:
        """If the move offered last is still picked and not made, it is passed over."""
        moves = self._moves()
        offered = self._offered
        if not moves:
            self._say_done()
        elif offered and offered in moves and offered in (self._selection.piece, self._selection.group):
            self._offer(moves[(moves.index(offered) + 1) % len(moves)])
        else:
            self._offer(moves[0])

    def go_on(self, what: str) -> None:
        """From something that has just been laid."""
        if self.lead():
            self._messages.say(f"{what} laid. Undo takes that back.")
        else:
            self._selection.clear()
            self._say_done()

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
        places = {_in_reading_order(puzzle, i): i for i in doubtful}
        if not places:
            self._messages.say("No piece is in doubt.")
            return
        tour = sorted(places)[::by]
        ahead = [place for place in tour if (place > self._doubt_place if by > 0 else place < self._doubt_place)]
        self._doubt_place = (ahead or tour)[0]
        self._selection.select([places[self._doubt_place]])
        self._messages.say(f"Doubtful piece {sorted(places).index(self._doubt_place) + 1} of {len(places)}")

    def next_empty_cell(self) -> None:
        if holes := self._document.shown.layout.holes:
            hole = holes[(_index_of(self._selection.hole, holes) + 1) % len(holes)]
            self._selection.select_point(hole.x, hole.y)
        elif cells := self._document.shown.empty_cells():
            current = self._selection.cell
            self._selection.select_cell(next((cell for cell in cells if current and cell > current), cells[0]))
        else:
            self._messages.say("No cell is empty." if self._document.shown.layout.has_cells else "No gap is left.")

    def next_side(self) -> None:
        side = self._selection.side
        self._selection.select(self._selection.pieces, 0 if side is None else side + 1 if side < 3 else None)

    def select_all(self) -> None:
        self._selection.select(self._document.shown.by_id)

    def select_island(self) -> None:
        board = self._document.shown.board
        self._selection.select(i for start in self._selection.pieces[-1:] for i in edits.island_of(board, start))

    def _moves(self) -> list[int | Group]:
        """While a pile is picked out, only its pieces."""
        puzzle = self._document.shown
        moves = next_moves(puzzle, self.last_laid)
        if pile := self._display.pile:
            members = {puzzle.same_as(piece_id) or piece_id for piece_id in pieces_of(puzzle, pile)}
            return [move for move in moves if move in members]
        return moves

    def _offer(self, move: int | Group | None) -> bool:
        self._offered = move
        self._selection.clicked_gap = None
        if isinstance(move, Group):
            self._selection.select_group(move)
        elif move:
            self._selection.select([move])
        return move is not None

    def _say_done(self) -> None:
        puzzle = self._document.shown
        of_set = "of this set " if self._display.pile else ""
        if any(is_a_guess(puzzle, piece_id) for piece_id in puzzle.board.placed):
            self._messages.say(f"{CANNOT_TELL} where any other piece {of_set}goes. Try closer photos of those left.")
        else:
            self._messages.say(f"Every piece {of_set}that has a place is laid.")

    def _follow_ticks(self) -> None:
        """A piece or a patch whose tick is taken back is the one to look at."""
        puzzle = self._document.puzzle
        before = self._board
        self._board = puzzle.board
        ticked = puzzle.board.laid - before.laid
        freed: list[int | Group] = [*(before.laid - puzzle.board.laid) & puzzle.by_id.keys()]
        if unmarked := before.marks.keys() - puzzle.board.marks.keys():
            freed += [patch for patch in patches_to_lay(puzzle) if unmarked == set(patch.lattice.cells)]
        if len(ticked) == 1:
            (self.last_laid,) = ticked
        elif len(freed) == 1 and not ticked and len(self._selection.pieces) <= 1:
            self._offer(freed[0])

    def _make_way(self) -> None:
        """A picked piece would dim the set that has just been asked for."""
        if self._display.pile or self._display.sort_by:
            self._selection.clear()

    def _start_afresh(self) -> None:
        self._offered = None
        self.last_laid = None

    def _select_after(self, ids: Sequence[int], by: int) -> None:
        current = self._selection.piece
        if current is not None and current in ids:
            self._selection.select([ids[(ids.index(current) + by) % len(ids)]])
        elif ids:
            self._selection.select([ids[0 if by > 0 else -1]])


def _in_reading_order(puzzle: Puzzle, piece_id: int) -> tuple[int, int, int, int]:
    """Two pieces of a free cut may share a square, and there the number decides."""
    layout = puzzle.layout
    if (site := layout.sites.get(piece_id)) is None:
        return len(puzzle.pieces) + 1, piece_id, 0, 0
    return site.island, *layout.cell_of(site), 0 if layout.has_cells else piece_id


def _index_of(picked: Hole | None, holes: Sequence[Hole]) -> int:
    return next((index for index, hole in enumerate(holes) if hole == picked), -1)
