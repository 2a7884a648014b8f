import subprocess
import sys

from app import log
from app.download import SOURCE
from app.version import version_number


def box_after(person, command):
    said = []
    person.will_answer(lambda box: said.append(box.text() + box.detailedText()))
    person.window.commands[command].trigger()
    return said[0]


def test_about_gives_the_version_and_the_source(newcomer, monkeypatch, tmp_path):
    monkeypatch.delenv("JIGSIGHT_DOWNLOAD", raising=False)
    text = box_after(newcomer, "about")
    assert version_number() in text and SOURCE.as_uri() in text and "licences" not in text
    assert (SOURCE / "app/download.py").is_file()
    monkeypatch.setenv("JIGSIGHT_DOWNLOAD", str(tmp_path))
    assert (tmp_path / "licences").as_uri() in box_after(newcomer, "about")


def test_help_offers_the_log(newcomer):
    assert "Nothing has gone wrong" in box_after(newcomer, "log")
    log.explain(RuntimeError("a loose screw"))
    text = box_after(newcomer, "log")
    assert log.log_path().as_uri() in text and "RuntimeError: a loose screw" in text


def test_a_project_that_macos_sends_is_opened_and_nothing_else():
    script = """
import app.window as w
from PySide6.QtCore import QTimer
from PySide6.QtGui import QFileOpenEvent
from app.window.commands.projects import Projects

def show(window):
    for name in ("app.cli.windowed", "Cats.JIGSIGHT"):
        w.QApplication.postEvent(w.QApplication.instance(), QFileOpenEvent(name))
    QTimer.singleShot(0, window.close)

w.MainWindow.show = show
Projects.open = lambda _, path: print(repr(path.name))
w.run_window([], None, None, False)
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120, check=True)
    assert run.stdout.split() == ["'Cats.JIGSIGHT'"]
