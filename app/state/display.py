"""How much is drawn: the overlays, the pieces ringed for sorting, and what is given away with no spoilers."""

from enum import Enum, IntEnum, auto
from typing import Any

from PySide6.QtCore import QObject, QSettings, Signal

from app.state.document import Document
from app.state.sorting import Pile
from pipeline.board import Cell
from pipeline.core.layout import Layout, Site
from pipeline.guidance.sets import Part, PieceSet, SortBy, sets_of


class Overlay(Enum):
    ROTATION = auto()
    NUMBERS = auto()
    CONFIDENCE = auto()
    GRID = auto()
    GHOST = auto()


class Reveal(IntEnum):
    NOTHING = 0
    REGION = 1
    NEARBY = 2  # a part of the region
    CELL = 3

    def further(self, site: Site, layout: Layout[Any]) -> "Reveal":
        """A region that is too small to divide has no step between it and the cell."""
        cell = layout.cell_of(site)
        zone = Part.around(cell, layout.ruling)
        if self is Reveal.REGION and (site.island or zone.narrowed(cell) == zone):
            return Reveal.CELL
        return Reveal(min(self + 1, Reveal.CELL))


def last_chose_no_spoilers() -> bool:
    """A new puzzle starts so, since one given on the command line is solved before anything can be clicked."""
    return bool(QSettings().value("no_spoilers", False, bool))


class Display(QObject):
    changed = Signal()
    hints_changed = Signal()  # other pieces are shown; `changed` follows
    pile_changed = Signal()  # another pile or way of sorting was chosen, after `changed`

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self.overlays = {Overlay.CONFIDENCE}
        self.pile: Pile | None = None
        self.sort_by: SortBy | None = None
        self.sets: list[PieceSet] = []  # that it gives; the pile may be one of them
        self._sorted: tuple[object, ...] = ()  # what they were made from
        self.table_turn = 0  # quarter turns clockwise, by which the photos match where the person sits
        self.is_all = False  # the person has photographed every piece that they have, so the rest are missing
        self.lit_cells: frozenset[Cell] = frozenset()  # pointed out until the next edit
        self._hints: dict[int, Reveal] = {}
        document.revised.connect(lambda: self.light_cells(frozenset()))
        document.changed.connect(self._sort)
        document.replaced.connect(self._start_afresh)

    @property
    def no_spoilers(self) -> bool:
        return self._document.no_spoilers

    def toggle(self, overlay: Overlay) -> None:
        self.overlays ^= {overlay}
        self.changed.emit()

    def turn_table(self) -> None:
        self.table_turn = (self.table_turn + 1) % 4
        self.changed.emit()

    def toggle_is_all(self) -> None:
        self.is_all = not self.is_all
        self.changed.emit()

    def light_cells(self, cells: frozenset[Cell]) -> None:
        if cells != self.lit_cells:
            self.lit_cells = cells
            self.changed.emit()

    def choose_pile(self, pile: Pile | None) -> None:
        self.pile = pile
        self.changed.emit()
        self.pile_changed.emit()

    def toggle_sorting(self, by: SortBy | None) -> None:
        self.sort_by = None if by is self.sort_by else by
        self._sort()
        self.choose_pile(None)

    def toggle_pile(self, pile: Pile | None) -> None:
        self.choose_pile(None if pile == self.pile else pile)

    def toggle_no_spoilers(self) -> None:
        QSettings().setValue("no_spoilers", not self.no_spoilers)
        self._document.set_no_spoilers(not self.no_spoilers)
        self._forget_hints()

    def give_hint(self, piece_id: int, at_least: Reveal = Reveal.REGION) -> None:
        layout = self._document.shown.layout
        self._hints[piece_id] = max(self.revealed(piece_id).further(layout.sites[piece_id], layout), at_least)
        self.hints_changed.emit()
        self.changed.emit()

    def revealed(self, piece_id: int) -> Reveal:
        if not self.no_spoilers or piece_id in self._document.shown.board.laid:
            return Reveal.CELL
        return self._hints.get(piece_id, Reveal.NOTHING)

    def shows(self, piece_id: int) -> bool:
        """Whether this piece's place may be seen."""
        return self.revealed(piece_id) is Reveal.CELL

    @property
    def shows_picture(self) -> bool:
        """With no spoilers the picture is hidden too, until the ghost is asked for."""
        return not self.no_spoilers or Overlay.GHOST in self.overlays

    def _sort(self) -> None:
        puzzle = self._document.shown
        board = puzzle.board
        needs_board = self.sort_by is SortBy.ZONE or not puzzle.layout.has_cells
        source = self.sort_by, puzzle.pieces, needs_board and (board.grid, puzzle.layout.sites, board.turn)
        if source == self._sorted:
            return
        self._sorted = source
        self.sets = sets_of(puzzle, self.sort_by) if self.sort_by else []
        if isinstance(chosen := self.pile, PieceSet):
            same = (each for each in self.sets if (each.part or each.letter) == (chosen.part or chosen.letter))
            self.pile = next(same, None)

    def _start_afresh(self) -> None:
        self.pile = None
        self.sort_by = None
        self._sort()
        self.table_turn = 0
        self.is_all = False
        self._forget_hints()

    def _forget_hints(self) -> None:
        self._hints.clear()
        if self.no_spoilers:
            self.overlays.discard(Overlay.GHOST)
        self.hints_changed.emit()
        self.changed.emit()
