"""The built work, cut from its photos in the background."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, QRectF, Signal
from PySide6.QtGui import QImage, QTransform

from app.drawing.images import to_pyramid
from app.state.document import Document
from app.state.worker import Worker
from pipeline.core.lattice import centres_of
from pipeline.core.table import Group
from pipeline.puzzle import Puzzle
from pipeline.rendering import render_group
from pipeline.system.job import Job

LONGEST_PX = 3200


class Patch(NamedTuple):
    """One group, seen from straight above."""

    group: Group  # as it was when this was painted
    pyramid: list[QImage]  # largest first
    rect: QRectF  # in cells of that group's lattice

    def to_cells_of(self, group: Group) -> QTransform:
        """So that a group which has been moved or turned shows at once, before it is painted anew."""
        move = np.linalg.inv(group.lattice.to_photo) @ self.group.lattice.to_photo
        return QTransform(*(move[:2] / move[2, 2]).T.ravel().tolist())


class GroupArt(QObject):
    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self._wanted: tuple[Group, ...] = ()
        self.patches: dict[int, Patch] = {}
        self.worker = Worker(self)
        document.changed.connect(self._refresh)

    def _refresh(self) -> None:
        puzzle = self._document.shown
        if puzzle.groups == self._wanted:
            return
        self._wanted, photos = puzzle.groups, {group.id: group.photo_id for group in puzzle.groups}
        kept = self.patches = {i: patch for i, patch in self.patches.items() if photos.get(i) == patch.group.photo_id}
        self.worker.submit(lambda job: _prepare(puzzle, kept, job), self._adopt)

    def _adopt(self, patches: dict[int, Patch]) -> None:
        self.patches = patches
        self.changed.emit()


def _prepare(puzzle: Puzzle, kept: dict[int, Patch], job: Job) -> dict[int, Patch]:
    patches = {}
    for group in puzzle.groups:
        job.report("Painting the built work")
        old = kept.get(group.id)
        patches[group.id] = old if old and old.group.lattice is group.lattice else _paint(puzzle, group)
    return patches


def _paint(puzzle: Puzzle, group: Group) -> Patch:
    lattice = group.lattice
    middle = centres_of(lattice.cells).mean(axis=0)
    top, bottom = lattice.in_photo(middle + np.array([(0, -0.5), (0, 0.5)]))
    cell_px = min(float(np.linalg.norm(bottom - top)), LONGEST_PX / max(lattice.extent))
    pixels, (x, y) = render_group(puzzle, group, cell_px)
    height, width = pixels.shape[:2]
    return Patch(group, to_pyramid(pixels), QRectF(x, y, width / (cell_px * puzzle.cell_aspect), height / cell_px))
