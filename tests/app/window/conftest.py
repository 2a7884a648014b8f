import threading
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QSettings, Qt
from PySide6.QtWidgets import QApplication

import pipeline
from app import log
from app.state import autosave
from app.state.workspace import library
from app.window import prepare_application
from app.window.main_window import MainWindow
from assets import SAMPLE_PICTURE, SAMPLE_PROGRESS_PHOTO
from pipeline.board import STEPS, Board, Grid
from pipeline.core.evidence import sparse_evidence
from pipeline.hints import Hints
from tests.app.window.person import Person
from tests.half_built import half_built


@pytest.fixture(scope="session")
def application(qapp):
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    prepare_application()


@pytest.fixture
def open_window(application, qtbot, tmp_path, monkeypatch):
    """Opens windows whose settings, log and autosaves lie in the test's own folder, and which leave no thread."""
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    monkeypatch.setattr(autosave, "recovery_folder", lambda: tmp_path / "recovery")
    monkeypatch.setattr(library, "own_folder", lambda: tmp_path / "documents")
    monkeypatch.setattr(log, "log_path", lambda: tmp_path / "jigsight.log")
    windows = []

    def open_one():
        windows.append(MainWindow())
        return Person(windows[-1])

    yield open_one
    for window in windows:
        window.shut_down()
        window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("window-worker")]


@pytest.fixture
def newcomer(open_window):
    return open_window()


@pytest.fixture
def person(newcomer, true_puzzle):
    """In front of a solved puzzle of 3 by 4."""
    return newcomer.look_at(true_puzzle)


@pytest.fixture(scope="session")
def in_progress():
    """Five by six: the frame is group 1, the pair in row 2 is group 2, and ten pieces are loose."""
    return half_built()


@pytest.fixture(scope="session")
def sample_in_progress():
    return pipeline.solve([SAMPLE_PROGRESS_PHOTO], SAMPLE_PICTURE)


@pytest.fixture
def builder(newcomer, in_progress):
    return newcomer.look_at(in_progress)


@pytest.fixture(scope="session")
def islands_puzzle(true_puzzle):
    """No picture, and the seams know nothing of how the last column, an island, joins the rest."""
    spots, ids = true_puzzle.board.spots, true_puzzle.evidence.ids
    seams, occupants = np.full((len(ids), 4, len(ids), 4), -8, np.float32), true_puzzle.board.occupants()
    for piece_id, spot in spots.items():
        for direction, (down, right) in enumerate(STEPS):
            if other := occupants.get((0, spot.row + down, spot.col + right)):
                sides = (direction - spot.turn) % 4, (direction + 2 - spots[other].turn) % 4
                joined = (spot.col == 3) == (spots[other].col == 3)
                seams[ids.index(piece_id), sides[0], ids.index(other), sides[1]] = 8 if joined else -7
    flat = np.array([np.where(true_puzzle.by_id[i].kinds[:, 0] > 0.5, 5, -5) for i in ids], np.float32)
    apart = {i: spot._replace(col=0, island=1) if spot.col == 3 else spot for i, spot in spots.items()}
    board = Board(Grid(3, 3), apart, dict.fromkeys(apart, 0.99))
    evidence = sparse_evidence(ids, seams=seams, flat=flat)
    return replace(true_puzzle, picture=None, corners=None, hints=Hints(), evidence=evidence, board=board)
