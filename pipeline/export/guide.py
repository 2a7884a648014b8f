"""The printable guide: the finished puzzle, the numbered board, the numbered photos, and a line for each piece."""

import math
from itertools import groupby, pairwise, product
from pathlib import Path

import numpy as np
from fpdf import Align
from PIL import Image

from pipeline.disk import replacing
from pipeline.export.marks import mark_board, marked_photo
from pipeline.export.paper import BLUE, GREY, PX_PER_MM, Area, Paper
from pipeline.export.piece_list import list_pieces
from pipeline.export.shown import as_shown
from pipeline.export.words import counted, details, headline
from pipeline.poses import island_origins
from pipeline.puzzle import Puzzle
from pipeline.rendering import board_extent, render_board

STEPS = (
    "1.  Pick up a piece, and find its number on the photos.",
    "2.  Look the number up in the list of pieces. It gives the row and column, from 1 at the top left.",
    "3.  Turn the piece from how it lies in the photo: ↻ is clockwise and ↺ anticlockwise.",
    "A question mark means that Jigsight is not sure. Leave those pieces until last.",
)
CELLS_ON_PAGE = (22, 16)  # along a page's longer and shorter side
MOST_BOARD_PX = 6000
RULER = 7  # mm
CLOSE_UP = 3  # pieces in a photo that is printed small


def write_guide(puzzle: Puzzle, path: Path) -> None:
    puzzle = as_shown(puzzle)
    paper = Paper([*(photo.name for photo in puzzle.photos), *puzzle.notes])
    paper.set_title("Puzzle guide")
    left, top, right, bottom = board_extent(puzzle)
    longest = max(right - left, bottom - top)
    cell_px = min(max(12 * PX_PER_MM, 200 * PX_PER_MM / longest), MOST_BOARD_PX / longest)
    board = Image.fromarray(render_board(puzzle, cell_px)) if puzzle.board.spots else None
    _cover(paper, puzzle, board)
    if board:
        mark_board(board, puzzle, dials=False)
        _board_pages(paper, puzzle, board, (left, top), cell_px)
    _photo_pages(paper, puzzle)
    list_pieces(paper, puzzle)
    with replacing(path) as file:
        file.write(paper.output())


def _cover(paper: Paper, puzzle: Puzzle, board: Image.Image | None) -> None:
    room = paper.begin("Puzzle guide", headline(puzzle), chapter="The finished puzzle")
    paper.set_y(room.y)
    if board:
        small = board.reduce(max(1, board.width // 1500))
        paper.set_y(room.y + paper.place(small, room._replace(height=150)).height + 8)
    for title, lines in (("How to use it", STEPS), ("Worth knowing", details(puzzle))):
        if lines:
            paper.paragraph(title, 11, BLUE, bold=True)
            for line in lines:
                paper.paragraph(line, 9.5)
            paper.ln(3)


def _board_pages(paper: Paper, puzzle: Puzzle, image: Image.Image, corner: tuple[float, float], cell_px: float) -> None:
    """The main board, in as many parts as keep its numbers legible, then one view of the islands."""
    board, cell = puzzle.board, np.array([puzzle.cell_aspect, 1]) * cell_px
    offset = np.array(corner) * cell_px
    wide = board.grid.cols * puzzle.cell_aspect > board.grid.rows
    spans = map(_parts, board.grid, CELLS_ON_PAGE[::-1] if wide else CELLS_ON_PAGE)
    for number, (rows, cols) in enumerate(product(*spans)):
        part = f"Rows {rows[0] + 1} to {rows[-1] + 1}, columns {cols[0] + 1} to {cols[-1] + 1}"
        room = paper.begin("The board", part, wide, chapter="" if number else "The board")
        box = np.array([(cols.start, rows.start), (cols.stop, rows.stop)]) * cell - offset
        room = Area(room.x + RULER, room.y + RULER, room.width - RULER, room.height - RULER)
        area = paper.place(image.crop(tuple(box.ravel())), room)
        across, down = area.width / len(cols), area.height / len(rows)
        for at, col in enumerate(cols):
            paper.put(f"{col + 1}", Area(area.x + at * across, area.y - RULER, across, RULER), 9, BLUE, Align.C, True)
        for at, row in enumerate(rows):
            paper.put(f"{row + 1}", Area(area.x - RULER, area.y + at * down, RULER, down), 9, BLUE, Align.C, True)
    islands = {island: origin for island, origin in island_origins(board).items() if island}
    if islands:
        start = max(0, (min(col for _, col in islands.values()) - 0.5) * cell[0] - offset[0])
        view = image.crop((start, 0, *image.size))
        room = paper.begin("Islands", "These groups fit together, but where they go is unknown.", chapter="Islands")
        area = paper.place(view, room._replace(y=room.y + RULER, height=room.height - RULER))
        for island, (row, col) in islands.items():
            x, y = (np.array([col, row]) * cell - offset - (start, 0)) * area.width / view.width
            paper.put(f"Island {island}", Area(area.x + x, area.y + y - 5, 30, 4), 8, BLUE, bold=True)


def _parts(count: int, most: int) -> list[range]:
    ends = np.linspace(0, count, math.ceil(count / most) + 1).round().astype(int)
    return [range(start, stop) for start, stop in pairwise(ends)]


def _photo_pages(paper: Paper, puzzle: Puzzle) -> None:
    """A page for each photo, but twelve close-ups to a page."""
    counts = np.bincount([piece.photo for piece in puzzle.pieces], minlength=len(puzzle.photos))
    chapter = "The photos"
    for is_small, indexes in groupby(range(len(counts)), lambda index: len(counts) > 2 and counts[index] <= CLOSE_UP):
        for at, index in enumerate(indexes):
            photo = puzzle.photos[index]
            if not is_small:
                title = f"Photo {index + 1}: {counted(counts[index], 'piece')}"
                slot = paper.begin(title, photo.name, photo.size[0] > photo.size[1], chapter)
            else:
                if at % 12 == 0:
                    room = paper.begin("Close-ups", "Photos of a few pieces each", chapter=chapter)
                row, col = divmod(at % 12, 3)
                width, height = room.width / 3, room.height / 4
                slot = Area(room.x + col * width + 2, room.y + row * height + 5, width - 4, height - 8)
                paper.put(photo.name, slot._replace(y=slot.y - 5, height=5), 7.5, GREY, Align.C)
            longest = round(PX_PER_MM * max(slot.fitted(*photo.size)[2:]))
            paper.place(marked_photo(puzzle, index, longest, boxes=False), slot)
            chapter = ""
