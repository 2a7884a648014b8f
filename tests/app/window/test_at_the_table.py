"""The next move, where the person stands, and sorting."""

from dataclasses import replace

import numpy as np
import pytest
from pypdf import PdfReader
from PySide6.QtCore import QPoint, QPointF, QRectF
from PySide6.QtGui import QDesktopServices, QPdfWriter
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

import pipeline
from app import lazy
from app.drawing import badges, palette
from app.state.display import Reveal
from assets import SAMPLE_LATER_PHOTO
from pipeline.export.shown import short_way
from pipeline.guidance.order import laying_order
from pipeline.project import save_project
from tests.app.window.person import LEFT, PLAIN, around, pixels, shows
from tests.conftest import build_true_puzzle
from tests.half_built import FRAME, half_built
from tests.made_up import said


@pytest.fixture(scope="module")
def one_lost():
    return half_built(missing=[(3, 3)])


@pytest.fixture(scope="module")
def large():
    return build_true_puzzle((12, 12), piece_px=30)


def colour_at(view, point):
    return around(view, point, 4).mean(axis=(0, 1))


def differs(first, second):
    return np.abs(first - second).max() > 12


def open_saved(person, path):
    person.drop_files(path)
    person.wait()
    return person


def test_a_solve_ends_on_the_next_move_whose_answer_is_the_largest_text(builder, monkeypatch):
    monkeypatch.setattr(pipeline, "solve_puzzle", lambda puzzle, _job: puzzle)
    builder.press("F5")
    first = laying_order(builder.document.puzzle)[0]
    card = builder.inspector.card
    assert builder.selection.piece == first
    assert card.answer.text() == "Row 2, column 2"
    assert [each.accessibleName() for each in (card.lying, card.in_place)] == ["As it lies", "As it goes in"]
    others = [each for each in builder.window.findChildren(QLabel) if each.isVisible() and each is not card.answer]
    assert card.answer.fontMetrics().height() > max(each.fontMetrics().height() for each in others)
    assert builder.inspector.lay.isVisible() and builder.photo.scene.gap


@pytest.mark.parametrize("turns", [0, 1])
def test_an_arrow_inside_each_piece_points_at_its_top(person, turns):
    person.press(*["Ctrl+T"] * turns)
    assert not shows(person.board, badges.WHITE)
    person.press("1")
    for piece_id, spot in person.spots.items():
        lies = 90 * turns - person.document.puzzle.by_id[piece_id].rotation(spot.turn)
        for view, degrees in ((person.photo, lies), (person.board, 0)):
            placed = view.placed[piece_id]
            (arrow,) = view.scene.up_arrows([placed])
            tip = arrow.at(0) - placed.middle
            assert abs(short_way(np.degrees(np.arctan2(tip.x(), -tip.y())) - degrees)) <= 5
            assert max(np.hypot(*(point - placed.middle).toTuple()) for point in arrow.toList()) < 0.4 * placed.size
    for view in (person.photo, person.board):
        assert shows(view, badges.WHITE, view.point_of(6), 12)


def test_laid_goes_on_to_a_neighbour_and_undo_comes_back(builder):
    start = builder.piece_in(3, 4)
    builder.click(builder.photo, builder.photo.point_of(start))
    builder.press("L")
    row, col = builder.spots[builder.selection.piece].row_col
    assert builder.document.puzzle.board.laid == {start}
    assert max(abs(row - 3), abs(col - 4)) == 1
    builder.press("Ctrl+Z")
    assert builder.selection.piece == start
    assert not builder.document.puzzle.board.laid
    builder.click(builder.inspector.lay)
    QTest.mouseDClick(
        builder.window.windowHandle(), LEFT, PLAIN, builder.inspector.lay.mapTo(builder.window, QPoint(9, 9))
    )
    assert len(builder.document.puzzle.board.laid) == 2, "a double click counts once"


def test_a_laid_piece_fades_where_it_lay_and_appears_in_the_built_work(builder):
    piece_id = builder.piece_in(3, 1)
    gap = builder.on_table(builder.document.puzzle.groups[0], 3, 1)
    places = (
        (builder.photo, builder.photo.point_of(piece_id)),
        (builder.photo, gap),
        (builder.board, builder.cell(3, 1)),
    )
    lay, table, veiled = (colour_at(*place) for place in places)
    builder.click(builder.photo, gap)
    builder.push("Laid", builder.inspector)
    builder.press("Esc")
    left, filled, unveiled = (colour_at(*place) for place in places)
    assert np.linalg.norm(left - table) < np.linalg.norm(lay - table) / 2
    assert np.linalg.norm(filled - lay) < np.linalg.norm(table - lay) / 2
    assert differs(veiled.mean(), unveiled.mean()), "in lightness, and not by hue alone"


def test_a_patch_has_its_arrow_and_turn_and_counts_only_once_it_is_laid(builder):
    frame, pair = builder.document.puzzle.groups
    assert builder.workbench.headline.text() == "18 laid, 12 loose, none missing"
    builder.click(builder.photo, builder.on_table(pair, 2, 2))
    assert builder.inspector.title.text() == "Patch of 2"
    assert f"Turn it {abs(short_way(pair.lattice.rotation))}°" in builder.inspector.card.text
    assert shows(builder.photo, palette.SELECTED, builder.on_table(frame, 2, 3), 40)
    builder.press("L")
    assert builder.workbench.headline.text() == "20 laid, 10 loose, none missing"
    builder.press("Ctrl+Z")
    assert builder.selection.group is pair
    builder.press("Ctrl+A", "L")
    assert builder.workbench.headline.text() == "28 laid, 2 loose, none missing"
    assert builder.selection.group.id == pair.id


def test_a_gap_with_no_piece_shows_what_to_look_for(newcomer, one_lost):
    person = newcomer.look_at(one_lost)
    person.click(person.photo, person.on_table(one_lost.groups[0], 3, 3))
    card = person.inspector.card
    assert card.answer.text() == "Not on the table"
    assert card.lying.accessibleName() == "Look for this"
    assert not person.workspace.advisor.suggestions and not shows(person.photo, palette.SUGGESTED)
    middle = QRectF(card.lying.rect()).center()
    printed = colour_at(card.lying, middle)
    person.press("Shift+H")
    assert around(card.lying, middle, 4).std() == 0 and differs(printed, colour_at(card.lying, middle))


def test_that_is_all_i_have_lists_and_marks_the_missing(newcomer, one_lost):
    person = newcomer.look_at(one_lost)
    progress = person.workbench.progress
    person.open_panel("Progress")
    assert not shows(person.board, palette.MISSING)
    person.click(progress.is_all, QPointF(8, 8))
    assert shows(person.board, palette.MISSING, person.cell(3, 3))
    assert shows(person.photo, palette.MISSING, person.on_table(one_lost.groups[0], 3, 3))
    assert [progress.missing.item(row).text() for row in range(progress.missing.count())] == ["Row 4, column 4"]
    person.click(progress.missing.viewport(), progress.missing.visualItemRect(progress.missing.item(0)).center())
    assert progress.card.isVisible() and progress.card.lying.accessibleName() == "Look for this"


def test_what_an_update_laid_can_be_shown(newcomer, sample_in_progress):
    person = newcomer.look_at(sample_in_progress)
    person.will_answer(SAMPLE_LATER_PHOTO)
    person.press("Ctrl+U")
    person.push("Show Those Laid")
    assert shows(person.board, palette.MOVED) and shows(person.photo, palette.MOVED)
    person.press("Esc")
    assert not shows(person.board, palette.MOVED)


def test_reopening_returns_to_the_same_piece_with_no_old_banner(open_window, in_progress, tmp_path):
    save_project(replace(in_progress, advice=(said("table.jpg is blurred."),)), path := tmp_path / "mine.jigsight")
    first = open_saved(open_window(), path)
    first.press("W", "W", "Ctrl+T")
    piece_id = first.selection.piece
    first.window.shut_down()
    later = open_saved(open_window(), path)
    assert (later.selection.piece, later.workspace.display.table_turn) == (piece_id, 1)
    assert not later.window.notices.texts and not later.document.unsaved
    later.open_panel("Progress")
    assert "table.jpg is blurred." in later.workbench.progress.findings.text()


def test_a_note_is_in_one_place_at_a_time(newcomer, in_progress):
    person = newcomer.look_at(replace(in_progress, advice=(said("table.jpg is blurred."),)))
    person.open_panel("Progress")
    assert "blurred" not in person.workbench.progress.findings.text()
    person.push("Dismiss", person.window.notices)
    assert "blurred" in person.workbench.progress.findings.text()


def test_the_lid_takes_no_photo_number(newcomer, in_progress):
    pieces = tuple(replace(piece, photo=1) for piece in in_progress.pieces)
    photos = in_progress.picture, *in_progress.photos, replace(in_progress.photos[0], id="other")
    person = newcomer.look_at(replace(in_progress, photos=photos, pieces=pieces))
    assert person.workbench.setup.photos.item(0).text() == "1. table.jpg"
    person.press("W")
    assert person.inspector.title.text().endswith("in photo 1")


def test_the_photo_turns_to_the_seat_and_still_answers_clicks(builder):
    builder.press("Ctrl+T")
    assert builder.photo.point_in(0, 0, 0).x() > builder.photo.point_in(0, 0, 500).x()
    builder.click(builder.photo, builder.on_table(builder.document.puzzle.groups[0], *FRAME[0]))
    assert builder.selection.group.id == 1
    builder.click(builder.photo, builder.photo.point_of(3))
    degrees = short_way(builder.document.puzzle.by_id[3].rotation(builder.spots[3].turn) - 90)
    assert f"Turn it {abs(degrees)}° {'clockwise' if degrees > 0 else 'anticlockwise'}" in builder.inspector.card.text


def test_panels_hide_and_the_window_fills_the_screen(builder):
    builder.press("Ctrl+1", "Ctrl+2", "Ctrl+3")
    assert builder.photo.width() == builder.window.width()
    builder.press("W", "L", "Ctrl+1", "Ctrl+3", "F11")
    assert builder.document.puzzle.board.laid and not builder.tray.isVisible()
    assert builder.board.isVisible() and builder.inspector.isVisible() and builder.window.isFullScreen()
    builder.press("F11")
    assert not builder.window.isFullScreen()


def test_zones_are_lettered_at_once_and_the_next_piece_stays_in_the_chosen_one(newcomer, large):
    person = newcomer.look_at(large)
    person.press("Z")
    for colour, cell in ((palette.SETS[0], (1, 1)), (palette.SETS[8], (10, 10))):
        assert shows(person.board, colour, person.cell(*cell), 40)
        assert shows(person.photo, colour, person.photo.point_of(person.piece_in(*cell)), 8)
    person.scroll(person.photo, person.photo.point_of(1), notches=8)
    person.push("E: Middle centre (16)")
    zone = {person.piece_in(row, col) for row in range(4, 8) for col in range(4, 8)}
    assert all(QRectF(person.photo.rect()).contains(person.photo.point_of(piece_id)) for piece_id in zone)
    person.press("W", *"L" * 17)
    assert person.document.puzzle.board.laid == zone
    person.press("Esc", "Esc")
    assert not person.workbench.sets.isVisible()


@pytest.mark.parametrize("key", ["D", "K", "C"])
def test_sorting_needs_no_picture(newcomer, islands_puzzle, key):
    person = newcomer.look_at(islands_puzzle)
    before = pixels(person.photo)
    person.press(key)
    assert person.workbench.sets.isVisible() and shows(person.photo, palette.SETS[1])
    assert sorted(i for each in person.workspace.display.sets for i in each.ids) == sorted(person.spots)
    person.press(key)
    assert (pixels(person.photo) == before).all()


def test_a_hint_narrows_the_region_before_it_gives_the_cell(newcomer, large):
    person = newcomer.look_at(replace(large, no_spoilers=True))
    piece_id = person.piece_in(5, 6)
    person.click(person.photo, person.photo.point_of(piece_id))
    areas = []
    for words in ("Show Its Region", "Narrow It Down"):
        person.push(words)
        region = person.board.cells.region(person.spots[piece_id], person.workspace.display.revealed(piece_id))
        areas.append(round(region.width() * region.height()))
        assert shows(person.board, palette.SELECTED, person.board.view.map(region.bottomRight()), 6)
    assert areas == [16, 4] and not person.board.placed
    person.push("Show Its Cell")
    assert person.workspace.display.revealed(piece_id) is Reveal.CELL


def test_the_guide_is_printed_and_an_export_is_offered_for_opening(person, tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr(lazy, "ask_for_printer", lambda *_: QPdfWriter(str(tmp_path / "printer.pdf")))
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url.toLocalFile()) or True)
    person.press("Ctrl+P")
    person.will_answer(tmp_path / "guide")
    person.press("Ctrl+Shift+P")
    printed = PdfReader(tmp_path / "printer.pdf").pages
    assert len(printed) == len(PdfReader(tmp_path / "guide.pdf").pages)
    assert all(len(page.images) == 1 for page in printed)
    person.push("Open It")
    assert opened == [(tmp_path / "guide.pdf").as_posix()]
