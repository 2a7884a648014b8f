"""A puzzle that starts from its lid, and is asked about one piece at a time, with the real models."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest

import pipeline
from app.drawing import palette
from assets import SAMPLE_PHOTO, SAMPLE_PICTURE
from pipeline.hints import Hints
from tests.app.window.person import shows
from tests.free_boards import close_up

WHOLE = ((0, 0), (1000, 0), (1000, 1000), (0, 1000))


def begin(person, **hints):
    return person.look_at(pipeline.solve([], SAMPLE_PICTURE, Hints(**hints)))


def ask(person, tmp_path, *cells):
    person.drop_files(close_up(tmp_path / f"{cells}.jpg", *cells))
    person.wait()
    return person.workbench.in_hand


def on_picture(person, row, col):
    """The middle of a cell of the true grid, on the board."""
    main = person.board.view.mapRect(person.board.cells.main)
    return main.topLeft() + QPointF((col + 0.5) / 6 * main.width(), (row + 0.5) / 6 * main.height())


def test_the_lid_is_shown_with_corners_to_confirm_and_a_count_to_give(newcomer):
    person = newcomer
    person.will_answer(SAMPLE_PICTURE)
    person.push("Add the picture on the box")
    person.wait()
    lid = person.workbench.lid
    assert lid.corners.isVisible() and person.window.commands["where"].isEnabled()
    assert not person.window.commands["table-now"].isEnabled()
    assert "New puzzle" in person.window.windowTitle()
    person.drag(lid.corners, lid.corners.point_of(0), lid.corners.point_of(0) + QPointF(20, 20))
    QTest.keyClicks(lid.count_field, "many")
    person.push("Use These")
    assert lid.problem.isVisible() and person.document.puzzle.hints == Hints()


@pytest.mark.parametrize("count", ["", "36"])
def test_confirming_keeps_the_corners_and_the_count_which_may_be_empty(newcomer, count):
    person = begin(newcomer)
    lid = person.workbench.lid
    person.drag(lid.corners, lid.corners.point_of(0), lid.corners.point_of(0) + QPointF(20, 20))
    lid.count_field.setFocus()
    QTest.keyClicks(lid.count_field, count)
    person.press("Return")
    puzzle = person.document.puzzle
    assert puzzle.hints.piece_count == (int(count) if count else None)
    assert min(puzzle.corners[0]) > 20 and puzzle.corners[2] == pytest.approx(WHOLE[2], abs=2)
    assert not lid.corners.isVisible() and person.workbench.headline.text() == "Ready for a piece"


@pytest.mark.parametrize("hints", [{}, {"piece_count": 36, "corners": WHOLE}], ids=["bare", "counted"])
def test_the_answer_is_a_ring_on_the_picture_with_no_row_or_column(newcomer, tmp_path, hints):
    person = begin(newcomer, **hints)
    before = person.document.puzzle
    panel = ask(person, tmp_path, (4, 1))
    assert panel.card.answer.text() == "Bottom left of the picture"
    assert "Rows and columns not known yet" in panel.card.text and "Row " not in panel.card.text
    assert panel.card.in_place.isVisible()
    ringed = person.board.view.map(person.board.cells.site_rect(person.workspace.hand.spot).center())
    assert (ringed - on_picture(person, 4, 1)).manhattanLength() < 25
    assert shows(person.board, palette.SELECTED, ringed, 80)
    assert person.document.puzzle is before


def test_putting_it_down_leaves_the_lid_as_it_was(newcomer, tmp_path):
    person = begin(newcomer)
    before = person.document.puzzle
    ask(person, tmp_path, (4, 1))
    person.press("Esc")
    assert person.document.shown is before and not person.document.unsaved


def test_laid_pieces_stay_on_the_picture_and_each_is_one_undo(newcomer, tmp_path):
    person = begin(newcomer, piece_count=36, corners=WHOLE)
    ask(person, tmp_path, (4, 1), (1, 2))
    person.press("L")
    assert person.workspace.hand.answer
    person.press("L")
    laid = np.array(sorted(person.board.point_of(i).toTuple() for i in person.document.puzzle.board.laid))
    true = np.array(sorted(on_picture(person, *cell).toTuple() for cell in ((4, 1), (1, 2))))
    assert np.abs(laid - true).max() < 20
    ask(person, tmp_path, (0, 0))
    person.push("Laid", person.workbench.in_hand)
    person.wait()
    assert person.workbench.headline.text().startswith("3 laid")
    person.press("Ctrl+Z")
    assert person.workbench.headline.text().startswith("2 laid")


def test_a_given_grid_names_the_cell_and_keeps_what_is_laid_through_a_solve(newcomer, tmp_path):
    person = begin(newcomer, grid=(6, 6), corners=WHOLE)
    assert ask(person, tmp_path, (4, 1)).card.answer.text() == "Row 5, column 2"
    person.press("L", "F5")
    assert person.document.puzzle.constraints.filled == {(4, 1)}


def test_photos_of_all_the_pieces_may_follow(newcomer):
    person = begin(newcomer)
    person.drop_files(SAMPLE_PHOTO)
    person.wait()
    assert person.document.puzzle.board.grid == (5, 5) and person.photo.isVisible()
