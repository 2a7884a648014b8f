"""One piece as it lies in a view."""

from collections.abc import Iterable
from typing import NamedTuple

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPen, QPolygonF, QTransform

from app.drawing import badges
from app.drawing.piece_art import Sprite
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
        x, y = self.middle.x(), self.middle.y()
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
