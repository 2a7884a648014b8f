"""What the person has picked: pieces, one side of a piece, a cell, a hole, or a group and perhaps a cell of it."""

from collections.abc import Iterable

from PySide6.QtCore import QObject, Signal

from app.state.document import Document
from pipeline.board import Cell, Place
from pipeline.core.layout import Hole
from pipeline.core.table import Group


class Selection(QObject):
    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self.pieces: tuple[int, ...] = ()  # the last is the one picked most recently
        self.side: int | None = None
        self.cell: Cell | None = None  # of the main board
        self.group: Group | None = None
        self.hole: Hole | None = None  # of a free cut
        # A cell may be seen beside two groups, and this is where one was last clicked in a photo.
        self.clicked_gap: tuple[Cell, Group] | None = None
        document.changed.connect(self._follow_document)
        document.replaced.connect(self.clear)

    @property
    def piece(self) -> int | None:
        """The selected piece, if there is just one."""
        return self.pieces[0] if len(self.pieces) == 1 else None

    @property
    def is_empty(self) -> bool:
        return not (self.pieces or self.cell or self.group or self.hole)

    def select(self, piece_ids: Iterable[int], side: int | None = None) -> None:
        self._set(tuple(dict.fromkeys(piece_ids)), side)

    def toggle(self, piece_id: int) -> None:
        others = [i for i in self.pieces if i != piece_id]
        self.select(others if piece_id in self.pieces else [*others, piece_id])

    def select_cell(self, cell: Cell) -> None:
        """With what is in it: the built work, or else its piece, unless that would give the piece away."""
        puzzle = self._document.shown
        occupant = puzzle.board.occupants().get((0, *cell))
        if cell in puzzle.constraints.filled:
            self._set(cell=cell, group=next((group for group in puzzle.groups if cell in (group.cells or ())), None))
        elif occupant and (occupant in puzzle.board.laid or not self._document.no_spoilers):
            self.select([occupant])
        else:
            self._set(cell=cell)

    def select_point(self, x: float, y: float) -> None:
        """As `select_cell`, on the main board of a free cut."""
        puzzle = self._document.shown
        occupant = puzzle.layout.occupant(Place(x, y, 0))
        if not occupant:
            self._set(hole=puzzle.layout.hole_at(x, y))
        elif occupant in puzzle.board.laid or not self._document.no_spoilers:
            self.select([occupant])
        else:
            self._set(hole=Hole.about(x, y))

    def select_group(self, group: Group, cell: Cell | None = None) -> None:
        self._set(cell=cell if group.placed else None, group=group)

    def clear(self) -> None:
        self._set()

    def _set(
        self,
        pieces: tuple[int, ...] = (),
        side: int | None = None,
        cell: Cell | None = None,
        group: Group | None = None,
        hole: Hole | None = None,
    ) -> None:
        if (pieces, side, cell, group, hole) != (self.pieces, self.side, self.cell, self.group, self.hole):
            self.pieces = pieces
            self.side = side
            self.cell = cell
            self.group = group
            self.hole = hole
            self.changed.emit()

    def _follow_document(self) -> None:
        puzzle = self._document.shown
        if any(i not in puzzle.by_id for i in self.pieces):
            self.select(i for i in self.pieces if i in puzzle.by_id)
        elif self.cell:
            self.select_cell(self.cell) if puzzle.board.grid.holds(*self.cell) else self.clear()
        elif self.hole:
            self.clear() if puzzle.layout.has_cells else self.select_point(self.hole.x, self.hole.y)
        elif self.side is not None and not puzzle.layout.has_cells:
            self.select(self.pieces)
        elif self.group:
            self._set(group=next((group for group in puzzle.groups if group.id == self.group.id), None))
