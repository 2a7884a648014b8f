"""The parts of the downloads that need no build. packaging/smoke.py tries one that is built."""

import json
import os
import plistlib
import re
import shutil
import subprocess
import sys

import pytest
from bundling import contents, licences, recipe
from bundling.recipe import PACKAGING, ROOT

from models.classifier.config import SHIPPED

linux = pytest.mark.skipif(sys.platform != "linux", reason="the launcher is for Linux")


def install_wheel(libraries, name, about):
    info = libraries / f"{name}-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text(f"Name: {name}\nVersion: 1.0\n{about}\n")
    (info / "LICENSE").write_text(f"The terms of {name}")
    (info / "RECORD").write_text(f"{info.name}/LICENSE,,\n")


def test_the_notices_of_wheels_and_conda_packages_are_gathered(tmp_path):
    install_wheel(tmp_path / "site", "old", "Classifier: License :: OSI Approved :: MIT License")
    (tmp_path / "cache/info/licenses").mkdir(parents=True)
    (tmp_path / "cache/info/licenses/COPYING").write_text("The terms of zlib")
    (tmp_path / "conda-meta").mkdir()
    record = {"name": "zlib", "version": "2", "license": "Zlib", "extracted_package_dir": str(tmp_path / "cache")}
    (tmp_path / "conda-meta/zlib.json").write_text(json.dumps(record))
    licences.write_licences(tmp_path / "out", tmp_path, tmp_path / "site")
    assert (tmp_path / "out/README.txt").read_text().endswith("old 1.0: MIT License\nzlib 2: Zlib\n")
    for name in ("old", "zlib"):
        assert f"The terms of {name}" in (tmp_path / f"out/packages/{name}.txt").read_text()


@pytest.mark.parametrize("about", ["License-Expression: GPL-2.0-only", "License-Expression: MIT AND SSPL-1.0", ""])
def test_a_licence_that_may_not_go_with_the_agpl_stops_the_build(tmp_path, about):
    install_wheel(tmp_path, "stranger", about)
    with pytest.raises(SystemExit, match=r"AGPL: stranger \("):
        licences.write_licences(tmp_path / "out", tmp_path, tmp_path)


def test_one_good_choice_of_licence_is_enough():
    assert licences.is_accepted("GPL-2.0-only OR LGPL-3.0-only")
    assert not licences.is_accepted("SSPL-1.0 AND (GPL-2.0-only OR MIT)")


def test_the_recipe_names_only_locked_libraries():
    lock = (ROOT / "requirements.lock").read_text()
    locked = set(re.findall(r"(?m)^([\w-]+)==", lock))
    assert locked >= {*recipe.NOT_FOR_SOLVING, *recipe.LINUX.their_needs, *recipe.LINUX.from_conda}
    assert contents.headless(lock).count("opencv-python-headless==") == lock.count("opencv-python==") > 0


@pytest.mark.parametrize("system", recipe.SYSTEMS.values(), ids=recipe.SYSTEMS)
def test_each_conda_lock_pins_the_recipe(system):
    pinned = dict(re.findall(r"(?m)^([\w-]+)=([^=]+)=\S+$", system.lock.read_text()))
    assert pinned["python"].startswith(f"{recipe.PYTHON}.")
    assert pinned.keys() >= {wanted.partition("=")[0] for wanted in system.conda}


def test_the_bundled_dinov2_is_the_one_that_solving_asks_for():
    from bundling.dinov2 import NAME

    assert SHIPPED.backbone == NAME


def test_the_app_starts_its_launcher_and_owns_projects():
    about = plistlib.loads((PACKAGING / "macos/Info.plist").read_bytes())
    assert (PACKAGING / "macos" / about["CFBundleExecutable"]).is_file()
    (kind,) = about["UTExportedTypeDeclarations"]
    assert kind["UTTypeTagSpecification"]["public.filename-extension"] == ["jigsight"]
    assert about["CFBundleDocumentTypes"][0]["LSItemContentTypes"] == [kind["UTTypeIdentifier"]]


def test_a_build_on_the_wrong_system_is_refused_before_it_writes(tmp_path):
    other = "linux" if sys.platform == "darwin" else "macos"
    command = [sys.executable, ROOT / "scripts/bundle.py", other, "--out", tmp_path]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    assert run.returncode == 1 and "Run this there" in run.stderr
    assert not list(tmp_path.iterdir())


@pytest.fixture
def launch(tmp_path):
    """Runs the launcher through a link, with a Python that prints its arguments and, as a window, ends as told."""
    folder = tmp_path / "My puzzlés"
    (folder / "python/bin").mkdir(parents=True)
    python = folder / "python/bin/python"
    python.write_text('#!/bin/sh\nprintf "%s|" "$@"\nif [ "$3" = app.cli.windowed ]; then eval "$ENDING"; fi\n')
    python.chmod(0o755)
    (tmp_path / "link").symlink_to(shutil.copy(PACKAGING / "linux/jigsight", folder))

    def run(*words, ending="exit 0"):
        command = [tmp_path / "link", *words]
        return subprocess.run(command, env=os.environ | {"ENDING": ending}, capture_output=True, text=True, check=False)

    return run


@linux
def test_the_launcher_runs_a_command_or_the_window(launch, tmp_path):
    assert launch("solve", "a b.jpg").stdout == f"-I|{tmp_path}/My puzzlés/source/main.py|solve|a b.jpg|"
    assert launch().stdout == "-I|-m|app.cli.windowed|"
    assert launch("--from-desktop", "a b.jigsight").stdout == "-I|-m|app.cli.windowed|a b.jigsight|"


@linux
def test_the_launcher_tells_of_a_crash_and_of_nothing_else(launch):
    crash = launch(ending="kill -ABRT $$")
    assert crash.returncode == 134 and "app.cli.alert|Jigsight crashed (SIGABRT)" in crash.stdout
    explained = launch(ending="exit 2")
    assert explained.returncode == 2 and "alert" not in explained.stdout
