"""Edits of the pieces and of the built work. Each is one undo step, together with the re-solve that it sets off."""

from dataclasses import replace
from typing import Any

from app.state.document import Document
from app.state.messages import Messages
from app.state.selection import Selection
from pipeline import edits
from pipeline.board import STEPS, Board, Cell, beside, side_facing
from pipeline.core.layout import Layout, Site, middle_of
from pipeline.core.table import Group
from pipeline.edits import built, drops, free
from pipeline.guidance import patches
from pipeline.puzzle import Puzzle

WOULD_STICK_OUT = "These pieces would stick out of the board if turned. Move them inwards first."
IN_A_SQUARE = free.Snap(0.8, 180)  # from its middle to its corners


class Corrections:
    """Of the selected pieces."""

    def __init__(self, document: Document, selection: Selection, messages: Messages) -> None:
        self._document = document
        self._selection = selection
        self._messages = messages

    @property
    def _board(self) -> Board:
        return self._document.puzzle.board

    @property
    def _layout(self) -> Layout[Any]:
        return self._document.puzzle.layout

    def any_on_board(self) -> bool:
        return any(i in self._board.placed for i in self._selection.pieces)

    def selected_sites(self) -> dict[int, Any]:
        """Of the selected pieces, those that share an island with the last one picked."""
        every = self._layout.sites
        sites = {i: every[i] for i in self._selection.pieces if i in every}
        island = next((site.island for site in reversed(sites.values())), None)
        return {i: site for i, site in sites.items() if site.island == island}

    def move_to(self, held: int, row: int, col: int) -> None:
        """Move the selection so that piece `held` lands at a row and column of the layout's ruling."""
        self.drop_at(held, *middle_of(self._layout.area((row, col))), IN_A_SQUARE)

    def drop_at(self, held: int, x: float, y: float, snap: free.Snap = free.DROPPED) -> None:
        """Likewise, at a point in board units."""
        drop = drops.drop_at(self._document.puzzle, self._selection.pieces, held, x, y, snap)
        board = self._board
        if drop is None:
            self._messages.say("There is no room for that there.")
        elif (drop.board.spots, drop.board.places, drop.board.parked) != (board.spots, board.places, board.parked):
            self._commit("Move", drop.board, solve=drop.is_correction)

    def nudge(self, direction: int) -> None:
        """Move the selection by one cell, or a free cut's by a step, in a direction as seen on the screen."""
        held, site = self.selected_sites().popitem()
        unturned = side_facing(direction, self._board.turn)
        if self._layout.has_cells:
            self.move_to(held, *beside(self._layout.cell_of(site), unturned))
        else:
            x, y = middle_of(self._layout.site_area(site))
            down, right = STEPS[unturned]
            self.drop_at(held, x + right * free.STEP_SHIFT, y + down * free.STEP_SHIFT, free.STEPPED)

    def place(self, piece_id: int, site: Site) -> None:
        self._commit("Place", drops.put(self._document.puzzle, piece_id, site))
        self._selection.select([piece_id])

    def turn(self, turns: int) -> None:
        """By quarters, or a free cut's pieces by steps."""
        sites = self.selected_sites()
        last = next(reversed(sites))
        is_whole = set(sites) == edits.island_of(self._board, last)
        if is_whole and not sites[last].island and len(sites) > 1:
            self.turn_board(turns)
        elif not self._layout.has_cells:
            self.turn_by(turns * free.STEP_DEGREES, free.STEPPED)
        else:
            targets = edits.turned_as_one(sites, turns)
            if is_whole or drops.can_hold(self._document.puzzle, targets) or len(sites) == 1:
                self._commit("Turn", edits.place(self._board, targets))
            else:
                self._messages.say(WOULD_STICK_OUT)

    def turn_by(self, degrees: float, snap: free.Snap = free.TURNED) -> None:
        """Of a free cut."""
        puzzle = self._document.puzzle
        places = self.selected_sites()
        targets = free.turned(puzzle, places, degrees, snap)
        if len(targets) > 1 and not free.is_on_picture(puzzle, targets):
            self._messages.say(WOULD_STICK_OUT)
        elif targets != places:
            self._commit("Turn", free.put(puzzle, targets))

    def turn_board(self, turns: int) -> None:
        self._commit("Turn Board", edits.turn_board(self._board, turns), solve=False)

    def to_tray(self) -> None:
        self._commit("Set Aside", edits.to_tray(self._board, self._selection.pieces))

    def ban(self) -> None:
        """An island has no fixed cells to rule out, so a piece of one goes to the tray."""
        sites = self._layout.sites
        on_islands = [i for i in self._selection.pieces if i in sites and sites[i].island]
        self._commit("Not Here", edits.to_tray(edits.ban(self._board, self._selection.pieces), on_islands))

    def toggle_pins(self) -> None:
        text = "Unpin" if self._board.pins.issuperset(self._selection.pieces) else "Pin"
        self._commit(text, edits.toggle_pins(self._board, self._selection.pieces))

    def forget_all(self) -> None:
        board = replace(self._board, pins=frozenset(), bans=frozenset(), place_bans=frozenset(), parked={})
        self._commit("Forget Corrections", board)

    def toggle_laid(self) -> None:
        freed = self._board.laid.issuperset(self._selection.pieces)
        self._commit("Tick Off", edits.toggle_laid(self._board, self._selection.pieces), solve=freed)

    def _commit(self, text: str, board: Board, solve: bool = True) -> None:
        puzzle = self._document.puzzle
        self._document.commit(text, replace(puzzle, board=board), settled=not (solve and puzzle.evidence.ids))


def hindrance(puzzle: Puzzle, group: Group, top_left: Cell, turns: int = 0) -> str | None:
    """Why a group cannot lie there. Another photo's group is no hindrance: it may show the same pieces."""
    cells = set(group.lattice.moved(top_left, turns).cells)
    if not all(puzzle.board.grid.holds(*cell) for cell in cells):
        return "That group would stick out of the board there. Turn it, or put it further in."
    others = (other for other in puzzle.groups if other.photo_id == group.photo_id and other.id != group.id)
    if any(cells.intersection(other.cells or ()) & puzzle.constraints.filled for other in others):
        return "Some of those cells are built already."
    return None


def _without_ticks(puzzle: Puzzle, group: Group) -> Puzzle:
    """The marks that say a group is laid, which must not stay behind when it moves."""
    cells = set(group.cells or ())
    marks = {cell: filled for cell, filled in puzzle.board.marks.items() if not (filled and cell in cells)}
    return replace(puzzle, board=replace(puzzle.board, marks=marks))


class BuiltCorrections:
    """All but `toggle_cell` act on the selected group."""

    def __init__(self, document: Document, selection: Selection, messages: Messages) -> None:
        self._document = document
        self._selection = selection
        self._messages = messages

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
        cell = self.cell
        filled = not self.cell_is_filled()
        assert cell
        self._commit(
            f"Mark {'Filled' if filled else 'Open'}", built.mark_cell(self._document.puzzle, cell, filled=filled)
        )
        if filled:
            self._selection.select_cell(cell)

    def move_to(self, top_left: Cell, turns: int = 0) -> None:
        puzzle = self._document.puzzle
        group = self._group
        if why := hindrance(puzzle, group, top_left, turns):
            self._messages.say(why)
        elif turns or not group.placed or top_left != group.lattice.top_left:
            self._edit_group("Turn" if turns else "Move", built.place_group(puzzle, group.id, top_left, turns))

    def nudge(self, direction: int) -> None:
        """By one cell, in a direction as seen on the screen."""
        unturned = side_facing(direction, self._document.puzzle.board.turn)
        self.move_to(beside(self._group.lattice.top_left, unturned))

    def turn(self, turns: int) -> None:
        puzzle = self._document.puzzle
        group = self._group
        if group.placed:
            top, left = group.lattice.top_left
            rows, cols = group.lattice.moved((0, 0), turns).extent
            self.move_to((min(top, puzzle.board.grid.rows - rows), min(left, puzzle.board.grid.cols - cols)), turns)
        else:
            self._edit_group("Turn", built.lift_group(puzzle, group.id, turns))

    def toggle_laid(self) -> None:
        """Of a patch. Its cells were filled before, so nothing needs solving."""
        puzzle = self._document.puzzle
        if patches.is_laid(puzzle, self._group):
            after = _without_ticks(puzzle, self._group)
        else:
            marks = {**dict.fromkeys(self._group.lattice.cells, True), **puzzle.board.marks}
            after = replace(puzzle, board=replace(puzzle.board, marks=marks))
        self._document.commit("Tick Off", after)

    def can_nudge(self) -> bool:
        return self._selection.group is not None and self._selection.group.placed

    def lift(self) -> None:
        if self._group.placed:
            self._edit_group("Take Off the Board", built.lift_group(self._document.puzzle, self._group.id))

    def dismiss(self) -> None:
        self._edit_group("Dismiss Group", built.dismiss_group(self._document.puzzle, self._group.id))

    def _edit_group(self, text: str, puzzle: Puzzle) -> None:
        self._selection.select_group(self._group)  # the cell that it was picked by no longer means anything
        self._commit(text, _without_ticks(puzzle, self._group))

    def _commit(self, text: str, puzzle: Puzzle) -> None:
        self._document.commit(text, puzzle, settled=not puzzle.evidence.ids)
