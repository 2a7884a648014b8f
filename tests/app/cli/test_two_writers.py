"""Real processes that work on one project at the same time."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest

import pipeline
from assets import SAMPLE_LATER_PHOTO, SAMPLE_PICTURE, SAMPLE_PROGRESS_PHOTO
from pipeline import edits
from pipeline.project import open_project, save_project
from tests.racing import race

MAIN = [sys.executable, Path(__file__).parents[3] / "main.py"]
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs to pause a process")


@pytest.fixture(scope="module")
def solved():
    return pipeline.solve([SAMPLE_PROGRESS_PHOTO], SAMPLE_PICTURE)


@pytest.fixture
def project(solved, tmp_path):
    save_project(solved, path := tmp_path / "p.jigsight")
    return path


@contextmanager
def paused(*words):
    """A command that has read the project, and has yet to do its work."""
    with subprocess.Popen([*MAIN, *words], **PIPES) as process:
        try:
            assert process.stderr.readline().startswith("Reading photos")
            process.send_signal(signal.SIGSTOP)
            yield process
        finally:
            process.kill()


def finished(process):
    process.send_signal(signal.SIGCONT)
    out, err = process.communicate()
    assert process.returncode == 0
    return out, err


@pytest.mark.parametrize("command", ["update", "solve"])
def test_a_tick_saved_during_the_work_is_kept_and_so_is_the_work(solved, project, command):
    words = [project, SAMPLE_LATER_PHOTO] if command == "update" else [SAMPLE_LATER_PHOTO, "--project", project]
    with paused(command, *words) as process:
        save_project(replace(solved, board=edits.toggle_laid(solved.board, [1])), project)
        out, err = finished(process)
    second = project.with_name("p-2.jigsight")
    assert open_project(project).board.laid == {1}
    assert open_project(second).photos[-1].name == SAMPLE_LATER_PHOTO.name
    assert "p.jigsight was changed by another program, so this work is now saved as p-2.jigsight" in err
    assert out.endswith(f"Wrote {second}\n")


def test_two_overlapping_updates_are_both_kept(project):
    with paused("update", project, SAMPLE_LATER_PHOTO) as one, paused("update", project, SAMPLE_PROGRESS_PHOTO) as two:
        finished(one)
        finished(two)
    latest = {path.name: open_project(path).photos[-1].name for path in project.parent.iterdir()}
    assert latest == {"p.jigsight": SAMPLE_LATER_PHOTO.name, "p-2.jigsight": SAMPLE_PROGRESS_PHOTO.name}


def test_saves_that_land_at_one_moment_are_all_kept(tmp_path):
    script = """
import pathlib, sys, time
from pipeline import Puzzle
from pipeline.project import ProjectFile, file
move = file.move
file.move = lambda *paths: (time.sleep(0.3), move(*paths))  # widens the moment between the check and the landing
project = ProjectFile(pathlib.Path(sys.argv[1]))
print(flush=True)
input()
project.save(Puzzle(stages=(sys.argv[2],)))
"""
    command = [sys.executable, "-c", script, tmp_path / "p.jigsight"]
    savers = [subprocess.Popen([*command, name], stdin=subprocess.PIPE, **PIPES) for name in "abc"]
    race(savers)
    assert sorted(open_project(path).stages for path in tmp_path.iterdir()) == [("a",), ("b",), ("c",)]
