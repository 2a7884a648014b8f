"""Lucide's line icons, by their names there, drawn in any colour."""

import importlib.util
from functools import cache
from pathlib import Path
from zipfile import ZipFile

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QGuiApplication, QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from app.drawing.palette import Colours

ICON_PX = 18


def draw_icon(painter: QPainter, name: str, rect: QRectF, colour: str, weight: float = 1.8) -> None:
    """`weight` is the stroke's width, in 24ths of the icon."""
    svg = icon_source(name).replace("currentColor", colour).replace('stroke-width="2"', f'stroke-width="{weight}"')
    QSvgRenderer(svg.encode()).render(painter, rect)


def icon_source(name: str) -> str:
    return _library().read(f"{name}.svg").decode()


@cache
def _library() -> ZipFile:
    spec = importlib.util.find_spec("lucide")  # its functions serve web templates, and would slow the start
    assert spec and spec.origin
    return ZipFile(Path(spec.origin).with_name("lucide.zip"))


@cache
def icon(name: str, colours: Colours) -> QIcon:
    """Drawn for the sharpest screen."""
    result = QIcon()
    side = round(ICON_PX * max(screen.devicePixelRatio() for screen in QGuiApplication.screens()))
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
