"""The printable guide: the finished puzzle, what to lay in which order, the numbered photos and the numbered board."""

from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
from PIL import Image

from pipeline.board import Grid
from pipeline.export.kinds import GUIDE_TITLE
from pipeline.export.marks import mark_board
from pipeline.export.paper import BLUE, PX_PER_MM, Area, Paper, parts
from pipeline.export.photo_pages import photo_pages
from pipeline.export.piece_list import list_steps
from pipeline.export.shown import as_shown
from pipeline.export.words import findings, headline
from pipeline.export.zone_pages import zone_pages
from pipeline.guidance.order import laying_order
from pipeline.guidance.sets import SortBy, sets_of
from pipeline.notes import Kind
from pipeline.puzzle import Puzzle
from pipeline.rendering import board_extent, main_board, render_board
from pipeline.system.disk import replacing

STEPS = (
    "1.  Go down the list of what to lay. Wherever it can, each piece touches those before it.",
    "2.  Find the piece by its number on the photos. C4 is square C4, and 2: C4 is that square of photo 2.",
    "3.  Turn it until it looks like its second picture: ↻ is clockwise and ↺ anticlockwise.",
)
IN_ITS_CELL = "4.  Lay it at its row and column, which count from 1 at the top left."
BY_THE_MAP = (
    "4.  Lay it where the pages of the board show its number. Down and Across count piece widths from the top left."
)
IN_DOUBT = "A question mark means that Jigsight is not sure. Those pieces come last."
CELLS_ON_PAGE = (22, 16)  # along a page's longer and shorter side
MOST_BOARD_PX = 6000
ABOUT_THE_LID = (Kind.TAKEN_AS_PICTURE, Kind.LID_LEFT_OUT, Kind.MIRRORED, Kind.TURNED_GRID)


def write_guide(puzzle: Puzzle, path: Path) -> None:
    # the order is the window's, however the board is turned
    order = laying_order(puzzle)
    unturned = _without_notes_on_the_lid(puzzle)
    puzzle = as_shown(unturned)
    paper = Paper([*(photo.name for photo in puzzle.photos), *puzzle.notes])
    paper.set_title(GUIDE_TITLE)
    main = main_board(puzzle)
    image = _render(main, 200) if main.board.placed or main.groups else None
    _cover(paper, puzzle, image)
    list_steps(paper, puzzle, order)
    zone_pages(paper, unturned, puzzle, sets_of(unturned, SortBy.ZONE))
    photo_pages(paper, puzzle)
    if image:
        _board_pages(paper, main, image)
    islands = sorted(puzzle.layout.islands)
    slots = paper.slots("Islands", "The pieces of each fit together, but where it goes is unknown.", 3, 2)
    for number, slot in zip(islands, slots, strict=False):
        paper.caption(f"Island {number}", slot)
        image = _render(island := _island(puzzle, number), slot.width)
        mark_board(image, island, dials=False)
        _ruled(paper, island, image, range(island.layout.ruling.rows), range(island.layout.ruling.cols), slot)
    with replacing(path) as file:
        file.write(paper.output())


def _without_notes_on_the_lid(puzzle: Puzzle) -> Puzzle:
    """How the picture was read is of no use at the table."""
    lids = {photo.id for photo in puzzle.photos if puzzle.picture and photo.data == puzzle.picture.data}
    lids -= {puzzle.photos[piece.photo].id for piece in puzzle.pieces}
    advice = (note for note in puzzle.advice if note.kind not in ABOUT_THE_LID and note.photo_id not in lids)
    return replace(puzzle, advice=tuple(advice))


def _island(puzzle: Puzzle, number: int) -> Puzzle:
    """That island alone, as a main board."""
    spots = {i: spot._replace(island=0) for i, spot in puzzle.board.spots.items() if spot.island == number}
    grid = Grid.holding(spot.row_col for spot in spots.values())
    places = {i: place._replace(island=0) for i, place in puzzle.board.places.items() if place.island == number}
    board = replace(puzzle.board, grid=grid, spots=spots, places=places, parked={}, marks={})
    cut = puzzle.evidence.free
    evidence = replace(puzzle.evidence, free=cut and replace(cut, picture=None))
    return replace(puzzle, board=board, evidence=evidence, groups=(), corners=None)


def _render(puzzle: Puzzle, millimetres: float) -> Image.Image:
    """Fine enough to print at that length, or at 12 mm a cell."""
    cells = max(*puzzle.layout.size, 1)
    cell_px = min(PX_PER_MM * max(12, millimetres / cells), MOST_BOARD_PX / cells)
    return Image.fromarray(render_board(puzzle, cell_px, faint_picture=not puzzle.no_spoilers))


def _cover(paper: Paper, puzzle: Puzzle, board: Image.Image | None) -> None:
    room = paper.begin("Puzzle guide", headline(puzzle), chapter="The finished puzzle")
    paper.set_y(room.y)
    if board and not puzzle.no_spoilers:
        small = board.reduce(max(1, board.width // 1500))
        paper.set_y(room.y + paper.place(small, room._replace(height=150)).height + 8)
    steps = (*STEPS, IN_ITS_CELL if puzzle.layout.has_cells else BY_THE_MAP, IN_DOUBT)
    for title, lines in (("How to use it", steps), ("Worth knowing", findings(puzzle))):
        if lines:
            paper.paragraph(title, 11, BLUE, bold=True)
            for line in lines:
                paper.paragraph(line, 9.5)
            paper.ln(3)


def _board_pages(paper: Paper, puzzle: Puzzle, image: Image.Image) -> None:
    """In as many parts as keep the numbers legible, less those where nothing is left to lay."""
    mark_board(image, puzzle, dials=False)
    layout = puzzle.layout
    wide = image.width > image.height
    chapter = "The board"
    to_lay = {layout.cell_of(site) for piece_id, site in layout.sites.items() if piece_id not in puzzle.board.laid}
    for rows, cols in product(*map(parts, layout.ruling, CELLS_ON_PAGE[::-1] if wide else CELLS_ON_PAGE)):
        if to_lay.intersection(product(rows, cols)):
            down, across = (f"{span[0] + 1} to {span[-1] + 1}" for span in (rows, cols))
            part = f"Rows {down}, columns {across}" if layout.has_cells else f"{down} down, {across} across"
            _ruled(paper, puzzle, image, rows, cols, paper.begin("The board", part, wide, chapter))
            chapter = ""


def _ruled(paper: Paper, puzzle: Puzzle, image: Image.Image, rows: range, cols: range, room: Area) -> None:
    """Those cells of the rendered board, with their rows and columns numbered in the margin."""
    left, top, _, bottom = board_extent(puzzle)
    corners = np.reshape(puzzle.layout.area((rows.start, cols.start), len(rows), len(cols)), (2, 2)) - (left, top)
    area = paper.place(image.crop(tuple(corners.ravel() * image.height / (bottom - top))), room.inside_rulers())
    paper.rulers(area, area, [f"{row + 1}" for row in rows], [f"{col + 1}" for col in cols])
