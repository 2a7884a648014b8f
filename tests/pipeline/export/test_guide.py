import re
from dataclasses import replace

import numpy as np
import pytest
from pypdf import PdfReader

from pipeline.board import Board, Grid, Spot
from pipeline.export import export_guide
from pipeline.export.shown import short_way
from pipeline.guidance.order import laying_order
from pipeline.images import photo_from_pixels
from pipeline.notes import Kind, Note
from pipeline.puzzle import Puzzle
from tests.half_built import half_built


@pytest.fixture
def pages_of(tmp_path):
    def pages(puzzle):
        export_guide(puzzle, tmp_path / "guide.pdf")
        return [page.extract_text() for page in PdfReader(tmp_path / "guide.pdf").pages]

    return pages


def test_the_guide_gives_each_piece_its_row_column_and_turn(unfinished, pages_of):
    cover, pieces, photo, board, islands = pages_of(unfinished)
    assert "10 of 11 sure" in cover
    assert "Rows 1 to 3, columns 1 to 4" in board
    assert "Island 1" in islands
    assert "12 pieces" in photo
    degrees = short_way(unfinished.by_id[7].rotation(unfinished.board.spots[7].turn))
    assert re.search(rf"\b7\s+[A-Z]\d\s+2\s+3\s+{'↻' if degrees > 0 else '↺'} {abs(degrees)}°", pieces)
    assert re.search(r"\b1\s+[A-Z]\d\s+stray", pieces)


def test_names_stay_plain_text_in_any_script(true_puzzle, pages_of):
    name = "пазл παζλ <b>**x**</b> {nb} 拼图 لغز 🧩\n.jpg"
    pages = pages_of(replace(true_puzzle, photos=(replace(true_puzzle.photos[0], name=name),)))
    assert "пазл παζλ <b>**x**</b> {nb}" in pages[2]


def test_close_ups_share_a_page_and_need_no_board(true_puzzle, pages_of):
    pieces = tuple(replace(piece, photo=index // 3) for index, piece in enumerate(true_puzzle.pieces))
    cover, _, close_ups = pages_of(replace(true_puzzle, photos=true_puzzle.photos * 4, pieces=pieces, board=Board()))
    assert "12 pieces in the tray" in cover
    assert close_ups.count("photo.jpg") == 4


def steps_in(pages):
    """Piece and square of each line."""
    text = "\n".join(page for page in pages if page.startswith("What to lay"))
    return [(int(piece_id), square) for piece_id, square in re.findall(r"^(\d+) ([A-Z]+\d+) ", text, re.MULTILINE)]


def test_pieces_are_listed_in_laying_order_without_those_laid(pages_of):
    puzzle = half_built()
    puzzle = replace(puzzle, board=replace(puzzle.board, laid=frozenset({3}), turn=1))
    pages = pages_of(puzzle)
    assert [piece_id for piece_id, _ in steps_in(pages)] == laying_order(puzzle)
    assert "30 of 30 seen; no piece is missing" in pages[0]


def test_a_crowded_photo_is_printed_in_parts_and_each_piece_has_its_square(true_puzzle, pages_of):
    # Pieces of 10 px make squares of 40 px: 12 across this photo, and 6 down.
    model, grid = true_puzzle.pieces[0], Grid(10, 20)
    small = (model.sides - model.center) * 9.9999 / model.size
    pieces = [
        replace(model, id=i, sides=small + 23 * np.array([col, row]) + 10)
        for i, (row, col) in enumerate(np.ndindex(grid), 1)
    ]
    spots = {i: Spot(*cell, 0) for i, cell in enumerate(np.ndindex(grid), 1)}
    photo = photo_from_pixels(np.zeros((239, 479, 3), np.uint8), "table.png")
    pages = pages_of(Puzzle((photo,), pieces=tuple(pieces), board=Board(grid, spots, dict.fromkeys(spots, 1.0))))
    squares = dict(steps_in(pages))
    assert (len(squares), squares[1], squares[20], squares[200]) == (200, "A1", "L1", "L6")
    titles = [page.splitlines()[0] for page in pages]
    assert titles.count("What to lay") == 4
    assert {"By number", "Photo 1: 200 pieces", "Photo 1: A1 to F3", "Photo 1: G4 to L6"} <= set(titles)
    assert re.search(r"\b200 10 20 ([↻↺] )?\d+°", pages[titles.index("By number")])
    zones = [page for page in pages if page.startswith("Zone ")]
    assert len(zones) == 9 and "200 L6" in zones[8] and zones[0].startswith("Zone A: top left")


def test_a_photo_of_the_table_as_it_was_is_left_out(true_puzzle, pages_of):
    photos = (replace(true_puzzle.photos[0], name="old.jpg", past=True), true_puzzle.photos[0])
    pieces = tuple(replace(piece, photo=int(piece.id != 5)) for piece in true_puzzle.pieces)
    text = "\n".join(pages_of(replace(true_puzzle, photos=photos, pieces=pieces)))
    assert "old.jpg" not in text
    assert "Photo 1: 11 pieces" in text
    assert "\n5 not seen 2 1" in text


def test_each_piece_is_shown_twice_and_the_lid_is_not_spoken_of(true_puzzle, pages_of, tmp_path):
    advice = Note(Kind.TAKEN_AS_PICTURE, {"photo": "lid.jpg"}), Note.about(true_puzzle.photos[0], Kind.BLURRED)
    cover = pages_of(replace(true_puzzle, advice=advice))[0]
    assert "is blurred" in cover and "lid.jpg" not in cover
    assert len(PdfReader(tmp_path / "guide.pdf").pages[1].images) == 2 * len(true_puzzle.pieces)
