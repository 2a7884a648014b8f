"""The pages of the guide that show where each piece lies."""

from collections import Counter
from itertools import product

from PIL import Image

from pipeline.export.marks import marked_photo
from pipeline.export.paper import PX_PER_MM, Area, Paper, parts
from pipeline.export.phrases import counted
from pipeline.export.squares import Squares, column_name, square_name, squares_by_photo
from pipeline.images import decode
from pipeline.puzzle import Puzzle

SQUARES_ON_PAGE = (7, 5)  # along its longer and shorter side, which prints a piece at 7 mm or more between corners
PART_PIECE_PX = 80  # along a piece, in a part of a photo
MOST_PHOTO_PX = 8000  # along the photo then
LABEL = 0.5  # of a piece's size
OVERLAP = 0.7  # pieces shown beyond a part's squares, so that those on its edge are whole
WHOLE_PAGE_MM = 260


def photo_pages(paper: Paper, puzzle: Puzzle) -> None:
    """Each photo, in as many parts as keep the numbers legible, and then the close-ups, twelve to a page."""
    ruled = squares_by_photo(puzzle)
    counts = Counter(piece.photo for piece in puzzle.on_table)
    titles = {index: f"Photo {number}" for number, index in enumerate(ruled, 1)}
    for index, squares in ruled.items():
        if squares:
            _photo(paper, puzzle, index, squares, titles[index], counted(counts[index], "piece"))
    close_ups = [index for index, squares in ruled.items() if not squares]
    for index, slot in zip(close_ups, paper.slots("Close-ups", "Photos of a few pieces each", 4, 3), strict=False):
        photo = puzzle.photos[index]
        paper.caption(f"{titles[index]}: {photo.name}", slot)
        paper.place(marked_photo(puzzle, index, round(PX_PER_MM * max(slot.fitted(*photo.size)[2:])), False), slot)


def _photo(paper: Paper, puzzle: Puzzle, index: int, squares: Squares, title: str, count: str) -> None:
    photo = puzzle.photos[index]
    wide = photo.size[0] > photo.size[1]
    spans = list(product(*map(parts, squares[:2], SQUARES_ON_PAGE[::-1] if wide else SQUARES_ON_PAGE)))
    room = paper.begin(f"{title}: {count}", photo.name, wide, chapter=title)
    whole = PX_PER_MM * WHOLE_PAGE_MM
    if len(spans) == 1:
        image = marked_photo(puzzle, index, whole, boxes=False)
        _place(paper, image, photo.size, squares, range(squares.rows), range(squares.cols), room)
        return
    image = Image.fromarray(decode(photo, longest=whole))
    _place(paper, image, photo.size, squares, range(squares.rows), range(squares.cols), room)
    longest = min(round(max(photo.size) * PART_PIECE_PX / squares.piece_px), MOST_PHOTO_PX)
    image = marked_photo(
        puzzle, index, longest, boxes=False, label_px=LABEL * squares.piece_px * longest / max(photo.size)
    )
    used = {squares.at(*piece.center) for piece in puzzle.on_table if piece.photo == index}
    for rows, cols in spans:
        if used.intersection(product(rows, cols)):
            part = f"{title}: {square_name(rows[0], cols[0])} to {square_name(rows[-1], cols[-1])}"
            _place(paper, image, photo.size, squares, rows, cols, paper.begin(part, photo.name, wide))


def _place(
    paper: Paper, image: Image.Image, size: tuple[int, int], squares: Squares, rows: range, cols: range, room: Area
) -> None:
    """Those squares of a photo of that size, ruled and named."""
    scale = image.width / size[0]
    beyond = OVERLAP * squares.piece_px
    x0 = cols.start * squares.width
    y0 = rows.start * squares.height
    x1 = x0 + len(cols) * squares.width
    y1 = y0 + len(rows) * squares.height
    left = max(x0 - beyond, 0)
    top = max(y0 - beyond, 0)
    right = min(x1 + beyond, size[0])
    bottom = min(y1 + beyond, size[1])
    outer = paper.place(image.crop((left * scale, top * scale, right * scale, bottom * scale)), room.inside_rulers())
    mm = outer.width / (right - left)
    inner = Area(outer.x + (x0 - left) * mm, outer.y + (y0 - top) * mm, (x1 - x0) * mm, (y1 - y0) * mm)
    paper.rulers(outer, inner, [f"{row + 1}" for row in rows], [column_name(col) for col in cols])
    paper.rule(inner, len(rows), len(cols))
