"""Line icons on a 24-unit square, drawn in any colour."""

from functools import cache

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QGuiApplication, QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from app.window.look.theme import Colours

ICON_PX = 18

_FRAME = "M5 4h14a2 2 0 0 1 2 2v12a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2z"
_RING = "M12 3a9 9 0 1 0 0 18a9 9 0 1 0 0-18z"
_LENS = "M10.5 4a6.5 6.5 0 1 0 0 13a6.5 6.5 0 1 0 0-13zM15.5 15.5L20 20"
_PATHS = {
    "photos": "M3 9a2 2 0 0 1 2-2h2.5L9 4.5h6L16.5 7H19a2 2 0 0 1 2 2v9a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2z"
    "M12 9.5a3.5 3.5 0 1 0 0 7a3.5 3.5 0 1 0 0-7z",
    "picture": _FRAME + "M3 17l5-5 4 4 3-3 6 5M15.5 8.5h.1",
    "save": "M4 6a2 2 0 0 1 2-2h10l4 4v10a2 2 0 0 1-2 2H6a2 2 0 0 1-2-2zM8 4v5h6M8 20v-6h8v6",
    "export": "M12 15V3.5M8 7l4-4 4 4M5 12v6a2 2 0 0 0 2 2h10a2 2 0 0 0 2-2v-6",
    "undo": "M8 5L4 9l4 4M4 9h10.5a5 5 0 0 1 0 10H10",
    "redo": "M16 5l4 4-4 4M20 9H9.5a5 5 0 0 0 0 10H14",
    "clockwise": "M19.5 14a7.7 7.7 0 1 1-1-6M19.5 3.5v5h-5",
    "anticlockwise": "M4.5 14a7.7 7.7 0 1 0 1-6M4.5 3.5v5h5",
    "turn-board": "M4 11h10v10H4zM10 5h4a6 6 0 0 1 6 6v3M17.5 12l2.5 2.5 2.5-2.5",
    "numbers": "M10 4L8 20M16 4l-2 16M5 9h15M4 15h15",
    "doubt": _RING + "M9.5 9.5a2.5 2.5 0 1 1 3.7 2.2c-.8.5-1.2 1-1.2 1.8M12 16.7v.1",
    "grid": _FRAME + "M9 4v16M15 4v16M3 9.5h18M3 14.5h18",
    "ghost": "M12 4l9 5-9 5-9-5zM3 14.5l9 5 9-5",
    "edges": "M4 4v16h16M8 4h1M13 4h1M19 4h1v1M20 10v1M20 15v1",
    "next": "M4 12h12M11 6l6 6-6 6M20.5 6v12",
    "hint": "M9 17c0-3-3-4-3-8a6 6 0 0 1 12 0c0 4-3 5-3 8zM10 21h4",
    "pin": "M8 4h8M9.5 4v6L6.5 15h11l-3-5V4M12 15v6",
    "ban": _RING + "M5.7 5.7l12.6 12.6",
    "tray": "M3 14v4a2 2 0 0 0 2 2h14a2 2 0 0 0 2-2v-4h-5l-1.5 2.5h-5L8 14zM12 3v8M9 8.5l3 3 3-3",
    "tick": "M5 12.5l4.5 4.5L19 7.5",
    "delete": "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5M14 11v5",
    "add-piece": "M4 8V4h4M16 4h4v4M20 16v4h-4M8 20H4v-4M12 8.5v7M8.5 12h7",
    "zoom-in": _LENS + "M8 10.5h5M10.5 8v5",
    "zoom-out": _LENS + "M8 10.5h5",
    "fit": "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
    "close": "M6 6l12 12M18 6L6 18",
    "light": "M12 8a4 4 0 1 0 0 8a4 4 0 1 0 0-8zM12 2.5v2M12 19.5v2M2.5 12h2M19.5 12h2"
    "M5.3 5.3l1.4 1.4M17.3 17.3l1.4 1.4M5.3 18.7l1.4-1.4M17.3 6.7l1.4-1.4",
    "spread": "M4 4h6v6H4zM14 14h6v6h-6zM17 3l4 4-4 4-4-4zM7 13l4 4-4 4-3-4z",
}


def draw_icon(painter: QPainter, name: str, rect: QRectF, colour: str, weight: float = 1.8) -> None:
    svg = (
        f'<svg viewBox="0 0 24 24"><path d="{_PATHS[name]}" fill="none" stroke="{colour}" '
        f'stroke-width="{weight}" stroke-linecap="round" stroke-linejoin="round"/></svg>'
    )
    QSvgRenderer(svg.encode()).render(painter, rect)


@cache
def icon(name: str, colours: Colours) -> QIcon:
    """Drawn for the sharpest screen."""
    result, side = QIcon(), round(ICON_PX * max(screen.devicePixelRatio() for screen in QGuiApplication.screens()))
    for mode, colour in ((QIcon.Mode.Normal, colours.text), (QIcon.Mode.Disabled, colours.faint)):
        pixmap = QPixmap(side, side)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            draw_icon(painter, name, QRectF(pixmap.rect()), colour)
        result.addPixmap(pixmap, mode)
    return result


def untinted(pixmap: QPixmap) -> QIcon:
    """An icon that keeps its colours when its row is selected."""
    result = QIcon(pixmap)
    result.addPixmap(pixmap, QIcon.Mode.Selected)
    return result
