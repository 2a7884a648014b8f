import os
import re
import shutil
import subprocess
import sys
import tomllib
import venv
from types import SimpleNamespace

import builds
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from app import system
from scripts import environment
from scripts.unmet import unmet


def test_only_what_is_missing_is_installed():
    project = {
        "name": "pytest",
        "dependencies": ["numpy>=1", "pillow>=999", "not-for-here; python_version < '3'"],
        "optional-dependencies": {"dev": ["not-installed-here"]},
    }
    assert unmet(project, []) == ["pillow>=999"]
    assert unmet(project | {"name": "not-yet"}, ["dev"]) == ["--editable=.", "pillow>=999", "not-installed-here"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux needs system libraries")
@pytest.mark.parametrize("user", [0, 1000])
def test_a_missing_library_is_installed_as_root_and_else_named(monkeypatch, capsys, user):
    commands = []
    monkeypatch.setitem(system.BASE_LIBRARIES, "libabsent.so.9", "libabsent9")
    monkeypatch.setattr("os.geteuid", lambda: user)
    monkeypatch.setattr("shutil.which", lambda name: name)
    monkeypatch.setattr("subprocess.call", lambda words, **_: commands.append(words))
    with pytest.raises(SystemExit):
        environment.set_up(for_tests=True)
    assert any("libabsent9" in words for words in commands) == (user == 0)
    assert "sudo apt-get install libabsent9" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has apt-get")
@pytest.mark.parametrize("user", [0, 1000])
def test_a_missing_browser_is_installed_as_root_and_else_named(monkeypatch, capsys, user):
    commands = []
    monkeypatch.setattr("os.geteuid", lambda: user)
    monkeypatch.setattr("shutil.which", lambda name: name if name == "apt-get" else None)
    monkeypatch.setattr("subprocess.call", lambda words, **_: commands.append(words))
    environment._browser()
    assert any("chromium" in words for words in commands) == (user == 0)
    assert "sudo apt-get install chromium" in capsys.readouterr().err


@pytest.fixture
def computer(monkeypatch, tmp_path):
    """A Linux with an empty .venv, no card and no pip settings. `install` gives the commands that the set-up ran."""
    state = SimpleNamespace(torch="", failing="nothing")
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setattr(builds, "sys", SimpleNamespace(platform="linux"))
    monkeypatch.setattr(builds, "NVIDIA_SIGNS", (tmp_path / "nvidia",))
    monkeypatch.setattr("shutil.which", lambda _name: None)
    shutil.copy(environment.LOCK, tmp_path)
    monkeypatch.setattr(environment, "ROOT", tmp_path)  # on Windows, the real one may be on another drive
    monkeypatch.setattr(environment, "VENV", tmp_path)
    monkeypatch.setattr(environment, "PYTHON", sys.executable)
    monkeypatch.setattr(environment, "_torch_version", lambda: state.torch)
    commands = []

    def run(*words):
        commands.append(" ".join(words))
        if "--torch-backend=cpu" in words and state.failing not in words:
            state.torch = "2.9.0+cpu"
        return state.failing not in words

    def install():
        monkeypatch.setattr(environment, "_runs", run)
        environment._install(["--editable=."])
        return commands

    state.install = install
    return state


def constraints_of(command):
    return (environment.ROOT / re.search(r"--constraint (.*) --editable", command)[1]).read_text()


def test_with_no_card_the_cpu_build_is_taken_and_kept(computer):
    *_, torch, rest = computer.install()
    assert "--torch-backend=cpu" in torch
    assert "numpy==" in constraints_of(rest) and re.findall("torch.*", constraints_of(rest)) == ["torch==2.9.0+cpu"]


@pytest.mark.parametrize("reason", ["card", "PIP_INDEX_URL", "PIP_FIND_LINKS", "pip.conf", "own torch"])
def test_a_card_or_the_persons_own_choice_leaves_pytorch_to_pip(computer, monkeypatch, tmp_path, reason):
    if reason == "card":
        (tmp_path / "nvidia").touch()
    elif reason == "pip.conf":
        (tmp_path / "pip.conf").write_text(f"[install]\nextra-index-url = {tmp_path.as_uri()}\n")
        monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    elif reason == "own torch":
        computer.torch = "2.9.0+own"
    else:
        monkeypatch.setenv(reason, tmp_path.as_uri())
    (only,) = computer.install()
    assert f"torch=={computer.torch}" in constraints_of(only)


def test_what_cannot_be_had_is_said_and_worked_round(computer, capsys):
    computer.failing = "--constraint"
    *_, locked, newest = computer.install()
    assert "torch==" in constraints_of(locked) and "--constraint" not in newest
    said = capsys.readouterr().err
    assert "CPU build could not be had" in said and "tested versions could not be installed" in said


def test_nothing_is_ever_compiled(computer):
    computer.failing = "--constraint"
    installs = [command for command in computer.install() if command.startswith("-m pip install")]
    assert len(installs) == 3 and all("--only-binary=:all:" in command for command in installs)


def test_a_python_that_is_too_new_is_named(computer, monkeypatch, capsys):
    monkeypatch.setattr(sys, "version_info", (3, 15, 0))
    computer.failing = "install"
    with pytest.raises(SystemExit, match=r"Python 3\.15 is too new.*Install Python 3\.14, delete"):
        computer.install()
    assert "Python 3.15 is too new" in capsys.readouterr().err


@pytest.fixture
def set_up_anew(computer, monkeypatch, tmp_path):
    """Runs the whole set-up with no .venv, up to where pip would start."""
    monkeypatch.setattr(environment, "VENV", tmp_path / ".venv")
    monkeypatch.setattr(environment, "PYTHON", tmp_path / ".venv" / "python")
    monkeypatch.setattr(environment, "_system_libraries", lambda required: None)
    monkeypatch.setattr(environment, "_python_packages", lambda _extras: sys.exit("It went on to pip."))
    return lambda: environment.set_up(for_tests=False)


@pytest.mark.parametrize(("translated", "said"), [("", "Intel Macs"), ("1\n", "Python for Apple silicon")])
def test_an_intel_mac_is_told_before_anything_is_made(set_up_anew, monkeypatch, translated, said):
    builds.sys.platform = "darwin"
    monkeypatch.setattr("platform.machine", lambda: "x86_64")
    monkeypatch.setattr(builds, "_output", lambda *_: translated)
    with pytest.raises(SystemExit, match=said):
        set_up_anew()
    assert not environment.VENV.exists()


@pytest.mark.parametrize(
    ("build", "absent", "said"),
    [
        ("win-arm64", "", "built for ARM.*64-bit"),
        ("win32", "", "built for 32 bits.*64-bit"),
        ("win-amd64", "msvcp140.dll", r"Visual C\+\+ Redistributable.*vc_redist"),
        ("win-amd64", "", "went on to pip"),
    ],
)
def test_windows_is_told_what_it_lacks_before_any_download(set_up_anew, monkeypatch, build, absent, said):
    def load(library):
        if library == absent:
            raise FileNotFoundError(library)

    builds.sys.platform = "win32"
    monkeypatch.setattr("app.system.sys", builds.sys)
    monkeypatch.setattr("sysconfig.get_platform", lambda: build)
    monkeypatch.setattr("ctypes.CDLL", load)
    with pytest.raises(SystemExit, match=said):
        set_up_anew()


@pytest.mark.skipif(sys.platform == "win32", reason="the C locale stands in for a Windows code page")
def test_python_starts_after_an_install_from_a_folder_with_an_accent(monkeypatch, tmp_path):
    def install(_unmet):
        """As hatchling does."""
        site = next(environment.VENV.glob("lib/*/site-packages"))
        (site / "_editable_impl_jigsight.pth").write_text(f"{checkout}\n{checkout}", encoding="utf-8")

    checkout = tmp_path / "Álvaro's パズル"
    venv.create(checkout / ".venv", symlinks=True)
    (checkout / "checked_out.py").write_text("print('found')")
    monkeypatch.setattr(environment, "VENV", checkout / ".venv")
    monkeypatch.setattr(environment, "PYTHON", checkout / ".venv/bin/python")
    monkeypatch.setattr(environment, "_succeeds", lambda *_: True)
    monkeypatch.setattr(environment, "_install", install)
    environment._python_packages([])
    settings = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "1"}
    run = subprocess.run(
        [environment.PYTHON, "-c", "import checked_out"], env=settings, capture_output=True, check=False
    )
    assert run.stdout == b"found\n", run.stderr


def locked_for(platform):
    lines = [line for line in environment.LOCK.read_text().splitlines() if not line.startswith("#")]
    pins = [pin for pin in map(Requirement, lines) if applies(pin, platform)]
    return [(canonicalize_name(pin.name), next(iter(pin.specifier)).version) for pin in pins]


def applies(requirement, platform):
    return not requirement.marker or requirement.marker.evaluate({"sys_platform": platform})


def test_the_lock_has_an_opencv_with_a_wheel_for_macos_14():
    assert Version(dict(locked_for("darwin"))["opencv-python"]) < Version("5.1")


@pytest.mark.parametrize("platform", ["linux", "darwin", "win32"])
def test_the_lock_pins_every_declared_package_and_names_no_source(platform):
    lines = [line for line in environment.LOCK.read_text().splitlines() if not line.startswith("#")]
    assert all(re.fullmatch(r"[\w.-]+==[\w.]+( ; [^/]*)?", line) for line in lines)
    pins = locked_for(platform)
    project = tomllib.loads((environment.ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    for wanted in map(Requirement, project["dependencies"] + project["optional-dependencies"]["dev"]):
        if not applies(wanted, platform):
            continue
        versions = [version for name, version in pins if name == canonicalize_name(wanted.name)]
        assert versions and all(version in wanted.specifier for version in versions), f"lock {wanted} again"
