"""The side panel about the selection: where it goes, what can be done with it, and the runners-up."""

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QTransform
from PySide6.QtWidgets import QBoxLayout, QGridLayout, QListWidgetItem, QSizePolicy, QWidget

from app.drawing import badges, palette
from app.drawing.icons import untinted
from app.drawing.images import to_polygon
from app.drawing.piece_art import Sprite
from app.drawing.portraits import centred, portrait
from app.drawing.scene import side_near
from app.state import wording
from app.state.advisor import LETTERS, Suggestion
from app.state.display import Reveal
from app.state.table import table_photos
from app.state.workspace import Workspace
from app.window.commands.actions import Actions
from app.window.look.parts import action_button, button, column, holding, label, picture_list, row, tool
from app.window.views.views import Views
from pipeline.board import Spot

CLOSE_UP_PX = 150
THUMBNAIL_PX = 60
THUMBNAIL_ROWS = 2.0  # of the board, round a suggested place
TOOLS = ("turn-left", "turn-right", "pin", "not-there", "to-tray", "laid")
NOTHING_SELECTED = (
    "Click a piece, in the photo or on the board, to see it in both.\n\n"
    "Drag a piece to correct it, and the rest is solved again around it.\n\n"
    "Click a gap to see which piece goes there.\n\n"
    "Drop or paste a photo of one piece to see where it goes."
)
HOW_HINTS_WORK = (
    "The solution is hidden. Click a piece in the photo, and ask for a hint: first its region, then its cell. "
    "Or click a gap, and ask for its piece.\n\n"
    "Tick a piece off once you have laid it, and it stays on the board."
)


class CloseUp(QWidget):
    """The selected piece, large. Clicking near a side selects that side."""

    def __init__(self, workspace: Workspace, views: Views) -> None:
        super().__init__()
        self._workspace = workspace
        self._views = views
        self.setFixedHeight(CLOSE_UP_PX)
        self.setAccessibleName("The selected piece")
        self.setToolTip("Click a side to see its best mates (S)")
        for source in (workspace.document, workspace.selection, workspace.display, views.art.pieces):
            source.changed.connect(self.update)

    def pose(self, sprite: Sprite) -> QTransform:
        """As the piece lies on the board, unless that would give a hint away."""
        board = self._workspace.document.shown.board
        piece = sprite.piece
        spot = board.spots.get(piece.id)
        degrees = piece.rotation(spot.turn + board.turn) if spot and self._workspace.display.shows(piece.id) else 0
        return centred(piece, QRectF(self.rect()).adjusted(10, 10, -10, -10), degrees)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(self._views.theme.colours.canvas))
            painter.drawRoundedRect(self.rect(), 8, 8)
            if sprite := self._sprite():
                pose = self.pose(sprite)
                side = self._workspace.selection.side
                painter.setTransform(pose)
                sprite.draw(painter, 0.75 * CLOSE_UP_PX * self.devicePixelRatioF())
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
        return self._views.art.pieces.sprites.get(self._workspace.selection.piece or 0)


class Inspector(QWidget):
    def __init__(self, workspace: Workspace, views: Views, actions: Actions) -> None:
        super().__init__()
        self._workspace = workspace
        self._views = views
        self.title = label(role="heading")
        self.facts = label()
        self._list_title = label(role="strong")
        self.close_up = CloseUp(workspace, views)
        self._delete = tool(actions["delete"])
        self._tools = holding(_tool_grid(actions))
        self.hint = action_button("", actions["hint"], "primary")
        self._lay = action_button("", actions["laid"])
        self._group_tools = holding(_group_tools(actions))
        self._mark = action_button("", actions["filled"])
        self.choices = picture_list("Suggestions", QSize(THUMBNAIL_PX, THUMBNAIL_PX))
        self.choices.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.accept = button("Put It There", self._accept, "primary")
        layout = column(
            row(self.title, self._delete),
            self.close_up,
            self.facts,
            self._tools,
            self._group_tools,
            self._mark,
            self.hint,
            self._lay,
            self._list_title,
            self.choices,
            self.accept,
            None,
            margin=12,
        )
        layout.setStretchFactor(self.choices, 1000)
        self.setLayout(layout)
        self.choices.currentRowChanged.connect(self._try_out)
        # Queued, since accepting empties the list while it is still handling the click.
        self.choices.itemActivated.connect(self._accept, Qt.ConnectionType.QueuedConnection)
        for source in (workspace.advisor, views.art.pieces, views.theme):
            source.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        selection = self._workspace.selection
        display = self._workspace.display
        board = self._workspace.document.shown.board
        title, facts = self._describe()
        self.title.setText(title)
        self.facts.setText(facts)
        self.close_up.setVisible(selection.piece is not None)
        for widget in (self._tools, self._delete):
            widget.setVisible(bool(selection.pieces) and not display.no_spoilers)
        self._group_tools.setVisible(selection.group is not None)
        is_filled = self._workspace.built.cell_is_filled()
        self._mark.setVisible(selection.cell is not None)
        self._mark.setText("This Cell Is Open" if is_filled else "This Cell Is Filled")
        revealed = (
            display.revealed(selection.piece) if selection.piece and selection.piece in board.spots else Reveal.CELL
        )
        asks_for_piece = display.no_spoilers and selection.cell is not None and not is_filled
        self.hint.setVisible(revealed is not Reveal.CELL or asks_for_piece)
        self.hint.setText((wording.SHOW_PIECE if asks_for_piece else wording.SHOW_MORE[revealed]).title())
        self._lay.setVisible(display.no_spoilers and bool(selection.pieces))
        self._lay.setText("Not Laid After All" if board.laid.issuperset(selection.pieces) else "Tick Off as Laid")
        self._list_suggestions()

    def _describe(self) -> tuple[str, str]:
        selection = self._workspace.selection
        display = self._workspace.display
        puzzle = self._workspace.document.shown
        place = [wording.place(puzzle, Spot(*selection.cell, 0))] if selection.cell else []
        if group := selection.group:
            return wording.group_title(group), "\n".join([wording.group_facts(group), *place])
        if selection.cell in puzzle.constraints.filled:
            return "Filled cell", place[0]
        if selection.cell:
            return "Gap" if display.no_spoilers else "Empty cell", place[0]
        if not selection.pieces:
            return ("Hints", HOW_HINTS_WORK) if display.no_spoilers else ("Nothing selected", NOTHING_SELECTED)
        if selection.piece is None:
            return f"{len(selection.pieces)} pieces", "They move and turn as one."
        hidden = selection.piece in puzzle.board.spots and not display.shows(selection.piece)
        index = puzzle.by_id[selection.piece].photo
        photos = table_photos(puzzle)
        photo = f", in photo {index + 1}" if len(photos) > 1 and index in photos else ""
        facts = wording.PLACE_HIDDEN if hidden else wording.facts(puzzle, selection.piece)
        return f"Piece {selection.piece}{photo}", facts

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
        kind = (
            "pieces for this cell" if selection.cell else "places" if selection.side is None else "mates for this side"
        )
        self._list_title.setText(f"Best {kind}")
        self._list_title.setVisible(bool(advisor.suggestions))
        self.choices.setVisible(bool(advisor.suggestions))
        self.accept.setVisible(bool(advisor.trial and advisor.trial.spot))

    def _item(self, letter: str, suggestion: Suggestion) -> QListWidgetItem:
        board = self._workspace.document.shown.board
        piece_id, spot, chance, _ = suggestion
        detail = wording.percent(chance)
        now = board.spots.get(piece_id)
        if spot and now and spot.cell == now.cell:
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
