"""A button at the foot of a view whose pieces are too small for an overlay that is on."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QWidget

from app.window.state.display import Overlay

TEXTS = {
    Overlay.ROTATION: "Point at a piece for its turn, or click here to zoom in",
    Overlay.NUMBERS: "Click here to zoom in to the numbers",
}


class ZoomOffer(QPushButton):
    def __init__(self, view: QWidget) -> None:
        super().__init__(view)
        self._view = view
        self.setObjectName("zoom-offer")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the keys stay with the view, where + zooms
        self.hide()

    def offer(self, overlay: Overlay | None) -> None:
        if overlay:
            self.setText(TEXTS[overlay])
            self.adjustSize()
            self.move(max(0, (self._view.width() - self.width()) // 2), self._view.height() - self.height() - 1)
        self.setVisible(overlay is not None)
