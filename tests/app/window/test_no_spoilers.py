"""Hints without the answer, and help with sorting."""

from dataclasses import replace

from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest

import pipeline
from app.drawing import palette
from tests.app.window.person import LEFT, PLAIN, around, pixels, shows


def is_plain(widget, point):
    return around(widget, point, 8).std(axis=(0, 1)).max() == 0


def ringed(person):
    """The cells of the pieces that are lit in the photo."""
    lit = (i for i in person.photo.placed if shows(person.photo, palette.MOVED, person.photo.point_of(i), 26))
    return {person.spots[i][:2] for i in lit}


def test_chosen_before_the_first_solve_the_picture_never_shows(open_window, true_puzzle, tmp_path, monkeypatch):
    def solve_puzzle(puzzle, job):
        job.preview(true_puzzle)
        return true_puzzle

    monkeypatch.setattr(pipeline, "add_photos", lambda *_: replace(true_puzzle, board=pipeline.Board()))
    monkeypatch.setattr(pipeline, "solve_puzzle", solve_puzzle)
    (tmp_path / "table.jpg").write_bytes(true_puzzle.photos[0].data)
    person, drawn = open_window(), []
    QTest.mouseClick(person.window.welcome.no_spoilers, LEFT, PLAIN, QPointF(8, 8).toPoint())
    person.board.view_changed.connect(lambda: drawn.extend(person.board.placed))
    person.drop_files(tmp_path / "table.jpg")
    person.wait()
    assert len(person.spots) == 12
    assert not drawn
    assert all(is_plain(person.board, person.cell(*spot[:2])) for spot in person.spots.values())
    person.open_panel("Puzzle")
    assert is_plain(person.workbench.setup.picture, QPointF(130, 25))

    person.will_answer(tmp_path / "mine")
    person.press("Ctrl+S", "Shift+H")
    assert len(person.board.placed) == 12
    later = open_window()
    assert not later.window.welcome.no_spoilers.isChecked()
    later.drop_files(tmp_path / "mine.jigsight")
    later.wait()
    assert len(later.spots) == 12
    assert not later.board.placed


def test_undo_does_not_bring_the_solution_back(person):
    person.press("Right", "P", "Shift+H", "Ctrl+Z")
    assert person.document.puzzle.no_spoilers
    assert not person.board.placed


def test_a_gap_gives_its_piece_away_only_when_asked(builder):
    builder.press("Shift+H")
    piece_id = builder.piece_in(3, 1)
    builder.click(builder.photo, builder.photo.point_of(piece_id))
    assert builder.photo.scene.gap is None
    builder.click(builder.photo, builder.on_table(builder.document.puzzle.groups[0], 3, 1))
    assert not shows(builder.photo, palette.SELECTED, builder.photo.point_of(piece_id))
    builder.push("Show Its Piece")
    assert shows(builder.photo, palette.SELECTED, builder.photo.point_of(piece_id))
    assert list(builder.board.placed) == [piece_id]


def test_edge_and_corner_pieces_are_ringed_until_they_are_laid(person):
    cells, before = {spot[:2] for spot in person.spots.values()}, pixels(person.photo)
    person.press("6")
    assert ringed(person) == cells - {(1, 1), (1, 2)}
    assert person.workbench.piece_count.text() == "10 edge pieces"
    person.press("Esc")
    assert (pixels(person.photo) == before).all()
    person.press("7", "Right", "L", "Esc")
    assert ringed(person) == {(0, 3), (2, 0), (2, 3)}
    assert not ringed(person.look_at(person.document.puzzle)), "another project starts with none"


def test_the_pieces_of_a_part_of_the_picture_are_ringed(person):
    person.press("Shift+H", "8")
    person.drag(person.board, person.cell(1, 3), person.cell(0, 2))
    assert ringed(person) == {(0, 2), (0, 3), (1, 2), (1, 3)}
    assert not person.board.placed
    person.press("8", "8")
    person.click(person.board, person.cell(1, 0))
    assert ringed(person) == {(row, col) for row in range(3) for col in range(2)}
    person.press("8", "8", "Return")
    assert (1, 1) in ringed(person)
