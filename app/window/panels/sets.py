"""The key under the photo while the pieces are sorted: a button for each set."""

from functools import partial

from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QGridLayout, QPushButton, QSizePolicy, QWidget

from app.drawing import palette
from app.drawing.icons import untinted
from app.state import wording
from app.state.workspace import Workspace
from app.window.look.parts import button, literal

COLUMNS = 3  # as the zones lie
SWATCH_PX = 12


class SetKey(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._buttons: list[QPushButton] = []
        grid = QGridLayout(self)
        grid.setContentsMargins(6, 4, 6, 4)
        grid.setSpacing(2)
        for index, colour in enumerate(palette.SETS):
            swatch = QPixmap(SWATCH_PX, SWATCH_PX)
            swatch.fill(colour)
            each = button("", partial(self._choose, index), "set")
            each.setCheckable(True)
            each.setIcon(untinted(swatch))
            each.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            grid.addWidget(each, *divmod(index, COLUMNS))
            self._buttons.append(each)
        for source in (workspace.document, workspace.display):
            source.changed.connect(self._refresh)
        self.hide()

    def _choose(self, index: int) -> None:
        display = self._workspace.display
        display.toggle_pile(display.sets[index])

    def _refresh(self) -> None:
        display = self._workspace.display
        self.setVisible(bool(display.sets))
        for index, each in enumerate(self._buttons):
            each.setVisible(index < len(display.sets))
        for each, pieces in zip(self._buttons, display.sets, strict=False):
            each.setText(literal(wording.set_name(self._workspace.document.shown, pieces)))
            each.setToolTip(each.text())
            each.setChecked(pieces == display.pile)
