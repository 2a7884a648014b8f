"""The pages of the guide for sorting a large puzzle: one for each zone of the picture."""

import math

from fpdf import Align

from pipeline.export.paper import BLUE, GREY, RULE, Area, Paper
from pipeline.export.phrases import counted
from pipeline.export.piece_list import thumbnail, where_it_lies
from pipeline.export.squares import squares_by_photo
from pipeline.guidance.sets import PieceSet
from pipeline.puzzle import Puzzle

LEAST_PIECES = 100  # still to lay; fewer need no sorting
KEY_MM = 22  # the side of the square in which the key fits
MOST_TILE_MM = 24
TILE_SHAPE = 1.3  # height over width, which leaves room for a caption
CAPTION_POINTS = 0.42  # for each millimetre of a tile's width


def zone_pages(paper: Paper, puzzle: Puzzle, shown: Puzzle, zones: list[PieceSet]) -> None:
    """`shown` is the puzzle as its board is turned, and the zones are those of `puzzle`."""
    loose = {piece.id for piece in puzzle.on_table} - puzzle.board.laid
    if sum(len(zone.ids & loose) for zone in zones) < LEAST_PIECES:
        return
    ruled = squares_by_photo(puzzle)
    chapter = "Zones"
    for zone in zones:
        pieces = [shown.by_id[piece_id] for piece_id in sorted(zone.ids & loose)]
        if not pieces:
            continue
        about = f"{counted(len(pieces), 'piece')} to pick out, each with its number and the square where it lies"
        room = paper.begin(f"Zone {zone.letter}: {zone.name.lower()}", about, chapter=chapter)
        chapter = ""
        _key(paper, puzzle, zones, zone, Area(room.x + room.width - KEY_MM, room.y - KEY_MM, KEY_MM, KEY_MM - 3))
        columns = _columns(len(pieces), room)
        width = room.width / columns
        for at, piece in enumerate(pieces):
            row, col = divmod(at, columns)
            tile = Area(room.x + col * width, room.y + row * width * TILE_SHAPE, width, width)
            paper.place(thumbnail(piece), Area(tile.x + 0.5, tile.y, width - 1, width - 1))
            caption = tile._replace(y=tile.y + width - 1, height=width * (TILE_SHAPE - 1))
            paper.put(f"{piece.id} {where_it_lies(piece, ruled)}", caption, CAPTION_POINTS * width, align=Align.C)


def _columns(count: int, room: Area) -> int:
    """The fewest with which they all fit on the page."""
    columns = math.ceil(room.width / MOST_TILE_MM)
    while math.ceil(count / columns) * TILE_SHAPE * room.width / columns > room.height:
        columns += 1
    return columns


def _key(paper: Paper, puzzle: Puzzle, zones: list[PieceSet], own: PieceSet, room: Area) -> None:
    """A map of the zones, with this page's shaded."""
    layout = puzzle.layout
    rows, cols = layout.shown_grid
    frame = room.fitted(cols, rows)
    cell = frame.width / cols
    for zone in zones:
        assert zone.part
        (top, left), down, across = zone.part
        ys, xs = zip(
            layout.shown_cell((top, left)), layout.shown_cell((top + down - 1, left + across - 1)), strict=True
        )
        width = (max(xs) - min(xs) + 1) * cell
        height = (max(ys) - min(ys) + 1) * cell
        area = Area(frame.x + min(xs) * cell, frame.y + min(ys) * cell, width, height)
        if zone is own:
            paper.shade(area, RULE)
        paper.set_draw_color(*GREY)
        paper.rect(*area)
        paper.put(zone.letter, area, 7, BLUE if zone is own else GREY, Align.C, bold=zone is own)
