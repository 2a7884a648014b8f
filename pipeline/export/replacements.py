"""A page of pieces to print and cut out, in place of those that are missing."""

import math
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from fpdf import Align
from PIL import Image

from models.arrays import Pixels, Points
from pipeline.board import STEPS, Cell, moved
from pipeline.core.free_layout import FreeLayout
from pipeline.errors import InputError
from pipeline.export.kinds import REPLACEMENTS_TITLE
from pipeline.export.marks import INK
from pipeline.export.paper import BLUE, CAPTION_MM, GREY, MARGIN_MM, Area, Paper
from pipeline.export.phrases import cell_name, hole_name, spelled
from pipeline.export.progress import completeness
from pipeline.export.shown import as_shown
from pipeline.geometry.poses import fit_poses
from pipeline.guidance.stock import take_stock
from pipeline.images import with_alpha
from pipeline.puzzle import Puzzle
from pipeline.rendering.holes import hole_outline, unclear_sides, view_of
from pipeline.rendering.view import picture_in
from pipeline.system.disk import replacing

TITLE = REPLACEMENTS_TITLE
MOST_PIECES = 60
CELL_PX = 480
BLEED_MM = 1.5  # of picture beyond the line, so that a careless cut shows no white
SMALLEST_CELL_MM = 4
LARGEST_CELL_MM = 90  # with its tabs, it just fits across a page
NOMINAL_CELL_MM = 40  # larger than most, since a printer can shrink a page but crops one that it enlarges
RULER_MM = 100
HOW = "Glue the page to card as thick as a piece, cut along the line, and trim until it fits."
CHECK = "A side marked Check could not be told from the table: compare it with the hole before you cut."
SIDE_NAMES = ("top", "right", "bottom", "left")
NO_PICTURE = "There is no picture to print them from, so they are blank for you to colour."


class Cutout(NamedTuple):
    """Points are in cells, x first."""

    name: str
    middle: Points
    outline: Points
    unclear_sides: list[int]


def write_replacements(puzzle: Puzzle, path: Path, width_mm: float | None) -> None:
    verdict = completeness(puzzle)
    puzzle = as_shown(puzzle)
    cutouts = _cutouts(puzzle)
    paper = Paper([])
    paper.set_title(TITLE)
    room = paper.begin(TITLE, spelled(len(cutouts), "piece to cut out", "pieces to cut out").capitalize())
    paper.set_y(room.y)
    paper.paragraph(verdict, 9.5)
    _say_left_out(paper, puzzle, len(cutouts))
    if cutouts:
        across_mm = _scale(paper, puzzle, width_mm)
        paper.paragraph(HOW if puzzle.corners else f"{HOW} {NO_PICTURE}", 9.5)
        if puzzle.constraints.filled:
            paper.paragraph(CHECK, 9.5)
        _ruler(paper)
        _lay_out(paper, puzzle, cutouts, np.array([across_mm, across_mm / puzzle.layout.cell_aspect]))
    with replacing(path) as file:
        file.write(paper.output())


def _cutouts(puzzle: Puzzle) -> list[Cutout]:
    """There are none while every piece has been seen, wherever it lies."""
    layout = puzzle.layout
    if not take_stock(puzzle).lacks_pieces:
        return []
    if isinstance(layout, FreeLayout):
        holes = [hole for hole in layout.holes if hole.pieces == 1][:MOST_PIECES]
        rings = map(layout.traced, holes)
        return [
            Cutout(hole_name(puzzle, hole), (ring.min(axis=0) + ring.max(axis=0)) / 2, ring, [])
            for hole, ring in zip(holes, rings, strict=True)
        ]
    poses = fit_poses(puzzle)
    outlines = {cell: hole_outline(puzzle, cell, poses) for cell in _missing_cells(puzzle)}
    return [
        Cutout(cell_name(cell), np.add(cell[::-1], 0.5), ring, unclear_sides(puzzle, cell, ring))
        for cell, ring in outlines.items()
    ]


def _say_left_out(paper: Paper, puzzle: Puzzle, printed: int) -> None:
    stock = take_stock(puzzle)
    if not (left_out := len(stock.empty or stock.holes) - printed):
        return
    if not stock.lacks_pieces:
        cause = "the pieces with no place yet may belong there"
    elif printed == MOST_PIECES:
        cause = f"at most {MOST_PIECES} are printed"
    else:
        cause = "only a gap for one piece shows its shape" if stock.holes else "too little lies round them"
    what = (
        spelled(left_out, "gap is", "gaps are")
        if stock.holes
        else spelled(left_out, "empty cell is", "empty cells are")
    )
    paper.paragraph(f"{what.capitalize()} left out: {cause}.", 9.5)


def _missing_cells(puzzle: Puzzle) -> list[Cell]:
    """Empty cells with enough round them to cut by. Of a puzzle seen only in part, those that are closed in."""
    stock = take_stock(puzzle)
    grid = puzzle.board.grid
    empty = set(stock.empty)
    most_open = 0 if stock.is_partial else 3

    def is_hole(row: int, col: int) -> bool:
        beside = [cell for step in STEPS if grid.holds(*(cell := moved((row, col), step)))]
        open_sides = len(empty.intersection(beside))
        return open_sides <= most_open and open_sides < len(beside)

    return [cell for cell in stock.empty if is_hole(*cell)][:MOST_PIECES]


def _scale(paper: Paper, puzzle: Puzzle, width_mm: float | None) -> float:
    """Say how to print the page, and return a cell's width on it."""
    cols = puzzle.layout.size[0] / puzzle.layout.cell_aspect
    longer = max(1, 1 / puzzle.layout.cell_aspect)
    if width_mm is None:
        cm = max(1, math.floor(NOMINAL_CELL_MM * cols / longer / 10))
        example = max(1, round(0.55 * cm))
        paper.paragraph(
            f"At 100% these fit a puzzle {cm} cm wide. Measure yours from left to right, divide by {cm}, and print at "
            f"that scale: {example} cm would need {example / cm:.0%}. Or give Jigsight the width, and print at 100%.",
            9.5,
            bold=True,
        )
        return 10 * cm / cols
    if not SMALLEST_CELL_MM <= width_mm / cols <= LARGEST_CELL_MM / longer:
        raise InputError(
            f"A puzzle {width_mm / 10:g} cm wide would have pieces of {width_mm / cols:.1f} mm, which cannot be "
            "printed. Check the width and its unit."
        )
    text = f"These are at true size for a puzzle {width_mm / 10:g} cm wide. Print at 100%, not fitted to the page."
    paper.paragraph(text, 9.5, bold=True)
    return width_mm / cols


def _ruler(paper: Paper) -> None:
    x = MARGIN_MM + 1
    y = paper.y + 5
    paper.set_draw_color(*BLUE)
    paper.line(x, y, x + RULER_MM, y)
    for tick in range(0, RULER_MM + 1, 10):
        paper.line(x + tick, y - 2, x + tick, y)
    paper.put(f"{RULER_MM // 10} cm at 100%", Area(x + RULER_MM + 2, y - 3, 40, 4), 8, GREY)
    paper.set_y(y + 6)


def _lay_out(paper: Paper, puzzle: Puzzle, cutouts: list[Cutout], cell_mm: Points) -> None:
    span = np.max([(1.9, 1.9), *(np.ptp(cutout.outline, axis=0) + 0.1 for cutout in cutouts)], axis=0)
    width, height = np.maximum(span * cell_mm + (0, CAPTION_MM), (32, 0)).tolist()
    x = float(MARGIN_MM)
    y = paper.y
    for cutout in cutouts:
        if x > MARGIN_MM and x + width > MARGIN_MM + paper.epw:
            x = MARGIN_MM
            y = y + height
        if y + height > paper.h - MARGIN_MM:
            y = paper.begin(TITLE, "Continued").y
        paper.put(cutout.name.capitalize(), Area(x, y, width, CAPTION_MM), 8, GREY, Align.C)
        middle = np.array([x + width / 2, y + (height + CAPTION_MM) / 2])
        _draw(paper, puzzle, cutout, middle, cell_mm)
        if sides := ", ".join(SIDE_NAMES[side] for side in cutout.unclear_sides):
            paper.put(f"Check: {sides}", Area(x, y + CAPTION_MM - 1.5, width, 3), 7, INK, Align.C, bold=True)
        x += width


def _draw(paper: Paper, puzzle: Puzzle, cutout: Cutout, middle: Points, cell_mm: Points) -> None:
    def on_page(points: Points) -> Points:
        return middle + (points - cutout.middle) * cell_mm

    outline = cutout.outline
    view = view_of(puzzle, outline, CELL_PX)
    if (picture := picture_in(puzzle, view)) is not None:
        outside = cv2.distanceTransform((~view.filled([outline])).view(np.uint8), cv2.DIST_L2, 5)
        kept = outside <= BLEED_MM * CELL_PX / cell_mm[1]
        left, top, across, down = cv2.boundingRect(kept.view(np.uint8))
        face: Pixels = with_alpha(picture, kept.view(np.uint8) * np.uint8(255))[top : top + down, left : left + across]
        corner = np.divide((left, top), view.cell) + view.origin
        size = np.divide((across, down), view.cell)
        paper.place(Image.fromarray(face), Area(*on_page(corner), *size * cell_mm))
    line = [(x, y) for x, y in on_page(outline[::2]).tolist()]
    for colour, thickness in (((255, 255, 255), 0.35), (INK, 0.15)):  # shows on any print
        with paper.local_context(draw_color=colour, line_width=thickness, stroke_join_style="round"):
            paper.polygon(line)
