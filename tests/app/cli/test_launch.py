import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from app import system
from app.cli import alert, windowed

linux = pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a screen")


@pytest.fixture
def no_screen(monkeypatch):
    for name in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)


@pytest.mark.parametrize(
    ("line", "given"),
    [
        ("", ([], None, None, False)),
        ("--sample", ([], None, None, True)),
        ("a.jpg --picture p.jpg b.jpg", ([Path("a.jpg"), Path("b.jpg")], Path("p.jpg"), None, False)),
        ("a.JIGSIGHT", ([], None, Path("a.JIGSIGHT"), False)),
    ],
)
def test_the_window_is_given_its_files(jigsight, monkeypatch, line, given):
    monkeypatch.setitem(sys.modules, "app.window", SimpleNamespace(run_window=lambda *arguments: arguments[:4]))
    assert jigsight(line).status == given


@linux
def test_with_no_screen_the_sample_becomes_an_image(jigsight, solver, no_screen):
    Path("sample-solved.png").write_bytes(b"mine")
    run = jigsight("--sample")
    assert run.status == 0 and "no screen" in run.out
    assert Path("sample-solved-2.png").read_bytes().startswith(b"\x89PNG")
    assert Path("sample-solved.png").read_bytes() == b"mine"


@linux
@pytest.mark.parametrize("display", ["", "nonsense"])
def test_with_no_screen_the_window_points_to_solve(jigsight, no_screen, monkeypatch, display):
    monkeypatch.setenv("DISPLAY", display)
    run = jigsight("photo.jpg")
    assert run.status == 1 and "jigsight solve" in run.err


@linux
def test_a_missing_library_is_named(jigsight, monkeypatch):
    monkeypatch.setitem(system.BASE_LIBRARIES, "libabsent.so.9", "libabsent9")
    run = jigsight("")
    assert run.status == 1 and "apt-get install libabsent9" in run.err


def test_a_broken_install_is_a_sentence(jigsight, monkeypatch):
    monkeypatch.setitem(sys.modules, "app.cli.dispatch", None)
    run = jigsight("solve --sample")
    assert run.status == 1 and "A library did not load" in run.err


def test_an_install_that_lacks_the_vc_runtime_says_so(jigsight, monkeypatch):
    monkeypatch.setitem(sys.modules, "app.cli.dispatch", None)
    monkeypatch.setattr(system, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(system, "VC_LIBRARIES", ("absent140.dll",))
    assert "Visual C++ Redistributable" in jigsight("solve --sample").err


@linux
def test_a_closed_terminal_ends_the_window_as_ctrl_c_does():
    script = (
        "import signal, sys, app.window as w; from PySide6.QtCore import QTimer;"
        "w.MainWindow.show = lambda _: QTimer.singleShot(0, lambda: signal.raise_signal(signal.SIGHUP));"
        "signal.signal(signal.SIGHUP, signal.SIG_DFL); sys.exit(w.run_window([], None, None, False))"
    )
    assert subprocess.run([sys.executable, "-c", script], timeout=120, check=False).returncode == 128 + signal.SIGHUP


def test_the_commands_start_without_the_heavy_libraries():
    script = "import sys, app.cli.dispatch, app.cli.commands; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"torch", "scipy", "sklearn", "fpdf", "PySide6"} & set(loaded)


@linux
def test_wayland_needs_libraries_of_its_own(monkeypatch):
    monkeypatch.setattr(system, "_load", lambda library: None if "wayland" in library else library)
    assert system.missing_packages() == []
    monkeypatch.setenv("QT_QPA_PLATFORM", "wayland")
    assert system.missing_packages() == ["libwayland-client0", "libwayland-cursor0", "libwayland-egl1"]


def test_with_no_console_a_failure_to_start_is_shown_in_a_box(monkeypatch):
    import app.cli.dispatch  # noqa: F401 - while libraries can still see what system this is

    shown = []
    user32 = SimpleNamespace(MessageBoxW=lambda _owner, text, *_: shown.append(text))
    with monkeypatch.context() as windows:
        windows.setattr("ctypes.windll", SimpleNamespace(user32=user32), raising=False)
        for name, value in {"platform": "win32", "stdout": None, "stderr": None, "argv": ["j", "--colour"]}.items():
            windows.setattr(sys, name, value)
        assert windowed.main() == 2
    assert len(shown) == 1 and "--colour" in shown[0]


@pytest.fixture
def alerts(monkeypatch):
    shown = []
    monkeypatch.setattr(windowed, "show_alert", shown.append)
    monkeypatch.setattr(sys, "argv", ["jigsight-window"])
    return shown


def test_a_failure_to_start_is_both_printed_and_shown(alerts, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "app.cli.dispatch", None)
    assert windowed.main() == 1
    assert len(alerts) == 1 and "A library did not load" in alerts[0]
    assert capsys.readouterr().err == f"jigsight: {alerts[0]}\n"


def test_a_library_that_fails_in_any_other_way_is_shown_too(alerts, monkeypatch):
    def fail():
        raise RuntimeError("this processor is too old")

    monkeypatch.setattr("app.cli.main", fail)
    assert windowed.main() == 1
    assert len(alerts) == 1 and "this processor is too old" in alerts[0]


def test_a_warning_is_not_shown_when_a_signal_ends_the_window(alerts, monkeypatch):
    monkeypatch.setattr("app.cli.memory_warning", lambda: "Memory is short.")
    monkeypatch.setattr("app.cli.dispatch.open_window", lambda _options: 128 + signal.SIGTERM)
    assert windowed.main() == 128 + signal.SIGTERM
    assert alerts == []


def test_on_macos_the_message_is_an_argument_and_never_part_of_the_script(monkeypatch):
    commands = []
    monkeypatch.setattr(alert, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(subprocess, "run", lambda command, **_: commands.append(command))
    alert.show_alert('-a "b".jigsight is damaged.')
    assert commands == [["osascript", "-e", alert.APPLESCRIPT, "--", '-a "b".jigsight is damaged.']]


def test_a_download_says_that_it_cannot_train(jigsight, monkeypatch, tmp_path):
    monkeypatch.setenv("JIGSIGHT_DOWNLOAD", str(tmp_path))
    run = jigsight("train detector")
    assert run.status == 2 and "leaves out" in run.err and "install.md" in run.err
