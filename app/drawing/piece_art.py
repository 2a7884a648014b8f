"""The pieces, ready to draw. Whatever is slow is prepared in the background."""

from functools import cached_property, lru_cache
from importlib import import_module
from typing import Any
from weakref import WeakKeyDictionary

import cv2
import numpy as np
from PySide6.QtCore import QObject, QPointF, QRectF, Signal
from PySide6.QtGui import QColor, QImage, QPainter, QPolygonF, QTransform

from app.drawing.images import to_image, to_polygon
from app.state.document import Document
from app.state.hand import Answer
from app.state.worker import Worker
from models.arrays import Array, Pixels
from pipeline.board import Place, Spot
from pipeline.core.free_layout import FreeLayout, place_affine
from pipeline.core.layout import Layout, Site
from pipeline.geometry.poses import fit_poses
from pipeline.guidance.sets import ground_colour
from pipeline.piece import Piece
from pipeline.puzzle import Puzzle
from pipeline.rendering import piece_gains
from pipeline.system.job import Job

KEPT_SIZES = (64, 32, 16)  # pixels across a piece's body; larger images are made when they are needed

Poses = dict[int, tuple[Spot, QTransform]]


class Sprite:
    """One piece's images and outline, in the coordinates of its photo."""

    def __init__(self, piece: Piece, gain: Array | None, layout: Layout[Any]) -> None:
        """`layout` is that of the puzzle that the piece was seen in."""
        self.piece = piece
        self.level = layout.level(piece) if isinstance(layout, FreeLayout) else None
        self.size = piece.size if layout.has_cells else piece.face[1] ** 0.5
        self.middle = QPointF(*layout.centre(piece))
        self.box = QRectF(QPointF(*piece.box[:2]), QPointF(*piece.box[2:]))
        height, width = piece.crop.shape[:2]
        self._rect = QRectF(piece.origin[0] - 0.5, piece.origin[1] - 0.5, width, height)
        self._gain = None if gain is None else np.diag(np.append(gain, 1)).astype(np.float32)
        pixels = self._shrunk(KEPT_SIZES[0])
        self._images = {KEPT_SIZES[0]: to_image(pixels)}
        for size in KEPT_SIZES[1:]:
            self._images[size] = to_image(pixels := _halved(pixels))

    @cached_property
    def rough_outline(self) -> QPolygonF:
        return to_polygon(self.piece.outline[::7])

    @cached_property
    def outline(self) -> QPolygonF:
        return to_polygon(self.piece.outline[::2])

    @cached_property
    def ground(self) -> QColor:
        return QColor(*ground_colour(self.piece).astype(int).tolist())

    def scaled(self, size: int) -> QImage:
        return to_image(self._shrunk(size))

    def _shrunk(self, size: int) -> Pixels:
        """Interpolation shrinks well by about half, so a far larger crop is sampled at twice the size first."""
        crop = self.piece.crop
        factor = size / self.size
        if factor < 1:
            small = [4 * max(1, round(n * factor / 4)) for n in crop.shape[1::-1]]
            crop = cv2.resize(crop, small) if factor > 0.4 else _halved(cv2.resize(crop, [2 * n for n in small]))
        return crop if self._gain is None else cv2.transform(crop, self._gain)

    def draw(self, painter: QPainter, body_px: float) -> None:
        """`body_px` is the size at which the painter's transform shows it, in device pixels."""
        size = KEPT_SIZES[-1]
        while size < min(body_px * 0.9, self.size):
            size *= 2
        painter.drawImage(self._rect, self._images[size] if size in self._images else _large_image(self, size))


def _halved(pixels: Pixels) -> Pixels:
    return cv2.resize(pixels, [max(1, n // 2) for n in pixels.shape[1::-1]], interpolation=cv2.INTER_AREA)


@lru_cache(maxsize=400)
def _large_image(sprite: Sprite, size: int) -> QImage:
    return sprite.scaled(size)


class PieceArt(QObject):
    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self._drawn = Puzzle()  # what the sprites and poses were made from
        self._poses: Poses = {}
        self.sprites: dict[int, Sprite] = {}
        self._in_hand: WeakKeyDictionary[Answer, Sprite] = WeakKeyDictionary()
        self.worker = Worker(self)
        document.changed.connect(self._refresh)

    def warm_up(self) -> None:
        """Load what the first puzzle will need, while the person is still choosing it."""
        if not self.worker.busy:
            self.worker.submit(lambda _job: import_module("scipy.sparse.linalg"), lambda _module: None)

    def in_hand(self, answer: Answer) -> Sprite:
        if answer not in self._in_hand:
            self._in_hand[answer] = Sprite(answer.piece, None, answer.found.layout)
        return self._in_hand[answer]

    def pose(self, sprite: Sprite, site: Site) -> QTransform:
        """From the piece's photo to board units, counted from the origin of the site's island."""
        piece = sprite.piece
        if isinstance(site, Place) and sprite.level is not None:
            return _to_transform(place_affine(piece, sprite.level, site))
        fitted_spot, pose = self._poses.get(piece.id, (None, None))
        if pose is not None and fitted_spot == site and self._drawn.by_id[piece.id] is piece:
            return pose
        return _to_transform(self._document.shown.layout.affine(piece, site._replace(island=0)))

    def _refresh(self) -> None:
        puzzle = self._document.shown
        drawn = self._drawn
        if not puzzle.pieces:
            self._drawn = puzzle  # or the last puzzle would stay in memory
        if puzzle.pieces is not drawn.pieces:
            self.sprites = {i: sprite for i, sprite in self.sprites.items() if puzzle.by_id.get(i) is sprite.piece}
            self._poses = {i: pose for i, pose in self._poses.items() if i in self.sprites}
            _large_image.cache_clear()
        # The light is evened out once a solve, so that a correction does not make the whole board flicker.
        kept = dict(self.sprites) if puzzle.evidence is drawn.evidence else {}
        fitted = puzzle.board.spots == drawn.board.spots and (self._poses or not kept or not puzzle.layout.has_cells)
        if len(kept) == len(puzzle.pieces) and (fitted or not self._document.revision.settled):
            self.worker.cancel()
        else:
            self.worker.submit(lambda job: _prepare(puzzle, kept, job), self._adopt)

    def _adopt(self, prepared: tuple[Puzzle, dict[int, Sprite], Poses]) -> None:
        self._drawn, self.sprites, self._poses = prepared
        self.changed.emit()


def _prepare(puzzle: Puzzle, sprites: dict[int, Sprite], job: Job) -> tuple[Puzzle, dict[int, Sprite], Poses]:
    missing = [piece for piece in puzzle.pieces if piece.id not in sprites]
    gains = piece_gains(puzzle) if missing else {}
    for piece in missing:
        if job.stop.is_set():
            break
        sprites[piece.id] = Sprite(piece, gains.get(piece.id), puzzle.layout)
    poses = {}
    for piece_id, pose in fit_poses(puzzle).items() if puzzle.layout.has_cells else ():
        spot = puzzle.board.spots[piece_id]
        left, top = puzzle.layout.offset(spot.island)
        poses[piece_id] = spot, _to_transform(pose) * QTransform.fromTranslate(-left, -top)
    return puzzle, sprites, poses


def _to_transform(pose: Array) -> QTransform:
    return QTransform(*pose.T.ravel().tolist())
