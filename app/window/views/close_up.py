"""The selected piece, large. Clicking near a side selects that side."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QTransform
from PySide6.QtWidgets import QWidget

from app.drawing import badges, palette
from app.drawing.art import Art
from app.drawing.images import to_polygon
from app.drawing.piece_art import Sprite
from app.drawing.portraits import centred
from app.drawing.scene import side_near
from app.state.workspace import Workspace
from app.window.look.theme import Theme

HEIGHT_PX = 150


class CloseUp(QWidget):
    def __init__(self, workspace: Workspace, art: Art, theme: Theme) -> None:
        super().__init__()
        self._workspace = workspace
        self._art = art
        self._theme = theme
        self.setFixedHeight(HEIGHT_PX)
        self.setAccessibleName("The selected piece")
        self.setToolTip("Click a side to see its best mates (S)")
        for source in (workspace.document, workspace.selection, workspace.display, art.pieces):
            source.changed.connect(self.update)

    def pose(self, sprite: Sprite) -> QTransform:
        """As the piece lies on the board, unless that would give a hint away."""
        board, piece = self._workspace.document.shown.board, sprite.piece
        spot = board.spots.get(piece.id)
        degrees = piece.rotation(spot.turn + board.turn) if spot and self._workspace.display.shows(piece.id) else 0
        return centred(piece, QRectF(self.rect()).adjusted(10, 10, -10, -10), degrees)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(self._theme.colours.canvas))
            painter.drawRoundedRect(self.rect(), 8, 8)
            if sprite := self._sprite():
                pose, side = self.pose(sprite), self._workspace.selection.side
                painter.setTransform(pose)
                sprite.draw(painter, 0.75 * HEIGHT_PX * self.devicePixelRatioF())
                painter.resetTransform()
                if side is not None:
                    badges.draw_halo(
                        painter, pose.map(to_polygon(sprite.piece.sides[side])), palette.SUGGESTED, 4, False
                    )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if sprite := self._sprite():
            side = side_near(sprite.piece, self.pose(sprite).inverted()[0].map(event.position()))
            selection = self._workspace.selection
            selection.select(selection.pieces, None if side == selection.side else side)

    def _sprite(self) -> Sprite | None:
        return self._art.pieces.sprites.get(self._workspace.selection.piece or 0)
