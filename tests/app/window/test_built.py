"""Groups, gaps and the next piece, on a half-built puzzle."""

from dataclasses import replace

import numpy as np
import pytest
from pypdf import PdfReader
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest

from app.drawing import palette
from pipeline.guidance.order import laying_order
from tests.app.window.person import around, pixels, shows
from tests.half_built import PAIR, half_built, picture


@pytest.fixture(scope="module")
def lost_pair():
    return half_built(unplaced=(2,))


def group(person, number):
    return next(each for each in person.document.puzzle.groups if each.id == number)


def colour_in(person, row, col):
    return around(person.board, person.cell(row, col), 12).mean(axis=(0, 1))


def true_colour(row, col):
    return picture()[150 * row + 52 : 150 * row + 98, 150 * col + 52 : 150 * col + 98].mean(axis=(0, 1))


@pytest.mark.parametrize("turns", [0, 1])
def test_built_work_is_painted_from_the_photo(newcomer, in_progress, turns):
    person = newcomer.look_at(replace(in_progress, picture=None, corners=None))
    person.press(*["Ctrl+R"] * turns, "G", "G", "L", "Esc")  # the pair is veiled until it is laid
    for cell in [(0, 0), (4, 5), (3, 0), *PAIR]:
        assert colour_in(person, *cell) == pytest.approx(true_colour(*cell), abs=35), cell


def test_a_group_with_no_place_lies_under_the_board_and_is_dragged_into_it(newcomer, lost_pair):
    person = newcomer.look_at(lost_pair)
    top, left = person.board.cells.layout.top_left_of(group(person, 2))
    assert top > 5
    assert shows(person.board, palette.DOUBTFUL, person.cell(top, left), 60)
    person.click(person.board, person.cell(top, left + 1))
    assert "place is not known" in person.inspector.card.text
    assert shows(person.photo, palette.SELECTED)

    person.drag(person.board, person.cell(top, left + 1), person.cell(0, 3))
    assert "built already" in person.window.statusBar().remark.text()
    person.drag(person.board, person.cell(top, left + 1), person.cell(2, 3))
    assert group(person, 2).cells == tuple(PAIR)
    assert not person.document.puzzle.empty_cells()
    assert not shows(person.board, palette.DOUBTFUL)
    person.press("Ctrl+Z")
    assert person.document.puzzle is lost_pair


def test_a_placed_group_is_carried_only_once_selected_and_pieces_make_way(builder):
    builder.drag(builder.board, builder.cell(2, 2), builder.cell(1, 2))
    assert not builder.document.history.canUndo(), "that was a pan"
    builder.click(builder.board, builder.cell(2, 2))
    builder.drag(builder.board, builder.cell(2, 2), builder.cell(1, 1))
    assert group(builder, 2).cells == ((1, 1), (1, 2))
    assert builder.piece_in(1, 1) is builder.piece_in(1, 2) is None
    builder.drag(builder.board, builder.cell(1, 1), builder.cell(-1, 1))
    assert not group(builder, 2).placed


def test_a_group_is_turned_moved_taken_off_and_dismissed_by_key(builder):
    def to_row_2_column_3(dialog):
        dialog.row.setValue(2)
        dialog.col.setValue(3)
        builder.push("Move", dialog)

    builder.press("G", "G", "R")
    assert group(builder, 2).cells == ((2, 2), (3, 2))
    builder.press("Ctrl+Up", "Shift+R")
    assert group(builder, 2).cells == ((1, 2), (1, 3))
    builder.press("T", "Ctrl+R")
    assert not group(builder, 2).placed
    builder.will_answer(to_row_2_column_3)
    builder.press("M")
    assert group(builder, 2).cells == ((2, 1), (2, 2))
    builder.push("Dismiss", builder.inspector)
    builder.wait()
    assert [each.id for each in builder.document.puzzle.groups] == [1]
    assert builder.selection.is_empty


def test_a_cell_is_marked_open_or_filled(builder):
    builder.click(builder.photo, builder.on_table(group(builder, 1), 0, 3))
    before = colour_in(builder, 0, 3)
    builder.push("This Cell Is Open")
    builder.wait()
    assert builder.document.puzzle.empty_cells() == [(0, 3)]
    assert np.abs(colour_in(builder, 0, 3) - before).max() > 10

    builder.click(builder.board, builder.cell(1, 1))
    builder.press("B")
    assert (1, 1) in builder.document.puzzle.constraints.filled
    assert builder.piece_in(1, 1) is None
    builder.press("Ctrl+Z", "Ctrl+Z")
    assert not builder.document.puzzle.board.marks


def test_a_click_on_a_gap_rings_its_piece_with_an_arrow_to_it(builder):
    gap = builder.on_table(group(builder, 1), 3, 1)
    builder.click(builder.photo, gap)
    assert builder.selection.piece == builder.piece_in(3, 1)
    piece = builder.photo.point_of(builder.selection.piece)
    for point in (gap, piece):
        assert shows(builder.photo, palette.SELECTED, point)
    assert shows(builder.photo, palette.SELECTED, (gap + piece) / 2, within=4)


def test_a_click_on_a_piece_shows_its_gap_beside_the_work_that_it_touches(builder):
    frame, pair = builder.document.puzzle.groups
    builder.click(builder.photo, builder.photo.point_of(builder.piece_in(1, 2)))
    assert shows(builder.photo, palette.SELECTED, builder.on_table(frame, 1, 2), 20)
    builder.press("Esc")
    builder.click(builder.photo, builder.on_table(pair, 1, 2))
    assert builder.selection.piece == builder.piece_in(1, 2)
    assert builder.photo.scene.gap.corners.mean(axis=0) == pytest.approx(
        pair.lattice.in_photo(np.array([2.5, 1.5])), abs=1
    )


def test_the_bare_table_is_no_gap(builder):
    builder.click(builder.photo, builder.photo.point_in(0, 3, 3))
    assert builder.selection.is_empty


def test_one_key_goes_to_the_next_piece_to_lay(builder):
    order, seen = laying_order(builder.document.puzzle), []
    for keys in (["W"], ["W"], ["Esc", "W"], ["L"]):
        builder.press(*keys)
        seen.append(builder.selection.piece)
        assert builder.photo.scene.gap
    assert seen == [order[0], order[1], order[0], order[1]]
    builder.press("Ctrl+A", "L", "L", "W")  # the second lays the pair
    assert "is laid" in builder.window.statusBar().remark.text()


def test_the_verdict_names_a_missing_piece_and_its_replacement_is_exported(newcomer, tmp_path):
    person = newcomer.look_at(half_built(missing=[(3, 3)]))
    person.open_panel("Progress")
    assert person.workbench.headline.text() == "18 laid, 11 loose, 1 missing"
    assert "29 of 30 seen" in person.workbench.progress.completeness.text()

    def width(dialog):
        QTest.keyClicks(dialog.width_cm, "18")
        person.push("Export", dialog)

    person.click(person.workbench.progress.is_all, QPointF(8, 8))
    person.will_answer(width, tmp_path / "spare")
    person.push("Print Replacements")
    person.wait()
    assert "row 4, column 4" in PdfReader(tmp_path / "spare.pdf").pages[0].extract_text().lower()


def test_a_past_photo_is_not_shown_as_the_table_and_its_pieces_are_listed(newcomer, in_progress):
    past = replace(in_progress.photos[0], id="earlier", past=True)
    pieces = tuple(replace(piece, photo=1) if piece.id in (3, 4) else piece for piece in in_progress.pieces)
    person = newcomer.look_at(replace(in_progress, photos=(*in_progress.photos, past), pieces=pieces))
    assert list(person.photo.frames) == [0]
    assert person.workbench.setup.photos.count() == 1
    assert person.workbench.piece_count.text() == "8 pieces found in 1 photo"

    person.open_panel("Progress")
    unseen, before = person.workbench.progress.missing, pixels(person.board)
    assert [unseen.item(index).text() for index in range(unseen.count())] == [
        f"Piece {i}, not seen again" for i in (3, 4)
    ]
    person.click(unseen.viewport(), QPointF(unseen.visualItemRect(unseen.item(1)).center()))
    assert person.selection.piece == 4
    assert unseen.isVisible()
    assert (pixels(person.board) != before).any()
    assert "Not seen" in person.inspector.card.text
