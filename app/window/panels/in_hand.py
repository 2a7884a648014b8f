"""The side panel about the piece in the hand: turned into its surroundings, with "Not There" and "Laid"."""

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QListView, QListWidgetItem, QSizePolicy, QWidget

from app.drawing import palette
from app.drawing.cards import card_of
from app.drawing.icons import icon, untinted
from app.drawing.portraits import portrait
from app.state import wording
from app.state.hand import Answer
from app.state.workspace import Workspace
from app.window.commands.actions import Actions
from app.window.look.parts import action_button, button, column, label, picture_list, row, tool
from app.window.panels.card import CardView
from app.window.views.views import Views
from pipeline.guidance.certainty import percent

THUMBNAIL_PX = 52
RIVAL_ROWS = 2.0  # of the board, round another place


class InHand(QWidget):
    def __init__(self, workspace: Workspace, views: Views, actions: Actions) -> None:
        super().__init__()
        self._workspace = workspace
        self._views = views
        self._hand = workspace.hand
        self._answers: list[Answer] = []
        self.title = label(role="muted")
        self.card = CardView(views)
        self._put_down = QAction("Put It Down", self)
        self._put_down.triggered.connect(self._hand.put_down)
        self._hint = action_button("", actions["hint"])
        self._keep = button("Add to the Puzzle's Photos", self._hand.keep, "link")
        self.pieces = picture_list("Pieces in the hand", QSize(THUMBNAIL_PX, THUMBNAIL_PX))
        self.pieces.setViewMode(QListView.ViewMode.IconMode)
        self.pieces.setMovement(QListView.Movement.Static)
        self.pieces.setResizeMode(QListView.ResizeMode.Adjust)
        self.pieces.setMinimumHeight(THUMBNAIL_PX)
        self._laid = action_button("Laid", actions["laid"], "main")
        self._not_there = action_button("Not There", actions["not-there"])
        self._rivals_title = label(role="strong")
        self.rivals = picture_list("Other places", QSize(THUMBNAIL_PX, THUMBNAIL_PX))
        self.rivals.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        layout = column(
            row(self.title, tool(self._put_down)),
            self.card,
            self._hint,
            self._laid,
            self._not_there,
            self._rivals_title,
            self.rivals,
            self.pieces,
            None,
            self._keep,
            margin=12,
        )
        layout.setStretchFactor(self.pieces, 1000)
        layout.setStretchFactor(self.rivals, 1000)
        self.setLayout(layout)
        for chosen in (self.rivals.itemClicked, self.rivals.itemActivated):
            # Queued, since choosing fills the list anew while it is still handling the click.
            chosen.connect(self._choose, Qt.ConnectionType.QueuedConnection)
        self.pieces.currentRowChanged.connect(self._show)
        for source in (self._hand, views.theme):
            source.changed.connect(self._refresh)

    def _refresh(self) -> None:
        hand = self._hand
        self._put_down.setIcon(icon("x", self._views.theme.colours))
        self._list(hand.answers)
        if hand.answer and (card := card_of(self._workspace, self._views.art)):
            self.title.setText(card.title)
            self.card.show_card(card)
            self._hint.setText(card.hint.title())
            self._hint.setVisible(hand.is_place_hidden)
            self._keep.setVisible(hand.can_keep())
            self._laid.setVisible(card.laid is not None)
            self._not_there.setVisible(card.laid is not None)
            QTimer.singleShot(0, self, self._list_rivals)  # by when the board that they are drawn on is up to date

    def _list_rivals(self) -> None:
        hand = self._hand
        rivals = hand.rivals
        self.rivals.clear()
        for rank, option in rivals.items() if hand.answer else ():
            assert hand.answer
            sprite = self._views.art.pieces.in_hand(hand.answer)
            view = self._views.board.portrait_at(
                sprite, option.site, self.rivals.iconSize(), RIVAL_ROWS, palette.DOUBTFUL
            )
            text = f"{wording.rival_name(hand, rank, option)}\n{percent(option.chance)}"
            QListWidgetItem(untinted(view), text, self.rivals)
        self._rivals_title.setText("Or perhaps" if hand.option else "Only guesses")
        self._rivals_title.setVisible(bool(rivals))
        self.rivals.setVisible(bool(rivals))

    def _choose(self) -> None:
        ranks = list(self._hand.rivals)
        if 0 <= self.rivals.currentRow() < len(ranks):
            self._hand.choose(ranks[self.rivals.currentRow()])
            self.rivals.setCurrentRow(-1)  # a double click must not choose a second time

    def _list(self, answers: list[Answer]) -> None:
        self.pieces.blockSignals(True)
        if answers != self._answers:
            self._answers = answers
            self.pieces.clear()
            for sprite in map(self._views.art.pieces.in_hand, answers):
                QListWidgetItem(untinted(portrait(sprite, THUMBNAIL_PX, self.devicePixelRatioF())), "", self.pieces)
        for index, answer in enumerate(answers):
            self.pieces.item(index).setText("Laid" if self._hand.is_laid(answer) else f"{index + 1} of {len(answers)}")
        if self._hand.answer:
            self.pieces.setCurrentRow(answers.index(self._hand.answer))
        self.pieces.blockSignals(False)
        self.pieces.setVisible(len(answers) > 1)

    def _show(self, index: int) -> None:
        if index >= 0:
            self._hand.show(self._answers[index])
