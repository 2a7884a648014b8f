"""A puzzle as words, a result file, images and a printable guide."""

from pathlib import Path

from pipeline import lazy
from pipeline.export.found import export_places, places
from pipeline.export.image import export_boxes, export_image, image_format
from pipeline.export.progress import changes, completeness
from pipeline.export.result import export_detections, export_json
from pipeline.export.words import detection_summary, summary, verdict
from pipeline.puzzle import Puzzle

__all__ = [
    "changes",
    "completeness",
    "detection_summary",
    "export_boxes",
    "export_detections",
    "export_guide",
    "export_image",
    "export_json",
    "export_places",
    "export_replacements",
    "image_format",
    "places",
    "summary",
    "verdict",
]


def export_guide(puzzle: Puzzle, path: Path) -> None:
    """A PDF with each piece's row, column and turn in the order of laying, and the numbered photos and board."""
    lazy.write_guide(puzzle, path)


def export_replacements(puzzle: Puzzle, path: Path, width_mm: float | None = None) -> None:
    """A PDF with a piece to cut out for each that is missing: at true size, given the finished puzzle's width."""
    lazy.write_replacements(puzzle, path, width_mm)
