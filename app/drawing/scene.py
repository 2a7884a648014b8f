"""What the table and the board have in common: pieces that lie somewhere, and can be drawn and picked."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPen, QPolygonF, QTransform

from app.drawing import badges, palette
from app.drawing.art import Art
from app.drawing.piece_art import Sprite
from app.state.display import Overlay
from app.state.workspace import Workspace
from pipeline.board import Cell
from pipeline.core.layout import Site
from pipeline.guidance.certainty import is_a_guess
from pipeline.guidance.standing import missing_cells
from pipeline.piece import Piece


class Placed(NamedTuple):
    sprite: Sprite
    pose: QTransform  # from its photo to the scene
    middle: QPointF
    size: float

    @classmethod
    def at(cls, sprite: Sprite, pose: QTransform) -> "Placed":
        return cls(sprite, pose, pose.map(sprite.middle), sprite.size * abs(pose.determinant()) ** 0.5)

    @property
    def piece(self) -> Piece:
        return self.sprite.piece

    def outline(self, view: QTransform) -> QPolygonF:
        line = self.sprite.outline if self.size * view.m11() > 60 else self.sprite.rough_outline
        return (self.pose * view).map(line)

    def draw(self, painter: QPainter, view: QTransform) -> None:
        draw_pieces(painter, view, [self])

    def highlight(self, painter: QPainter, view: QTransform, colour: QColor, width: float) -> None:
        """The line is thinner round a small piece, which it would otherwise cover."""
        badges.draw_halo(painter, self.outline(view), colour, min(width, 1 + self.size * view.m11() / 35))

    def turned(self, degrees: float) -> "Placed":
        x = self.middle.x()
        y = self.middle.y()
        return self._replace(pose=self.pose * QTransform().translate(x, y).rotate(degrees).translate(-x, -y))


def draw_pieces(painter: QPainter, view: QTransform, pieces: Iterable[Placed]) -> None:
    scale = view.m11() * painter.device().devicePixelRatioF()
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)  # the rim of a sprite is clear anyway
    for sprite, pose, _, size in pieces:
        painter.setTransform(pose * view)
        sprite.draw(painter, size * scale)
    painter.restore()


def fill_pieces(
    painter: QPainter, view: QTransform, pieces: Iterable[Placed], line: QColor, fill: QBrush | None
) -> None:
    """Quick enough for a thousand: only the hairline round each is smoothed."""
    outlines = [placed.outline(view) for placed in pieces]
    passes = [] if fill is None else [(QPen(Qt.PenStyle.NoPen), fill, False)]
    for pen, brush, smooth in (*passes, (QPen(line, 0), QBrush(), True)):
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, smooth)
        painter.setPen(pen)
        painter.setBrush(brush)
        for outline in outlines:
            painter.drawPolygon(outline)


class Scene:
    """Points are in the scene's units. It shows the puzzle as it was at the last `refresh`."""

    def __init__(self, workspace: Workspace, art: Art) -> None:
        self.workspace = workspace
        self.art = art
        self.placed: dict[int, Placed] = {}
        self.sizes = np.zeros(0)
        self._middles = np.zeros((0, 2))

    def arrange(self) -> Mapping[int, QTransform]:
        """The pose of each piece that is to be shown, of those that are ready to draw."""
        raise NotImplementedError

    def refresh(self) -> None:
        self.placed = {piece_id: self._place(piece_id, pose) for piece_id, pose in self.arrange().items()}
        self.sizes = np.array([placed.size for placed in self.placed.values()])
        self._middles = np.array([placed.middle.toTuple() for placed in self.placed.values()]).reshape(-1, 2)

    def piece_at(self, point: QPointF) -> int | None:
        every = list(self.placed.values())
        distances = np.linalg.norm(self._middles - (point.x(), point.y()), axis=1) / self.sizes
        for index in np.argsort(distances)[:3]:
            placed = every[index]
            inside = placed.pose.map(placed.sprite.outline).containsPoint(point, Qt.FillRule.OddEvenFill)
            if inside or distances[index] < 0.3:
                return placed.piece.id
        return None

    def pieces_in(self, rect: QRectF, view: QTransform, reach: float = 1.0) -> list[Placed]:
        """Those whose middle lies within `reach` times their size of a rectangle of the view."""
        area = view.inverted()[0].mapRect(rect)
        slack = reach * self.sizes[:, None]
        after_start = self._middles + slack >= (area.left(), area.top())
        before_end = self._middles - slack <= (area.right(), area.bottom())
        every = list(self.placed.values())
        return [every[index] for index in np.flatnonzero((after_start & before_end).all(axis=1)).tolist()]

    def pick(self, point: QPointF, extend: bool = False) -> None:
        """Select what was clicked. A second click on a piece, near its rim, selects that side."""
        selection = self.workspace.selection
        piece_id = self.piece_at(point)
        if piece_id is not None and extend:
            selection.toggle(piece_id)
        elif piece_id is not None:
            placed = self.placed[piece_id]
            in_photo = placed.pose.inverted()[0].map(point)
            is_second = selection.piece == piece_id and self.workspace.document.shown.layout.has_cells
            selection.select([piece_id], side_near(placed.piece, in_photo) if is_second else None)
        elif not extend:
            selection.clear()

    def is_in_doubt(self, piece_id: int) -> bool:
        """Not so where only the numbers of its row and column are: it is then shown on its spot in the picture."""
        puzzle = self.workspace.document.shown
        return not puzzle.board.is_sure(piece_id) and not puzzle.is_sure_in_picture(piece_id)

    def up_arrow(self, sprite: Sprite, site: Site) -> QPolygonF:
        """In the piece's photo. It points at the side that is up on the board, as that is turned."""
        rotation = self.workspace.document.shown.layout.rotation(sprite.piece, site)
        return badges.up_arrow(sprite.middle, sprite.size, rotation)

    def up_arrows(self, pieces: Iterable[Placed]) -> list[QPolygonF]:
        """For those that are still to lay, and whose place may be seen."""
        puzzle = self.workspace.document.shown
        shows = self.workspace.display.shows
        return [
            placed.pose.map(self.up_arrow(placed.sprite, site))
            for placed in pieces
            if (site := puzzle.layout.sites.get(placed.piece.id))
            and placed.piece.id not in puzzle.board.laid
            and not is_a_guess(puzzle, placed.piece.id)
            and shows(placed.piece.id)
        ]

    def cell_outline(self, cell: Cell) -> QPolygonF | None:
        """Of the main board; None where it is not known."""
        raise NotImplementedError

    def draw_overlays(self, painter: QPainter, view: QTransform, seen: Iterable[Placed]) -> None:
        """The up arrows, and the cells that are missing or pointed out."""
        display = self.workspace.display
        if Overlay.ROTATION in display.overlays:
            badges.draw_up_arrows(painter, map(view.map, self.up_arrows(seen)))
        if display.is_all:
            badges.draw_cell_marks(painter, map(view.map, self.missing_outlines()), palette.MISSING, "x")
        badges.draw_cell_marks(painter, map(view.map, self._outlines(display.lit_cells)), palette.MOVED, "check")

    def missing_outlines(self) -> list[QPolygonF]:
        return self._outlines(missing_cells(self.workspace.document.shown))

    def _outlines(self, cells: Iterable[Cell]) -> list[QPolygonF]:
        return [outline for cell in cells if (outline := self.cell_outline(cell)) is not None]

    def _place(self, piece_id: int, pose: QTransform) -> Placed:
        sprite = self.art.pieces.sprites[piece_id]
        old = self.placed.get(piece_id)
        return old if old and old.sprite is sprite and old.pose == pose else Placed.at(sprite, pose)


def side_near(piece: Piece, point: QPointF) -> int | None:
    """The side on which a point of the photo lies, unless it is in the middle of the piece."""
    at = np.array([point.x(), point.y()])
    if np.linalg.norm(at - piece.center) < 0.25 * piece.size:
        return None
    return int(np.linalg.norm(piece.sides - at, axis=2).min(axis=1).argmin())
