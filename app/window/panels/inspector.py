"""The side panel about the selection: where it goes, what can be done with it, and the runners-up."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QBoxLayout, QGridLayout, QListWidgetItem, QSizePolicy, QWidget

from app.drawing import palette
from app.drawing.cards import Card, card_of
from app.drawing.icons import untinted
from app.drawing.portraits import portrait
from app.state import wording
from app.state.advisor import LETTERS, Suggestion
from app.state.table import table_photos
from app.state.workspace import Workspace
from app.window.commands.actions import Actions
from app.window.look.parts import action_button, button, column, holding, label, picture_list, row, tool
from app.window.panels.card import CardView
from app.window.views.views import Views
from pipeline.guidance.certainty import percent

THUMBNAIL_PX = 60
THUMBNAIL_ROWS = 2.0  # of the board, round a suggested place
TOOLS = ("turn-left", "turn-right", "pin", "not-there", "to-tray", "delete")
NOTHING_PICKED = Card(
    "",
    "Nothing selected",
    ["What next?", "Click a piece or a gap. Or drop a photo of one piece, to see where it goes."],
)
ONLY_THE_BOX = Card(
    "", "Nothing in your hand", ["Which piece?", "Drop or paste a photo of one piece, to see where it goes."]
)
HOW_HINTS_WORK = Card(
    "",
    "Hints",
    ["The solution is hidden", "Click a piece, and ask for a hint. Or click a gap, and ask for its piece."],
)


class Inspector(QWidget):
    def __init__(self, workspace: Workspace, views: Views, actions: Actions) -> None:
        super().__init__()
        self._workspace = workspace
        self._views = views
        self.title = label(role="muted")
        self.card = CardView(views)
        self._list_title = label(role="strong")
        self._tools = holding(_tool_grid(actions))
        self.hint = action_button("", actions["hint"])
        self.lay = action_button("", actions["laid"], "main")
        self._next = action_button("", actions["next"], "tall")
        self._group_tools = holding(_group_tools(actions))
        self._mark = action_button("", actions["filled"])
        self.choices = picture_list("Suggestions", QSize(THUMBNAIL_PX, THUMBNAIL_PX))
        self.choices.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.accept = button("Put It There", self._accept, "primary")
        moves = row(self.lay, self._next)
        moves.setStretch(0, 1)
        layout = column(
            self.title,
            self.card,
            self.hint,
            moves,
            self._list_title,
            self.choices,
            self.accept,
            None,
            self._tools,
            self._group_tools,
            self._mark,
            margin=12,
        )
        layout.setStretchFactor(self.choices, 1000)
        self.setLayout(layout)
        self.choices.currentRowChanged.connect(self._try_out)
        # Queued, since accepting empties the list while it is still handling the click.
        self.choices.itemActivated.connect(self._accept, Qt.ConnectionType.QueuedConnection)
        for source in (workspace.advisor, views.art.pieces, views.art.sought, views.theme):
            source.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        selection = self._workspace.selection
        no_spoilers = self._workspace.display.no_spoilers
        card = None if selection.is_empty else card_of(self._workspace, self._views.art)
        puzzle = self._workspace.document.shown
        has_only_lid = bool(puzzle.picture) and not table_photos(puzzle)
        card = card or (ONLY_THE_BOX if has_only_lid else HOW_HINTS_WORK if no_spoilers else NOTHING_PICKED)
        self._next.setVisible(not has_only_lid)
        self.title.setText(card.title)
        self.card.show_card(card)
        self._tools.setVisible(bool(selection.pieces) and not no_spoilers)
        self._group_tools.setVisible(selection.group is not None)
        self._mark.setVisible(selection.cell is not None)
        self._mark.setText("This Cell Is Open" if self._workspace.built.cell_is_filled() else "This Cell Is Filled")
        self.hint.setVisible(bool(card.hint))
        self.hint.setText(card.hint.title())
        self.lay.setVisible(card.laid is not None)
        self.lay.setText("Not Laid After All" if card.laid else "Laid")
        self._next.setText("Skip" if card.laid is False else "Next Piece")
        self._list_suggestions()

    def _list_suggestions(self) -> None:
        selection = self._workspace.selection
        advisor = self._workspace.advisor
        self.choices.blockSignals(True)
        self.choices.clear()
        for letter, suggestion in zip(LETTERS, advisor.suggestions, strict=False):
            self.choices.addItem(self._item(letter, suggestion))
        if advisor.trial:
            self.choices.setCurrentRow(advisor.suggestions.index(advisor.trial))
        self.choices.blockSignals(False)
        if selection.cell or selection.hole:
            self._list_title.setText("Pieces that might fit")
        else:
            self._list_title.setText("Other places" if selection.side is None else "Best mates for this side")
        self._list_title.setVisible(bool(advisor.suggestions))
        self.choices.setVisible(bool(advisor.suggestions))
        self.accept.setVisible(bool(advisor.trial and advisor.trial.spot))

    def _item(self, letter: str, suggestion: Suggestion) -> QListWidgetItem:
        layout = self._workspace.document.shown.layout
        piece_id, spot, chance, _ = suggestion
        detail = percent(chance)
        now = layout.sites.get(piece_id)
        if spot and layout.occupant(spot) == piece_id:
            detail += ", as it is now" if spot == now else ", turned another way"
        if spot and piece_id == self._workspace.selection.piece:
            name = wording.place(self._workspace.document.shown, spot)
        else:
            name = f"{letter}: piece {piece_id}"
        sprite = self._views.art.pieces.sprites.get(piece_id)
        if spot and sprite:
            pixmap = self._views.board.portrait_at(
                sprite, spot, self.choices.iconSize(), THUMBNAIL_ROWS, palette.SUGGESTED
            )
        else:
            pixmap = portrait(sprite, THUMBNAIL_PX, self.devicePixelRatioF())
        return QListWidgetItem(untinted(pixmap), f"{name}\n{detail}")

    def _try_out(self, index: int) -> None:
        advisor = self._workspace.advisor
        advisor.try_out(advisor.suggestions[index] if index >= 0 else None)
        self.accept.setVisible(bool(advisor.trial and advisor.trial.spot))

    def _accept(self) -> None:
        trial = self._workspace.advisor.trial
        if trial and trial.spot and self._workspace.editable:
            self._workspace.corrections.place(trial.piece, trial.spot)
            self._views.board.setFocus()


def _group_tools(actions: Actions) -> QBoxLayout:
    left = action_button("Turn Left", actions["turn-left"])
    right = action_button("Turn Right", actions["turn-right"])
    off = action_button("Take Off", actions["to-tray"])
    dismiss = action_button("Dismiss", actions["delete"])
    dismiss.setToolTip("Dismiss: this is not built work (Del)")
    return column(row(left, right), row(off, dismiss))


def _tool_grid(actions: Actions) -> QGridLayout:
    grid = QGridLayout()
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setSpacing(4)
    for index, name in enumerate(TOOLS):
        each = tool(actions[name])
        each.setAccessibleName(actions.items[name].title)
        each.setProperty("role", "framed")
        each.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        each.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        grid.addWidget(each, *divmod(index, 3))
    return grid
