"""The colours of marks, and of the light and the dark theme."""

from dataclasses import dataclass

from PySide6.QtGui import QColor

# These are drawn over photos, so they are the same in both themes.
SELECTED = QColor("#22d3ee")
DOUBTFUL = QColor("#fbbf24")
SUGGESTED = QColor("#f472b6")
MOVED = QColor("#a3e635")
JOINED = QColor("#c4b5fd")
UNREAD = QColor("#ff8a65")
MISSING = QColor("#fb7185")
INK = QColor(15, 18, 25, 205)
SETS = tuple(  # in the order of their letters
    map(QColor, ("#ef4444", "#fde047", "#3b82f6", "#f5f5f5", "#a855f7", "#fb923c", "#2dd4bf", "#f9a8d4", "#84cc16"))
)


def faded(colour: QColor, alpha: int) -> QColor:
    return QColor(colour.red(), colour.green(), colour.blue(), alpha)


@dataclass(frozen=True)
class Colours:
    window: str
    surface: str
    canvas: str
    empty_cell: str
    line: str
    hover: str
    text: str
    muted: str
    faint: str
    accent: str
    on_accent: str
    accent_tint: str
    error: str
    error_tint: str


LIGHT = Colours(
    window="#f6f7f9",
    surface="#ffffff",
    canvas="#e6e9ee",
    empty_cell="#d3d8e0",
    line="#d5d9e0",
    hover="#e7eaef",
    text="#1b2029",
    muted="#5b6472",
    faint="#a3aab5",
    accent="#2563eb",
    on_accent="#ffffff",
    accent_tint="#dfe9fd",
    error="#b42318",
    error_tint="#fde7e4",
)
DARK = Colours(
    window="#1f232b",
    surface="#292e38",
    canvas="#14171c",
    empty_cell="#252a33",
    line="#383e4a",
    hover="#333946",
    text="#e8ebf0",
    muted="#a0a8b6",
    faint="#5e6674",
    accent="#6ea0ff",
    on_accent="#0d1526",
    accent_tint="#27385a",
    error="#ff9c92",
    error_tint="#4a2624",
)
