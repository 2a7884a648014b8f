"""The solved puzzle, with whatever may be seen of it."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter, QPolygonF, QTransform

from app.drawing import board_parts, palette
from app.drawing.art import Art
from app.drawing.board_layout import BoardLayout
from app.drawing.palette import Colours
from app.drawing.piece_art import Sprite
from app.drawing.scene import Placed, Scene, draw_pieces
from app.state.workspace import Workspace
from pipeline.board import Cell, Spot
from pipeline.guidance.patches import patches_to_lay

EMPTY_OPACITY = 0.28  # of the picture in the empty cells
VEIL_OPACITY = 165  # of 255, over what is still to lay


class BoardScene(Scene):
    def __init__(self, workspace: Workspace, art: Art) -> None:
        super().__init__(workspace, art)
        self.cells = BoardLayout(workspace.document.shown)

    def arrange(self) -> Mapping[int, QTransform]:
        """A laid piece that a group's photo shows is left to that group."""
        puzzle = self.workspace.document.shown
        self.cells = BoardLayout(puzzle)
        islands = {island: self.cells.from_island(island) for island in (0, *self.cells.islands)}
        built = {(0, *cell) for group in puzzle.groups for cell in group.cells or () if cell in puzzle.layout.filled}
        return {
            piece_id: self.art.pieces.pose(puzzle.by_id[piece_id], spot) * islands[spot.island]
            for piece_id, spot in puzzle.board.spots.items()
            if piece_id in self.art.pieces.sprites
            and self.workspace.display.shows(piece_id)
            and not (piece_id in puzzle.board.laid and spot.cell in built)
        }

    def placed_at(self, sprite: Sprite, spot: Spot) -> Placed:
        """The piece as it would lie at a spot."""
        return Placed.at(sprite, self.art.pieces.pose(sprite.piece, spot) * self.cells.from_island(spot.island))

    def piece_at(self, point: QPointF) -> int | None:
        occupant = self.cells.occupants.get(self.cells.cell_at(point))
        return super().piece_at(point) or (occupant if occupant in self.placed else None)

    def pick(self, point: QPointF, extend: bool = False) -> None:
        """A piece, or else built work, or else a cell."""
        cell = self.cells.cell_at(point)
        is_free = self.piece_at(point) is None and not extend
        if is_free and (group := self.cells.group_at(cell)):
            self.workspace.selection.select_group(group, cell)
        elif is_free and self.cells.is_on_main(cell):
            self.workspace.selection.select_cell(cell)
        else:
            super().pick(point, extend)

    def cell_outline(self, cell: Cell) -> QPolygonF:
        return QPolygonF(self.cells.rect(cell))

    def draw(self, painter: QPainter, view: QTransform, seen: Sequence[Placed], colours: Colours) -> None:
        """Once anything is laid, the rest is veiled, so that the board looks as the real one does."""
        puzzle = self.workspace.document.shown
        laid = puzzle.board.laid
        apart = patches_to_lay(puzzle)
        board_parts.draw_ground(painter, view, self.cells, colours)
        self._draw_picture(painter, view, EMPTY_OPACITY)
        board_parts.draw_groups(painter, view, self.cells, apart, self.art.groups)
        draw_pieces(painter, view, (placed for placed in seen if placed.piece.id not in laid))
        if laid or puzzle.constraints.filled:
            painter.fillRect(view.mapRect(self.cells.bounds), palette.faded(QColor(colours.canvas), VEIL_OPACITY))
        built = [group for group in puzzle.groups if group not in apart]
        board_parts.draw_groups(painter, view, self.cells, built, self.art.groups)
        board_parts.draw_marked_cells(painter, view, self.cells, puzzle, colours)
        draw_pieces(painter, view, (placed for placed in seen if placed.piece.id in laid))

    def draw_under_pieces(self, painter: QPainter, view: QTransform, colours: Colours, picture_opacity: float) -> None:
        """The picture where nothing lies yet, and the built work."""
        puzzle = self.workspace.document.shown
        self._draw_picture(painter, view, picture_opacity)
        board_parts.draw_groups(painter, view, self.cells, puzzle.groups, self.art.groups)
        board_parts.draw_marked_cells(painter, view, self.cells, puzzle, colours)

    def _draw_picture(self, painter: QPainter, view: QTransform, opacity: float) -> None:
        picture = self.art.photos.picture
        if picture and self.workspace.document.shown.corners and not self.workspace.display.no_spoilers:
            board_parts.draw_picture(painter, view, self.cells, picture, opacity)
