"""The window with the real models."""

import json
import os
import subprocess
import sys
from queue import Queue
from threading import Semaphore

import pytest
import torch
from PIL import Image
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest

from assets import SAMPLE_PHOTO, SAMPLE_PICTURE
from pipeline.images import load_pixels
from pipeline.project import save_project
from pipeline.system.job import Job


def test_from_the_sample_through_all_four_stages_to_a_drag_and_an_export(newcomer, tmp_path):
    ran = set()
    with torch.nn.modules.module.register_module_forward_hook(lambda module, *_: ran.add(type(module).__module__)):
        newcomer.push("Try the Sample")
        newcomer.wait()
    answers = json.loads(SAMPLE_PHOTO.with_name("case.json").read_text())["pieces"]
    pose = newcomer.photo.placed[1].pose * newcomer.photo.view
    for answer in answers:
        found = newcomer.photo.piece_at(pose.map(QPointF(*answer["center"])))
        assert newcomer.spots[found][:2] == (answer["row"], answer["col"])
    assert newcomer.window.workbench.headline.text() == "0 laid, 25 loose, none missing"
    for network in ("ultralytics", "models.outline", "classifier.backbone", "classifier.head", "modeling_bart"):
        assert any(network in module for module in ran), (network, newcomer.window.notices.texts)

    held = newcomer.piece_in(1, 1)
    newcomer.drag(newcomer.board, newcomer.cell(1, 1), newcomer.cell(3, 2))
    assert newcomer.piece_in(3, 2) == held
    newcomer.will_answer(tmp_path / "solved.png")
    newcomer.press("Ctrl+E")
    with Image.open(tmp_path / "solved.png") as image:
        assert image.height >= 4.5 * newcomer.document.puzzle.by_id[held].body[1]


def test_a_sheet_of_tiles(newcomer, tmp_path):
    tiles = load_pixels(SAMPLE_PICTURE)[:288, :288].reshape(3, 96, 3, 96, 3).swapaxes(1, 2).reshape(9, 96, 96, 3)
    order = [4, 7, 0, 2, 8, 5, 1, 6, 3]
    Image.fromarray(tiles[order].reshape(3, 3, 96, 96, 3).swapaxes(1, 2).reshape(288, 288, 3)).save(tmp_path / "s.png")

    def size(text):
        return lambda dialog: (QTest.keyClicks(dialog.tile, text), newcomer.push("Solve", dialog))

    for typed in ("100", "96"):
        newcomer.will_answer(tmp_path / "s.png", size(typed))
        newcomer.push("Open a sheet")
        newcomer.wait()
        assert any("s.png" in text for text in newcomer.window.notices.texts) == (typed == "100")
    assert [3 * spot.row + spot.col for _, spot in sorted(newcomer.spots.items())] == order


def test_the_window_opens_without_the_heavy_libraries():
    code = "import sys, app.window; sys.exit(', '.join({'torch', 'scipy', 'sklearn'} & set(sys.modules)) or 0)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr == ""


def test_the_windows_thread_never_waits_for_the_solver_to_load(true_puzzle, tmp_path):
    script = """if True:
        import sys, threading
        from pathlib import Path

        slow = ("pipeline.solving", "pipeline.assembly", "pipeline.identity", "scipy.sparse", "scipy.linalg", "torch")

        class Watch:
            def find_spec(self, name, *_):
                if name in slow and threading.current_thread() is threading.main_thread():
                    print(name)

        sys.meta_path.insert(0, Watch())
        from PySide6.QtWidgets import QApplication
        from app.window.main_window import MainWindow
        from pipeline.project import open_project
        from tests.app.window.person import Person

        application = QApplication([])
        person = Person(MainWindow()).look_at(open_project(Path(sys.argv[1])))
        person.press("Right", "R", "Del")
        print(len(person.document.puzzle.pieces), "pipeline.solving" in sys.modules)
        person.window.shut_down()
    """
    save_project(true_puzzle, path := tmp_path / "a.jigsight")
    environment = os.environ | dict.fromkeys(("XDG_CONFIG_HOME", "XDG_STATE_HOME"), str(tmp_path))
    run = subprocess.run([sys.executable, "-c", script, path], env=environment, capture_output=True, text=True)
    assert run.stdout == "11 True\n", run.stderr


@pytest.mark.parametrize("picture", [SAMPLE_PICTURE, None])
def test_pieces_are_shown_as_they_are_found_and_placed(newcomer, monkeypatch, picture):
    """The solve is held after each preview until the window has drawn it."""
    previews, may_go_on, preview = Queue(), Semaphore(0), Job.preview

    def preview_and_wait(job, puzzle):
        preview(job, puzzle)
        previews.put(puzzle)
        may_go_on.acquire(timeout=60)

    monkeypatch.setattr(Job, "preview", preview_and_wait)
    solver, drawn = newcomer.workspace.solver, []
    newcomer.window.inputs.take([SAMPLE_PHOTO], picture)
    while solver.working:
        newcomer.wait(lambda: not (previews.empty() and solver.working))
        if not previews.empty():
            previews.get()
            newcomer.wait(lambda: not newcomer.window.views.art.pieces.worker.busy)
            drawn.append((len(newcomer.photo.placed), len(newcomer.board.placed)))
            assert not newcomer.spots
            may_go_on.release()
    assert (25, 0) in drawn
    assert drawn[-1] == (25, 25)
