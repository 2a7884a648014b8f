"""The set-up that run.py and test.py share: system libraries, then .venv. Standard library only."""

import os
import re
import shutil
import subprocess
import sys
import venv
from pathlib import Path
from typing import NoReturn

from builds import suits_cpu_build, why_no_torch

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
LOCK = ROOT / "requirements.lock"
NEWEST_PYTHON = (3, 14)  # for which all of the lock has wheels
BROWSERS = (
    *("chromium", "chromium-browser", "google-chrome"),
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    os.path.expandvars(r"%ProgramFiles%\Google\Chrome\Application\chrome.exe"),
    os.path.expandvars(r"%ProgramFiles(x86)%\Microsoft\Edge\Application\msedge.exe"),
)
NO_BROWSER = (
    "The tests of the phone page need Chromium or Chrome, and are skipped without it. "
    "Run `sudo apt-get install chromium`, or set JIGSIGHT_BROWSER to the path of one."
)


def set_up(for_tests: bool) -> None:
    """Install whatever is missing. With nothing missing, this takes a moment and needs no network."""
    if sys.version_info < (3, 11):  # noqa: UP036 - this runs before anything has checked the version
        sys.exit(f"Jigsight needs Python 3.11 or later, and this is {sys.version.split()[0]}. Use a newer one.")
    try:
        _system_libraries(required=for_tests)
        if for_tests:
            _browser()
        _make_venv()
        _vc_runtime()
        _python_packages(["dev"] if for_tests else [])
    except KeyboardInterrupt:
        sys.exit("Stopped. The same command goes on with the set-up.")


def hand_over(*arguments: str) -> NoReturn:
    """Become the environment's Python, so that signals and the exit status are its own."""
    command = [str(PYTHON), *arguments]
    if os.name == "nt":  # where exec would return to the prompt at once
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


def _vc_runtime() -> None:
    from app.system import NO_VC_RUNTIME, lacks_vc_runtime

    if lacks_vc_runtime():
        sys.exit(NO_VC_RUNTIME)


def _system_libraries(required: bool) -> None:
    sys.path.insert(0, str(ROOT))
    from app.system import install_advice, missing_packages

    if packages := missing_packages():
        _apt_install(packages)
    if packages := missing_packages():
        _say(install_advice(packages))
        if required:
            sys.exit(1)


def find_browser() -> "str | None":
    names = [own] if (own := os.environ.get("JIGSIGHT_BROWSER")) else BROWSERS
    return next(filter(None, map(shutil.which, names)), None)


def _browser() -> None:
    if not find_browser():
        _apt_install(["chromium"])
    if not find_browser():
        _say(NO_BROWSER)


def _apt_install(packages: "list[str]") -> None:
    """Only as root, as in a container. Anyone else is told the command, rather than asked for a password."""
    if shutil.which("apt-get") and os.geteuid() == 0:
        _say(f"Installing {' '.join(packages)}")
        environment = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
        for words in (["update"], ["install", "--yes", "--no-install-recommends", *packages]):
            subprocess.call(["apt-get", "-qq", *words], env=environment, stdout=subprocess.DEVNULL)


def _make_venv() -> None:
    if not PYTHON.exists():
        if obstacle := why_no_torch():  # first, or this Python's .venv would be in the way of the right one
            sys.exit(obstacle)
        _say(f"Making {VENV}")
        if PYTHON.is_symlink():  # to a Python that has since been removed
            sys.exit(f"The Python that made {VENV} is gone. Delete that folder, and run this again.")
        venv.create(VENV, symlinks=os.name != "nt")


def _python_packages(extras: "list[str]") -> None:
    _escape_checkout_path()  # an earlier set-up may have been cut short
    found = subprocess.run([PYTHON, ROOT / "scripts/unmet.py", *extras], stdout=subprocess.PIPE, text=True, check=True)
    if not (unmet := found.stdout.splitlines()):
        return
    if not _succeeds("-m", "pip", "--version") and not _succeeds("-m", "ensurepip"):
        _apt_install(["python3-venv"])
        if not _succeeds("-m", "ensurepip"):
            sys.exit("This Python cannot install pip. On Debian or Ubuntu, run `sudo apt-get install python3-venv`.")
    _install(unmet)
    _escape_checkout_path()


def _escape_checkout_path() -> None:
    """An editable install names the checkout in UTF-8. Python 3.11 reads it in the locale's code, and may crash.

    A line of Python says the same in ASCII. See CPython issue 117793.
    """
    for site in (VENV / "Lib/site-packages", *VENV.glob("lib/*/site-packages")):
        for path in site.glob("*jigsight.pth"):
            text = path.read_text(encoding="utf-8")
            if not text.isascii():
                folders = sorted(set(text.splitlines()))
                path.write_text(f"import sys; sys.path.extend({folders!a})\n", encoding="ascii")


def _install(unmet: "list[str]") -> None:
    _say("Installing Python packages. The first time, this takes some minutes; docs/install.md has the sizes.")
    if not _torch_version() and suits_cpu_build(PYTHON):
        _cpu_torch()
    if _pip_install("--constraint", _locked_versions(), *unmet):
        return
    cause = "The tested versions could not be installed"
    remedy = "Mend that, and run this again."
    if sys.version_info[:2] > NEWEST_PYTHON:
        this, newest = (f"{major}.{minor}" for major, minor in (sys.version_info[:2], NEWEST_PYTHON))
        cause = f"Python {this} is too new for the tested versions, which are built for 3.11 to {newest}"
        remedy = f"Install Python {newest}, delete {VENV}, and run this with that Python."
    _say(f"{cause}. Trying the newest that suit this computer.")
    if not _pip_install(*unmet):
        sys.exit(f"{cause}, and pip says above why no others could be installed. {remedy}")


def _cpu_torch() -> None:
    """Through uv, which knows where PyTorch keeps each build. pip adds what they depend on."""
    _say("There is no NVIDIA card, so PyTorch's CPU build is taken.")
    uv = ["-m", "uv", "pip", "install", "--python", str(PYTHON), "--torch-backend=cpu", "--no-deps", "--no-cache"]
    if not (_pip_install("uv") and _runs(*uv, "--constraint", LOCK.name, "torch", "torchvision")):
        _say("The CPU build could not be had, so the usual one is taken. It is 5 GB larger, and works as well.")


def _torch_version() -> str:
    """Empty if there is none."""
    script = "from importlib.metadata import version; print(version('torch'))"
    return subprocess.run([PYTHON, "-c", script], capture_output=True, text=True, check=False).stdout.strip()


def _locked_versions() -> str:
    """The file of constraints, from ROOT. A PyTorch that is there already was chosen for this computer, and stays."""
    if not (version := _torch_version()):
        return LOCK.name
    others = re.sub(r"(?m)^torch(vision)?==.*\n", "", LOCK.read_text(encoding="utf-8"))
    (path := VENV / "constraints.txt").write_text(f"{others}torch=={version}\n", encoding="utf-8")
    return os.path.relpath(path, ROOT)


def _pip_install(*arguments: str) -> bool:
    """Wheels only: building OpenCV takes hours, and tools that few people have."""
    return _runs("-m", "pip", "install", "--disable-pip-version-check", "--only-binary=:all:", *arguments)


def _runs(*arguments: str) -> bool:
    return subprocess.call([str(PYTHON), *arguments], cwd=ROOT, stdout=sys.stderr) == 0


def _succeeds(*arguments: str) -> bool:
    return subprocess.run([PYTHON, *arguments], capture_output=True, check=False).returncode == 0


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
