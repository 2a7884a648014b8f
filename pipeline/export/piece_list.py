"""The pages of the guide that give each piece a line: in the order of laying, and by number."""

import math
from collections.abc import Iterator, Sequence

from fpdf import Align
from PIL import Image

from pipeline.export.marks import AMBER, INK
from pipeline.export.paper import BLUE, GREY, RULE, Area, Paper
from pipeline.export.shown import short_way
from pipeline.export.squares import Squares, square_name, squares_by_photo
from pipeline.piece import Piece
from pipeline.puzzle import Puzzle

STEP_COLUMNS = 2
STEP_MM = 9.5
STEP_FIELDS = {"Piece": 33.0, "Lies in": 49.0, "Row": 59.0, "Col": 68.0, "Turn": 84.0}  # where each ends
FREE_STEP_FIELDS = {"Piece": 33.0, "Lies in": 47.0, "Down": 58.0, "Across": 70.0, "Turn": 84.0}
INDEX_COLUMNS = 4
INDEX_MM = 4.6
INDEX_FIELDS = {"Piece": 10.0, "Row": 19.0, "Col": 27.0, "Turn": 41.0}
FREE_INDEX_FIELDS = {"Piece": 10.0, "↓": 19.0, "→": 27.0, "Turn": 41.0}
THUMBNAIL_PX = 84
GUTTER_MM = 4


def list_steps(paper: Paper, puzzle: Puzzle, order: list[int]) -> None:
    """The pieces to lay, and then the other loose ones. Where they need several pages, an index follows."""
    board = puzzle.board
    ruled = squares_by_photo(puzzle)
    others = [piece for piece in puzzle.on_table if piece.id not in board.placed and piece.id not in board.laid]
    pieces = [puzzle.by_id[piece_id] for piece_id in order] + sorted(others, key=lambda piece: piece.id)
    about = "Work down each column. A piece is shown as it lies in its photo, and then upright."
    has_cells = puzzle.layout.has_cells
    if puzzle.layout.islands:
        about += " Row 2·3 is row 3 of island 2." if has_cells else " 2·3 is 3 down on island 2."
    first_page = paper.page
    for at, area in _lines(paper, "What to lay", about, len(pieces), STEP_COLUMNS, STEP_MM, _step_fields(puzzle)):
        _step(paper, puzzle, pieces[at], where_it_lies(pieces[at], ruled), area)
    if paper.page > first_page + 1:
        ids = sorted(order)
        about = "For a piece that is already in your hand"
        fields = INDEX_FIELDS if has_cells else FREE_INDEX_FIELDS
        for at, area in _lines(paper, "By number", about, len(ids), INDEX_COLUMNS, INDEX_MM, fields):
            number = f"{ids[at]}" if board.is_sure(ids[at]) else f"{ids[at]}?"
            _fields(paper, area, (number, *_row_and_col(puzzle, ids[at]), _turn(puzzle, ids[at])), fields, 8)


def _step_fields(puzzle: Puzzle) -> dict[str, float]:
    return STEP_FIELDS if puzzle.layout.has_cells else FREE_STEP_FIELDS


def _lines(
    paper: Paper, title: str, about: str, count: int, columns: int, height: float, fields: dict[str, float]
) -> Iterator[tuple[int, Area]]:
    """Each line's index and area, down one column and then the next, on as many pages as it takes."""
    done = 0
    while done < count:
        room = paper.begin(title, about, chapter="" if done else title)
        lines = min(int(room.height / height) - 1, math.ceil((count - done) / columns))
        width = (room.width + GUTTER_MM) / columns
        for at in range(min(lines * columns, count - done)):
            column, line = divmod(at, lines)
            area = Area(room.x + column * width, room.y + (line + 1) * height, width - GUTTER_MM, height)
            for text, end in fields.items() if not line else ():
                paper.put(text, area._replace(y=room.y, width=end), 7.5, BLUE, Align.R, bold=True)
            paper.set_draw_color(*RULE)
            paper.line(area.x, area.y, area.x + area.width, area.y)
            yield done + at, area
        done += lines * columns


def _step(paper: Paper, puzzle: Puzzle, piece: Piece, where: str, area: Area) -> None:
    board = puzzle.board
    paper.set_draw_color(*GREY)
    paper.rect(area.x + 1.2, area.y + STEP_MM / 2 - 1.4, 2.8, 2.8)  # to tick off
    frame = Area(area.x + 5, area.y + 0.4, STEP_MM - 0.8, STEP_MM - 0.8)
    paper.place(thumbnail(piece), frame)
    if (site := puzzle.layout.sites.get(piece.id)) is None:
        _fields(paper, area, (str(piece.id), where), _step_fields(puzzle), 9.5)
        shown = puzzle.same_as(piece.id)
        why = f"second shot of {shown}" if shown else puzzle.aside.get(piece.id, "no place found")
        paper.put(why, area._replace(width=STEP_FIELDS["Turn"]), 8.5, GREY, Align.R)
        return
    paper.place(thumbnail(piece, puzzle.layout.rotation(piece, site)), frame._replace(x=frame.x + STEP_MM))
    turn = _turn(puzzle, piece.id)
    _fields(paper, area, (str(piece.id), where, *_row_and_col(puzzle, piece.id), turn), _step_fields(puzzle), 9.5)
    if not board.is_sure(piece.id):
        paper.shade(flag := area._replace(x=area.x + area.width - 3, width=3), AMBER)
        paper.put("?", flag, 8, align=Align.C, bold=True)


def thumbnail(piece: Piece, rotation: float = 0) -> Image.Image:
    """Turned clockwise by so many degrees."""
    image = Image.fromarray(piece.crop)
    image.thumbnail((THUMBNAIL_PX, THUMBNAIL_PX))
    image = image.rotate(-rotation, Image.Resampling.BICUBIC, expand=True)
    return image.crop(image.getbbox())


def _turn(puzzle: Puzzle, piece_id: int) -> str:
    degrees = short_way(puzzle.layout.rotation(puzzle.by_id[piece_id], puzzle.layout.sites[piece_id]))
    return f"{'↻' if degrees > 0 else '↺'} {abs(degrees)}°" if degrees else "0°"


def where_it_lies(piece: Piece, ruled: dict[int, Squares | None]) -> str:
    if piece.photo not in ruled:
        return "not seen"
    number = list(ruled).index(piece.photo) + 1
    squares = ruled[piece.photo]
    if not squares:
        return f"photo {number}"
    square = square_name(*squares.at(*piece.center))
    return f"{number}: {square}" if len(ruled) > 1 else square


def _row_and_col(puzzle: Puzzle, piece_id: int) -> tuple[str, str]:
    site = puzzle.layout.sites[piece_id]
    row, col = puzzle.layout.shown_cell_of(site)
    return f"{site.island}·{row + 1}" if site.island else f"{row + 1}", f"{col + 1}"


def _fields(paper: Paper, line: Area, texts: Sequence[str], fields: dict[str, float], size: float) -> None:
    for at, (text, end) in enumerate(zip(texts, fields.values(), strict=False)):
        paper.put(text, line._replace(width=end), size, INK, Align.R, bold=not at)
