"""The top of the Piece panel: the answer in large type, the piece as it lies and as it goes in, and the facts."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QTransform
from PySide6.QtWidgets import QWidget

from app.drawing import badges, cards, palette
from app.drawing.cards import Card
from app.drawing.images import to_polygon
from app.drawing.scene import side_near
from app.window.look.parts import column, holding, label, row
from app.window.views.views import Views

GAP_PX = 6  # between the pictures


class Picture(QWidget):
    """One of the card's. A click near a side of the piece as it lies selects that side."""

    def __init__(self, views: Views, index: int) -> None:
        super().__init__()
        self._views = views
        self._index = index
        self._selection = views.board.workspace.selection
        self.card: Card | None = None
        self.caption = label(role="muted", centred=True)
        self.frame = holding(column(self, self.caption, spacing=2))

    @property
    def pose(self) -> QTransform:
        assert self.card
        return cards.lying_pose(self.card, QRectF(self.rect()))

    def show_card(self, card: Card) -> None:
        is_used = self._index < len(card.captions)
        self.card = card if is_used else None
        self.frame.setVisible(is_used)
        if is_used:
            self.caption.setText(card.captions[self._index])
            self.setAccessibleName(card.captions[self._index])
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.card:
            return
        views = self._views
        side = self._selection.side
        with QPainter(self) as painter:
            cards.draw_picture(
                painter, QRectF(self.rect()), self.card, self._index, views.board.scene, views.theme.colours
            )
            if side is not None and self.card.sprite and not self._index:
                line = self.pose.map(to_polygon(self.card.sprite.piece.sides[side]))
                badges.draw_halo(painter, line, palette.SUGGESTED, 4, closed=False)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        selection = self._selection
        if self.card and self.card.sprite and selection.piece and not self._index and self.card.sprite.level is None:
            side = side_near(self.card.sprite.piece, self.pose.inverted()[0].map(event.position()))
            selection.select(selection.pieces, None if side == selection.side else side)


class CardView(QWidget):
    def __init__(self, views: Views) -> None:
        super().__init__()
        self.answer = label(role="answer")
        self.facts = label()
        self.lying = Picture(views, 0)
        self.in_place = Picture(views, 1)
        pictures = row(self.lying.frame, self.in_place.frame, spacing=GAP_PX)
        pictures.setStretch(0, 1)
        pictures.setStretch(1, 1)
        self.setLayout(column(self.answer, pictures, self.facts))
        for source in (views.art.groups, views.art.photos):
            source.changed.connect(self.in_place.update)

    @property
    def text(self) -> str:
        return f"{self.answer.text()}\n{self.facts.text()}"

    def show_card(self, card: Card) -> None:
        answer, *facts = card.lines
        self.answer.setText(answer)
        self.facts.setText("\n".join(facts))
        self.facts.setVisible(bool(facts))
        for picture in (self.lying, self.in_place):
            picture.show_card(card)

    def resizeEvent(self, event: QResizeEvent) -> None:
        for picture in (self.lying, self.in_place):
            picture.setFixedHeight(min((self.width() - GAP_PX) // 2, self.window().height() // 4))
