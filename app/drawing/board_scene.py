"""The solved puzzle, with whatever may be seen of it."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QLineF, QPointF
from PySide6.QtGui import QColor, QPainter, QPolygonF, QTransform

from app.drawing import badges, board_parts, palette
from app.drawing.art import Art
from app.drawing.board_layout import BoardLayout
from app.drawing.palette import Colours
from app.drawing.piece_art import Sprite
from app.drawing.scene import Placed, Scene, draw_pieces
from app.state.table import table_photos
from app.state.workspace import Workspace
from pipeline.board import Cell
from pipeline.core.free_layout import WIDE_HOLE
from pipeline.core.layout import Site
from pipeline.guidance.patches import patches_to_lay

EMPTY_OPACITY = 0.28  # of the picture in the empty cells
ALONE_OPACITY = 0.85  # of the picture where there is little else
FEW_SHARE = 0.5  # of the board
RIVAL_REACH = 0.9  # board units from the middle of a ringed place, within which a click chooses it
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
            piece_id: self.art.pieces.pose(sprite, site) * islands[site.island]
            for piece_id, site in puzzle.layout.sites.items()
            if (sprite := self.art.pieces.sprites.get(piece_id))
            and self.workspace.display.shows(piece_id)
            and not (built and piece_id in puzzle.board.laid and site.cell in built)
        }

    def placed_at(self, sprite: Sprite, site: Site) -> Placed:
        """The piece as it would lie at a site."""
        return Placed.at(sprite, self.art.pieces.pose(sprite, site) * self.cells.from_island(site.island))

    @property
    def is_mostly_picture(self) -> bool:
        """Whether there is only the picture to go by, with a few pieces laid on it."""
        puzzle = self.workspace.document.shown
        few = len(puzzle.pieces) + len(puzzle.constraints.filled) < FEW_SHARE * puzzle.layout.ruling.cell_count
        return bool(puzzle.corners) and few and not table_photos(puzzle)

    def rival_at(self, point: QPointF) -> int | None:
        """The rank of the other place for the piece in the hand that is ringed there."""
        for rank, option in self.workspace.hand.rivals.items():
            if QLineF(self.cells.site_rect(option.site).center(), point).length() < RIVAL_REACH:
                return rank
        return None

    def piece_at(self, point: QPointF) -> int | None:
        occupant = self.cells.occupants.get(self.cells.cell_at(point))
        return super().piece_at(point) or (occupant if occupant in self.placed else None)

    def pick(self, point: QPointF, extend: bool = False) -> None:
        """A piece, or else built work, or else a cell or a hole."""
        cell = self.cells.cell_at(point)
        is_bare = self.piece_at(point) is None and not extend
        if (rank := self.rival_at(point)) is not None:
            self.workspace.hand.choose(rank)
        elif is_bare and (group := self.cells.group_at(cell)):
            self.workspace.selection.select_group(group, cell)
        elif is_bare and not self.cells.layout.has_cells:
            self.workspace.selection.select_point(*self.cells.unturned(point))
        elif is_bare and self.cells.is_on_main(cell):
            self.workspace.selection.select_cell(cell)
        else:
            super().pick(point, extend)

    def cell_outline(self, cell: Cell) -> QPolygonF:
        return QPolygonF(self.cells.rect(cell))

    def missing_outlines(self) -> list[QPolygonF]:
        puzzle = self.workspace.document.shown
        unseen = [self.placed[i] for i in puzzle.unseen if i in self.placed and i in puzzle.board.places]
        return [
            *super().missing_outlines(),
            *(self.cells.ring(hole.outline) for hole in puzzle.layout.holes if hole.pieces < WIDE_HOLE),
            *(placed.pose.map(placed.sprite.outline) for placed in unseen),
        ]

    def draw(self, painter: QPainter, view: QTransform, seen: Sequence[Placed], colours: Colours) -> None:
        """Once anything is laid, the rest is veiled, so that the board looks as the real one does."""
        puzzle = self.workspace.document.shown
        laid = puzzle.board.laid
        apart = patches_to_lay(puzzle)
        board_parts.draw_ground(painter, view, self.cells, colours)
        self._draw_picture(painter, view, ALONE_OPACITY if self.is_mostly_picture else EMPTY_OPACITY)
        board_parts.draw_groups(painter, view, self.cells, apart, self.art.groups)
        draw_pieces(painter, view, (placed for placed in seen if placed.piece.id not in laid))
        if (laid or puzzle.constraints.filled) and not self.is_mostly_picture:
            painter.fillRect(view.mapRect(self.cells.bounds), palette.faded(QColor(colours.canvas), VEIL_OPACITY))
        built = [group for group in puzzle.layout.groups if group not in apart]
        board_parts.draw_groups(painter, view, self.cells, built, self.art.groups)
        board_parts.draw_marked_cells(painter, view, self.cells, puzzle, colours)
        draw_pieces(painter, view, (placed for placed in seen if placed.piece.id in laid))
        for placed in seen if self.is_mostly_picture else ():  # or they would be lost in it
            placed.highlight(painter, view, badges.WHITE, 1.5)

    def draw_under_pieces(self, painter: QPainter, view: QTransform, colours: Colours, picture_opacity: float) -> None:
        """The picture where nothing lies yet, and the built work."""
        puzzle = self.workspace.document.shown
        self._draw_picture(painter, view, ALONE_OPACITY if self.is_mostly_picture else picture_opacity)
        board_parts.draw_groups(painter, view, self.cells, puzzle.layout.groups, self.art.groups)
        board_parts.draw_marked_cells(painter, view, self.cells, puzzle, colours)

    def _draw_picture(self, painter: QPainter, view: QTransform, opacity: float) -> None:
        picture = self.art.photos.picture
        if picture and self.workspace.document.shown.corners and not self.workspace.display.no_spoilers:
            board_parts.draw_picture(painter, view, self.cells, picture, opacity)
