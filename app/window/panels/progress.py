"""The side panel about how far the puzzle is: whether it is complete, what was not seen, and what is in doubt."""

import re

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QListWidgetItem

from app.drawing.art import Art
from app.drawing.icons import untinted
from app.drawing.portraits import portrait
from app.state import wording
from app.state.solver import is_solved
from app.state.workspace import Workspace
from app.window.commands.actions import Actions
from app.window.look.parts import Page, action_button, column, holding, label, picture_list
from pipeline import export
from pipeline.export.words import details
from pipeline.guidance.stock import take_stock

ROW_PX = 44
MOST_ROWS = 4


class ProgressPanel(Page):
    def __init__(self, workspace: Workspace, art: Art, actions: Actions) -> None:
        super().__init__()
        self._workspace = workspace
        self._art = art
        self._unseen_ids: list[int] = []
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.laid = label(role="heading")
        self.completeness = label()
        self.findings = label(role="muted")
        self._replacements = action_button("Print Replacements…", actions["export-replacements"])
        self._unseen_title = label(role="strong")
        self.unseen = picture_list("Pieces not seen", QSize(ROW_PX - 6, ROW_PX - 6))
        content = column(
            self.laid,
            action_button("This Is My Table Now…", actions["table-now"]),
            8,
            label("Is it complete?", "strong"),
            self.completeness,
            self._replacements,
            8,
            self._unseen_title,
            self.unseen,
            self.findings,
            None,
            margin=12,
        )
        self.setWidget(holding(content))
        self.unseen.itemClicked.connect(self._select)
        self.unseen.itemActivated.connect(self._select)
        for source in (workspace.document, workspace.display, art.pieces):
            source.changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():  # taking stock of a large puzzle would slow every correction
            return
        puzzle = self._workspace.document.puzzle
        solved = is_solved(puzzle)
        stock = take_stock(puzzle)
        self.laid.setText(wording.how_much_is_laid(puzzle))
        self.completeness.setText(export.completeness(puzzle) if solved else "That is known once it is solved.")
        self._replacements.setVisible(solved and bool(stock.empty) and not stock.is_partial)
        lines = [note.text for note in puzzle.advice] if self._workspace.display.no_spoilers else details(puzzle)
        findings = "\n\n".join(lines)
        self.findings.setText(re.sub(r"(\(\d+,) ", "\\1\N{NO-BREAK SPACE}", findings))  # a cell stays on one line
        self._list_unseen(puzzle.unseen)

    def _list_unseen(self, piece_ids: list[int]) -> None:
        self._unseen_title.setText(f"Not seen in the latest photos: {len(piece_ids):,}")
        self._unseen_title.setVisible(bool(piece_ids))
        self.unseen.setVisible(bool(piece_ids))
        self.unseen.setFixedHeight(ROW_PX * min(len(piece_ids), MOST_ROWS) + 2)
        sprites = self._art.pieces.sprites
        drawn = [piece_id for piece_id in piece_ids if piece_id in sprites]
        if drawn != self._unseen_ids:
            self._unseen_ids = drawn
            self.unseen.clear()
            for piece_id in drawn:
                picture = untinted(portrait(sprites[piece_id], ROW_PX - 6, self.devicePixelRatioF()))
                QListWidgetItem(picture, f"Piece {piece_id}", self.unseen).setSizeHint(QSize(0, ROW_PX))

    def _select(self) -> None:
        self._workspace.selection.select([self._unseen_ids[self.unseen.currentRow()]])
