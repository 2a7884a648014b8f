"""Printing the guide. Its pages go to the printer as images, since Qt cannot draw a PDF."""

import tempfile
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QPagedPaintDevice, QPainter

from app.drawing.images import to_image
from models.arrays import Pixels
from pipeline import export, lazy
from pipeline.errors import SaveError
from pipeline.puzzle import Puzzle
from pipeline.system.job import Job


def print_guide(puzzle: Puzzle, printer: QPagedPaintDevice, job: Job) -> int:
    """Returns the number of pages printed."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "guide.pdf"
        export.export_guide(puzzle, path)
        with path.open("rb") as file:
            ranges = printer.pageRanges()
            count = lazy.count_pages(file, path)
            wanted = [index for index in range(count) if ranges.isEmpty() or ranges.contains(index + 1)]
            if not wanted:
                raise SaveError(f"Nothing was printed. Choose pages from 1 to {count}.")
            painter = QPainter()
            if not painter.begin(printer):
                raise SaveError("The printer did not take the guide. Export it as a PDF, and print that.")
            with painter:
                for index in wanted:
                    job.check()
                    if index != wanted[0]:
                        printer.newPage()
                    _draw_page(painter, np.asarray(lazy.render_page(file, path, index)))
    return len(wanted)


def _draw_page(painter: QPainter, pixels: Pixels) -> None:
    paper = QRectF(painter.viewport())
    height, width = pixels.shape[:2]
    image = to_image(np.rot90(pixels) if (width > height) != (paper.width() > paper.height()) else pixels)
    rect = QRectF(QPointF(), QSizeF(image.size()).scaled(paper.size(), Qt.AspectRatioMode.KeepAspectRatio))
    rect.moveCenter(paper.center())
    painter.drawImage(rect, image)
