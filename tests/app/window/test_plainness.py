"""What is shown is true, legible and free of noise."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QApplication, QLabel, QToolBar, QToolButton

import pipeline
from app.drawing import palette, piece_art
from app.state.wording import project_name
from pipeline import edits
from pipeline.board import Grid
from pipeline.hints import Hints
from pipeline.puzzle import Aside
from tests.app.window.person import around, pixels, shows
from tests.conftest import build_true_puzzle
from tests.made_up import said


@pytest.fixture(params=[9, 11])
def any_font(application, request):
    usual = QApplication.font()
    QApplication.setFont(QFont(usual.family(), request.param))
    yield
    QApplication.setFont(usual)


def test_the_photo_pane_is_not_blank_after_use_as_picture(newcomer, true_puzzle, monkeypatch):
    monkeypatch.setattr(pipeline, "solve_puzzle", lambda puzzle, _job: puzzle)
    person = newcomer.look_at(replace(true_puzzle, photos=(*true_puzzle.photos, true_puzzle.picture), picture=None))
    photos = person.workbench.setup.photos
    person.click(photos.viewport(), photos.visualItemRect(photos.item(1)).center())
    assert not person.photo.rect().contains(person.photo.point_of(1).toPoint())
    person.click(person.workbench.setup.use_as_picture)
    assert all(person.photo.rect().contains(person.photo.point_of(i).toPoint()) for i in true_puzzle.by_id)
    assert around(person.photo, person.photo.point_of(1), 30).std() > 10


def test_the_photo_shows_a_piece_as_it_was_taken(newcomer, true_puzzle, monkeypatch):
    monkeypatch.setattr(piece_art, "piece_gains", lambda puzzle: dict.fromkeys(puzzle.by_id, np.array([0.3, 1, 0.3])))
    person = newcomer.look_at(true_puzzle)
    placed = person.photo.placed[1]
    top = person.photo.view.map(person.photo.scene.up_arrows([placed])[0].at(0))
    middle = person.photo.point_of(1)
    beside_the_arrow = middle + 0.6 * QPointF((top - middle).y(), -(top - middle).x())
    taken = around(person.photo, beside_the_arrow, 2)
    person.click(person.photo, middle)
    assert (around(person.photo, beside_the_arrow, 2) == taken).all()
    person.press("Esc", "7")
    assert (around(person.photo, beside_the_arrow, 2) == taken).all()


def test_the_preview_of_a_drop_promises_no_swap(person):
    person.hold(person.board, person.cell(0, 0), person.cell(1, 2))
    assert shows(person.board, palette.SELECTED, person.cell(1, 2), 90)
    assert not shows(person.board, palette.SELECTED, person.cell(0, 0), 90)
    assert person.board.displaced == 1
    person.release(person.board, person.cell(1, 2))


def test_badges_leave_the_pieces_of_a_large_board_to_be_seen(newcomer):
    puzzle = build_true_puzzle((10, 18), piece_px=24)
    ids = list(puzzle.by_id)
    doubt = {**puzzle.board.confidence, **dict.fromkeys(ids[::6], 0.5)}
    person = newcomer.look_at(replace(puzzle, board=replace(puzzle.board, confidence=doubt, laid=frozenset(ids[1::2]))))
    person.press("3")
    bare = pixels(person.board).astype(int)
    person.press("1", "3")
    area = person.board.view.mapRect(person.board.cells.main).toRect()
    hidden = np.abs(pixels(person.board) - bare).max(axis=2) > 40
    assert 0.01 < hidden[area.top() : area.bottom(), area.left() : area.right()].mean() < 0.1


def test_neither_the_answer_nor_places_of_under_one_percent_are_listed(person):
    person.click(person.board, person.cell(1, 1))
    choices = person.inspector.choices
    assert person.inspector.card.answer.text() == "Row 2, column 2"
    assert not choices.count()


def test_a_few_close_ups_are_not_told_of_empty_cells_or_stages(newcomer):
    puzzle = build_true_puzzle((25, 40), piece_px=30, cells=[(3, 4), (10, 20)])
    person = newcomer.look_at(replace(puzzle, stages=("YOLO", "Crops")))
    person.open_panel("Progress")
    said = " ".join(label.text() for label in person.window.findChildren(QLabel) if label.isVisible())
    assert "2 of 1,000 seen" in said
    assert "998 not seen yet" in said
    assert not [word for word in ("998 missing", "empty", "986", "YOLO") if word in said]


def test_totals_agree_where_pieces_were_shot_twice(newcomer, shot_twice):
    person = newcomer.look_at(shot_twice)
    person.open_panel("Progress")
    workbench = person.workbench
    assert workbench.piece_count.text() == "12 pieces found in 3 photos"
    assert workbench.headline.text() == "2 laid, 10 loose, none missing"
    assert workbench.tray_count.text() == "Tray: 3 second shots"
    assert workbench.progress.completeness.text().startswith("12 of 12 seen")


def test_captions_and_tray_labels_fit_a_small_screen(any_font, newcomer, true_puzzle):
    aside = {1: Aside.DUPLICATE}
    person = newcomer.look_at(replace(true_puzzle, board=edits.to_tray(true_puzzle.board, aside), aside=aside))
    buttons = [each for each in person.window.findChild(QToolBar).findChildren(QToolButton) if each.text()]
    assert len(buttons) == 12
    assert all(each.isVisible() and each.width() >= each.sizeHint().width() for each in buttons)
    item, metrics = person.tray.visualRect(person.tray.model().index(0)), person.tray.fontMetrics()
    assert person.tray.viewport().rect().contains(item)
    assert item.width() >= metrics.horizontalAdvance("Second shot") + 12
    assert item.height() >= person.tray.iconSize().height() + metrics.height() + 8


@pytest.mark.parametrize(
    ("picture", "name"),
    [("photo-01.jpg", "Puzzle of 12"), ("IMG_2041.HEIC", "Puzzle of 12"), ("Harbour at dusk.png", "Harbour at dusk")],
)
def test_a_new_project_is_not_named_after_its_first_photo(newcomer, true_puzzle, picture, name):
    person = newcomer.look_at(replace(true_puzzle, picture=replace(true_puzzle.picture, name=picture)))
    assert project_name(person.document.puzzle) == name
    assert person.window.windowTitle().startswith(name)


def test_a_remedy_is_one_click_and_one_undo(newcomer, true_puzzle, monkeypatch):
    note, solved = "These pieces fit 3x4, not 4x4.", []
    other = said("The picture is of another puzzle.", verb="Solve Without It", hints=Hints(), picture="drop")
    advice = said(note, verb="Use 3x4", hints=Hints(grid=Grid(3, 4))), other
    board = replace(true_puzzle.board, grid=Grid(4, 4), pins=frozenset({1}))
    mistaken = replace(true_puzzle, hints=Hints(grid=board.grid), board=board, advice=advice)
    monkeypatch.setattr(pipeline, "solve_puzzle", lambda puzzle, _job: solved.append(puzzle) or true_puzzle)
    person = newcomer.look_at(mistaken)
    assert person.window.notices.texts == [note, other.text]
    person.push("Use 3x4")
    person.wait()
    assert [(puzzle.hints.grid, puzzle.board.pins) for puzzle in solved] == [((3, 4), set())]
    assert not person.window.notices.texts

    person.press("Ctrl+Z")
    assert person.document.puzzle is mistaken
    person.push("Solve Without It")
    person.wait()
    assert solved[-1].picture is None


def test_a_piece_that_is_sure_in_the_picture_is_shown_there_and_only_its_numbers_doubted(newcomer, true_puzzle):
    board = replace(true_puzzle.board, confidence={**dict.fromkeys(true_puzzle.by_id, 0.5), 1: 0.2})
    person = newcomer.look_at(
        replace(true_puzzle, board=board, evidence=replace(true_puzzle.evidence, grid_chance=0.5))
    )
    assert shows(person.board, palette.DOUBTFUL, person.board.point_of(1))
    assert not shows(person.board, palette.DOUBTFUL, person.board.point_of(12))
    person.click(person.photo, person.photo.point_of(12))
    assert shows(person.board, palette.SELECTED, person.board.point_of(12), 90)
    assert "Only the row and column numbers" in person.inspector.card.text
    person.click(person.photo, person.photo.point_of(1))
    assert person.inspector.card.answer.text() == "Perhaps row 1, column 1"
    assert person.inspector.card.text.endswith("20% likely")
