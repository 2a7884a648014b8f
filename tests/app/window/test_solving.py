"""How the window runs the chain. The slow stages are stood in for, so that a test can hold them half way."""

from dataclasses import replace
from threading import Event
from uuid import uuid4

import pytest
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QProgressBar

import pipeline
from app.drawing.images import to_image
from app.state.autosave import Autosave
from pipeline.board import Board, Grid
from pipeline.core.evidence import Evidence
from pipeline.images import load_pixels


class Chain:
    """Finds the true pieces in any photo. Solving waits for `gate`."""

    def __init__(self, solved):
        self.solved, self.gate, self.boxes, self.hints = solved, Event(), [], []
        self.gate.set()

    def add_photos(self, puzzle, photos, job):
        photos = [replace(photo, id=str(uuid4())) for photo in photos]
        return replace(puzzle, photos=(*puzzle.photos, *photos), pieces=self.solved.pieces)

    def add_piece(self, puzzle, photo_index, box, job):
        self.boxes.append(box)
        return puzzle

    def solve_puzzle(self, puzzle, job):
        self.hints.append(puzzle.hints)
        result = replace(puzzle, board=self.solved.board, evidence=self.solved.evidence)
        job.preview(result)
        while not self.gate.wait(0.005):
            job.report("Matching pieces", 3, 12)
        return result


@pytest.fixture
def chain(true_puzzle, monkeypatch):
    chain = Chain(true_puzzle)
    monkeypatch.setattr(pipeline, "mostly_known", lambda *_: False)
    for name in ("add_photos", "add_piece", "solve_puzzle"):
        monkeypatch.setattr(pipeline, name, getattr(chain, name))
    return chain


@pytest.fixture
def photo(true_puzzle, tmp_path):
    path = tmp_path / "table & co.jpg"
    path.write_bytes(true_puzzle.photos[0].data)
    return path


def half_way(person, chain, photo):
    chain.gate.clear()
    person.drop_files(photo)
    person.wait(lambda: person.window.workbench.headline.text() == "Matching pieces: 3 of 12")
    person.wait(lambda: not person.window.views.art.pieces.worker.busy)


def test_photos_come_by_dialog_drop_and_paste_and_can_be_removed(newcomer, chain, photo):
    assert newcomer.window.welcome.isVisible()
    newcomer.will_answer(photo)
    newcomer.push("Add Photos")
    newcomer.drop_files(photo)
    newcomer.wait()
    QApplication.clipboard().setImage(to_image(load_pixels(photo)))
    newcomer.press("Ctrl+V")
    assert [each.name for each in newcomer.document.puzzle.photos] == [photo.name, photo.name, "Pasted image"]
    assert len(newcomer.board.placed) == 12

    newcomer.click(newcomer.window.workbench.setup.remove_photo)
    newcomer.click(newcomer.window.workbench.setup.use_as_picture)
    assert (len(newcomer.document.puzzle.photos), newcomer.document.puzzle.picture.name) == (1, photo.name)
    newcomer.press(*["Ctrl+Z"] * 5)
    assert newcomer.window.welcome.isVisible()


def test_one_bad_photo_does_not_lose_the_rest(newcomer, chain, photo, tmp_path):
    broken = tmp_path / "broken.jpg"
    broken.write_bytes(b"not an image")
    newcomer.drop_files(broken)
    newcomer.wait()
    assert newcomer.window.welcome.isVisible()
    newcomer.push("Dismiss")
    newcomer.drop_files(broken, photo)
    newcomer.wait()
    assert len(newcomer.spots) == 12
    assert ["broken.jpg" in text for text in newcomer.window.notices.texts] == [True]


def test_progress_previews_and_cancel(newcomer, chain, photo):
    half_way(newcomer, chain, photo)
    assert len(newcomer.photo.placed) == len(newcomer.board.placed) == 12
    newcomer.wait(lambda: newcomer.window.findChild(QProgressBar).value() == 3)
    newcomer.push("Cancel")
    assert not newcomer.workspace.solver.working
    assert not newcomer.board.placed
    assert len(newcomer.document.puzzle.tray) == 12

    chain.gate.set()
    newcomer.push("Solve")
    newcomer.wait()
    assert len(newcomer.spots) == 12


@pytest.mark.parametrize("by_banner", [True, False])
def test_photos_dropped_by_cancel_are_offered_again(newcomer, chain, photo, by_banner):
    newcomer.drop_files(photo)
    newcomer.window.commands["cancel"].trigger()
    newcomer.wait()
    assert newcomer.window.notices.texts == ["Stopped. The photos were not added."]
    newcomer.push("Try Again") if by_banner else newcomer.drop_files(photo)
    newcomer.wait()
    assert (len(newcomer.document.puzzle.photos), len(newcomer.spots)) == (1, 12)
    assert not newcomer.window.notices.texts


def test_a_picture_given_in_mid_solve_joins_the_photos(newcomer, chain, photo):
    half_way(newcomer, chain, photo)
    newcomer.drop_files(photo, on=newcomer.window.workbench.setup.picture)
    chain.gate.set()
    newcomer.wait()
    assert newcomer.document.puzzle.picture
    assert (len(newcomer.document.puzzle.photos), len(newcomer.spots)) == (1, 12)


def test_a_stale_result_never_replaces_newer_work(person, monkeypatch):
    started, gate, reassemble = Event(), Event(), pipeline.reassemble

    def slow_and_wrong(puzzle, job):
        monkeypatch.setattr(pipeline, "reassemble", reassemble)
        started.set()
        gate.wait()
        return replace(puzzle, board=Board(), evidence=Evidence())

    monkeypatch.setattr(pipeline, "reassemble", slow_and_wrong)
    person.click(person.board, person.cell(0, 0))
    piece_id = person.selection.piece
    person.press("Ctrl+Right", wait=False)
    started.wait()
    person.press("Ctrl+Down", "L", wait=False)
    gate.set()
    person.wait()
    assert person.piece_in(1, 1) == piece_id
    assert person.document.revision.settled
    assert person.document.puzzle.board.laid == {piece_id}


def test_the_models_are_warmed_while_idle_and_neither_a_correction_nor_a_solve_is_held_up(person, chain, monkeypatch):
    warmed = []

    def warm_until_cancelled(puzzle, job):
        warmed.append(puzzle)
        while not job.stop.wait(0.005):
            pass

    monkeypatch.setattr(pipeline, "warm_up", warm_until_cancelled)
    person.window.warm_up()
    person.wait(lambda: warmed)
    held = person.piece_in(0, 0)
    person.click(person.board, person.cell(0, 0), wait=False)
    person.press("Ctrl+Right", wait=False)
    person.wait(lambda: person.document.revision.settled)
    assert person.piece_in(0, 1) == held
    assert len(warmed) == 1
    person.workspace.solver.solve_again()
    person.wait(lambda: len(warmed) == 2)
    assert chain.hints
    assert warmed[1] is person.document.puzzle


def test_the_grid_or_count_can_be_typed(person, chain):
    setup = person.window.workbench.setup
    for text in ("4 X 3", "1,000", "six"):
        setup.size_field.setFocus()
        setup.size_field.selectAll()
        QTest.keyClicks(setup.size_field, text)
        person.press("Return")
    assert [(hints.grid, hints.piece_count) for hints in chain.hints] == [(Grid(4, 3), None), (None, 1000)]
    assert "six" in setup.size_error.text()


def test_the_corners_start_where_they_were_found_and_move_by_mouse_and_key(person, chain):
    found = person.document.puzzle.corners

    def adjust(dialog):
        view = dialog.view
        assert view.corners == found
        person.drag(view, view.point_of(0), QPointF(view.point_of(0).x(), -300))
        assert view.point_of(0).y() > -1, "a corner stays in sight"
        person.drag(view, view.point_of(0), view.view.map(QPointF(230, 170)))
        person.push("Solve", dialog)
        assert dialog.isVisible(), "crossed corners are refused"
        person.drag(view, view.point_of(0), view.view.map(QPointF(20, 10)))
        QTest.keyClicks(view, "3")
        QTest.keySequence(view, "Shift+Left")
        person.push("Solve", dialog)

    person.will_answer(adjust)
    person.push("Corners…")
    person.wait()
    corners = chain.hints[0].corners
    assert corners[0] == pytest.approx((20, 10), abs=1)
    assert corners[2][0] < found[2][0]


def test_a_missed_piece_is_boxed_by_mouse_or_by_key(person, chain):
    box, pose = person.document.puzzle.by_id[4].box, person.photo.placed[4].pose * person.photo.view
    person.press("A")
    person.drag(person.photo, pose.map(QPointF(*box[2:])), pose.map(QPointF(*box[:2])))
    person.press("A", "Return", "A", "Right", "Shift+Down", "Return", "A", "Esc", "Return")
    drawn, plain, shifted = chain.boxes
    assert drawn == pytest.approx(box, abs=3)
    assert shifted[0] > plain[0]
    assert shifted[3] > plain[3]


def test_closing_in_mid_solve_asks_and_keeps_the_pieces(open_window, chain, photo, tmp_path):
    person, path = open_window(), tmp_path / "kept.jigsight"
    half_way(person, chain, photo)
    person.will_answer("Save", path)
    person.window.close()
    person.wait(lambda: not person.window.isVisible())
    later = open_window()
    later.push("kept")
    later.wait()
    assert len(later.document.puzzle.pieces) == 12
    assert not later.window.findChild(Autosave).orphans()


def test_an_unexpected_error_is_logged_and_offers_to_save(person, qtbot, monkeypatch, tmp_path):
    monkeypatch.setattr(pipeline, "reassemble", lambda puzzle, job: 1 / 0)
    with qtbot.captureExceptions() as errors:
        person.press("Right", "R")
    person.window.report_unexpected(errors[0][1])
    person.wait()
    assert "ZeroDivisionError" in (tmp_path / "jigsight.log").read_text()
    person.will_answer(tmp_path / "rescued.jigsight")
    person.push("Save My Work")
    person.wait()
    assert not person.document.unsaved
