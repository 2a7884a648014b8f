from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QNativeGestureEvent, QPointingDevice
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QWidget

from app.drawing import palette
from app.window.views.piece_view import LABELLED_PX
from pipeline import edits
from pipeline.puzzle import Aside
from tests.app.window.person import SHIFT, pixels, shows
from tests.made_up import said


def with_board(puzzle, **changes):
    return replace(puzzle, board=replace(puzzle.board, **changes))


@pytest.mark.parametrize("name", ["photo", "board"])
def test_wheel_trackpad_and_keys_zoom_pan_and_fit(person, name):
    view = getattr(person, name)
    fitted, point = view.view, view.point_of(6)
    person.scroll(view, point, notches=2)
    assert view.view.m11() > 1.5 * fitted.m11()
    assert (view.point_of(6) - point).manhattanLength() < 1

    person.scroll(view, point, pixels=QPoint(12, -7))
    person.drag(view, point, point + QPointF(20, 0), button=Qt.MouseButton.MiddleButton)
    assert (view.point_of(6) - point - QPointF(32, -7)).manhattanLength() < 2

    scale, pinch = view.view.m11(), Qt.NativeGestureType.ZoomNativeGesture
    device = QPointingDevice.primaryPointingDevice()
    QApplication.sendEvent(view, QNativeGestureEvent(pinch, device, 2, point, point, point, 0.5, QPointF()))
    person.press("-")
    assert view.view.m11() == pytest.approx(scale * 1.5 / 1.3)

    before = view.point_of(6)
    person.press("Alt+Right")
    assert view.point_of(6).x() < before.x()
    person.press("F")
    assert view.view == fitted


def test_space_and_drag_pans_over_a_piece(person):
    spots, start = person.spots, person.cell(1, 1)
    QTest.keyPress(person.board, Qt.Key.Key_Space)
    person.drag(person.board, start, start + QPointF(150, 0))
    assert person.cell(1, 1).x() == pytest.approx(start.x() + 150, abs=1)
    assert person.spots == spots


@pytest.mark.parametrize(("clicked", "other"), [("photo", "board"), ("board", "photo")])
def test_a_click_in_one_view_finds_the_piece_in_the_other(person, clicked, other):
    clicked, other = getattr(person, clicked), getattr(person, other)
    person.scroll(other, other.point_of(1), notches=8)
    assert not QRectF(other.rect()).contains(other.point_of(12))
    person.click(clicked, clicked.point_of(12))
    assert person.selection.piece == 12
    assert QRectF(other.rect()).contains(other.point_of(12))
    assert shows(clicked, palette.SELECTED)
    assert shows(other, palette.SELECTED)
    assert "Row 3, column 4" in person.inspector.card.text


def test_arrows_walk_the_board_as_it_is_turned(person):
    person.press("Right", "Right", "Shift+Down")
    assert person.selection.pieces == (person.piece_in(0, 1), person.piece_in(1, 1))
    person.press("Ctrl+R", "Right")
    assert person.selection.piece == person.piece_in(0, 1)
    assert "Row 2, column 3" in person.inspector.card.text


def test_a_box_drawn_with_shift_selects_several(person):
    person.drag(person.board, person.cell(0, 0) - QPointF(20, 20), person.cell(1, 1) + QPointF(20, 20), SHIFT)
    assert set(person.selection.pieces) == {person.piece_in(row, col) for row in (0, 1) for col in (0, 1)}
    person.press("Esc")
    assert not person.selection.pieces


def test_each_overlay_key_changes_what_is_drawn(newcomer, true_puzzle):
    person = newcomer.look_at(with_board(true_puzzle, confidence={**true_puzzle.board.confidence, 2: 0.4}))
    for key, view in [*((key, person.board) for key in "12345"), ("6", person.photo)]:
        before = pixels(view)
        person.press(key)
        assert (pixels(view) != before).any(), key
        person.press(key)
        assert (pixels(view) == before).all(), key


def test_pieces_too_small_for_their_turns_offer_to_zoom_in(person):
    offer = person.board.zoom_offer
    person.press("1")
    assert not offer.isVisible()
    person.window.resize(person.window.minimumSizeHint())
    person.wait()
    person.press(*"-----")
    assert offer.isVisible()
    person.press("1")
    assert not offer.isVisible()
    person.press("1")
    person.click(offer)
    assert not offer.isVisible()
    assert person.cell(0, 1).x() - person.cell(0, 0).x() > 2 * LABELLED_PX


def test_photos_keep_their_places_while_zoomed_in(newcomer, true_puzzle):
    person = newcomer.look_at(replace(true_puzzle, photos=true_puzzle.photos * 6))
    frames = person.photo.frames
    person.scroll(person.photo, person.photo.point_of(1), notches=3)
    person.photo.resize(900, 200)
    assert person.photo.frames == frames
    person.photo.setFocus()
    person.press("F")
    assert person.photo.frames != frames


def test_a_remark_can_be_seen(person):
    foot = person.window.statusBar()
    before = pixels(foot)
    person.workspace.messages.say("Saved")
    person.wait()
    assert (pixels(foot) != before).any()


def test_the_verdict_and_the_tour_of_doubtful_pieces(newcomer, true_puzzle):
    board = edits.to_tray(true_puzzle.board, [12])
    doubted = with_board(replace(true_puzzle, board=board), confidence={**board.confidence, 3: 0.5, 8: 0.89})
    person = newcomer.look_at(doubted)
    assert person.window.workbench.headline.text() == "0 laid, 12 loose (2 in doubt), none missing"
    visited = []
    for key in ("N", "N", "N", "Shift+N"):
        person.press(key)
        visited.append(person.selection.piece)
    assert visited == [3, 8, 3, 8]


def test_pieces_set_aside_notes_and_stages_are_named(newcomer, true_puzzle):
    aside = {1: Aside.STRAY, 2: Aside.FACE_DOWN, 3: Aside.DUPLICATE}
    board, note = edits.to_tray(true_puzzle.board, aside), "<b>a.jpg</b> is blurred."
    person = newcomer.look_at(
        replace(true_puzzle, board=board, aside=aside, advice=(said(note),), stages=("YOLO", "crops"))
    )
    model = person.tray.model()
    assert [model.index(row).data() for row in range(3)] == ["Stray", "Face down", "Second shot"]
    person.open_panel("Progress")
    assert "stray" in person.workbench.progress.findings.text()
    named = []
    person.will_answer(lambda box: named.append(box.text()))
    person.window.commands["stages"].trigger()
    assert named == ["YOLO → crops"]
    banner = person.window.notices.findChild(QLabel)
    assert (banner.text(), banner.textFormat()) == (note, Qt.TextFormat.PlainText)
    person.click(person.tray.viewport(), person.in_tray(2))
    assert "Turn it over" in person.inspector.card.text


def test_hints_reveal_the_region_then_the_cell_and_laid_pieces_stay(person):
    person.press("Shift+H")
    assert not person.board.placed
    person.click(person.photo, person.photo.point_of(7))
    assert "Row" not in person.inspector.card.text
    assert not person.inspector.choices.count()
    assert not shows(person.board, palette.SELECTED)

    person.push("Show Its Region")
    assert shows(person.board, palette.SELECTED)
    assert not person.board.placed
    region = person.board.cells.region(person.spots[7])
    assert region.contains(person.board.cells.rect(person.spots[7][:2]))
    assert 1 < region.width() * region.height() < 12

    person.press("H")
    assert list(person.board.placed) == [7]
    assert "Row 2, column 3" in person.inspector.card.text
    person.press("L", "PgDown", "H", "H", "Shift+H", "Shift+H")
    assert list(person.board.placed) == [7]
    assert "1 laid, 11 loose" in person.window.workbench.headline.text()


def test_the_theme_can_be_chosen_and_is_remembered(open_window):
    first = open_window()
    assert pixels(first.window).mean() > 200
    first.window.commands["theme-Dark"].trigger()
    assert pixels(first.window).mean() < 80
    assert pixels(open_window().window).mean() < 80


def test_the_window_fits_a_small_screen_and_its_controls_have_names(person):
    person.click(person.board, person.cell(0, 0))
    size = person.window.minimumSizeHint()
    assert size.width() <= 1366
    assert size.height() <= 700
    for widget in person.window.findChildren(QWidget):
        if widget.isVisible() and widget.focusPolicy() & Qt.FocusPolicy.TabFocus:
            assert widget.accessibleName() or (isinstance(widget, QAbstractButton) and widget.text()), widget


def test_no_two_commands_share_a_key_and_the_list_shows_them(person):
    keys = [key.toString() for action in person.window.actions() for key in action.shortcuts()]
    assert len(keys) == len(set(keys))
    person.press("F1")
    assert {"Not Here", "X", "Zoom"} <= {label.text() for label in person.window.findChildren(QLabel)}


def test_the_size_that_was_worked_out_is_that_of_the_board_as_it_is_turned(person):
    field = person.workbench.setup.size_field
    assert field.placeholderText() == "3 × 4, worked out"
    person.press("Ctrl+R")
    assert field.placeholderText() == "4 × 3, worked out"
