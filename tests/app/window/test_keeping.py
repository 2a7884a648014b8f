import json
import shutil

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from app.window.state import recovery
from pipeline.project import open_project, save_project

COMMANDS = [
    *("Turn Clockwise", "Turn Anticlockwise", "Move to Tray", "Not Here", "Pin", "Laid", "Select Island", "Delete"),
    *("Turn Board", "Move Up", "Move Right", "Move Down", "Move Left", "Forget Corrections"),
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
    monkeypatch.setattr(recovery, "PAUSE_MS", 0)
    person, folder = open_window().look_at(true_puzzle), tmp_path / "recovery"
    person.press("Right", "L")
    person.wait(lambda: list(folder.glob("*.jigsight")))
    later = open_window()
    assert not later.window.projects.recovery.orphans(), "the first window is still running"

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
    for key, name in (("Ctrl+E", "plain.png"), ("Ctrl+Shift+E", "marked.jpg"), ("Ctrl+P", "guide")):
        person.will_answer(tmp_path / name)
        person.press(key)
    person.will_answer(tmp_path / "result")
    person.window.commands["JSON"].trigger()
    person.wait()
    for name, kind in (("plain.png", "PNG"), ("marked.jpg", "JPEG")):
        with Image.open(tmp_path / name) as image:
            assert image.format == kind
    assert (tmp_path / "guide.pdf").read_bytes().startswith(b"%PDF")
    assert len(json.loads((tmp_path / "result.json").read_text())["pieces"]) == 12
