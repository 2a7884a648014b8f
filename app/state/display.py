"""How much is drawn: the overlays, the pieces ringed for sorting, and what is given away with no spoilers."""

from enum import Enum, IntEnum, auto

from PySide6.QtCore import QObject, QSettings, Signal

from app.state.document import Document
from app.state.sorting import Pile
from pipeline.board import Cell


class Overlay(Enum):
    ROTATION = auto()
    NUMBERS = auto()
    CONFIDENCE = auto()
    GRID = auto()
    GHOST = auto()


class Reveal(IntEnum):
    NOTHING = 0
    REGION = 1
    CELL = 2


def last_chose_no_spoilers() -> bool:
    """A new puzzle starts so, since one given on the command line is solved before anything can be clicked."""
    return bool(QSettings().value("no_spoilers", False, bool))


class Display(QObject):
    changed = Signal()
    hints_changed = Signal()  # other pieces are shown; `changed` follows

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self.overlays = {Overlay.CONFIDENCE}
        self.pile: Pile | None = None
        self.table_turn = 0  # quarter turns clockwise, by which the photos match where the person sits
        self.is_all = False  # the person has photographed every piece that they have, so the rest are missing
        self.lit_cells: frozenset[Cell] = frozenset()  # pointed out until the next edit
        self._hints: dict[int, Reveal] = {}
        document.revised.connect(lambda: self.light_cells(frozenset()))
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

    def toggle_pile(self, pile: Pile | None) -> None:
        self.choose_pile(None if pile == self.pile else pile)

    def toggle_no_spoilers(self) -> None:
        QSettings().setValue("no_spoilers", not self.no_spoilers)
        self._document.set_no_spoilers(not self.no_spoilers)
        self._forget_hints()

    def give_hint(self, piece_id: int, at_least: Reveal = Reveal.REGION) -> None:
        self._hints[piece_id] = Reveal(min(max(self.revealed(piece_id) + 1, at_least), Reveal.CELL))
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

    def _start_afresh(self) -> None:
        self.pile = None
        self.table_turn = 0
        self.is_all = False
        self._forget_hints()

    def _forget_hints(self) -> None:
        self._hints.clear()
        if self.no_spoilers:
            self.overlays.discard(Overlay.GHOST)
        self.hints_changed.emit()
        self.changed.emit()
