"""The folders that every download holds: python, source, dinov2 and licences."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from bundling.licences import write_licences
from bundling.recipe import NOT_FOR_SOLVING, PACKAGING, ROOT, SPARE_IN_LIBRARIES, SPARE_IN_PYTHON, System
from bundling.tools import LOCK, MICROMAMBA_CREATE, Tools, run

NOT_FOR_THIS_PYTHON = r"py312_intrinsics|\.tmpl\.py|lib2to3/tests"  # files that do not compile, and are never imported


def fill(folder: Path, system: System, tools: Tools) -> None:
    python = folder / "python"
    libraries = python / system.libraries
    _install_python(python, system)
    _install_libraries(libraries, system, tools)
    _install_jigsight(folder / "source", libraries, tools)
    tools.python("-m", "scripts.bundling.dinov2", folder / "dinov2")
    write_licences(folder / "licences", python, libraries)
    _remove(python, (*SPARE_IN_PYTHON, *system.spare, "conda-meta", "**/__pycache__"))
    _remove(libraries, SPARE_IN_LIBRARIES)
    _compile(python, "unchecked-hash", tools)
    _compile(folder / "source", "checked-hash", tools)  # whoever edits it sees the change


def _install_python(python: Path, system: System) -> None:
    options = ["--no-deps", "--no-pyc", "--always-copy", f"--platform={system.conda_platform}"]
    options.append("--relocate-prefix=/opt/jigsight/python")  # or its libraries would name the builder's folders
    pins = [line for line in system.lock.read_text(encoding="utf-8").splitlines() if not line.startswith("#")]
    run(*MICROMAMBA_CREATE, *options, "--prefix", python, *pins, env=system.oldest)
    _remove(python, ("**/pip", "**/pip-*", "bin/pip*"))  # micromamba adds it to any Python


def _install_libraries(libraries: Path, system: System, tools: Tools) -> None:
    left_out = tools.folder / "left-out.txt"
    left_out.write_text("\n".join((*NOT_FOR_SOLVING, *system.from_conda)), encoding="utf-8")
    pins = tools.folder / "pins.txt"
    pins.write_text(headless(LOCK.read_text(encoding="utf-8")), encoding="utf-8")
    tools.pip_install(
        *("--target", libraries, "--python-platform", system.wheel_platform, "--only-binary=:all:", "--link-mode=copy"),
        *("--requirements", "pyproject.toml", "--constraint", pins, "--excludes", left_out),
        *("opencv-python-headless", *system.their_needs),
        env=system.oldest,
    )


def headless(lock: str) -> str:
    """The lock, with OpenCV's headless build at the version of its usual one."""
    return re.sub(r"(?m)^opencv-python==", "opencv-python-headless==", lock)


def _install_jigsight(source: Path, libraries: Path, tools: Tools) -> None:
    """It runs from a copy of the repository, which is also the source that the AGPL asks for."""
    tracked = subprocess.run(["git", "ls-files", "-z"], cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout
    for name in map(os.fsdecode, tracked.rstrip(b"\0").split(b"\0")):
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, source / name)
    tools.pip_install("--target", libraries, "--no-deps", "--editable", source)  # for the version's metadata
    _remove(libraries, ("*jigsight.pth", "jigsight-*.dist-info/direct_url.json"))  # they name the builder's folders
    shutil.copy(PACKAGING / "sitecustomize.py", libraries)


def _compile(folder: Path, check: str, tools: Tools) -> None:
    """Otherwise the first start is slow, and so is every start from a folder that cannot be written."""
    options = ["-q", "-f", "--invalidation-mode", check, "-x", NOT_FOR_THIS_PYTHON]
    tools.python("-W", "ignore", "-m", "compileall", *options, "-s", folder.parent, folder)


def _remove(folder: Path, patterns: tuple[str, ...]) -> None:
    found = {path for pattern in patterns for path in folder.glob(pattern)}
    for path in sorted(found, reverse=True):  # what lies in a folder goes before the folder
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()
