"""The photos of the table side by side, with their pieces and gaps. Each photo is 1 along its longer side."""

from collections.abc import Mapping
from math import ceil

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QPolygonF, QTransform

from app.drawing.art import Art
from app.drawing.images import to_polygon
from app.drawing.scene import Placed, Scene
from app.state.table import Gap, Gaps, table_photos
from app.state.workspace import Workspace
from pipeline.core.table import Photo

MARGIN = 0.08  # between two photos, in the scene's units


class TableScene(Scene):
    def __init__(self, workspace: Workspace, art: Art, room: QSizeF) -> None:
        super().__init__(workspace, art)
        self.room = room  # the shape that the photos are laid out for
        self.frames: dict[int, QRectF] = {}  # where each photo lies, by its index
        self.poses: dict[int, QTransform] = {}  # from each photo's pixels
        self.gaps = Gaps(workspace.document.shown)

    def arrange(self) -> Mapping[int, QTransform]:
        puzzle = self.workspace.document.shown
        self.gaps = Gaps(puzzle)
        self.frames = _lay_out(table_photos(puzzle), self.room)
        self.poses = {index: _pose(puzzle.photos[index], frame) for index, frame in self.frames.items()}
        sprites = self.art.pieces.sprites
        return {i: self.poses[sprite.piece.photo] for i, sprite in sprites.items() if sprite.piece.photo in self.poses}

    @property
    def bounds(self) -> QRectF:
        bounds = QRectF()
        for frame in self.frames.values():
            bounds |= frame
        return bounds if self.frames else QRectF(0, 0, 1, 1)

    @property
    def ringed_piece(self) -> Placed | None:
        """The selected one, or the one in the hand where it was last seen."""
        answer = self.workspace.hand.answer
        return self.placed.get(answer.piece.id if answer and answer.known else self.workspace.selection.piece or 0)

    @property
    def gap(self) -> Gap | None:
        """Where on the table the selected piece or cell is to be filled in, or the piece in the hand."""
        puzzle = self.workspace.document.shown
        selection = self.workspace.selection
        spot = self.workspace.hand.shown_spot
        if selection.piece:
            piece_id = puzzle.same_as(selection.piece) or selection.piece
            if piece_id not in puzzle.board.laid and self.workspace.display.shows(piece_id):
                spot = puzzle.board.spots.get(piece_id)
        cell = spot.row_col if spot and not spot.island else selection.cell
        gap = cell and self.gaps.of_cell(cell, selection.clicked_gap)
        return gap if gap and gap.photo in self.frames else None

    def outline_of(self, gap: Gap) -> QPolygonF:
        return self.poses[gap.photo].map(to_polygon(gap.corners))

    def photo_at(self, point: QPointF) -> int | None:
        return next((index for index, frame in self.frames.items() if frame.contains(point)), None)

    def gap_at(self, point: QPointF) -> Gap | None:
        pixel = self._bare_pixel(point)
        found = pixel and not self.gaps.built_at(*pixel) and self.gaps.at(*pixel)
        return self.gaps.beside(*found) if found else None

    def pick(self, point: QPointF, extend: bool = False) -> None:
        """A piece, or else built work, or else a gap in it or beside it."""
        selection = self.workspace.selection
        pixel = None if extend else self._bare_pixel(point)
        if pixel and (built := self.gaps.built_at(*pixel)):
            selection.select_group(*built)
        elif pixel and (found := self.gaps.at(*pixel)):
            selection.clicked_gap = found
            selection.select_cell(found[0])
        else:
            selection.clicked_gap = None
            super().pick(point, extend)

    def _bare_pixel(self, point: QPointF) -> tuple[int, float, float] | None:
        """The photo and the pixel under a point, unless a loose piece lies there."""
        index = self.photo_at(point)
        if index is None or self.piece_at(point) is not None:
            return None
        pixel = self.poses[index].inverted()[0].map(point)
        return index, pixel.x(), pixel.y()


def _lay_out(photos: Mapping[int, Photo], room: QSizeF) -> dict[int, QRectF]:
    """By index, in as many columns as shows them largest."""
    sizes = {index: QSizeF(*photo.size) / max(photo.size) for index, photo in photos.items()}
    if not sizes:
        return {}
    width = max(size.width() for size in sizes.values()) + MARGIN
    height = max(size.height() for size in sizes.values()) + MARGIN

    def scale(columns: int) -> float:
        return min(room.width() / (columns * width), room.height() / (ceil(len(sizes) / columns) * height))

    columns = max(range(1, len(sizes) + 1), key=scale)
    return {
        index: QRectF(QPointF(n % columns * width, n // columns * height), size)
        for n, (index, size) in enumerate(sizes.items())
    }


def _pose(photo: Photo, frame: QRectF) -> QTransform:
    scale = frame.width() / photo.size[0]
    return QTransform(scale, 0, 0, scale, frame.x() + scale / 2, frame.y() + scale / 2)
