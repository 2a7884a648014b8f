"""The light and the dark theme."""

from dataclasses import asdict
from pathlib import Path
from string import Template

from PySide6.QtCore import QObject, QSettings, Qt, Signal
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from app.drawing.palette import DARK, LIGHT, Colours

CHOICES = ("System", "Light", "Dark")  # as the settings store them


class Theme(QObject):
    """Follows the system unless the person has chosen otherwise."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.choice = str(QSettings().value("theme", CHOICES[0]))
        QApplication.styleHints().colorSchemeChanged.connect(self._apply)
        self._apply()

    def choose(self, choice: str) -> None:
        self.choice = choice
        QSettings().setValue("theme", choice)
        self._apply()

    def _apply(self) -> None:
        system_is_dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        self.colours = {"Light": LIGHT, "Dark": DARK}.get(self.choice, DARK if system_is_dark else LIGHT)
        QApplication.setPalette(_palette(self.colours))
        self.changed.emit()

    @property
    def style_sheet(self) -> str:
        template = Path(__file__).with_name("style.qss").read_text(encoding="utf-8")
        return Template(template).substitute(asdict(self.colours))


def _palette(colours: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(colours.surface), QColor(colours.window))
    for roles, colour in (
        ((role.Base, role.ToolTipBase), colours.surface),
        ((role.WindowText, role.Text, role.ButtonText, role.ToolTipText), colours.text),
        ((role.Highlight, role.Link, role.Accent), colours.accent),
        ((role.HighlightedText,), colours.on_accent),
        ((role.PlaceholderText,), colours.muted),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(colours.faint))
    return palette
