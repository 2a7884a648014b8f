import re
from dataclasses import replace

import pytest
from pypdf import PdfReader

from pipeline.board import Board
from pipeline.export import export_guide
from pipeline.export.shown import short_way


@pytest.fixture
def pages_of(tmp_path):
    def pages(puzzle):
        export_guide(puzzle, tmp_path / "guide.pdf")
        return [page.extract_text() for page in PdfReader(tmp_path / "guide.pdf").pages]

    return pages


def test_the_guide_gives_each_piece_its_row_column_and_turn(unfinished, pages_of):
    cover, board, islands, photo, pieces = pages_of(unfinished)
    assert "10 of 11 sure" in cover
    assert "Rows 1 to 3, columns 1 to 4" in board
    assert "Island 1" in islands
    assert "12 pieces" in photo
    degrees = short_way(unfinished.by_id[7].rotation(unfinished.board.spots[7].turn))
    assert re.search(rf"\b7\s+2\s+3\s+{'↻' if degrees > 0 else '↺'} {abs(degrees)}°", pieces)
    assert re.search(r"\b1\s+stray", pieces)


def test_names_stay_plain_text_in_any_script(true_puzzle, pages_of):
    name = "пазл παζλ <b>**x**</b> {nb} 拼图 لغز 🧩\n.jpg"
    pages = pages_of(replace(true_puzzle, photos=(replace(true_puzzle.photos[0], name=name),)))
    assert "пазл παζλ <b>**x**</b> {nb}" in pages[2]


def test_close_ups_share_a_page_and_need_no_board(true_puzzle, pages_of):
    pieces = tuple(replace(piece, photo=index // 3) for index, piece in enumerate(true_puzzle.pieces))
    cover, close_ups, _ = pages_of(replace(true_puzzle, photos=true_puzzle.photos * 4, pieces=pieces, board=Board()))
    assert "12 pieces in the tray" in cover
    assert close_ups.count("photo.jpg") == 4
