"""The photos, the picture and the built work, made ready to draw in the background."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, QRectF, Signal
from PySide6.QtGui import QImage, QTransform

from app.drawing.images import sharp_enough, to_image, to_pyramid
from app.drawing.piece_art import PieceArt
from app.drawing.sought import SoughtArt
from app.state.document import Document
from app.state.worker import Worker
from pipeline.core.lattice import centres_of
from pipeline.core.table import Group, Photo
from pipeline.hints import Corners
from pipeline.images import decode
from pipeline.matching.lid import flatten_picture
from pipeline.puzzle import Puzzle
from pipeline.rendering import render_group
from pipeline.system.job import Job

PICTURE_PX = 1600
SHARP_PX = 6144
SHARP_PHOTOS = 4
PATCH_PX = 3200  # at most, along a group


class Art:
    """Make it before the scenes that use it, so that it hears of each change first."""

    def __init__(self, document: Document) -> None:
        self.pieces = PieceArt(document)
        self.photos = PhotoArt(document)
        self.groups = GroupArt(document)
        self.sought = SoughtArt(document)


class PhotoArt(QObject):
    """The photos and the picture, decoded only as sharply as they are looked at."""

    SMALL_PX = 512  # the longest side of the copy that is kept of every photo

    changed = Signal()
    picture_changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self._small: dict[Photo, list[QImage]] = {}  # each list is a pyramid, largest first
        self._sharp: dict[Photo, list[QImage]] = {}
        self._wanted: list[Photo] = []
        self._picture_source: tuple[Photo | None, Corners | None] = (None, None)
        self.picture: QImage | None = None  # flattened, where its corners are known
        self.worker = Worker(self)
        document.changed.connect(self._refresh)

    def image(self, photo: Photo, longest_px: float) -> QImage | None:
        pyramid = self._sharp.get(photo) or self._small.get(photo)
        return sharp_enough(pyramid, longest_px) if pyramid else None

    def sharpen(self, photos: Sequence[Photo]) -> None:
        """Ask for these in full, the first most urgently."""
        self._wanted = list(photos[:SHARP_PHOTOS])
        self._decode_next()

    def _refresh(self) -> None:
        photos = set(self._document.shown.photos)
        self._small = {photo: images for photo, images in self._small.items() if photo in photos}
        self._sharp = {photo: images for photo, images in self._sharp.items() if photo in photos}
        self._wanted = [photo for photo in self._wanted if photo in photos]
        self._decode_next()

    def _decode_next(self) -> None:
        if self.worker.busy:
            return
        puzzle = self._document.shown
        source = puzzle.picture, puzzle.corners or puzzle.hints.corners
        if source != self._picture_source:
            self._picture_source = source
            self.worker.submit(lambda _job: _flat_picture(*source), self._adopt_picture)
        elif photo := next((photo for photo in puzzle.photos if photo not in self._small), None):
            self._decode(photo, self.SMALL_PX)
        elif photo := next((photo for photo in self._wanted if photo not in self._sharp), None):
            self._decode(photo, SHARP_PX)

    def _decode(self, photo: Photo, longest: int) -> None:
        def adopt(pyramid: list[QImage]) -> None:
            (self._small if longest == self.SMALL_PX else self._sharp)[photo] = pyramid
            if len(self._sharp) > SHARP_PHOTOS:
                del self._sharp[next(old for old in self._sharp if old not in self._wanted)]
            self._go_on()

        self.worker.submit(lambda _job: to_pyramid(decode(photo, longest=longest)), adopt)

    def _adopt_picture(self, picture: QImage | None) -> None:
        self.picture = picture
        self.picture_changed.emit()
        self._go_on()

    def _go_on(self) -> None:
        self._decode_next()
        self.changed.emit()


def _flat_picture(picture: Photo | None, corners: Corners | None) -> QImage | None:
    if picture is None:
        return None
    pixels = decode(picture, longest=PICTURE_PX)
    if corners:
        factor = pixels.shape[1] / picture.size[0]
        scaled = tuple((x * factor, y * factor) for x, y in corners)
        pixels = flatten_picture(pixels, scaled, (pixels.shape[1], pixels.shape[0]))
    return to_image(pixels)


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
    """The built work, cut from its photos."""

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
        self._wanted = puzzle.groups
        photos = {group.id: group.photo_id for group in puzzle.groups}
        kept = self.patches = {i: patch for i, patch in self.patches.items() if photos.get(i) == patch.group.photo_id}
        self.worker.submit(lambda job: _paint_groups(puzzle, kept, job), self._adopt)

    def _adopt(self, patches: dict[int, Patch]) -> None:
        self.patches = patches
        self.changed.emit()


def _paint_groups(puzzle: Puzzle, kept: dict[int, Patch], job: Job) -> dict[int, Patch]:
    patches = {}
    for group in puzzle.groups:
        job.report("Painting the built work")
        old = kept.get(group.id)
        patches[group.id] = old if old and old.group.lattice is group.lattice else _paint_group(puzzle, group)
    return patches


def _paint_group(puzzle: Puzzle, group: Group) -> Patch:
    lattice = group.lattice
    middle = centres_of(lattice.cells).mean(axis=0)
    top, bottom = lattice.in_photo(middle + np.array([(0, -0.5), (0, 0.5)]))
    cell_px = min(float(np.linalg.norm(bottom - top)), PATCH_PX / max(lattice.extent))
    pixels, (x, y) = render_group(puzzle, group, cell_px)
    height, width = pixels.shape[:2]
    return Patch(group, to_pyramid(pixels), QRectF(x, y, width / (cell_px * puzzle.cell_aspect), height / cell_px))
