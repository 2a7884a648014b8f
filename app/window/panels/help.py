"""The Help menu's list of shortcuts."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLabel, QScrollArea, QWidget

from app.window.look.parts import Item, column, holding, label, named, row

COLUMNS = 3
GESTURES = {
    "Photo and board": [
        ("Zoom", "Wheel, pinch"),
        ("Pan", "Drag the ground, Space+drag"),
        ("Pan by key", "Alt+Arrows"),
        ("Select a neighbour", "Arrows"),
        ("Select several", "Shift+click, drag or Arrows"),
        ("Select an island", "Double-click"),
        ("Find the piece for a gap", "Click the gap"),
        ("Take a suggestion", "Tab to the list, Enter"),
    ]
}


def show_shortcuts(window: QWidget, menus: Mapping[str, Sequence[tuple[str, str]]]) -> None:
    groups = {title: keys for title, keys in {**menus, **GESTURES}.items() if keys}
    per_column = sum(len(keys) + 1 for keys in groups.values()) / COLUMNS
    columns: list[list[Item]] = [[] for _ in range(COLUMNS)]
    lines = 0
    for title, keys in groups.items():
        items = columns[int((lines + len(keys) / 2) / per_column)]
        items += [label(title, "strong"), *(row(QLabel(name), None, _key(key)) for name, key in keys), 8]
        lines += len(keys) + 1
    page = named(QScrollArea(widgetResizable=True), "Shortcuts")
    page.setWidget(holding(row(*(column(*items, None, spacing=3) for items in columns), margin=8, spacing=36)))
    dialog = QDialog(window)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close, dialog)
    buttons.rejected.connect(dialog.reject)
    dialog.setWindowTitle("Keyboard Shortcuts")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setLayout(column(page, buttons, margin=12))
    dialog.resize(980, 600)
    dialog.show()


def _key(text: str) -> QLabel:
    result = label(text, "muted")
    result.setWordWrap(False)
    return result
