"""How much is drawn: the overlays, and what hint mode gives away."""

from enum import Enum, IntEnum, auto

from PySide6.QtCore import QObject, Signal

from app.window.state.document import Document


class Overlay(Enum):
    ROTATION = auto()
    NUMBERS = auto()
    CONFIDENCE = auto()
    GRID = auto()
    GHOST = auto()
    EDGES = auto()


class Reveal(IntEnum):
    NOTHING = 0
    REGION = 1
    CELL = 2


class Display(QObject):
    changed = Signal()
    hints_changed = Signal()  # other pieces are shown; `changed` follows

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self.overlays = {Overlay.ROTATION, Overlay.CONFIDENCE}
        self.hint_mode = False
        self._hints: dict[int, Reveal] = {}
        document.replaced.connect(self._forget_hints)

    def toggle(self, overlay: Overlay) -> None:
        self.overlays ^= {overlay}
        self.changed.emit()

    def toggle_hint_mode(self) -> None:
        self.hint_mode = not self.hint_mode
        self._forget_hints()

    def give_hint(self, piece_id: int) -> None:
        self._hints[piece_id] = Reveal(min(self.revealed(piece_id) + 1, Reveal.CELL))
        self.hints_changed.emit()
        self.changed.emit()

    def revealed(self, piece_id: int) -> Reveal:
        if not self.hint_mode or piece_id in self._document.shown.board.laid:
            return Reveal.CELL
        return self._hints.get(piece_id, Reveal.NOTHING)

    def shows(self, piece_id: int) -> bool:
        """Whether this piece's place may be seen."""
        return self.revealed(piece_id) is Reveal.CELL

    def _forget_hints(self) -> None:
        self._hints.clear()
        self.hints_changed.emit()
        self.changed.emit()
