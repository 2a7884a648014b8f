import json
import shutil
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from app.state import autosave, changes
from assets import SAMPLE_PICTURE
from pipeline.hints import Hints
from pipeline.project import open_project, save_project
from tests.made_up import said

COMMANDS = [
    *("turn-right", "turn-left", "to-tray", "not-there", "pin", "laid", "select-island", "delete"),
    *("turn-board", "move-up", "move-right", "move-down", "move-left", "forget-corrections"),
]
EDITS = st.one_of(st.sampled_from(COMMANDS), st.tuples(st.integers(-2, 4), st.integers(-2, 6)))
PICKS = st.lists(st.integers(1, 12), min_size=1, max_size=3)


@pytest.mark.parametrize("fixture", ["true_puzzle", "islands_puzzle"])
@settings(max_examples=12, deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck))
@given(run=st.lists(st.tuples(PICKS, EDITS), min_size=3, max_size=8))
def test_any_run_of_edits_survives_saving_and_undoes_to_the_start(newcomer, request, tmp_path, fixture, run):
    start = request.getfixturevalue(fixture)
    person, history = newcomer.look_at(start), newcomer.document.history
    person.window.hide()  # painting would take most of the time
    boards = [start.board]
    for picked, edit in run:
        person.selection.select(i for i in picked if i in person.document.puzzle.by_id)
        if isinstance(edit, str):
            person.window.commands[edit].trigger()
        elif person.selection.pieces:
            person.workspace.corrections.move_to(person.selection.pieces[-1], *edit)
        person.wait()
        assert history.count() in (len(boards) - 1, len(boards)), "an edit is one step at most"
        boards[history.count() :] = [person.document.puzzle.board]
        assert len(boards[-1].occupants()) == len(boards[-1].spots)

    save_project(person.document.puzzle, tmp_path / "run.jigsight")
    assert open_project(tmp_path / "run.jigsight").board == boards[-1]
    for board in reversed(boards):
        assert person.document.puzzle.board == board
        history.undo()
    assert person.document.puzzle is start


def test_a_saved_project_opens_as_it_was(open_window, true_puzzle, tmp_path):
    person = open_window().look_at(true_puzzle)
    person.press("Right", "Ctrl+Right")
    assert person.window.isWindowModified()
    person.will_answer(tmp_path / "mine")
    person.press("Ctrl+S", "L", "Ctrl+S")
    assert not person.window.isWindowModified()
    assert person.window.close()

    later = open_window()
    later.drop_files(tmp_path / "mine.jigsight")
    later.wait()
    assert later.document.puzzle.board == person.document.puzzle.board
    assert not later.document.unsaved


def test_closing_with_unsaved_work_asks(person):
    person.press("Right", "R")
    person.will_answer("Cancel")
    assert not person.window.close()
    person.will_answer("Save", "Cancel")
    assert not person.window.close()
    person.will_answer(lambda box: box.button(box.StandardButton.Discard).click())
    assert person.window.close()


def test_a_failed_save_says_so_and_keeps_the_window_open(person, tmp_path):
    person.document.mark_saved(person.document.puzzle, tmp_path / "gone" / "mine.jigsight")
    person.press("Right", "R")
    person.will_answer("Save")
    person.window.close()
    person.wait()
    assert person.window.isVisible()
    assert person.document.unsaved
    assert "could not be written" in person.window.notices.texts[-1]


def test_a_damaged_project_is_refused_and_nothing_is_lost(person, tmp_path):
    path, before = tmp_path / "cut.jigsight", person.document.puzzle
    save_project(before, path)
    path.write_bytes(damaged := path.read_bytes()[:-500])
    person.will_answer(path)
    person.press("Ctrl+Shift+O")
    assert "cut.jigsight" in person.window.notices.texts[-1]
    assert person.document.puzzle is before
    assert path.read_bytes() == damaged


def test_autosave_recovers_after_a_crash(open_window, true_puzzle, tmp_path, monkeypatch):
    monkeypatch.setattr(autosave, "PAUSE_MS", 0)
    person, folder = open_window().look_at(true_puzzle), tmp_path / "recovery"
    person.press("Right", "L")
    person.wait(lambda: list(folder.glob("*.jigsight")))
    later = open_window()
    assert not later.window.projects.autosave.orphans(), "the first window is still running"

    shutil.copy(next(folder.glob("*.jigsight")), folder / "crashed.jigsight")
    later.window.projects.offer_recovery()
    later.wait()
    later.push("Recover")
    later.wait()
    assert later.document.puzzle.board == person.document.puzzle.board
    assert later.document.unsaved
    person.window.shut_down()
    later.window.shut_down()
    assert not list(folder.iterdir())


def test_every_export(person, tmp_path):
    for key, name in (("Ctrl+E", "plain.png"), ("Ctrl+Shift+E", "marked.jpg"), ("Ctrl+Shift+P", "guide")):
        person.will_answer(tmp_path / name)
        person.press(key)
    person.will_answer(tmp_path / "result")
    person.window.commands["export-json"].trigger()
    person.wait()
    for name, kind in (("plain.png", "PNG"), ("marked.jpg", "JPEG")):
        with Image.open(tmp_path / name) as image:
            assert image.format == kind
    assert (tmp_path / "guide.pdf").read_bytes().startswith(b"%PDF")
    assert len(json.loads((tmp_path / "result.json").read_text())["pieces"]) == 12


def reopened(open_window, path):
    person = open_window()
    person.drop_files(path)
    person.wait()
    return person


def test_a_project_with_only_its_box_picture_is_saved(open_window, tmp_path):
    person, path = open_window(), tmp_path / "mine.jigsight"
    person.will_answer(SAMPLE_PICTURE)
    person.push("Add the picture on the box")
    person.wait()
    assert person.window.isWindowModified()
    person.will_answer("Save", path)
    person.window.close()
    person.wait(lambda: not person.window.isVisible())
    assert reopened(open_window, path).document.puzzle.picture.name == SAMPLE_PICTURE.name


def test_the_undoing_of_the_only_photo_is_saved(newcomer, true_puzzle, tmp_path):
    newcomer.document.commit("Add Photos", true_puzzle)
    newcomer.will_answer(path := tmp_path / "mine.jigsight")
    newcomer.press("Ctrl+S")
    newcomer.push("Undo")
    assert newcomer.window.isWindowModified()
    newcomer.press("Ctrl+S")
    assert not open_project(path).photos


def test_a_photo_added_in_the_window_is_work_that_a_solve_must_not_wipe(newcomer, true_puzzle, tmp_path):
    newcomer.document.commit("Add Photos", true_puzzle)
    newcomer.will_answer(path := tmp_path / "mine.jigsight")
    newcomer.press("Ctrl+S")
    assert open_project(path).holds_work and not true_puzzle.holds_work


@pytest.mark.parametrize("change", [changes.set_picture(None), changes.set_size(Hints(grid=(2, 6)))])
def test_another_picture_or_grid_is_undone_and_redone_after_restarts(open_window, true_puzzle, tmp_path, change):
    person, path = open_window().look_at(true_puzzle), tmp_path / "mine.jigsight"
    person.click(person.board, person.cell(1, 1))
    person.push("Pin", person.inspector)
    person.wait()
    pinned = person.document.puzzle.board
    person.workspace.solver.request(change)
    person.wait()
    changed = person.document.puzzle.board
    assert pinned.pins and not changed.pins
    person.will_answer(path)
    person.press("Ctrl+S")

    person = reopened(open_window, path)
    assert not person.document.unsaved
    person.push("Undo")
    person.wait()
    assert person.document.puzzle.board == pinned
    assert person.window.notices.texts[-1] == f"Undid “{change.text}”, and whatever was changed after it."
    person.press("Ctrl+S")

    person = reopened(open_window, path)
    assert person.document.puzzle.board == pinned
    person.push("Redo")
    person.wait()
    assert person.document.puzzle.board == changed


def test_a_save_that_lands_while_the_window_is_saving_is_kept_too(open_window, true_puzzle, tmp_path, monkeypatch):
    save_project(true_puzzle, path := tmp_path / "mine.jigsight")
    save_project(replace(true_puzzle, advice=(said("Theirs."),)), theirs := tmp_path / "theirs")
    person = reopened(open_window, path)
    person.click(person.board, person.cell(1, 1))
    person.press("L")
    monkeypatch.setattr(shutil, "copymode", lambda old, _new: old.name == path.name and theirs.replace(path))
    person.push("Save")
    person.wait()
    assert open_project(path).notes == ("Theirs.",)
    assert open_project(tmp_path / "mine-2.jigsight").board.laid == {person.piece_in(1, 1)}
    assert "saved as mine-2.jigsight" in person.window.notices.texts[-1]
    assert person.window.windowTitle().startswith("mine-2")


def test_an_export_never_replaces_a_photo_but_does_replace_its_own(person, tmp_path):
    photo, own = tmp_path / "holiday.jpg", tmp_path / "own.jpg"
    shutil.copy(SAMPLE_PICTURE, photo)
    for path in (own, own, photo):
        person.will_answer(path, *["Yes"] * path.exists())
        person.press("Ctrl+E")
    assert photo.read_bytes() == SAMPLE_PICTURE.read_bytes()
    (refusal,) = person.window.notices.texts
    assert "holiday.jpg would be lost" in refusal
