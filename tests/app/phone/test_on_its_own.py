"""The phone at the table with nobody at the computer, in Chromium at a phone's size."""

import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import pipeline
from app.drawing import palette
from app.state.messages import Notice
from assets import SAMPLE_PHOTO
from pipeline import edits
from pipeline.project import open_project
from tests.app.phone.test_jobs import ADD, WHERE, builder, returning  # noqa: F401
from tests.half_built import half_built

# ruff: noqa: F811 - the fixtures are imported


@pytest.fixture
def no_solving(monkeypatch):
    monkeypatch.setattr(pipeline, "solve_puzzle", lambda puzzle, _job: puzzle)


def choose(holder, name):
    holder.tap("More")
    holder.tap(name)


def box_of(holder, selector):
    return holder.do(holder.page.locator(selector).first.bounding_box)


@pytest.mark.parametrize(("width", "height"), [(390, 844), (844, 390)])
def test_no_banner_covers_the_ring_and_the_headline_is_whole(builder, holder, width, height):
    holder.do(holder.page.set_viewport_size, {"width": width, "height": height})
    holder.tap("Next piece")
    builder.workspace.messages.noticed.emit(Notice("table.jpg is blurred. " * 5))
    holder.sees("table.jpg is blurred.")
    viewer, banner = box_of(holder, "main"), box_of(holder, "#banners")
    assert banner["y"] >= viewer["y"] + viewer["height"] or banner["x"] >= viewer["x"] + viewer["width"]
    assert holder.text("#status") == builder.workbench.headline.text()
    assert holder.do(holder.page.locator("#status").evaluate, "line => line.scrollWidth <= line.clientWidth")
    assert holder.do(holder.page.locator("#table .up").get_attribute, "d").count("M") == 2, "on the piece and its gap"


def test_one_tap_lays_a_patch_and_its_gaps_answer(builder, holder, in_progress):
    def beside_the_pair(row, col):
        point = in_progress.groups[1].lattice.in_photo(np.array([col + 0.5, row + 0.5]))
        holder.tap("Show all of it")
        return holder.on_screen("table", *point / max(in_progress.photos[0].size))

    holder.tap_at(beside_the_pair(1, 2))
    holder.expects("#title", "to_have_text", f"Piece {builder.piece_in(1, 2)}")
    holder.tap_at(beside_the_pair(2, 2))
    holder.sees("Patch of 2")
    holder.sees("Turn it")
    holder.tap("Laid")
    holder.sees("20 laid, 10 loose, none missing")
    holder.expects("#table image[href^=layer]", "to_have_count", 1)


def test_the_missing_pieces_are_listed_with_what_to_look_for(person, holder):
    person.look_at(half_built(missing=[(3, 3)]))
    holder.sees("18 laid, 11 loose, 1 missing")
    choose(holder, "That is all I have")
    holder.tap("Row 4, column 4")
    holder.sees("Not on the table")
    holder.expects(holder.page.get_by_alt_text("Look for this"), "to_be_visible")
    holder.expects("#laid", "to_be_hidden")


def test_the_page_never_speaks_of_a_tray(builder, holder, in_progress):
    builder.selection.select([1])
    builder.press("T")
    holder.sees("Set aside")
    assert builder.document.puzzle.board.spots == edits.to_tray(in_progress.board, [1]).spots
    assert "tray" not in holder.do(holder.page.content).lower()


def test_the_photo_turns_and_still_answers_taps(builder, holder, in_progress):
    holder.tap("Turn the photo")
    holder.expects("#table image[transform^='rotate(90']", "to_have_count", 1)
    holder.tap_at(holder.on_screen("table", *builder.photo.placed[3].middle.toTuple()))
    holder.expects("#title", "to_have_text", "Piece 3")


def test_the_next_piece_stays_in_the_chosen_zone(builder, holder):
    choose(holder, "Zone")
    holder.expects("#table image[href^=layer]", "to_have_count", 1)
    middle = builder.photo.placed[builder.piece_in(3, 4)].middle.toTuple()
    builder.wait(lambda: holder.shows(palette.SETS[5], holder.on_screen("table", *middle)))
    holder.tap("F: Bottom right (2)")
    holder.tap("Next piece")
    for laid in (19, 20):
        holder.tap("Laid")
        holder.sees(f"{laid} laid")
    assert builder.document.puzzle.board.laid == {builder.piece_in(2, 4), builder.piece_in(3, 4)}
    holder.expects("#card", "to_be_hidden")


@pytest.mark.usefixtures("no_solving")
def test_the_size_is_given_and_a_bad_one_gets_a_sentence(builder, holder):
    holder.tap("More")
    holder.do(holder.page.get_by_label("piece count").fill, "lots")
    holder.tap("Use")
    holder.sees("lots", "#remark")
    holder.do(holder.page.get_by_label("piece count").fill, "5x6")
    holder.tap("Use")
    holder.expects(holder.button("Undo Change Size"), "to_be_enabled")
    assert builder.document.puzzle.hints.grid == (5, 6)


@pytest.mark.usefixtures("no_solving")
def test_a_corner_of_the_lid_is_dragged(builder, holder, in_progress):
    def drag(x, y):
        session = holder.page.context.new_cdp_session(holder.page)
        for kind, points in (
            ("Start", [(x, y)]),
            ("Move", [(x + 20, y + 20)]),
            ("Move", [(x + 40, y + 40)]),
            ("End", []),
        ):
            fingers = [{"x": across, "y": down} for across, down in points]
            session.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": fingers})
            holder.page.wait_for_timeout(200)  # or it is a fling, which the next tap would only stop

    choose(holder, "Lid's corners")
    holder.expects("#lid button[style*=left]", "to_have_count", 4)
    box = holder.do(holder.button("Top left corner").bounding_box)
    holder.do(drag, box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    holder.tap("Use these")
    holder.expects(holder.button("Undo Move Corners"), "to_be_enabled")
    (x, y), *others = builder.document.puzzle.hints.corners
    assert x > 50 and x == pytest.approx(y, abs=6)
    assert tuple(others) == in_progress.corners[1:]


@pytest.mark.usefixtures("no_solving")
def test_a_photo_is_removed(builder, holder):
    choose(holder, "Remove table.jpg")
    holder.sees("Or add photos of all the pieces")
    holder.expects("#adjusting", "to_be_hidden")
    assert not builder.document.puzzle.photos


def test_a_new_puzzle_keeps_the_unsaved_one_which_opens_again(builder, holder, tmp_path):
    builder.press("W", "L")
    choose(holder, "New puzzle")
    holder.sees("No photos yet")
    (kept,) = (tmp_path / "documents").iterdir()
    assert len(open_project(kept).board.laid) == 1
    choose(holder, f"Open {kept.stem}")
    holder.sees("19 laid, 11 loose")
    assert builder.document.path == kept and holder.do(holder.page.title).startswith(kept.stem)


def test_the_solved_image_is_saved_unless_it_would_spoil(builder, holder):
    def save():
        with holder.page.expect_download() as download:
            holder.page.get_by_role("link", name="Save the image").tap()
        return download.value.path()

    holder.tap("More")
    with Image.open(holder.do(save)) as image:
        assert image.width / image.height == pytest.approx(6 / 5, abs=0.1)
    builder.press("Shift+H")
    holder.expects("#save", "to_be_hidden")
    holder.expects("#adjust", "to_be_disabled")
    for path in ("solved", f"photo/{builder.document.puzzle.picture.id}/large"):
        assert holder.do(holder.page.evaluate, "async path => (await fetch(path)).status", path) == 404


def test_a_refused_question_takes_the_last_answer_away(returning, holder, close_up, tmp_path):
    Image.new("RGB", (800, 600), (90, 70, 40)).save(tmp_path / "bare.jpg")
    holder.shoot(WHERE, close_up((1, 2)))
    holder.sees("In your hand")
    holder.shoot(WHERE, tmp_path / "bare.jpg")
    holder.sees("found in bare.jpg")
    holder.expects("#work", "to_be_hidden")
    holder.expects("#card", "to_be_hidden")


@pytest.mark.usefixtures("no_solving")
def test_each_page_of_a_pdf_is_a_photo(person, holder, monkeypatch):
    monkeypatch.setattr(pipeline, "add_photos", lambda puzzle, photos, _job: replace(puzzle, photos=tuple(photos)))
    with Image.open(SAMPLE_PHOTO) as image:
        image.reduce(4).save(data := io.BytesIO(), "PDF", save_all=True, append_images=[image.reduce(5)])
    holder.shoot(ADD, {"name": "scan.pdf", "mimeType": "application/pdf", "buffer": data.getvalue()})
    holder.expects(holder.button("Undo Add Photos"), "to_be_enabled")
    assert [photo.name for photo in person.document.puzzle.photos] == ["scan.pdf, page 1", "scan.pdf, page 2"]
