"""What the person has picked: pieces, one side of a piece, or an empty cell."""

from collections.abc import Iterable

from PySide6.QtCore import QObject, Signal

from app.window.state.document import Document

Cell = tuple[int, int]  # row, column


class Selection(QObject):
    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self.pieces: tuple[int, ...] = ()  # the last is the one picked most recently
        self.side: int | None = None
        self.cell: Cell | None = None  # of the main board
        document.changed.connect(self._follow_document)
        document.replaced.connect(self.clear)

    @property
    def piece(self) -> int | None:
        """The selected piece, if there is just one."""
        return self.pieces[0] if len(self.pieces) == 1 else None

    def select(self, piece_ids: Iterable[int], side: int | None = None) -> None:
        self._set(tuple(dict.fromkeys(piece_ids)), side, None)

    def toggle(self, piece_id: int) -> None:
        others = [i for i in self.pieces if i != piece_id]
        self.select(others if piece_id in self.pieces else [*others, piece_id])

    def select_cell(self, cell: Cell) -> None:
        self._set((), None, cell)

    def clear(self) -> None:
        self.select(())

    def _set(self, pieces: tuple[int, ...], side: int | None, cell: Cell | None) -> None:
        if (pieces, side, cell) != (self.pieces, self.side, self.cell):
            self.pieces, self.side, self.cell = pieces, side, cell
            self.changed.emit()

    def _follow_document(self) -> None:
        puzzle = self._document.shown
        if any(i not in puzzle.by_id for i in self.pieces):
            self.select(i for i in self.pieces if i in puzzle.by_id)
        if self.cell and self.cell not in puzzle.board.empty_cells():
            occupant = puzzle.board.occupants().get((0, *self.cell))
            self.select([occupant] if occupant else [])
