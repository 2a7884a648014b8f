"""The photos of the table side by side, with their pieces and gaps. Each photo is 1 along its longer side."""

from collections.abc import Mapping
from math import ceil
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QPolygonF, QTransform

from app.drawing import badges
from app.drawing.art import Art
from app.drawing.images import to_polygon
from app.drawing.scene import Placed, Scene
from app.state.table import Gap, Gaps, table_photos
from app.state.workspace import Workspace
from pipeline.board import Cell, Spot
from pipeline.core.table import Group, Photo
from pipeline.guidance.certainty import is_a_guess
from pipeline.guidance.patches import is_laid

MARGIN = 0.08  # between two photos, in the scene's units
PATCH_ARROW_CELLS = 2.0  # the size of piece that a patch's up arrow would suit


class Carry(NamedTuple):
    """A patch's way into the built work."""

    start: QPolygonF
    end: QPolygonF | None  # None if no photo of the table shows that work


class TableScene(Scene):
    def __init__(self, workspace: Workspace, art: Art, room: QSizeF) -> None:
        super().__init__(workspace, art)
        self.room = room  # the shape that the photos are laid out for
        self.frames: dict[int, QRectF] = {}  # where each photo lies, by its index
        self.poses: dict[int, QTransform] = {}  # from each photo's pixels
        self.turned = QTransform()  # the part of each pose that matches the photo to where the person sits
        self.gaps = Gaps(workspace.document.shown)
        self._built: tuple[object, ...] = ()  # what `_gaps_by_cell` was found from
        self._gaps_by_cell: dict[Cell, Gap | None] = {}

    def arrange(self) -> Mapping[int, QTransform]:
        puzzle = self.workspace.document.shown
        turns = self.workspace.display.table_turn
        self.follow_board()
        self.turned = QTransform().rotate(90 * turns)
        sizes = {i: self.turned.mapRect(photo_rect(photo)) for i, photo in table_photos(puzzle).items()}
        self.frames = _lay_out({index: rect.size() for index, rect in sizes.items()}, self.room)
        self.poses = {index: self.turned * _fitting(sizes[index], frame) for index, frame in self.frames.items()}
        sprites = self.art.pieces.sprites
        return {i: self.poses[sprite.piece.photo] for i, sprite in sprites.items() if sprite.piece.photo in self.poses}

    def follow_board(self) -> None:
        """All that a change to the board needs, since the pieces lie still in their photos."""
        puzzle = self.workspace.document.shown
        self.gaps = Gaps(puzzle)
        built = puzzle.photos, puzzle.groups, puzzle.board.marks
        if built != self._built:
            self._built = built
            self._gaps_by_cell = {}

    def gap_of(self, cell: Cell) -> Gap | None:
        if cell not in self._gaps_by_cell:
            self._gaps_by_cell[cell] = self.gaps.of_cell(cell, None)
        gap = self._gaps_by_cell[cell]
        return gap if gap and gap.photo in self.frames else None

    def cell_outline(self, cell: Cell) -> QPolygonF | None:
        return self.outline_of(gap) if (gap := self.gap_of(cell)) else None

    def from_cells(self, group: Group) -> QTransform | None:
        """From the cells of its lattice, if its photo is shown."""
        pose = self.poses.get(self.workspace.document.shown.photo_index(group.photo_id))
        return None if pose is None else QTransform(*group.lattice.to_photo.T.ravel().tolist()) * pose

    def carry_of(self, patch: Group) -> Carry | None:
        start = self.from_cells(patch)
        end = self.from_cells(self.gaps.patches[patch])
        if start is None:
            return None
        outline = to_polygon(patch.lattice.in_cells(patch.outlines[0]))
        return Carry(start.map(outline), None if end is None else end.map(outline))

    @property
    def carry(self) -> Carry | None:
        """Of the selected patch, while it is still to lay."""
        group = self.workspace.selection.group
        is_apart = group in self.gaps.patches and group and not is_laid(self.workspace.document.shown, group)
        return self.carry_of(group) if group and is_apart else None

    def pointing_arrows(self) -> list[QPolygonF]:
        """Which side is up: on the ringed piece or patch, and in the place where it goes."""
        piece = self.ringed_piece
        group = self.workspace.selection.group
        arrows = self.up_arrows([piece]) if piece and not self.workspace.hand.answer else []
        rotation = 90 * self.workspace.document.shown.board.turn
        if group and self.carry:
            row, col = group.lattice.cells[group.count // 2]
            arrow = badges.up_arrow(QPointF(col + 0.5, row + 0.5), PATCH_ARROW_CELLS, rotation)
            poses = self.from_cells(group), self.from_cells(self.gaps.patches[group])
            arrows += [pose.map(arrow) for pose in poses if pose is not None]
        elif arrows and (gap := self.gap) and (pose := self.from_cells(gap.group)) is not None:
            middle = QPointF(*gap.group.lattice.in_cells(gap.corners).mean(axis=0))
            arrows.append(pose.map(badges.up_arrow(middle, 1, rotation)))
        return arrows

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
        if selection.group in self.gaps.patches:
            return None
        spot = self.workspace.hand.shown_spot
        if selection.piece:
            piece_id = puzzle.same_as(selection.piece) or selection.piece
            is_told = self.workspace.display.shows(piece_id) and not is_a_guess(puzzle, piece_id)
            if piece_id not in puzzle.board.laid and is_told:
                spot = puzzle.board.spots.get(piece_id)
        cell = spot.row_col if isinstance(spot, Spot) and not spot.island else selection.cell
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


def photo_rect(photo: Photo) -> QRectF:
    """In its pixels, whose centres are whole numbers."""
    return QRectF(-0.5, -0.5, *photo.size)


def _lay_out(photos: Mapping[int, QSizeF], room: QSizeF) -> dict[int, QRectF]:
    """By index, in as many columns as shows them largest."""
    sizes = {index: size / max(size.width(), size.height()) for index, size in photos.items()}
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


def _fitting(rect: QRectF, frame: QRectF) -> QTransform:
    scale = frame.width() / rect.width()
    return QTransform(scale, 0, 0, scale, frame.x() - scale * rect.x(), frame.y() - scale * rect.y())
