"""`jigsight serve`, as a process of its own."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from app.cli import FAILED, INTERRUPTED, main
from assets import SAMPLE_LATER_PHOTO, SAMPLE_PHOTO, SAMPLE_PICTURE
from pipeline.guidance.order import laying_order
from pipeline.project import open_project, save_project
from tests.app.phone.test_safety import MULTIPART, form
from tests.test_install import ROOT, built_wheel, pip

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it is stopped by a POSIX signal")
JIGSIGHT = ROOT / "main.py"


class Served:
    """A running `serve`. Once it has ended, `said` is its standard error."""

    def __init__(self, process):
        self.process, self.url, self.said = process, urlsplit(process.stdout.readline().strip()), ""
        assert self.url.hostname == "127.0.0.1"

    def __call__(self, path, **touch):
        return self._ask(path, json.dumps(touch) if touch else None, {})

    def upload(self, job, path):
        return self._ask(f"upload/{job}", form((path.name, path.read_bytes())), MULTIPART)

    def lay_next(self):
        self("touch", do="laid", subject=self("state")["card"]["id"])

    def until(self, is_reached):
        state = self("state")
        deadline = time.monotonic() + 300
        while not is_reached(state):
            assert time.monotonic() < deadline
            state = self(f"state?after={state['version']}")
        return state

    def idle(self):
        return self.until(lambda state: not state["progress"])

    def _ask(self, path, body, headers):
        connection = HTTPConnection("127.0.0.1", self.url.port, timeout=120)
        connection.request("POST" if body else "GET", self.url.path + path, body, headers)
        response = connection.getresponse()
        body = response.read()
        connection.close()
        assert response.status == 200
        return json.loads(body) if response.headers["Content-Type"] == "application/json" else body


@contextmanager
def serving(folder, *words, stop=signal.SIGINT, status=INTERRUPTED, **settings):
    """With no screen. The signal `stop` ends it."""
    screens = ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY")
    environment = {name: value for name, value in os.environ.items() if name not in screens} | settings
    environment |= dict.fromkeys(("XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_DOCUMENTS_DIR"), str(folder))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, *words], cwd=folder, env=environment, **pipes) as process:
        try:
            served = Served(process)
            yield served
        finally:
            process.send_signal(stop)
            print(errors := process.communicate()[1])
    served.said = errors
    assert process.returncode == status and "Traceback" not in errors


def test_an_installed_wheel_serves_the_sample(tmp_path):
    pip("install", built_wheel(tmp_path), "--target", site := tmp_path / "site")
    words = site / "bin" / "jigsight", "serve", "--sample", "--port", "0", "--project", "new.jigsight"
    with serving(tmp_path, *words, PYTHONPATH=str(site)) as ask:
        for path in (ROOT / "assets" / "phone").iterdir():
            assert ask(path.name) == (site / "assets" / "phone" / path.name).read_bytes()
        assert "0 laid, 25 loose, none missing" in ask.idle()["status"]
        assert ask("board").startswith(b"\xff\xd8")
    assert len(open_project(tmp_path / "new.jigsight").board.spots) == 25


def test_it_draws_and_answers_taps_with_no_widget(tmp_path, in_progress):
    script = """if True:
        import sys
        from app.cli import main

        status = main(["serve", "mine.jigsight"])
        print("Loaded:", [name for name in ("PySide6.QtWidgets", "app.window") if name in sys.modules], file=sys.stderr)
        sys.exit(status)
    """
    save_project(in_progress, tmp_path / "mine.jigsight")
    with serving(tmp_path, "-c", script, PYTHONPATH=str(ROOT)) as ask:
        ask("touch", do="next")
        ask.until(lambda state: state["card"]["image"])
        card = ask("touch", do="board-tap", x=150, y=350)["card"]
        assert card["title"] == f"Piece {in_progress.board.occupants()[0, 3, 1]}"
        assert ask(card["image"]).startswith(b"\xff\xd8") and ask("board").startswith(b"\xff\xd8")
    assert "Loaded: []" in ask.said


def test_a_project_is_saved_in_place_as_it_goes_and_at_the_end(tmp_path, in_progress):
    save_project(in_progress, path := tmp_path / "mine.jigsight")
    with serving(tmp_path, JIGSIGHT, "serve", path) as ask:
        ask.lay_next()
        deadline = time.monotonic() + 120
        while not open_project(path).board.laid:
            assert time.monotonic() < deadline
            time.sleep(0.2)
        ask.lay_next()
    assert open_project(path).board.laid == set(laying_order(in_progress)[:2])


def test_a_project_that_another_program_has_changed_is_not_overwritten(tmp_path, in_progress, true_puzzle):
    save_project(in_progress, path := tmp_path / "mine.jigsight")
    with serving(tmp_path, JIGSIGHT, "serve", path) as ask:
        save_project(true_puzzle, path)
        ask("touch", do="no-spoilers")
    assert open_project(path).board.grid == true_puzzle.board.grid
    assert open_project(tmp_path / "mine-2.jigsight").no_spoilers


def test_a_save_made_while_it_starts_is_not_overwritten(tmp_path, in_progress, true_puzzle):
    """The other program saves between the reading of the project and the loading of Qt."""
    script = """if True:
        import shutil, sys
        from app.cli import main

        def watch(event, arguments):
            if event == "import" and arguments[0] == "app.phone.server":
                shutil.copy("theirs.jigsight", "mine.jigsight")

        sys.addaudithook(watch)
        sys.exit(main(["serve", "mine.jigsight"]))
    """
    save_project(in_progress, tmp_path / "mine.jigsight")
    save_project(true_puzzle, tmp_path / "theirs.jigsight")
    with serving(tmp_path, "-c", script, PYTHONPATH=str(ROOT)) as ask:
        ask.lay_next()
        state = ask.until(
            lambda state: state["name"] == "mine-2" or open_project(tmp_path / "mine.jigsight").board.laid
        )
        assert "now saved as mine-2.jigsight" in str(state["banners"])
    assert open_project(tmp_path / "mine.jigsight").board.grid == true_puzzle.board.grid
    assert open_project(tmp_path / "mine-2.jigsight").board.laid


@pytest.mark.parametrize("name", ["SIGHUP", "SIGTERM"])
def test_a_signal_keeps_the_last_tick(tmp_path, in_progress, name):
    save_project(in_progress, path := tmp_path / "mine.jigsight")
    with serving(tmp_path, JIGSIGHT, "serve", path, stop=getattr(signal, name)) as ask:
        ask.lay_next()
    assert open_project(path).board.laid == {laying_order(in_progress)[0]}


def test_under_nohup_it_outlives_its_terminal(tmp_path):
    before = signal.signal(signal.SIGHUP, signal.SIG_IGN)  # which a child inherits
    try:
        with serving(tmp_path, JIGSIGHT, "serve") as ask:
            ask.process.send_signal(signal.SIGHUP)
            time.sleep(1)
            assert ask("state")["status"] == "No photos yet"
    finally:
        signal.signal(signal.SIGHUP, before)


def test_ctrl_c_finishes_the_photos_that_were_accepted(tmp_path):
    with serving(tmp_path, JIGSIGHT, "serve", "--project", "new.jigsight") as ask:
        ask.upload("box", SAMPLE_PICTURE)
        assert ask.upload("add", SAMPLE_PHOTO)["progress"]
    assert len(open_project(tmp_path / "new.jigsight").board.spots) == 25
    assert "Ctrl-C again stops at once" in ask.said
    assert not list(tmp_path.glob("jigsight/inbox/*"))


@pytest.mark.parametrize("how", ["Ctrl-C twice", "killed"])
def test_photos_that_it_had_no_time_for_are_offered_at_the_next_start(tmp_path, how):
    words = JIGSIGHT, "serve", "--project", "new.jigsight"
    ending = {"stop": signal.SIGKILL, "status": -signal.SIGKILL} if how == "killed" else {}
    with serving(tmp_path, *words, **ending) as ask:
        ask.upload("add", SAMPLE_PHOTO)
        if how == "Ctrl-C twice":
            ask.process.send_signal(signal.SIGINT)
            assert any("Ctrl-C again" in line for line in ask.process.stderr)
    assert how == "killed" or f"Not in the puzzle yet: {SAMPLE_PHOTO.name}" in ask.said
    with serving(tmp_path, JIGSIGHT, "serve", "--project", "other.jigsight") as ask:
        assert not ask("state")["offer"]
    with serving(tmp_path, *words) as ask:
        offer = ask("state")["offer"]
        assert [photo["name"] for photo in offer["photos"]] == [SAMPLE_PHOTO.name]
        ask("touch", do="use", subject=offer["id"], item=next(iter(offer["uses"])))
    assert len(open_project(tmp_path / "new.jigsight").pieces) == 25


def test_a_project_that_cannot_be_saved_at_the_end_is_left_to_recover(tmp_path, in_progress):
    (stick := tmp_path / "stick").mkdir()
    save_project(in_progress, stick / "mine.jigsight")
    with serving(tmp_path, JIGSIGHT, "serve", stick / "mine.jigsight", status=FAILED) as ask:
        shutil.rmtree(stick)
        ask.lay_next()
    assert "could not be written" in ask.said and "to recover the work" in ask.said
    (copy,) = tmp_path.glob("jigsight/recovery/*.jigsight")
    assert open_project(copy).board.laid


def test_a_picture_with_no_photo_yet_is_saved(tmp_path):
    with serving(tmp_path, JIGSIGHT, "serve", "--project", "new.jigsight") as ask:
        ask.upload("box", SAMPLE_PICTURE)
        ask.idle()
    assert open_project(tmp_path / "new.jigsight").picture.name == SAMPLE_PICTURE.name


def test_the_undoing_of_the_only_photo_is_saved(tmp_path):
    path = tmp_path / "new.jigsight"
    with serving(tmp_path, JIGSIGHT, "serve", "--project", path) as ask:
        ask.upload("add", SAMPLE_PHOTO)
        ask.until(lambda state: state["undo"] == "Add Photos" and not state["progress"] and path.exists())
        ask("touch", do="undo")
    assert not open_project(path).photos


def test_an_update_is_undone_and_redone_after_restarts(tmp_path, sample_in_progress):
    save_project(sample_in_progress, path := tmp_path / "mine.jigsight")
    assert main(["update", str(path), str(SAMPLE_LATER_PHOTO), "--quiet"]) == 0
    laid = open_project(path).board.laid
    assert len(laid) == 10
    with serving(tmp_path, JIGSIGHT, "serve", path) as ask:
        assert ask("state")["undo"] == "Table Now"
        assert ["Redo"] in [banner["buttons"] for banner in ask("touch", do="undo")["banners"]]
    assert not open_project(path).board.laid
    with serving(tmp_path, JIGSIGHT, "serve", path) as ask:
        assert ask("state")["redo"] == "Table Now"
        ask("touch", do="redo")
    assert open_project(path).board.laid == laid


def test_a_new_puzzle_is_saved_too_and_the_old_one_opens_where_it_was_left(tmp_path, in_progress):
    save_project(in_progress, path := tmp_path / "mine.jigsight")
    with serving(tmp_path, JIGSIGHT, "serve", path) as ask:
        ask.lay_next()
        left_at = ask("touch", do="next")["card"]["title"]
        fresh = ask("touch", do="new-puzzle")
        assert fresh["status"] == "No photos yet" and len(open_project(path).board.laid) == 1
        ask.upload("box", SAMPLE_PICTURE)
        (old,) = ask.idle()["setup"]["recent"]
        state = ask("touch", do="open-recent", item=old["id"])
        assert (state["name"], state["card"]["title"]) == ("mine", left_at)
        ask.lay_next()
    assert len(open_project(path).board.laid) == 2
    new = tmp_path / "Jigsight" / f"{fresh['name']}.jigsight"
    assert open_project(new).picture.name == SAMPLE_PICTURE.name
    with serving(tmp_path, JIGSIGHT, "serve", new) as ask:
        assert ask("state")["name"] == fresh["name"]


def test_a_port_in_use_is_a_sentence(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        command = [sys.executable, JIGSIGHT, "serve", "--port", str(taken.getsockname()[1])]
        run = subprocess.run(command, capture_output=True, text=True, check=False, timeout=120)
    assert (run.returncode, run.stdout) == (2, "")
    assert "cannot listen on 127.0.0.1" in run.stderr and "Traceback" not in run.stderr


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("absent.jigsight", "does not exist"),
        ("mine.jigsight --sample", "Leave out --sample"),
        ("--project mine.jigsight", "exists"),
        ("--port 70000", "0 to 65535"),
    ],
)
def test_bad_options_are_refused(tmp_path, monkeypatch, capsys, line, said):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.jigsight").write_bytes(b"mine")
    assert main(["serve", *line.split()]) == 2
    assert said in capsys.readouterr().err
