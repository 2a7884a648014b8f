"""The side panel about how far the puzzle is: whether a piece is missing, which, and the advice given so far."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox

from app.drawing.cards import card_of
from app.state import wording
from app.state.noticeboard import Noticeboard
from app.state.solver import is_solved
from app.state.workspace import Workspace
from app.window.commands.actions import Actions
from app.window.look.parts import Page, action_button, column, holding, label, picture_list
from app.window.panels.card import CardView
from app.window.views.views import Views
from pipeline import export
from pipeline.core.layout import Hole
from pipeline.export.words import out_of_play
from pipeline.guidance.stock import take_stock

ROW_PX = 26
MOST_ROWS = 5


class ProgressPanel(Page):
    def __init__(self, workspace: Workspace, views: Views, actions: Actions, banners: Noticeboard) -> None:
        super().__init__()
        self._workspace = workspace
        self._art = views.art
        self._banners = banners
        self._rows: dict[str, Callable[[], None]] = {}  # each one's words, and what shows it
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.completeness = label()
        self.is_all = QCheckBox("That is all I have")
        self.is_all.clicked.connect(actions["all-i-have"].trigger)
        self.is_all.setEnabled(actions["all-i-have"].isEnabled())
        actions["all-i-have"].enabledChanged.connect(self.is_all.setEnabled)
        self.missing = picture_list("Missing pieces", QSize())
        self.card = CardView(views)  # of the row that is picked
        self._replacements = action_button("Print Replacements…", actions["export-replacements"])
        self.findings = label(role="muted")
        content = column(
            label("Is a piece missing?", "heading"),
            self.completeness,
            self.is_all,
            self.missing,
            self.card,
            self._replacements,
            8,
            self.findings,
            None,
            margin=12,
        )
        self.setWidget(holding(content))
        self.missing.itemClicked.connect(self._select)
        self.missing.itemActivated.connect(self._select)
        for source in (workspace.document, workspace.display, banners):
            source.changed.connect(self._refresh)
        for each in (workspace.selection, views.art.sought):
            each.changed.connect(self._show_picked)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():  # taking stock of a large puzzle would slow every correction
            return
        puzzle = self._workspace.document.puzzle
        display = self._workspace.display
        if not is_solved(puzzle):
            self.completeness.setText("That is known once it is solved.")
        else:
            self.completeness.setText(wording.whats_missing(puzzle) if display.is_all else export.completeness(puzzle))
        self.is_all.setChecked(display.is_all)
        self._replacements.setVisible(display.is_all and take_stock(puzzle).lacks_pieces)
        in_banners = [notice.cause for notice in self._banners.shown.values()]
        notes = dict.fromkeys(note.text for note in puzzle.advice if note not in in_banners)
        self.findings.setText("\n\n".join([*out_of_play(puzzle), *notes]))
        self._list_missing()
        self._show_picked()

    def _show_picked(self) -> None:
        is_picked = self.isVisible() and self.missing.hasFocus()
        card = card_of(self._workspace, self._art) if is_picked else None
        self.card.setVisible(card is not None)
        if card:
            self.card.show_card(card)

    def _list_missing(self) -> None:
        """Those not seen again are listed in any case, since the person had them."""
        puzzle = self._workspace.document.puzzle
        selection = self._workspace.selection
        places = wording.missing_places(puzzle) if self._workspace.display.is_all else {}
        rows = {f"Piece {i}, not seen again": partial(selection.select, [i]) for i in puzzle.unseen}
        empty = set(puzzle.empty_cells())
        for gap, place in places.items():
            if isinstance(gap, Hole):
                rows[place] = partial(selection.select_point, gap.x, gap.y)
            elif gap in empty:
                rows[place] = partial(selection.select_cell, gap)
        if list(rows) != list(self._rows):
            self.missing.clear()
            self.missing.addItems(list(rows))
            for index in range(len(rows)):
                self.missing.item(index).setSizeHint(QSize(0, ROW_PX))
        self._rows = dict(rows)
        self.missing.setVisible(bool(rows))
        self.missing.setFixedHeight(ROW_PX * min(len(rows), MOST_ROWS) + 2)

    def _select(self) -> None:
        list(self._rows.values())[self.missing.currentRow()]()
