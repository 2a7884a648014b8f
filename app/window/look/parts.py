"""Small pieces that panels and dialogs are built from. Labels hold plain text, since they show people's file names."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QListWidget,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from app.drawing.icons import ICON_PX

ICON_SIZE = QSize(ICON_PX, ICON_PX)
Widget = TypeVar("Widget", bound=QWidget)
Item = QWidget | QLayout | int | None  # a number is a gap in pixels, and None is a gap that stretches


def row(*items: Item, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _filled(QHBoxLayout(), items, margin, spacing)


def column(*items: Item, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _filled(QVBoxLayout(), items, margin, spacing)


def holding(layout: QLayout, name: str = "") -> QWidget:
    """A widget around a layout. `name` is what the style sheet calls it."""
    widget = QWidget()
    widget.setObjectName(name)
    widget.setLayout(layout)
    return widget


def named(widget: Widget, name: str) -> Widget:
    """With the name that a screen reader says."""
    widget.setAccessibleName(name)
    return widget


def picture_list(name: str, icon_size: QSize) -> QListWidget:
    result = named(QListWidget(), name)
    result.setIconSize(icon_size)
    result.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    result.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
    return result


class Page(QScrollArea):
    """Scrolls only where the screen is too small, and is no stop for the Tab key."""

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)


def label(text: str = "", role: str = "", centred: bool = False) -> QLabel:
    result = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
    result.setProperty("role", role)
    if centred:
        result.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return result


class Line(QLabel):
    """One line of text that is cut short rather than widen the window."""

    def __init__(self, role: str = "", align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, alignment=align | Qt.AlignmentFlag.AlignVCenter)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
            painter.drawText(self.rect(), self.alignment(), text)


class _MainButton(QPushButton):
    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """It counts once, since the second click would be about the next piece."""


def button(text: str, run: Callable[[], object], role: str = "") -> QPushButton:
    result = (_MainButton if role == "main" else QPushButton)(literal(text))
    result.setAutoDefault(False)
    result.setProperty("role", role)
    result.clicked.connect(lambda: run())
    return result


def action_button(text: str, action: QAction, role: str = "") -> QPushButton:
    result = button(text, action.trigger, role)
    result.setEnabled(action.isEnabled())
    result.setToolTip(action.toolTip())
    action.enabledChanged.connect(result.setEnabled)
    return result


def tool(action: QAction) -> QToolButton:
    result = named(QToolButton(), action.iconText())
    result.setIconSize(ICON_SIZE)
    result.setDefaultAction(action)
    return result


def literal(text: str) -> str:
    """For buttons and menus, where an ampersand would mark a key."""
    return text.replace("&", "&&")


def _filled(layout: QBoxLayout, items: tuple[Item, ...], margin: int, spacing: int) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, int):
            layout.addSpacing(item)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item, 1 if isinstance(item, Line) and isinstance(layout, QHBoxLayout) else 0)
    return layout
