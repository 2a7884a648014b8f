"""No photo that the phone has sent is lost, and no tick, in Chromium at a phone's size."""

import threading
from dataclasses import replace

import pytest
from PIL import Image

import pipeline
from app.state import autosave
from assets import SAMPLE_LATER_PHOTO, SAMPLE_PHOTO
from pipeline.guidance.order import laying_order
from tests.app.phone.holder import Holder, turn_on
from tests.app.phone.test_jobs import ADD, TABLE, WHERE, builder, returning  # noqa: F401

# ruff: noqa: F811 - the fixtures are imported
BOTH = [SAMPLE_PHOTO.name, SAMPLE_LATER_PHOTO.name]


def lay(holder, piece_id):
    holder.expects("#title", "to_have_text", f"Piece {piece_id}")
    holder.tap("Laid")
    holder.expects("#title", "not_to_have_text", f"Piece {piece_id}")


def offers(holder, names):
    """Each with its thumbnail."""
    holder.expects("#thumbnails img", "to_have_count", len(names))
    for name in names:
        image = holder.page.get_by_alt_text(f"Remove {name}", exact=True)
        holder.expects(image, "to_be_visible")
        holder.do(image.evaluate, "image => image.decode()")


def collect_both(holder):
    holder.shoot(TABLE, SAMPLE_PHOTO)
    holder.shoot("Another photo", SAMPLE_LATER_PHOTO)
    offers(holder, BOTH)


@pytest.fixture
def updates(monkeypatch):
    """The names of the photos of each update, which lasts until it is stopped or `go` is set."""

    class Updates(list):
        go = threading.Event()

    def update(puzzle, photos, job):
        asked.append([photo.name for photo in photos])
        while not asked.go.wait(0.02):
            job.report("Recognising")
        return replace(puzzle)

    asked = Updates()
    monkeypatch.setattr(pipeline, "update", update)
    return asked


@pytest.fixture
def empty_table(tmp_path):
    Image.new("RGB", (900, 600), (150, 120, 90)).save(tmp_path / "bare.jpg")
    return tmp_path / "bare.jpg"


def test_the_tables_photos_outlast_a_reload_and_back(builder, holder, updates):
    collect_both(holder)
    holder.do(holder.page.reload)
    offers(holder, BOTH)
    holder.do(holder.page.keyboard.press, "Escape")  # the request to close that Android's Back makes
    offers(holder, BOTH)
    holder.do(holder.page.go_back)
    holder.do(holder.page.go_forward)
    offers(holder, BOTH)
    updates.go.set()
    holder.tap("That is all")
    holder.sees("This is your table now")
    assert updates == [BOTH]
    holder.expects("#offer", "to_be_hidden")
    assert not list(autosave.recovery_folder().parent.glob("inbox/*"))


@pytest.mark.parametrize("stop", ["Undo", "Cancel"])
def test_stopping_an_update_brings_its_photos_back_and_keeps_the_tick(builder, holder, in_progress, updates, stop):
    holder.tap("Next piece")
    lay(holder, laying_order(builder.document.puzzle)[0])
    collect_both(holder)
    holder.tap("That is all")
    holder.sees("Recognising")
    holder.do(holder.page.locator(f"#{stop.lower()}").tap)
    holder.expects("#work", "to_be_hidden")
    assert builder.document.puzzle.board.laid == {laying_order(in_progress)[0]}
    offers(holder, BOTH)


def test_undo_in_the_window_does_not_lose_the_phones_photos(builder, holder, updates):
    holder.tap("Next piece")
    lay(holder, laying_order(builder.document.puzzle)[0])
    collect_both(holder)
    holder.tap("That is all")
    holder.sees("Recognising")
    builder.document.history.undo()
    offers(holder, BOTH)


def test_waiting_photos_follow_their_project_to_another_window(builder, holder, open_window, elsewhere, tmp_path):
    collect_both(holder)
    builder.document.mark_saved(builder.document.puzzle, path := tmp_path / "mine.jigsight")
    builder.window.shut_down()
    later = open_window()
    page = holder.do(holder.page.context.new_page)
    again = Holder(elsewhere, page, turn_on(later))
    again.sees("No photos yet")
    again.expects("#offer", "to_be_hidden")
    later.document.reset(builder.document.puzzle, path, saved=True)
    offers(again, BOTH)
    again.tap("Discard")
    again.expects("#offer", "to_be_hidden")
    assert not list(tmp_path.glob("inbox/*"))


def test_a_second_question_does_not_push_out_the_first(builder, holder, monkeypatch):
    monkeypatch.setattr(pipeline, "add_photos", lambda puzzle, _photos, _job: replace(puzzle))
    monkeypatch.setattr(pipeline, "mostly_known", lambda *_: True)
    for photo in (SAMPLE_PHOTO, SAMPLE_LATER_PHOTO):
        holder.shoot(ADD, photo)
        offers(holder, [photo.name])
    holder.tap("Discard")
    offers(holder, [SAMPLE_PHOTO.name])
    holder.sees("More Pieces")


def test_with_no_folder_to_keep_them_in_photos_are_still_taken(builder, holder, tmp_path):
    (tmp_path / "inbox").write_text("a file in the way")
    collect_both(holder)
    holder.sees("cannot be written")


def test_the_page_is_not_left_unasked_with_a_photo_that_was_not_sent(builder, holder):
    def reload():
        with holder.page.expect_event("dialog") as asked:
            holder.page.evaluate("setTimeout(() => location.reload())")
        asked.value.dismiss()
        return asked.value.type

    holder.do(holder.page.context.set_offline, True)
    holder.shoot(TABLE, SAMPLE_PHOTO)
    holder.sees("Send again")
    assert holder.do(reload) == "beforeunload"
    holder.do(holder.page.context.set_offline, False)
    holder.tap("Send again")
    offers(holder, [SAMPLE_PHOTO.name])


def test_a_double_tap_takes_back_one_step_and_redo_brings_it_back(builder, holder, in_progress):
    first, second = laying_order(in_progress)[:2]
    holder.tap("Next piece")
    for piece_id in (first, second):
        lay(holder, piece_id)
    holder.double_tap("Undo Tick Off", between=lambda: holder.sees(f"Piece {second}", "#title"))
    assert builder.document.puzzle.board.laid == {first}
    holder.tap("Undo Tick Off")
    holder.expects("#undo", "to_be_disabled")
    holder.double_tap("Redo Tick Off", between=lambda: holder.expects("#undo", "to_be_enabled"))
    assert builder.document.puzzle.board.laid == {first}
    holder.double_tap("Redo Tick Off", between=lambda: holder.expects("#redo", "to_be_hidden"))
    assert builder.document.puzzle.board.laid == {first, second}


def test_photos_of_one_name_are_told_apart(builder, holder):
    holder.shoot(TABLE, SAMPLE_PHOTO)
    holder.shoot("Another photo", SAMPLE_PHOTO)
    offers(holder, [SAMPLE_PHOTO.name, f"{SAMPLE_PHOTO.name}, shot 2"])


def test_a_first_photo_with_no_piece_gets_a_sentence(person, holder, empty_table):
    for name in ("bare.jpg", "bare.jpg"):
        holder.shoot(ADD, empty_table)
        holder.sees(f"No loose pieces were found in {name}")
        person.wait()
        holder.sees("No photos yet")
        assert f"No loose pieces were found in {name}" in holder.text("#banners")


@pytest.mark.parametrize("job", [ADD, TABLE, WHERE])
def test_a_later_photo_with_no_piece_gets_a_sentence(returning, holder, empty_table, job):
    holder.shoot(job, empty_table)
    if job == TABLE:
        holder.tap("That is all")
    holder.sees("found in bare.jpg")
    returning.wait()
    holder.expects("#work", "to_be_hidden")
    assert "found in bare.jpg" in holder.text("#banners")
    offers(holder, ["bare.jpg"] if job == TABLE else [])
