"""Files as people bring them, and files that change behind the window's back."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QColor, QColorSpace, QDragEnterEvent, QDropEvent, QImage
from PySide6.QtWidgets import QApplication

import pipeline
from app.state import autosave
from app.window.panels.setup import PicturePreview
from pipeline.images import decode
from pipeline.project import open_project, save_project
from tests.made_up import said
from tests.profiles import P3_RED

COPY, MOVE = Qt.DropAction.CopyAction, Qt.DropAction.MoveAction


@pytest.fixture
def no_finding(monkeypatch):
    monkeypatch.setattr(pipeline, "add_photos", lambda puzzle, photos, _job: replace(puzzle, photos=tuple(photos)))
    monkeypatch.setattr(pipeline, "solve_puzzle", lambda puzzle, _job: puzzle)


@pytest.mark.parametrize("on_the_picture", [False, True])
def test_a_drop_is_accepted_as_a_copy(person, tmp_path, no_finding, on_the_picture):
    Image.new("RGB", (64, 64)).save(tmp_path / "a.png")
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(tmp_path / "a.png"))])
    person.document.reset(replace(person.document.puzzle, board=pipeline.Board()))
    target = person.window.findChild(PicturePreview) if on_the_picture else person.window
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(QPoint(9, 9), COPY | MOVE, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier)
        assert event.proposedAction() == MOVE
        QApplication.sendEvent(target, event)
        assert event.isAccepted() and event.dropAction() == COPY
    person.wait()
    puzzle = person.document.puzzle
    assert (puzzle.picture if on_the_picture else puzzle.photos[0]).name == "a.png"


def test_a_dropped_folder_gives_every_page_in_order(newcomer, tmp_path, no_finding):
    (folder := tmp_path / "table").mkdir()
    newcomer.drop_files(folder)
    assert "holds no photos" in newcomer.window.notices.texts[-1]
    image = Image.new("RGB", (64, 64))
    image.save(folder / "10.png")
    image.save(folder / "2.pdf", save_all=True, append_images=[image.copy()])
    newcomer.drop_files(folder)
    newcomer.wait()
    assert [photo.name for photo in newcomer.document.puzzle.photos] == ["2.pdf, page 1", "2.pdf, page 2", "10.png"]


def test_a_pasted_image_keeps_its_colours(newcomer, no_finding):
    image = QImage(64, 64, QImage.Format.Format_RGB32)
    image.fill(QColor(*P3_RED))
    image.setColorSpace(QColorSpace(QColorSpace.NamedColorSpace.DisplayP3))
    QApplication.clipboard().setImage(image)
    newcomer.press("Ctrl+V")
    QApplication.clipboard().clear()
    assert np.abs(decode(newcomer.document.puzzle.photos[0]) - np.array([255, 0, 0])).max() < 8


@pytest.mark.parametrize("answer", ["Cancel", "Replace", "Save As"])
def test_a_project_that_changed_on_disk_is_not_replaced_unasked(newcomer, true_puzzle, tmp_path, answer):
    path, other = tmp_path / "mine.jigsight", tmp_path / "other.jigsight"
    save_project(true_puzzle, path)
    newcomer.drop_files(path)
    newcomer.wait()
    newcomer.press("Right", "L")
    save_project(replace(true_puzzle, advice=(said("Saved elsewhere."),)), path)
    newcomer.will_answer(answer, *([other] if answer == "Save As" else []))
    newcomer.press("Ctrl+S")
    assert bool(open_project(path).notes) == (answer != "Replace")
    assert newcomer.document.unsaved == (answer == "Cancel")
    assert other.exists() == (answer == "Save As")


@pytest.mark.parametrize("lock", [b"", bytes(60)])
def test_work_is_recovered_after_a_power_cut_emptied_its_lock(newcomer, true_puzzle, tmp_path, lock):
    (folder := tmp_path / "recovery").mkdir()
    save_project(true_puzzle, folder / "cut.jigsight")
    (folder / "cut.lock").write_bytes(lock)
    assert newcomer.window.projects.autosave.orphans() == [folder / "cut.jigsight"]


def test_a_home_that_cannot_be_written_is_named_once(open_window, true_puzzle, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(autosave, "PAUSE_MS", 0)
    (tmp_path / "recovery").write_text("a file in the way, since root may write to any folder")
    person = open_window().look_at(true_puzzle)
    heard = []
    person.workspace.messages.noticed.connect(heard.append)
    person.press("Right", "L", "L", "L")
    person.wait(lambda: heard)
    assert len(heard) == 1 and "Nothing is autosaved" in heard[0].text
    person.window.shut_down(keep_unsaved=True)
    assert "Unsaved work could not be kept" in caplog.text
