"""Each job of the page, in Chromium at a phone's size, with the window open. Those with photos use the real models."""

import threading
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import pipeline
from app.drawing import palette
from app.phone import uploads
from assets import SAMPLE_LATER_PHOTO, SAMPLE_PHOTO, SAMPLE_PICTURE
from pipeline.board import Grid
from pipeline.guidance.order import laying_order
from pipeline.hints import Hints
from tests.made_up import said

WHERE, TABLE, ADD, BOX = (
    "Where does this piece go?",
    "This is my table now",
    "Add photos of pieces",
    "Photograph the box",
)


@pytest.fixture
def builder(person, holder, in_progress):
    person.look_at(in_progress)
    holder.sees("18 laid, 12 loose, none missing")
    return person


@pytest.fixture
def returning(person, holder, sample_in_progress):
    person.look_at(sample_in_progress)
    holder.sees("Puzzle of 36")
    return person


def test_the_box_and_the_pieces_make_a_solved_puzzle_in_the_window(person, holder):
    holder.sees("No photos yet")
    holder.expects(holder.button(WHERE), "to_be_disabled")
    holder.shoot(BOX, SAMPLE_PICTURE)
    holder.sees("Has the box picture")
    holder.sees("Drag the four corners")
    holder.shoot(ADD, SAMPLE_PHOTO)  # with no answer about the lid
    holder.sees("0 laid, 25 loose, none missing")
    holder.expects("#board", "to_be_visible")
    holder.expects(holder.button("Laid"), "to_be_enabled")
    person.wait()
    assert person.document.puzzle.picture.name == SAMPLE_PICTURE.name
    assert len(person.board.placed) == 25
    person.press("Ctrl+Z")
    holder.sees("Or add photos of all the pieces")
    holder.expects("#adjusting", "to_be_hidden")


def test_the_table_now_waits_for_all_its_photos_and_the_window_undoes_it(returning, holder, sample_in_progress):
    holder.shoot(TABLE, SAMPLE_PHOTO)
    holder.shoot("Another photo", SAMPLE_LATER_PHOTO)
    holder.expects("#thumbnails img", "to_have_count", 2)
    holder.tap(f"Remove {SAMPLE_PHOTO.name}")
    holder.expects("#thumbnails img", "to_have_count", 1)
    assert returning.document.shown is sample_in_progress
    holder.tap("That is all")
    holder.sees("12 more laid")
    assert len(returning.document.puzzle.board.laid) == 10
    returning.press("Ctrl+Z")
    assert returning.document.puzzle.board is sample_in_progress.board
    assert returning.document.puzzle.photos is sample_in_progress.photos
    holder.expects(".banner", "to_have_count", 0)
    holder.expects("#offer", "to_be_hidden")


def test_a_photo_of_known_pieces_is_asked_about_on_the_phone(returning, holder):
    holder.shoot(ADD, SAMPLE_LATER_PHOTO)
    holder.tap("My Table Now")
    holder.sees("12 more laid")


def test_where_does_this_piece_go(returning, holder, sample_in_progress, close_up):
    piece_id = returning.piece_in(1, 2)
    holder.shoot(WHERE, close_up((1, 2)))
    holder.sees(f"In your hand: piece {piece_id}")
    assert "Row 2, column 3" in holder.text("#card")
    assert holder.shows(palette.SELECTED, holder.on_table(sample_in_progress, 1, 2))
    assert returning.workbench.in_hand.isVisible()
    assert returning.document.puzzle is sample_in_progress

    holder.tap("Not there")
    holder.sees("Next best place: 2 of")
    assert returning.workspace.hand.rank == 1
    holder.do(holder.page.reload)
    holder.sees("Next best place: 2 of")
    spot = returning.workspace.hand.spot
    holder.tap("Laid")
    holder.expects("#card", "to_be_hidden")
    assert returning.document.puzzle.board.laid == {piece_id}
    assert returning.spots[piece_id] == spot


def test_a_handful_of_new_pieces_is_gone_through_with_advice_on_the_photo(returning, holder, close_up, monkeypatch):
    def find_blurred(*arguments):
        return replace(found := find(*arguments), advice=(said("in hand.jpg is blurred.", found.photos[0]),))

    find, puzzle = pipeline.find, returning.document.puzzle
    monkeypatch.setattr(pipeline, "find", find_blurred)
    returning.look_at(pipeline.reassemble(pipeline.remove_piece(puzzle, returning.piece_in(1, 2))))
    holder.shoot(WHERE, close_up((1, 2), (4, 1)))
    holder.sees("in hand.jpg is blurred.")
    holder.sees("Add this photo to the puzzle")
    holder.tap("1 of 2 \N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK}")
    holder.sees("2 of 2")
    holder.tap("Laid")
    holder.sees("1 of 2")
    holder.tap("Laid")
    holder.expects(".banner", "to_have_count", 0)
    after = returning.document.puzzle
    assert (1, 2) in after.constraints.filled and after.board.laid == {returning.piece_in(4, 1)}


def test_next_piece_laid_not_there_and_undo(builder, holder, in_progress):
    first, second = laying_order(in_progress)[:2]
    holder.tap("Next piece")
    holder.sees(f"Piece {first}")
    assert builder.selection.piece == first
    holder.tap("Board")
    holder.double_tap("Laid", between=lambda: holder.sees(f"Piece {second}", "#title"))
    holder.expects("#board", "to_be_visible")
    assert builder.document.puzzle.board.laid == {first}
    holder.tap("Not there")
    holder.tap("Undo Not Here")
    holder.expects(holder.button("Undo Tick Off"), "to_be_enabled")
    builder.press("Ctrl+Y")
    assert builder.document.puzzle.board.bans == {(second, *in_progress.board.spots[second][:2])}


def test_a_tap_on_a_gap_shows_its_piece_and_a_pinch_zooms(builder, holder, in_progress):
    piece = in_progress.by_id[builder.piece_in(1, 1)]
    holder.tap_at(holder.on_table(in_progress, 1, 1))
    holder.sees(f"Piece {piece.id}")
    assert holder.shows(
        palette.SELECTED, holder.on_screen("table", *np.divide(piece.center, max(in_progress.photos[0].size)))
    )

    holder.tap("Board")
    middle, step = holder.on_board(3, 3), np.subtract(holder.on_board(3, 4), holder.on_board(3, 3))
    holder.pinch(middle, 2)
    assert holder.on_board(3, 3) == pytest.approx(middle, abs=2)
    assert np.subtract(holder.on_board(3, 4), middle) == pytest.approx(2 * step, abs=4)
    assert builder.selection.piece == piece.id
    holder.tap_at(holder.on_board(3, 2))
    holder.sees(f"Piece {builder.piece_in(3, 2)}")
    holder.tap("Show all of it")
    assert holder.on_board(3, 3) == pytest.approx(middle, abs=2)


def test_hints_only_gives_the_region_and_then_the_cell(builder, holder, in_progress):
    holder.tap("More")
    holder.tap("Hints only")
    holder.expects("#menu", "to_be_hidden")
    assert builder.workspace.display.no_spoilers
    holder.tap("Next piece")
    holder.tap("Show its region")
    holder.sees("In the marked region")
    assert "Row" not in holder.text()
    holder.tap("Show its cell")
    spot = builder.spots[builder.selection.piece]
    holder.sees(f"Row {spot.row + 1}, column {spot.col + 1}")

    holder.tap("Table")
    holder.tap_at(holder.on_table(in_progress, 3, 3))
    holder.tap("Show its piece")
    holder.sees(f"Piece {builder.piece_in(3, 3)}")


def test_long_work_shows_advice_and_progress_after_a_reload_and_is_cancelled(builder, holder, monkeypatch):
    def add(puzzle, _photos, _job):
        return replace(puzzle, advice=(said("photo.jpg is blurred."),))

    def solve(_puzzle, job):
        job.report("Matching", 3, 12)
        job.stop.wait()
        stopped.set()
        job.report("Matching")

    stopped = threading.Event()
    monkeypatch.setattr(pipeline, "add_photos", add)
    monkeypatch.setattr(pipeline, "mostly_known", lambda *_: False)
    monkeypatch.setattr(pipeline, "solve_puzzle", solve)
    holder.shoot(ADD, SAMPLE_PHOTO)
    holder.sees("photo.jpg is blurred.")
    holder.do(holder.page.reload)
    holder.sees("Matching: 3 of 12")
    holder.sees("photo.jpg is blurred.")
    holder.tap("Cancel")
    holder.sees("Stopped.")
    builder.wait(stopped.is_set)
    assert not builder.workspace.solver.working


def test_a_mistake_is_cured_from_the_phone(builder, holder, in_progress, monkeypatch):
    monkeypatch.setattr(pipeline, "solve_puzzle", lambda puzzle, _job: replace(puzzle, advice=()))
    remedy = said("These pieces fit 5x6.", verb="Use 5x6", hints=Hints(grid=Grid(5, 6)))
    builder.look_at(replace(in_progress, advice=(remedy,)))
    holder.tap("Use 5x6")
    holder.expects(holder.button("Undo Use 5x6"), "to_be_enabled")
    assert builder.document.puzzle.hints.grid == (5, 6)


def test_a_phone_that_was_away_keeps_its_photo_and_catches_up(builder, holder, tmp_path):
    Image.new("RGB", (60, 40)).save(tmp_path / "lid.png")
    holder.do(holder.page.context.set_offline, True)
    holder.shoot(BOX, tmp_path / "lid.png")
    holder.sees("cannot be reached")
    builder.press("W", "Shift+H")
    holder.do(holder.page.context.set_offline, False)
    holder.sees("Its place is hidden")
    builder.look_at(pipeline.Puzzle())
    holder.tap("Send again")
    holder.sees("Has the box picture")


def test_bad_files_get_a_sentence_in_which_a_name_stays_text(builder, holder, in_progress, monkeypatch):
    name = "<img src=x onerror=alert(1)>.jpg"
    holder.shoot(ADD, {"name": name, "mimeType": "image/jpeg", "buffer": b"not an image"})
    holder.sees(f"{name} is not an image")
    monkeypatch.setattr(uploads, "MOST_PHOTOS", 1)
    holder.do(holder.page.reload)
    holder.do(holder.page.get_by_label("already taken").tap)
    holder.shoot(ADD, SAMPLE_PHOTO, SAMPLE_PICTURE)
    holder.sees("too much at once")
    assert builder.document.shown is in_progress


@pytest.mark.parametrize(("width", "height"), [(390, 844), (844, 390)])
def test_every_button_is_large_and_on_the_screen(builder, holder, width, height):
    holder.do(holder.page.set_viewport_size, {"width": width, "height": height})
    holder.tap("Next piece")
    holder.sees("Not there")
    boxes = holder.do(lambda: [each.bounding_box() for each in holder.page.get_by_role("button").all()])
    assert len(boxes) == 14
    for box in boxes:
        assert min(box["width"], box["height"]) >= 44
        assert 0 <= box["x"] <= width - box["width"] and 0 <= box["y"] <= height - box["height"]
