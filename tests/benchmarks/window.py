"""How soon the window appears, and how smooth it stays on a large puzzle.

python -m tests.benchmarks.window SOURCE... [--find PHOTO...]

A source is a project, or a folder with a case.json, which is first solved in the window. The window is 1366 by 736
pixels, on the screen if there is one. With --find, each photo is dropped on it instead, and the answer is timed.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from pathlib import Path
from time import perf_counter

from PySide6.QtCore import QPointF, QSettings, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from app.state import autosave
from app.system import has_screen
from app.window import prepare_application
from app.window.interpreter import tune_interpreter
from app.window.main_window import MainWindow
from app.window.views.canvas import SETTLE_MS
from pipeline.project import save_project
from pipeline.puzzle import Puzzle
from tests.app.window.person import LEFT, PLAIN, Person

FRAMES = 60
LAID = 10  # pieces
MIDDLE = Qt.MouseButton.MiddleButton
TICK_MS = 10  # a faster timer would itself slow the workers
FIRST_PAINT = """
import os
from PySide6.QtCore import QTimer
from app.cli import launch, main
from app.window.main_window import MainWindow

launch.has_screen = lambda: True
MainWindow.paintEvent = lambda *_: QTimer.singleShot(0, lambda: os._exit(0))
main([])
"""


def seconds(work):
    start = perf_counter()
    work()
    return perf_counter() - start


def first_window():
    """From starting Python to the first paint, through the command's own entry."""
    times = [
        seconds(lambda: subprocess.run([sys.executable, "-c", FIRST_PAINT], check=True, timeout=30)) for _ in range(5)
    ]
    print(f"first window: median {statistics.median(times):.2f} s, longest {max(times):.2f} s")


@contextmanager
def watching(what):
    """Prints how long the block took, and the longest that a timer had to wait in it."""
    ticks, timer = [perf_counter()], QTimer(interval=TICK_MS)
    timer.timeout.connect(lambda: ticks.append(perf_counter()))
    timer.start()
    yield
    timer.stop()
    ticks.append(perf_counter())
    longest = max(later - earlier for earlier, later in pairwise(ticks))
    print(f"  {what}: {ticks[-1] - ticks[0]:.2f} s, longest block {1000 * longest:.0f} ms")


def frame_rate(what, person, step):
    """Each step is one input event, and its frame is painted before the next."""
    times = [seconds(lambda frame=frame: (step(frame), QApplication.processEvents())) for frame in range(FRAMES)]
    print(f"  {what}: {FRAMES / sum(times):.0f} frames a second, longest frame {1000 * max(times):.0f} ms")
    with watching("  at rest"):
        QTest.qWait(2 * SETTLE_MS)
    person.wait()


def drag(what, person, view, start, button):
    def path(frame):
        return (start + QPointF(12 + 3 * frame, frame)).toPoint()

    QTest.mousePress(view, button, PLAIN, start.toPoint())
    frame_rate(what, person, lambda frame: QTest.mouseMove(view, path(frame)))
    return lambda: QTest.mouseRelease(view, button, PLAIN, path(FRAMES))


def move_about(person, view):
    name, middle = view.accessibleName().lower(), QPointF(view.rect().center())
    drag(f"pan the {name}", person, view, middle, MIDDLE)()
    frame_rate(f"zoom the {name}", person, lambda frame: person.scroll(view, middle, 0.3 if frame < 40 else -0.3))
    drag(f"pan the {name}, zoomed in", person, view, middle, MIDDLE)()
    view.fit()
    person.wait()


def correct(person):
    for attempt in ("first", "second"):
        near = QPointF(person.board.width() / 4, person.board.height() / 2)  # with room to drag to the right
        start = min(map(person.board.point_of, person.board.placed), key=lambda at: (at - near).manhattanLength())
        release = drag("drag a piece", person, person.board, start, LEFT)
        with watching(f"{attempt} re-solve after a pin"):
            release()
            person.wait(lambda: person.document.revision.settled)
        assert person.document.puzzle.board.pins, "the drag missed the board"
        person.wait()
        person.document.history.undo()
        person.board.fit()
        person.wait()
    with watching("select, undo, toggle and select all"):
        person.press(
            "PgDown", "PgDown", "Ctrl+Shift+Z", "Ctrl+Z", "2", "4", "5", "6", "Ctrl+A", "Esc", "2", "4", "5", "6"
        )
    person.photo.fit()
    with watching("undo with every piece selected and in sight"):
        person.press("6", "Ctrl+A", "Ctrl+Shift+Z", "Ctrl+Z", "Esc", "6")


def lay_and_sort(person):
    person.press("Esc", "Z")
    drag("pan the photo, sorted by zone", person, person.photo, QPointF(person.photo.rect().center()), MIDDLE)()
    person.press("Z", "W")
    with watching(f"lay {LAID} pieces"):
        person.press(*"L" * LAID)


def find(person, photos):
    """From the drop to the painted answer. The first may have to wait for the models."""

    def ask(photo):
        person.drop_files(photo)
        person.wait(lambda: not person.workspace.solver.working)
        person.window.repaint()

    times, answered = [], 0
    for photo in photos:
        times.append(seconds(partial(ask, photo)))
        answered += person.workspace.hand.spot is not None
        person.press("Esc")
    assert not person.document.history.canUndo(), "a photo was added, and not answered"
    first, later = times[0], times[1:] or times
    print(f"  find: {answered} of {len(photos)} photos given a place, the first in {first:.2f} s")
    print(f"    the rest: median {statistics.median(later):.2f} s, longest {max(later):.2f} s")


def solve(person, folder, project):
    case = json.loads((folder / "case.json").read_text())
    person.window.inputs.open_sample()  # loads the models
    person.wait()
    person.look_at(Puzzle())
    with watching("solve"):
        person.window.inputs.take(
            [folder / name for name in case["photos"]], case["picture"] and folder / case["picture"]
        )
        person.wait()
    save_project(person.document.puzzle, project)
    return project


def measure(source, scratch, in_hand):
    print(source.name)
    person = Person(MainWindow())
    person.window.warm_up()
    person.wait()
    project = solve(person, source, scratch / "solved.jigsight") if source.is_dir() else source
    person.look_at(Puzzle())
    with watching("open the project"):
        person.window.projects.open(project)
        person.wait()
    print(f"  {person.window.workbench.headline.text()}")
    if in_hand:
        find(person, in_hand)
    else:
        for view in (person.photo, person.board):
            move_about(person, view)
        correct(person)
        lay_and_sort(person)
    person.window.shut_down()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", type=Path)
    parser.add_argument("--find", nargs="+", type=Path, metavar="PHOTO", help="close-ups of one piece, or of a few")
    arguments = parser.parse_args()
    if not has_screen():
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    first_window()
    application = QApplication([])
    prepare_application()
    tune_interpreter()
    with tempfile.TemporaryDirectory() as scratch:
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, scratch)
        autosave.recovery_folder = lambda: Path(scratch)
        for source in arguments.sources:
            measure(source, Path(scratch), arguments.find)
    application.quit()


if __name__ == "__main__":
    main()
