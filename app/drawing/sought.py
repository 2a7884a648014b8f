"""What the piece for an empty gap looks like: that part of the picture, cut to the gap's shape."""

import cv2
import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from app.drawing.images import to_image
from app.state.document import Document
from app.state.worker import Worker
from pipeline.board import Cell
from pipeline.core.free_layout import FreeLayout
from pipeline.core.layout import Hole
from pipeline.export.shown import as_shown
from pipeline.geometry.poses import fit_poses
from pipeline.images import with_alpha
from pipeline.puzzle import Puzzle
from pipeline.rendering.holes import hole_outline, view_of
from pipeline.rendering.view import picture_in

CELL_PX = 240
BLANK_GREY = 140  # of 255, which shows in either theme


class SoughtArt(QObject):
    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self._asked: tuple[Puzzle, Cell | Hole, bool] | None = None
        self._image: QImage | None = None
        self.worker = Worker(self)
        document.changed.connect(self._forget)

    def image(self, gap: Cell | Hole, printed: bool) -> QImage | None:
        """None until it has been cut, which `changed` tells. Unless it is `printed`, it shows the shape alone."""
        asked = self._document.shown, gap, printed
        if asked != self._asked:
            self._asked = asked
            self._image = None
            self.worker.submit(lambda _job: _cut(*asked), self._adopt)
        return self._image

    def _forget(self) -> None:
        if self._asked and self._asked[0] is not self._document.shown:
            self._asked = None
            self.worker.cancel()

    def _adopt(self, image: QImage) -> None:
        self._image = image
        self.changed.emit()


def _cut(puzzle: Puzzle, gap: Cell | Hole, printed: bool) -> QImage:
    turns = 0
    if isinstance(gap, Hole):
        assert isinstance(puzzle.layout, FreeLayout)
        turns = puzzle.board.turn
        outline = puzzle.layout.traced(gap)
    else:
        cell = puzzle.layout.shown_cell(gap)
        puzzle = as_shown(puzzle)
        outline = hole_outline(puzzle, cell, fit_poses(puzzle))
    view = view_of(puzzle, outline, CELL_PX)
    mask = view.filled([outline]).view(np.uint8) * np.uint8(255)
    face = picture_in(puzzle, view) if printed else None
    if face is None:
        face = np.full((*mask.shape, 3), BLANK_GREY, np.uint8)
    left, top, width, height = cv2.boundingRect(mask)
    cut = with_alpha(face, cv2.blur(mask, (2, 2)))[top : top + height, left : left + width]
    return to_image(np.rot90(cut, -turns))
